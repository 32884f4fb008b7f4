"""What a viewer is asked to show."""

from collections.abc import Iterable
from dataclasses import dataclass

from veredas_desktop.domain.findings import Citation, PageBox, Span
from veredas_desktop.domain.pages import Box, Page
from veredas_desktop.evidence.citations import line_boxes


@dataclass(frozen=True)
class Place:
    """A page of an extraction, and what to highlight on it or on its neighbours."""

    path: str
    extraction: str
    page: int = 1
    spans: tuple[Span, ...] = ()
    # Where the spans are, if that is known already.
    boxes: tuple[PageBox, ...] = ()

    @property
    def spans_here(self) -> list[Span]:
        return [span for span in self.spans if span.page == self.page]

    def boxes_on(self, page: Page) -> list[Box]:
        if self.boxes:
            return [each.box for each in self.boxes if each.page == page.number]
        return boxes_of(page, self.spans)


def cited_place(citation: Citation) -> Place | None:
    if citation.path and citation.extraction and citation.page:
        return Place(citation.path, citation.extraction, citation.page, citation.spans, citation.boxes)
    return None


def boxes_of(page: Page, spans: Iterable[Span]) -> list[Box]:
    here = [span for span in spans if span.page == page.number]
    words = list(page.words()) if here else []
    return [
        box
        for span in here
        for box in line_boxes(w for w in words if w.start < span.end and w.end > span.start)
    ]
