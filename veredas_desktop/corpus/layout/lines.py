"""Joins fragments into lines in reading order, with each table whole where its first word came."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from veredas_desktop.corpus.layout.columns import columns_downwards
from veredas_desktop.corpus.layout.shapes import Fragment, PlacedLine, bounds, enclosing, is_value, level
from veredas_desktop.corpus.layout.tables import Grid, GridCell, table_bands, table_lines

_UNIT = re.compile(r"\w{1,4}/\w{1,5}|[A-Z]{2,3}|%|°C")
_LONGEST_LABEL, _LONGEST_VALUE = 7, 4


def arrange(fragments: Iterable[Fragment], grids: Sequence[Grid] = ()) -> list[PlacedLine]:
    items: list[Fragment | tuple[PlacedLine, ...]] = list(fragments)
    for grid in grids:
        items = _with_tables(items, grid)
    lines: list[PlacedLine] = []
    for item in _in_reading_order(items):
        if isinstance(item, tuple):
            lines.extend(item)
        elif lines and not lines[-1].table and _continues(lines[-1].cells[0], item):
            lines[-1].cells[0].extend(item)
        else:
            lines.append(PlacedLine([item.copy()]))
    return pair_columns(lines)


def _in_reading_order(
    items: list[Fragment | tuple[PlacedLine, ...]],
) -> Iterator[Fragment | tuple[PlacedLine, ...]]:
    plain: list[Fragment] = []
    for item in items:
        if isinstance(item, tuple):
            yield from columns_downwards(plain)
            yield item
            plain = []
        else:
            plain.append(item)
    yield from columns_downwards(plain)


def insert_in_order(fragments: list[Fragment], new: list[Fragment]) -> None:
    """Puts `new`, kept together, after the fragment that precedes it in reading order."""
    if not new:
        return
    left, top, right, _ = enclosing(map(bounds, new))
    first = new[0][0]
    height = first.y1 - first.y0
    beside, above = [], []
    for index, fragment in enumerate(fragments):
        x0, y0, x1, y1 = bounds(fragment)
        if len(new) == 1 and level(fragment[0], first):
            distance = max(left - x1, x0 - right)
            if x0 < left or distance < 3 * height:
                beside.append((distance, index + (x0 < left)))
        elif (y0 + y1) / 2 < top:
            above.append((x0 < right and x1 > left, y1, index + 1))
    place = max(above)[-1] if above else 0
    if beside:
        distance, next_to = min(beside)
        neighbour = fragments[max(next_to - 1, 0)]
        if distance < height:
            place = next_to
        elif not (
            place and _is_prose(fragments[place - 1]) and fragments[place - 1][0].x0 > neighbour[-1].x1
        ):
            # Prose beside prose opens a new column. Anything else goes on with the line.
            place = len(fragments) if _is_prose(neighbour) and _is_prose(new[0]) else next_to
    fragments[place:place] = new


def insert_beside(fragments: list[Fragment], new: Fragment) -> None:
    """Puts a few words into the line that they stand level with, or else in their place down the page."""
    for index, fragment in enumerate(fragments):
        if fragment[0].x0 < new[0].x0 < fragment[-1].x0 and level(fragment[0], new[0]):
            fragments[index] = sorted(fragment + new, key=lambda token: token.x0)
            return
    insert_in_order(fragments, [new])


def _is_prose(fragment: Fragment) -> bool:
    return len(fragment) >= 5


def _continues(line: Fragment, fragment: Fragment) -> bool:
    last, first = line[-1], fragment[0]
    return first.x0 > last.x0 and first.x1 > last.x1 and level(last, first)


def _with_tables(
    items: list[Fragment | tuple[PlacedLine, ...]], grid: Grid
) -> list[Fragment | tuple[PlacedLine, ...]]:
    """Replaces the fragments in the grid's tables by their rows."""
    pieces = {index: _by_cell(item, grid) for index, item in enumerate(items) if isinstance(item, list)}
    contents = _contents(piece for parts in pieces.values() for piece in parts)
    tables = table_bands(grid, contents)
    if not tables:
        return items
    owners = {cell: number for number, bands in enumerate(tables) for cells in bands for cell in cells}
    waiting = {number: tuple(table_lines(grid, bands, contents)) for number, bands in enumerate(tables)}
    result: list[Fragment | tuple[PlacedLine, ...]] = []
    for index, item in enumerate(items):
        for cell, piece in pieces.get(index, ()):
            if cell is None or cell not in owners:
                result.append(piece)
            elif rows := waiting.pop(owners[cell], None):
                result.append(rows)
        if index not in pieces:
            result.append(item)
    return result


def _by_cell(fragment: Fragment, grid: Grid) -> list[tuple[GridCell | None, Fragment]]:
    first, last = fragment[0], fragment[-1]
    cell = grid.cell_at((first.x0 + first.x1) / 2, (first.y0 + first.y1) / 2)
    if cell and (first is last or cell is grid.cell_at((last.x0 + last.x1) / 2, (last.y0 + last.y1) / 2)):
        return [(cell, fragment)]
    if min(first.y0, last.y0) > grid.ys[-1] or max(first.y1, last.y1) < grid.ys[0]:
        return [(None, fragment)]
    pieces: list[tuple[GridCell | None, Fragment]] = []
    for token in fragment:
        cell = grid.cell_at((token.x0 + token.x1) / 2, (token.y0 + token.y1) / 2)
        if pieces and pieces[-1][0] is cell:
            pieces[-1][1].append(token)
        else:
            pieces.append((cell, [token]))
    return pieces


def _contents(pieces: Iterable[tuple[GridCell | None, Fragment]]) -> dict[GridCell, list[Fragment]]:
    contents: dict[GridCell, list[Fragment]] = {}
    for cell, piece in pieces:
        if cell:
            lines = contents.setdefault(cell, [])
            if lines and _continues(lines[-1], piece):
                lines[-1].extend(piece)
            else:
                lines.append(piece.copy())
    return contents


def pair_columns(lines: list[PlacedLine]) -> list[PlacedLine]:
    """Sets a column of values beside its labels, when one whole column came after the other.

    Two columns of prose stay apart.
    """
    stacks = _stacks(lines)
    moved: set[int] = set()
    for index, stack in enumerate(stacks):
        if index and (pairs := _pairs(stack, stacks[:index], moved)):
            for label, value in pairs:
                label.extend(value)
                moved.add(id(value))
    return [line for line in lines if id(line.cells[0]) not in moved] if moved else lines


def _stacks(lines: list[PlacedLine]) -> list[list[Fragment]]:
    """The plain lines, cut wherever the order climbs back up the page."""
    plain = [line.cells[0] for line in lines if not line.table]
    stacks = [plain[:1]]
    for above, line in pairwise(plain):
        if line[0].y1 < above[0].y1:
            stacks.append([])
        stacks[-1].append(line)
    return stacks


def _pairs(
    stack: list[Fragment], earlier: list[list[Fragment]], moved: set[int]
) -> list[tuple[Fragment, Fragment]]:
    """The stack's first lines, each with the label to its left, for as long as each has one."""
    candidates = [line for lines in earlier[-12:] for line in lines if id(line) not in moved]
    pairs = []
    for value in stack:
        beside = [line for line in candidates if line[-1].x1 < value[0].x0 and level(line[0], value[0])]
        if not beside:
            break
        pairs.append((max(beside, key=lambda line: line[-1].x1), value))
    labelled = sum(label[-1].text.endswith(":") and len(label) <= _LONGEST_LABEL for label, _ in pairs)
    short = sum(len(value) <= _LONGEST_VALUE for _, value in pairs)
    numbers = sum(
        any(char.isdigit() or char == "/" for token in value for char in token.text) for _, value in pairs
    )
    is_table = (
        len(pairs) > 2
        and short >= 0.9 * len(pairs)
        and (numbers > len(pairs) / 2 or _all_have_numbers(pairs))
    )
    # OCR may give a few of a column's units apart from the rest.
    are_units = len(pairs) == len(stack) and all(
        len(value) == 1 and _UNIT.fullmatch(value[0].text) and is_value(label[-1:]) for label, value in pairs
    )
    return pairs if is_table or are_units or (len(pairs) > 1 and labelled > 0.7 * len(pairs)) else []


def _all_have_numbers(pairs: list[tuple[Fragment, Fragment]]) -> bool:
    """A column of words ("conforme") after one of numbers. The first pair may be the table's head."""
    return all(any(map(str.isdigit, "".join(token.text for token in label))) for label, _ in pairs[1:])
