"""One stream of RTF paragraphs and tables: the body, or a note, header or text box."""

from dataclasses import dataclass, field

from veredas_desktop.corpus.parsers.flow import Block, Grid, TableCell
from veredas_desktop.corpus.parsers.markup import Look, styled


@dataclass
class _Level:
    """The blocks gathered at one depth of table nesting, and the finished cells of the row around them."""

    blocks: list[Block] = field(default_factory=list)
    row: list[TableCell] = field(default_factory=list)


class Story:
    def __init__(self) -> None:
        self.depth = 0
        # For each cell of the current row, whether it continues the one above.
        self.merges: list[bool] = []
        self.asides: list[Block] = []
        self._runs: list[tuple[Look, str]] = []
        self._levels = [_Level()]

    def write(self, look: Look, text: str) -> None:
        self._runs.append((look, text))

    def end_paragraph(self, depth: int | None = None) -> None:
        depth = self.depth if depth is None else depth
        # A character beyond the basic plane comes as two halves.
        text = styled(self._runs).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        self._runs = []
        if not depth:
            self._close_tables()
        self._level(depth).blocks.append(text)
        if not depth:
            self._levels[0].blocks += self.asides
            self.asides = []

    def end_cell(self, *, nested: bool) -> None:
        depth = max(self.depth, 2) if nested else 1
        self.end_paragraph(depth)
        self._close_tables(depth)
        level = self._level(depth)
        level.row.append(TableCell(level.blocks))
        level.blocks = []

    def end_row(self, *, nested: bool) -> None:
        self._end_row(max(self.depth, 2) if nested else 1)

    def finish(self) -> list[Block]:
        self.end_paragraph(0)
        return self._levels[0].blocks

    def _level(self, depth: int) -> _Level:
        self._levels += [_Level() for _ in range(len(self._levels), depth + 1)]
        return self._levels[depth]

    def _end_row(self, depth: int) -> None:
        level, outer = self._level(depth), self._level(depth - 1).blocks
        row = level.row + ([TableCell(level.blocks)] if level.blocks else [])
        self._levels[depth] = _Level()
        for cell, continues in zip(row, self.merges, strict=False):
            cell.continues = continues
        if outer and isinstance(outer[-1], Grid):
            outer[-1].rows.append(row)
        elif row:
            outer.append(Grid([row]))

    def _close_tables(self, depth: int = 0) -> None:
        """Keeps the text of a row that the file never ends."""
        while len(self._levels) > depth + 1:
            if self._levels[-1].row or self._levels[-1].blocks:
                self._end_row(len(self._levels) - 1)
            self._levels.pop()
