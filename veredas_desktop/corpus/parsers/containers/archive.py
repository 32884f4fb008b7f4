"""ZIP archives. One bad member costs that member only."""

import io
import struct
import zipfile
import zlib
from collections.abc import Callable
from functools import partial

import pyzipper

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable, damaged, locked, sealed, unsupported
from veredas_desktop.corpus.parsers.flow import Flow
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.text.decoding import WINDOWS, decode_text

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075
# What Windows writes names in, where it is set to Portuguese.
_DOS = "cp850"
_BLOCK = 1 << 16
_BYTES_PER_REPORT = 1 << 23


def parse_zip(data: bytes, options: ParseOptions) -> Extraction:
    flow = Flow()
    with pyzipper.AESZipFile(io.BytesIO(data)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
        limits.check_members(len(entries))
        unpacked = 0
        for done, entry in enumerate(entries):
            report = partial(options.on_page, done, len(entries))
            name = _name(entry)
            try:
                _check_size(entry, len(data), unpacked)
                name = flow.members.add(name, _content(archive, entry, options.password, report))
                unpacked += entry.file_size
            except Unreadable as unreadable:
                name = flow.members.add(name, failure=unreadable.extraction("unknown"))
            flow.blocks.append(name)
    return flow.extraction("zip")


def _check_size(entry: zipfile.ZipInfo, archive_size: int, unpacked: int) -> None:
    if entry.file_size > limits.MAX_FILE_BYTES:
        raise Unreadable(DocumentStatus.TOO_LARGE, limits.file_too_large())
    alone = limits.expands_too_far(entry.compress_size, entry.file_size)
    if alone or limits.expands_too_far(archive_size, unpacked + entry.file_size):
        raise limits.over_expansion_limit()


def _content(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, password: str | None, report: Callable[[], None]
) -> bytes:
    is_encrypted = entry.flag_bits & _ENCRYPTED
    for key in _keys(password) if is_encrypted else [None]:
        try:
            with archive.open(entry, pwd=key) as member:
                # Small reads keep a member that lies about its size from filling the memory.
                content = io.BytesIO()
                while block := member.read(_BLOCK):
                    # The old cipher is slow enough for a large member to pass for a hang.
                    if content.tell() % _BYTES_PER_REPORT < _BLOCK:
                        report()
                    content.write(block)
                return content.getvalue()
        except NotImplementedError as error:
            raise (sealed() if is_encrypted else unsupported("reason.zip_method")) from error
        except (MemoryError, Cancelled):
            raise
        except Exception as error:
            # Each decompressor has errors of its own, and a wrong password can set off any of them.
            if not is_encrypted:
                raise damaged() from error
    raise locked(password)


def _keys(password: str | None) -> list[bytes | None]:
    """The format does not say how a password's accents are encoded."""
    encodings = ("utf-8", _DOS, WINDOWS) if password else ()
    return list(dict.fromkeys((password or "").encode(encoding, "replace") for encoding in encodings))


def _name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    raw = entry.orig_filename.encode("cp437")
    return decode_text(_unicode_path(entry.extra, raw) or raw, _DOS)


def _unicode_path(extra: bytes, raw: bytes) -> bytes:
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and extra[5:9] == struct.pack("<I", zlib.crc32(raw)):
            return extra[9 : 4 + size]
        extra = extra[4 + size :]
    return b""
