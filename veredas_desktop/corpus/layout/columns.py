"""Restores the reading order of columns of prose that were painted, or recognised, row by row."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from veredas_desktop.corpus.layout.shapes import Fragment, level

_PROSE_WORDS, _FEWEST_LINES = 4, 3
# In line heights. A wider gap down the page ends a block of columns.
_WIDEST_LEADING = 1.5


def columns_downwards(fragments: list[Fragment]) -> list[Fragment]:
    """A table without rules keeps its rows: only columns of one width, with running text, are reordered."""
    result: list[Fragment] = []
    done = index = 0
    while (index := index + 1) < len(fragments):
        if (gutter := _gutter(fragments[index - 1], fragments[index])) is None:
            continue
        start, end = _block(fragments, index, gutter, done)
        block = fragments[start:end]
        if _is_prose_in_columns(*_sides(block, gutter)):
            result += fragments[done:start]
            for part in _between_shared_breaks(block, gutter):
                for side in _sides(part, gutter):
                    result += columns_downwards(side)
            done = end
        index = end
    return result + fragments[done:]


def _gutter(left: Fragment, right: Fragment) -> float | None:
    """The x between two stretches of prose that stand side by side."""
    if len(left) < _PROSE_WORDS or len(right) < _PROSE_WORDS or right[0].x0 <= left[-1].x1:
        return None
    height = left[0].y1 - left[0].y0
    return (left[-1].x1 + right[0].x0) / 2 if abs(right[0].y1 - left[0].y1) < height else None


def _block(fragments: list[Fragment], seed: int, gutter: float, first: int) -> tuple[int, int]:
    """The fragments around `seed` that go steadily down the page and keep clear of the gutter."""

    def goes_on(index: int) -> bool:
        before, after = fragments[index - 1], fragments[index]
        height = after[0].y1 - after[0].y0
        is_clear = not any(each[0].x0 < gutter < each[-1].x1 for each in (before, after))
        return is_clear and -2 * height < after[0].y0 - before[0].y1 < _WIDEST_LEADING * height

    start, end = seed - 1, seed + 1
    while start > first and goes_on(start):
        start -= 1
    while end < len(fragments) and goes_on(end):
        end += 1
    return start, end


def _sides(block: list[Fragment], gutter: float) -> tuple[list[Fragment], list[Fragment]]:
    return [each for each in block if each[0].x0 < gutter], [each for each in block if each[0].x0 >= gutter]


def _is_prose_in_columns(left: list[Fragment], right: list[Fragment]) -> bool:
    if min(len(left), len(right)) < _FEWEST_LINES:
        return False
    narrow, wide = sorted(median(map(_width, side)) for side in (left, right))
    return narrow > 0.7 * wide and _runs_on(left) and _runs_on(right)


def _runs_on(column: list[Fragment]) -> bool:
    """Whether most lines fill the column, and many go on with the sentence of the line above."""
    widest = max(map(_width, column))
    full = [len(line) >= _PROSE_WORDS - 1 and _width(line) > 0.75 * widest for line in column]
    continued = sum(
        is_full and above[-1].text[-1] not in ".:;" and line[0].text[0].islower()
        for is_full, (above, line) in zip(full, pairwise(column), strict=False)
    )
    return sum(full) >= 0.55 * len(column) and continued >= 0.3 * (len(column) - 1)


def _between_shared_breaks(block: list[Fragment], gutter: float) -> Iterator[list[Fragment]]:
    """Cuts where both sides end a sentence and start another abreast, as a table's rows of long cells do."""
    start = 0
    last: dict[bool, Fragment] = {}
    for index, (line, following) in enumerate(pairwise(block)):
        is_abreast = line[0].x0 < gutter <= following[0].x0 and level(line[0], following[0])
        opens = not (line[0].text[0].islower() or following[0].text[0].islower())
        if (
            is_abreast
            and opens
            and len(last) == 2
            and all(each[-1].text[-1] in ".;" for each in last.values())
        ):
            yield block[start:index]
            start = index
        last[line[0].x0 < gutter] = line
    yield block[start:]


def _width(fragment: Fragment) -> float:
    return fragment[-1].x1 - fragment[0].x0
