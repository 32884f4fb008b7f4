"""Tells a file's format from its content."""

import io
import re
import zipfile

from veredas_desktop.corpus.readers.decoding import decode_text, looks_like_text

_SIGNATURES = (
    (rb"%PDF-", "pdf"),
    (rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|II[*+]\x00|MM\x00[*+]", "image"),
)
_SAMPLE_BYTES = 65_536


def detect_format(data: bytes) -> str:
    for signature, file_format in _SIGNATURES:
        if re.match(signature, data):
            return file_format
    if data.startswith(b"PK\x03\x04"):
        names = zipfile.ZipFile(io.BytesIO(data)).namelist()
        return "xlsx" if "xl/workbook.xml" in names else "zip"
    if re.search(rb"%PDF-\d\.\d", data[:1024]) and b"endobj" in data:
        return "pdf"
    return "text" if looks_like_text(decode_text(data[:_SAMPLE_BYTES])) else "unknown"
