"""Hands a file to the parser for its format, and turns whatever goes wrong into a status."""

from importlib import import_module

from veredas_desktop.corpus.parsers import failures
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable
from veredas_desktop.corpus.parsers.containers.envelope import unwrap
from veredas_desktop.corpus.parsers.detect import detect_format
from veredas_desktop.corpus.parsers.office.protection import decrypted
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.messages import message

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
    "odt": ("word.odt", "parse_odt"),
    "rtf": ("word.rtf", "parse_rtf"),
    "zip": ("containers.archive", "parse_zip"),
    "eml": ("containers.eml", "parse_eml"),
    "msg": ("containers.msg", "parse_msg"),
}


def parse_file(data: bytes, options: ParseOptions = ParseOptions()) -> Extraction:  # noqa: B008
    """Never raises for a bad file: the extraction's status and reason say what is wrong with it."""
    file_format = "unknown"
    try:
        if not data:
            raise failures.damaged("reason.empty_file")
        file_format = detect_format(data)
        if file_format == "p7s":
            data = unwrap(data)
            file_format = detect_format(data)
        if file_format == "office":
            data = decrypted(data, options.password)
            file_format = detect_format(data)
        return _parse_as(file_format, data, options)
    except Unreadable as unreadable:
        return unreadable.extraction(file_format)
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
        return failures.damaged().extraction(file_format)


def displayable_bytes(data: bytes) -> bytes:
    """The content of a signature envelope, or else the data as it is."""
    try:
        return unwrap(data)
    except Unreadable:
        return data


def _parse_as(file_format: str, data: bytes, options: ParseOptions) -> Extraction:
    if file_format not in _PARSERS:
        raise failures.unsupported()
    module, function = _PARSERS[file_format]
    extraction: Extraction = getattr(import_module(f"{__package__}.{module}"), function)(data, options)
    return extraction
