"""Sets a column of values beside its labels, when the two came one whole column after the other."""

from itertools import pairwise

from veredas_desktop.corpus.layout.shapes import Fragment, PlacedLine, level

_LONGEST_LABEL, _LONGEST_VALUE = 7, 4


def pair_columns(lines: list[PlacedLine]) -> list[PlacedLine]:
    """Two columns of prose stay apart: only labels and values are joined, and only when they stand level."""
    stacks = _stacks(lines)
    moved: set[int] = set()
    for index, stack in enumerate(stacks):
        if index and len(stack) > 1 and (pairs := _pairs(stack, stacks[:index], moved)):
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
    return pairs if is_table or (len(pairs) > 1 and labelled > 0.7 * len(pairs)) else []


def _all_have_numbers(pairs: list[tuple[Fragment, Fragment]]) -> bool:
    """A column of words ("conforme") after one of numbers. The first pair may be the table's head."""
    return all(any(map(str.isdigit, "".join(token.text for token in label))) for label, _ in pairs[1:])
