"""Takes the signed file out of a .p7s envelope. `corpus.signature_check` checks the signature."""

import base64
import re
from typing import Any

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import damaged, sealed, unsupported

# A sequence that opens with one of the PKCS #7 content types.
_BINARY = re.compile(rb"\x30.{1,6}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07", re.DOTALL)
_ARMOURED = re.compile(rb"\s*(?:-----BEGIN (?:PKCS7|CMS)[^\n]*\n\s*)?(M[A-Za-z0-9+/]{31})")
_BROKEN = (ValueError, TypeError, KeyError, RecursionError)


def is_envelope(data: bytes) -> bool:
    armoured = _ARMOURED.match(data)
    return bool(_BINARY.match(base64.b64decode(armoured[1]) if armoured else data))


def unwrap(data: bytes) -> bytes:
    """Each signer may have added an envelope of their own."""
    for _ in range(limits.MAX_CONTAINER_DEPTH * 4):
        if not is_envelope(data):
            return data
        data = _content(data)
    raise damaged()


def signed_data_of(data: bytes) -> Any:
    """The envelope's CMS `SignedData`."""
    from asn1crypto.cms import ContentInfo

    try:
        if armoured := _ARMOURED.match(data):
            data = base64.b64decode(data[armoured.start(1) :].partition(b"-----")[0])
        envelope = ContentInfo.load(data)
        if envelope["content_type"].native != "signed_data":
            raise sealed()
        return envelope["content"]
    except _BROKEN as error:
        raise damaged() from error


def _content(data: bytes) -> bytes:
    try:
        content = signed_data_of(data)["encap_content_info"]["content"].native
    except _BROKEN as error:
        raise damaged() from error
    if not isinstance(content, bytes) or not content:
        raise unsupported("reason.detached_signature")
    return content
