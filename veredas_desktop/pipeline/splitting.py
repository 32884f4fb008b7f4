"""Split: packs the selected pages into chunks of bounded size, breaking only between lines."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from veredas_desktop.domain.plans import Chunk, Passage
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.sizes import LONGEST_LINE, rows_in
from veredas_desktop.models.tokens import estimate_size, estimate_text
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.runs.ceilings import PromptSize
from veredas_desktop.runs.selection import Selected

_LINE_LABEL = "L100: "
_PAGE_LABEL = "## Page 10\n"
# A printed page is kept whole. A longer one, such as a whole text file, fills up the chunk before it.
_PRINTED_PAGE_TOKENS = 1500
_BLOCK_CHARS = 2000


def split(
    selected: Iterable[Selected],
    sources: Sources,
    size: float,
    model: ModelLimits,
    done: Mapping[tuple[str, int], Sequence[Passage]],
    most_rows: int | None,
    *,
    apart: bool,
) -> Iterator[Chunk]:
    """Leaves out the passages that are `done`, which are given in order, by document and page.

    With `apart`, no two documents share a chunk: a small model gives one's values to the other.
    """
    for _, of_one_site in groupby(
        selected, lambda chosen: chosen.document.id if apart else chosen.document.site
    ):
        packer = _Packer(sources, size, model, most_rows)
        for chosen in of_one_site:
            for number in chosen.pages:
                doc, start = chosen.document.id, 0
                for skipped in done.get((doc, number), ()):
                    yield from packer.add(Passage(doc, number, start, skipped.start))
                    start = max(start, skipped.end)
                yield from packer.add(Passage(doc, number, start, sources.sizes(doc)[number - 1].chars))
        yield from packer.close()


def halve(chunk: Chunk, sources: Sources) -> list[Chunk]:
    """Two chunks with the same lines between them, or none if the chunk is a single line."""
    lines = [line for passage in chunk.passages for line in sources.lines(passage)]
    half, length = sum(line.end - line.start for line in lines) / 2, 0
    for count, line in enumerate(lines[:-1], 1):
        length += line.end - line.start
        if length >= half or count == len(lines) - 1:
            return [Chunk(_joined(part, sources), chunk.stage) for part in (lines[:count], lines[count:])]
    return []


def _joined(lines: Iterable[Passage], sources: Sources) -> tuple[Passage, ...]:
    passages: list[Passage] = []
    for line in lines:
        last = passages[-1] if passages else None
        if (
            last
            and last[:2] == line[:2]
            and not sources.text(line._replace(start=last.end, end=line.start)).strip()
        ):
            passages[-1] = last._replace(end=line.end)
        else:
            passages.append(line)
    return tuple(passages)


def _blocks(passage: Passage, text: str) -> Iterator[Passage]:
    """The passage in runs of whole lines, none of which begins or ends with an empty one."""
    start = passage.start
    while start < passage.end:
        end = text.find("\n", start + _BLOCK_CHARS, passage.end)
        own = text[start : passage.end if end < 0 else end]
        if kept := len(own.strip("\n")):
            first = start + len(own) - len(own.lstrip("\n"))
            yield Passage(passage.doc, passage.page, first, first + kept)
        start += len(own) + 1


class _Packer:
    def __init__(self, sources: Sources, size: float, model: ModelLimits, most_rows: int | None) -> None:
        self._sources = sources
        self._size = size
        self._model = model
        self._most_rows = most_rows or math.inf
        self._line_label = estimate_text(_LINE_LABEL, model)
        self._line_end = estimate_text("\n", model)
        self._page_label = estimate_text(_PAGE_LABEL, model)
        self._passages: list[Passage] = []
        self._used = 0.0
        self._rows = 0

    def add(self, passage: Passage) -> Iterator[Chunk]:
        if size := self._sources.size_if_whole(passage):
            if not size.lines:
                return
            tokens, rows = (
                estimate_size(size, self._model) + (size.line_ends + 1) * self._line_label,
                size.rows,
            )
        else:
            if not (text := self._sources.text(passage)).strip():
                return
            tokens = estimate_text(text, self._model) + (text.count("\n") + 1) * self._line_label
            rows = rows_in(text)
        is_small = tokens <= min(self._size, _PRINTED_PAGE_TOKENS) and rows <= self._most_rows
        if is_small or self._fits(passage, tokens, rows):
            yield from self._put(passage, tokens, rows)
            return
        # With very small chunks, a long line is cut to about a chunk of prose.
        longest = min(LONGEST_LINE, max(int(self._size) * 3, 200))
        text = self._sources.page(passage.doc, passage.page).text
        for block in _blocks(passage, text):
            # Lines are taken a block at a time for speed, and one by one where a chunk ends.
            if longest == LONGEST_LINE and (size := self._sources.size_if_plain(block)):
                ends = size.lines - size.line_ends - (block.end == len(text))
                tokens = (
                    estimate_size(size, self._model) + ends * self._line_end + size.lines * self._line_label
                )
                if self._fits(block, tokens, size.rows):
                    yield from self._put(block, tokens, size.rows)
                    continue
            for line in self._sources.lines(block, longest):
                own = text[line.start : line.end + 1]
                yield from self._put(line, estimate_text(own, self._model) + self._line_label, rows_in(own))

    def close(self) -> Iterator[Chunk]:
        if self._passages:
            yield Chunk(_joined(self._passages, self._sources))
        self._passages, self._used, self._rows = [], 0, 0

    def _put(self, passage: Passage, tokens: float, rows: int) -> Iterator[Chunk]:
        if not self._fits(passage, tokens, rows):
            yield from self.close()
        self._used += self._labels(passage) + tokens
        self._rows += rows
        self._passages.append(passage)

    def _fits(self, passage: Passage, tokens: float, rows: int) -> bool:
        return (
            self._used + self._labels(passage) + tokens <= self._size and self._rows + rows <= self._most_rows
        )

    def _labels(self, passage: Passage) -> float:
        last = self._passages[-1] if self._passages else None
        if last and (last.doc, last.page) == (passage.doc, passage.page):
            return 0
        if last and last.doc == passage.doc:
            return self._page_label
        return estimate_text(self._sources.headers[passage.doc] + _PAGE_LABEL, self._model)


def estimated_chunks(
    selected: Iterable[Selected],
    sources: Sources,
    size: float,
    model: ModelLimits,
    done: Mapping[tuple[str, int], Sequence[Passage]],
    most_rows: int | None,
    *,
    apart: bool,
) -> Iterator[tuple[str | None, int, PromptSize]]:
    """About what `split` would give, from the stored sizes alone, without fetching any text.

    For each group of documents that may share a chunk: its site, its chunks, and their mean text's size.
    """
    line_label, page_label = estimate_text(_LINE_LABEL, model), estimate_text(_PAGE_LABEL, model)
    for _, group in groupby(selected, lambda chosen: chosen.document.id if apart else chosen.document.site):
        # `filled` counts chunks, with the last one as a fraction.
        filled = tokens = bound = 0.0
        for document, numbers in group:
            sizes, header = sources.sizes(document.id), len(sources.headers[document.id])
            for number in numbers:
                if not (page := sizes[number - 1]).lines:
                    continue
                left = 1.0
                if skipped := done.get((document.id, number)):
                    left -= min(sum(passage.end - passage.start + 1 for passage in skipped) / page.chars, 1)
                own = left * (estimate_size(page, model) + page.lines * line_label + page_label + header / 3)
                tokens += own
                bound += left * (
                    page.utf8_bytes + page.escapes + (page.lines + 2) * len(_LINE_LABEL) + header
                )
                share, header = max(own / size, left * page.rows / (most_rows or math.inf)), 0
                if own > _PRINTED_PAGE_TOKENS or share > 1:
                    # Each break between lines leaves about half a line unused.
                    share *= 1 + min(share / page.lines, 1) / 2
                elif filled + share > math.ceil(filled):
                    filled = math.ceil(filled)
                filled += share
        if count := math.ceil(filled):
            yield document.site, count, PromptSize(math.ceil(tokens / count), math.ceil(bound / count))
