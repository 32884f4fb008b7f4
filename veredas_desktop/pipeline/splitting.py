"""Split: packs the selected pages into chunks of bounded size, breaking only between lines."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from veredas_desktop.domain.plans import Chunk, Passage
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.pipeline.sources import LONGEST_LINE, Sources
from veredas_desktop.runs.selection import Selected

_LINE_LABEL = "L100: "
_PAGE_LABEL = "## Page 10\n"
# A printed page is kept whole. A longer one, such as a whole text file, fills up the chunk before it.
_PRINTED_PAGE_TOKENS = 1500


def split(selected: Iterable[Selected], sources: Sources, size: float, model: ModelLimits) -> Iterator[Chunk]:
    for _, of_one_site in groupby(selected, lambda chosen: chosen.document.site):
        packer = _Packer(sources, size, model)
        for chosen in of_one_site:
            for number in chosen.pages:
                yield from packer.add_page(chosen.document.id, number)
        yield from packer.close()


def halve(chunk: Chunk, sources: Sources) -> list[Chunk]:
    """Two chunks with the same lines between them, or none if the chunk is a single line."""
    lines = [line for passage in chunk.passages for line in sources.lines(passage)]
    half, length = sum(line.end - line.start for line in lines) / 2, 0
    for count, line in enumerate(lines[:-1], 1):
        length += line.end - line.start
        if length >= half or count == len(lines) - 1:
            return [_joined(lines[:count]), _joined(lines[count:])]
    return []


def _joined(lines: Iterable[Passage]) -> Chunk:
    pages = (list(group) for _, group in groupby(lines, lambda line: (line.doc, line.page)))
    return Chunk(tuple(page[0]._replace(end=page[-1].end) for page in pages))


class _Packer:
    def __init__(self, sources: Sources, size: float, model: ModelLimits) -> None:
        self._sources = sources
        self._size = size
        self._model = model
        self._line_label = estimate_text(_LINE_LABEL, model)
        self._passages: list[Passage] = []
        self._used = 0.0

    def add_page(self, doc: str, number: int) -> Iterator[Chunk]:
        text = self._sources.page(doc, number).text
        if not text.strip():
            return
        page = Passage(doc, number, 0, len(text))
        tokens = estimate_text(text, self._model) + (text.count("\n") + 1) * self._line_label
        if self._fits(page, tokens) or tokens <= min(self._size, _PRINTED_PAGE_TOKENS):
            yield from self._add(page, tokens)
            return
        # With very small chunks, a long line is cut to about a chunk of prose.
        for line in self._sources.lines(page, min(LONGEST_LINE, max(int(self._size) * 3, 200))):
            yield from self._add(
                line, estimate_text(text[line.start : line.end + 1], self._model) + self._line_label
            )

    def close(self) -> Iterator[Chunk]:
        if self._passages:
            yield _joined(self._passages)
        self._passages, self._used = [], 0

    def _add(self, passage: Passage, tokens: float) -> Iterator[Chunk]:
        if not self._fits(passage, tokens):
            yield from self.close()
        self._used += self._labels(passage) + tokens
        self._passages.append(passage)

    def _fits(self, passage: Passage, tokens: float) -> bool:
        return self._used + self._labels(passage) + tokens <= self._size

    def _labels(self, passage: Passage) -> float:
        last = self._passages[-1] if self._passages else None
        if last and (last.doc, last.page) == (passage.doc, passage.page):
            return 0
        header = "" if last and last.doc == passage.doc else self._sources.headers[passage.doc]
        return estimate_text(header + _PAGE_LABEL, self._model)
