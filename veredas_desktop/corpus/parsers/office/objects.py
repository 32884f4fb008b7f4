"""Takes a file out of the wrapper that Office puts around an inserted object."""

import io
import posixpath
import re
import struct

from veredas_desktop.corpus.parsers.decoding import decode_text

COMPOUND_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
NATIVE_STREAM = "\x01Ole10Native"
FILE_STREAMS = ("CONTENTS", "Package", "package_stream")

# A label, the source's path and a temporary path stand before the content's size.
_PACKAGED = re.compile(rb".{4}\x02\x00([^\x00]*)\x00[^\x00]*\x00.{8}[^\x00]*\x00(.{4})", re.DOTALL)


def unwrap_object(name: str, data: bytes) -> tuple[str, bytes]:
    """The inner file's name and bytes, or the same again when there is no known wrapper."""
    if not data.startswith(COMPOUND_SIGNATURE):
        return name, data
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as compound:
            if compound.exists(NATIVE_STREAM):
                return unwrap_native(name, compound.openstream(NATIVE_STREAM).read())
            for stream in filter(compound.exists, FILE_STREAMS):
                content = compound.openstream(stream).read()
                return posixpath.splitext(name)[0] + (".pdf" if content.startswith(b"%PDF") else ""), content
    except (OSError, ValueError, IndexError, struct.error):
        # Handed on as it is, it will be listed as damaged.
        pass
    return name, data


def unwrap_native(name: str, stream: bytes) -> tuple[str, bytes]:
    if not (packaged := _PACKAGED.match(stream)):
        return name, stream[4:]
    size = int.from_bytes(packaged[2], "little")
    label = decode_text(packaged[1]).rpartition("\\")[2]
    return label or name, stream[packaged.end() : packaged.end() + size]
