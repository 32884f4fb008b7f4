"""Turns what a person points at in a document into a citation."""

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Citation, CitationStatus, Excerpt, PageBox, Span
from veredas_desktop.domain.pages import Box, Page, spans_in
from veredas_desktop.evidence.citations import cite, sei_of
from veredas_desktop.evidence.locator import Locator
from veredas_desktop.store import Store
from veredas_desktop.text.folding import storable

# A whole page is cited by its opening.
_OPENING_CHARS = 300


def cite_excerpt(store: Store, entry: Covered, excerpt: Excerpt) -> Citation:
    if excerpt.extraction not in (None, entry.extraction):
        raise VeredasError("refused.other_version", path=entry.path)
    count = store.extractions.info(entry.extraction).pages
    if excerpt.quote is not None:
        pages = store.extractions.pages(entry.extraction, geometry=True)
        citation = Locator(entry.doc, entry, pages).locate(storable(excerpt.quote), excerpt.page)
        if not citation.located:
            raise VeredasError("refused.quote_not_there", path=entry.path)
        return citation
    number = excerpt.page or 0
    page = store.extractions.page(entry.extraction, number) if 0 < number <= count else None
    if page is None:
        raise VeredasError("refused.no_such_page", path=entry.path, pages=count)
    ranges, box = excerpt.ranges, excerpt.box
    if excerpt.whole_page:
        ranges = ((0, min(len(page.text), _OPENING_CHARS)),)
        if not page.text.strip():
            return _region(entry, page, Box(0, 0, 1, 1))
    if box:
        if not (page.width and 0 <= box.x0 < box.x1 <= 1 and 0 <= box.y0 < box.y1 <= 1):
            raise VeredasError("refused.bad_box")
        if not (ranges := spans_in(page, box)):
            return _region(entry, page, box)
    if not ranges or not all(0 <= a < b <= len(page.text) and page.text[a:b].strip() for a, b in ranges):
        raise VeredasError("refused.nothing_selected")
    spans = [Span(page=page.number, start=start, end=end) for start, end in ranges]
    return cite(entry.doc, entry, {page.number: page}, spans)


def _region(entry: Covered, page: Page, box: Box) -> Citation:
    """A stamp, a photograph or handwriting: a place with no text to quote."""
    return Citation(
        status=CitationStatus.EXACT,
        quote="",
        doc=entry.doc,
        path=entry.path,
        extraction=entry.extraction,
        spans=(Span(page=page.number, start=0, end=0),),
        boxes=(PageBox(page=page.number, box=Box(*(round(edge, 4) for edge in box))),),
        occurrences=1,
        warnings=("region_only",),
        sei=sei_of(entry, page),
        bundle_page=page.in_bundle.page if page.in_bundle else None,
    )
