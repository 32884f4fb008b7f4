"""Hands a file to the reader for its format, and turns whatever goes wrong into a status."""

from importlib import import_module

from veredas_desktop.corpus.readers import failures
from veredas_desktop.corpus.readers.base import ReadOptions, Unreadable
from veredas_desktop.corpus.readers.containers.envelope import unwrap
from veredas_desktop.corpus.readers.detect import detect_format
from veredas_desktop.corpus.readers.office.protection import decrypted
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.messages import message

_READERS = {
    "pdf": ("pdf", "read_pdf"),
    "image": ("image", "read_image"),
    "text": ("text", "read_text"),
    "html": ("html", "read_html"),
    "xlsx": ("sheets.xlsx", "read_xlsx"),
    "xlsb": ("sheets.xlsb", "read_xlsb"),
    "xls": ("sheets.xls", "read_xls"),
    "xmlss": ("sheets.xmlss", "read_xmlss"),
    "ods": ("sheets.ods", "read_ods"),
    "docx": ("word.docx", "read_docx"),
    "doc": ("word.doc", "read_doc"),
    "odt": ("word.odt", "read_odt"),
    "rtf": ("word.rtf", "read_rtf"),
    "zip": ("containers.archive", "read_zip"),
    "eml": ("containers.eml", "read_eml"),
    "msg": ("containers.msg", "read_msg"),
}


def read_file(data: bytes, options: ReadOptions = ReadOptions()) -> Extraction:  # noqa: B008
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
        return _read_as(file_format, data, options)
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


def _read_as(file_format: str, data: bytes, options: ReadOptions) -> Extraction:
    if file_format not in _READERS:
        raise failures.unsupported()
    module, function = _READERS[file_format]
    extraction: Extraction = getattr(import_module(f"{__package__}.{module}"), function)(data, options)
    return extraction
