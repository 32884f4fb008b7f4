"""Tells a file's format from its content, hands it to its parser, and turns errors into a status."""

import codecs
import io
import re
import zipfile
from importlib import import_module

from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable, damaged, unsupported
from veredas_desktop.corpus.parsers.containers.envelope import is_envelope, unwrap
from veredas_desktop.corpus.parsers.members import COMPOUND_SIGNATURE
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.messages import message
from veredas_desktop.text.decoding import UnknownEncoding, decode_text

# By `Extraction.format`; a format that is not listed is at 1. Raise a format's version when its parser would
# read the same bytes better: the next load parses those files again, and no others.
VERSIONS = {
    "pdf": 2, "image": 2, "docx": 2, "doc": 2, "odt": 2, "rtf": 2, "html": 2, "eml": 2, "msg": 2,
    "xlsx": 2, "xlsb": 2, "xls": 2, "ods": 2, "csv": 2,
}  # fmt: skip

_PARSERS = {
    "pdf": ("pdf", "parse_pdf"),
    "image": ("image", "parse_image"),
    "text": ("text", "parse_text"),
    "html": ("html", "parse_html"),
    "xlsx": ("sheets.xlsx", "parse_xlsx"),
    "xlsb": ("sheets.xlsb", "parse_xlsb"),
    "xls": ("sheets.xls", "parse_xls"),
    "xmlss": ("sheets.xmlss", "parse_xmlss"),
    "ods": ("sheets.ods", "parse_ods"),
    "docx": ("word.docx", "parse_docx"),
    "doc": ("word.doc", "parse_doc"),
    "odt": ("office.opendocument", "parse_odt"),
    "rtf": ("word.rtf", "parse_rtf"),
    "zip": ("containers.archive", "parse_zip"),
    "eml": ("containers.mail", "parse_eml"),
    "msg": ("containers.mail", "parse_msg"),
}

_SIGNATURES = (
    (rb"%PDF-", "pdf"),
    (rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|II[*+]\x00|MM\x00[*+]", "image"),
    (rb"(?s)GIF8[79]a|RIFF....WEBP|BM....\x00{4}....[\x0c\x28\x34\x38\x6c\x7c]\x00{3}", "image"),
    (rb"(?:\xef\xbb\xbf)?\s*\{\\rtf", "rtf"),
    # Workbooks from before the compound file, which some instruments still write.
    (rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00..[\x05\x10]\x00", "xls"),
    # Drawings that are stored as text, but are not meant to be read as text.
    (rb"%!PS|\s*(?:999\r?\n.*\n\s*)?0\r?\nSECTION\r?\n", "unknown"),
)
_STREAMS = {
    "encryptedpackage": "office",
    "worddocument": "doc",
    "workbook": "xls",
    "book": "xls",
    "__properties_version1.0": "msg",
}
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."
_PROLOGUE = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_HTML_START = re.compile(
    r"<(?:!doctype\s+html|html|head|body|meta|title|style|link|script|table|div|p|h[1-6]|br|font|span|center|"
    r"b|img|form|ul|ol|pre|a|section|article|main|header|strong)[\s>/]",
    re.IGNORECASE,
)
_HTML_TABLE = re.compile(r"<table[\s>].*?<t[dh][\s>]", re.IGNORECASE | re.DOTALL)
_HEADER = re.compile(r"([!-9;-~]+):.*(?:\n[ \t].*)*\n")
_TRANSPORT_HEADERS = {"mime-version", "received", "message-id", "return-path", "content-transfer-encoding"}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE_BYTES = 131_072


def parser_version(file_format: str) -> int:
    return VERSIONS.get(file_format, 1)


def parse_file(data: bytes, options: ParseOptions = ParseOptions()) -> Extraction:  # noqa: B008
    """Never raises for a bad file: the extraction's status and reason say what is wrong with it."""
    file_format = "unknown"
    try:
        if not data:
            raise damaged("reason.empty_file")
        file_format = detect_format(data)
        if file_format == "p7s":
            data = unwrap(data)
            file_format = detect_format(data)
        if file_format == "office":
            from veredas_desktop.corpus.parsers.office.protection import decrypted

            data = decrypted(data, options.password)
            file_format = detect_format(data)
        return _parse_as(file_format, data, options)
    except Unreadable as unreadable:
        return unreadable.extraction(file_format)
    except UnknownEncoding:
        return unsupported("reason.unknown_encoding").extraction(file_format)
    except Cancelled:
        raise
    except MemoryError:
        reason = message("reason.reader_out_of_memory")
        return Extraction(file_format, DocumentStatus.TOO_LARGE, reason=reason, provisional=True)
    except ImportError as error:
        reason = message("reason.reader_not_installed", name=error.name or file_format)
        return Extraction(file_format, DocumentStatus.UNSUPPORTED, reason=reason, provisional=True)
    except Exception:
        # Parsers raise nearly anything on broken input.
        return damaged().extraction(file_format)


def displayable_bytes(data: bytes) -> bytes:
    """The content of a signature envelope, or else the data as it is."""
    try:
        return unwrap(data)
    except Unreadable:
        return data


def _parse_as(file_format: str, data: bytes, options: ParseOptions) -> Extraction:
    if file_format not in _PARSERS:
        raise unsupported()
    module, function = _PARSERS[file_format]
    extraction: Extraction = getattr(import_module(f"{__package__}.{module}"), function)(data, options)
    return extraction


def detect_format(data: bytes) -> str:
    """A protected Office file is "office" until it is opened; delimited values are still "text"."""
    for signature, file_format in _SIGNATURES:
        if re.match(signature, data):
            return file_format
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK00PK", b"PK\x07\x08")):
        return _zip_format(data)
    if data.startswith(COMPOUND_SIGNATURE):
        return _compound_format(data)
    if is_envelope(data):
        return "p7s"
    # The sample may end inside a character. Latin-1 takes any byte, and only ASCII matters here.
    sample = decode_text(data[:_SAMPLE_BYTES].removeprefix(codecs.BOM_UTF8), "latin_1")
    if _is_message(sample):
        return "eml"
    # Portals sometimes print a few stray bytes before the PDF, and viewers forgive them.
    if re.search(rb"%PDF-\d\.\d", data[:1024]) and b"endobj" in data and not _is_other_archive(data):
        return "pdf"
    return _text_format(sample) if _looks_like_text(sample) else "unknown"


def _looks_like_text(sample: str) -> bool:
    # Some exports are padded with zeros to a block's size.
    body = sample.rstrip("\x00")
    padded = len(sample) - len(body) > 1 and "\n" not in body
    return bool(body) and not padded and len(_CONTROLS.findall(body)) <= len(body) / 50


def _is_other_archive(data: bytes) -> bool:
    """RAR, 7z, gzip, TNEF or tar. One may hold a PDF uncompressed, and must not be mistaken for that PDF."""
    return data.startswith((b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b", b"x\x9f>\x22")) or data[257:262] == b"ustar"


def _zip_format(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = {name.lower().replace("\\", "/") for name in archive.namelist()}
        if {"mimetype", "meta-inf/manifest.xml"} <= names:
            with archive.open("mimetype") as declared:
                kind = declared.read(100).removeprefix(_OPEN_DOCUMENT)
            return "odt" if kind.startswith(b"text") else "ods" if kind.startswith(b"spread") else "unknown"
    if "[content_types].xml" not in names:
        return "zip"
    from veredas_desktop.corpus.parsers.office.package import Package, local_name

    package = Package(data)
    part = package.main_part()
    if part.endswith(".bin"):
        return "xlsb"
    if part.startswith(("word/", "xl/")):
        return "docx" if part.startswith("word/") else "xlsx"
    root = local_name(package.xml(part)) if part else ""
    return {"document": "docx", "workbook": "xlsx"}.get(root, "unknown")


def _compound_format(data: bytes) -> str:
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as compound:
        return next((name for stream, name in _STREAMS.items() if compound.exists(stream)), "unknown")


def _is_message(sample: str) -> bool:
    text = re.sub(r"\r\n?", "\n", sample).lstrip() + "\n"
    position = text.index("\n") + 1 if text.startswith("From ") else 0
    names = set()
    while header := _HEADER.match(text, position):
        names.add(header[1].lower())
        position = header.end()
    if names & _TRANSPORT_HEADERS:
        return len(names) > 1
    # A memo typed with "From:" and "To:" loses nothing by staying plain text.
    is_typed = "content-type" in names and not text.startswith("HTTP/")
    return is_typed or ({"from", "subject"} <= names and "@" in text[:position])


def _text_format(sample: str) -> str:
    prologue = _PROLOGUE.match(sample)
    body = sample[prologue.end() :] if prologue else sample
    if re.match(r"<(?:\w+:)?Workbook\b[^>]*office:spreadsheet", body):
        return "xmlss"
    if re.match(r"<(?:!DOCTYPE )?svg\b", body):
        return "unknown"
    # Report exports often put a title or a server's notice before the table.
    return "html" if _HTML_START.match(body) or _HTML_TABLE.search(body[:4000]) else "text"
