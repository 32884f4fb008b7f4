"""OpenDocument text, read as it stands with every tracked change accepted."""

from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.markup import Look
from veredas_desktop.corpus.parsers.office.opendocument import OpenDocument
from veredas_desktop.domain.documents import Extraction


def parse_odt(data: bytes, options: ParseOptions) -> Extraction:
    document = OpenDocument(data, options.password)
    blocks = document.flow.blocks
    blocks += document.margins("header")
    for element in document.content.iterfind("{*}body/{*}text/*"):
        blocks += document.block(element, Look())
        blocks += document.notes
        document.notes.clear()
    blocks += document.margins("footer") + document.notes
    return document.flow.extraction("odt")
