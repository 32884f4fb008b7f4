"""Maps a grid's columns to roles: from titles and cells where they are plain, else from a kept answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.tables import Role
from veredas_desktop.recipes.tables.cells import is_blank, is_date, is_figure, is_unmeasured, sign_in
from veredas_desktop.recipes.tables.grids import Grid, HeadCell, columns_of
from veredas_desktop.recipes.tables.names import Named, Title, is_a, named, parse_title
from veredas_desktop.recipes.vocabulary import column_role, says
from veredas_desktop.rules.measurements import Unreadable, parse_limit
from veredas_desktop.rules.numbers import plain
from veredas_desktop.rules.units import is_known_unit
from veredas_desktop.text.dates import dates_of_cell
from veredas_desktop.text.folding import fold, one_line

_CELLS_JUDGED = 200
_RESULT_WORD = re.compile(
    r"(?i)^(?:resultados?|results?|concentra[çc][ãa]o|concentration|teor|valor(?:es)?|value)\b"
    r"(?: (?:medid|obtid|encontrad|anal[ií]tic)\w+| d[ao] (?:an[áa]lise|ensaio|amostra)"
    r"| d[eo]\b| of\b)?[ :-]*"
)
_BESIDE_A_RESULT = (Role.LIMIT, Role.MINIMUM, Role.UNIT, Role.QUANTIFICATION, Role.DETECTION)
_ONE_EACH = (Role.POINT, Role.DATE, Role.PARAMETER)
_PARTS_OF_A_DATE = ("dia|day", "mes|month", "ano|year")


class KeptMap(Frozen):
    """What a model and a reviewer said of one head's columns, by position. It holds no document's text."""

    by_model: Mapping[int, Role] = {}
    by_reviewer: Mapping[int, Role] = {}
    units: Mapping[int, str] = {}
    reviewer: str | None = None
    at: datetime | None = None


@dataclass
class Column:
    """`title` is the head's rows put together. `cells` are the column's distinct texts."""

    at: int
    label: str
    title: Title
    named: Named | None
    # A point, a date or another heading that stands over the column, apart from its own title.
    point: str = ""
    date: str = ""
    group: str = ""
    cells: list[str] = field(default_factory=list)
    role: Role = Role.UNKNOWN
    source: Literal["code", "guess", "model", "reviewer"] = "code"
    settled: bool = True
    # For a column in doubt, the roles that a model may give it.
    choices: tuple[Role, ...] = ()

    def guess(self, role: Role) -> None:
        self.role, self.source, self.settled = role, "guess", False

    @cached_property
    def filled(self) -> list[str]:
        """The first few that say something, which are enough to judge the column by."""
        filled = (cell for cell in self.cells if not is_blank(cell) and not is_unmeasured(cell))
        return list(islice(filled, _CELLS_JUDGED))

    def mostly(self, test: Callable[[str], object], share: float = 0.5) -> bool:
        return bool(self.filled) and sum(map(bool, map(test, self.filled))) >= share * len(self.filled)

    @cached_property
    def has_figures(self) -> bool:
        return self.mostly(is_figure, 0.3)

    @cached_property
    def has_signs(self) -> bool:
        """A sign column may also hold "<LQ", but a column of nothing else holds results."""
        bare = any(sign_in(cell) is not None and not is_figure(cell) for cell in self.filled)
        return bare and self.mostly(lambda cell: sign_in(cell) is not None)

    @cached_property
    def has_units(self) -> bool:
        return self.mostly(lambda cell: len(cell) > 1 and is_known_unit(plain(cell[:40])))

    def fits(self, role: Role) -> bool:
        """Whether the cells bear out a role that a model gave."""
        match role:
            case Role.RESULT | Role.QUANTIFICATION | Role.DETECTION:
                return self.has_figures
            case Role.LIMIT | Role.MINIMUM:
                return self.mostly(lambda cell: _is_limit(cell[:80]))
            case Role.DATE:
                return self.mostly(is_date)
            case Role.SIGN:
                return self.has_signs
            case Role.UNIT | Role.LIMIT_UNIT:
                return self.has_units
            case Role.POINT:
                return not self.mostly(lambda cell: is_date(cell) or (is_figure(cell) and not cell.isdigit()))
            case Role.PARAMETER | Role.SAMPLE_KIND:
                return not self.has_figures and not self.mostly(is_date)
        return True


def _names_a_parameter(cell: str) -> bool:
    return is_a("parameter", parse_title(cell).name)


def _is_limit(cell: str) -> bool:
    return not isinstance(parse_limit(cell), Unreadable) and (is_figure(cell) or not cell.isalnum())


def map_columns(grid: Grid, kept: KeptMap) -> list[Column]:
    """One for each position up to the last title. A column with no cells is context."""
    cells = columns_of(grid.rows)
    first = min(at for row in grid.head for at in row.cells)
    columns = [_titled(at, stack, cells.get(at, []), at == first) for at, stack in enumerate(grid.titles)]
    for column in columns:
        _by_itself(column)
    signs = {fold(column.label) for column in having(columns, Role.SIGN)} - {""}
    for column in columns:
        if not column.cells and fold(column.label) in signs:
            column.role = Role.SIGN
        if column.at in kept.by_reviewer:
            column.role, column.source, column.settled = kept.by_reviewer[column.at], "reviewer", True
    _choose_among_rivals(columns)
    _by_neighbours(columns, bool(grid.parameter_in_caption.name))
    for column in (column for column in columns if column.source == "guess"):
        column.choices = tuple(
            role for role in Role if column.fits(role) and _is_open(role, column, columns, grid)
        )
    for column in columns:
        if column.source == "guess" and column.at in kept.by_model:
            _take_answer(column, kept.by_model[column.at], columns)
        if column.at in kept.units:
            column.title = column.title._replace(unit=kept.units[column.at])
    return columns


def having(columns: Sequence[Column], role: Role) -> list[Column]:
    return [column for column in columns if column.role is role]


def _titled(at: int, stack: Sequence[HeadCell], cells: list[str], is_first: bool) -> Column:
    """Sorts what stands over a column into its role, name, unit, limit, point and date."""
    column = Column(at, " ".join(cell.text for cell in stack), Title(""), None, cells=cells)
    names: list[HeadCell] = []
    for text, group in stack:
        text, date = _without_date(text)
        is_a_unit = len(stack) > 1 and is_known_unit(plain(text)) and not named("results", text)
        title = Title("", text) if is_a_unit else parse_title(text)
        role = named("results", text) if title.name else None
        column.date = date or column.date
        column.title = Title("", *(new or old for new, old in zip(title[1:], column.title[1:], strict=True)))
        # Below the first title, "Data" and "Unidade" only label the head's own rows.
        if role and not (is_first and column.named and role.role != Role.PARAMETER):
            is_a_side = column.named and column.named.role == Role.LIMIT and role.is_guess
            column.named = role._replace(is_guess=False) if is_a_side else role
        if not role or role.role == Role.RESULT:
            name = _RESULT_WORD.sub("", title.name)
            if is_a("point_name", name) and not (
                is_a("parameter", name) or is_a("period", name) or name[0] == "("
            ):
                column.point = name
            elif name and not (role and name == title.name):
                names.append(HeadCell(name, group))
    own = [name.text for name in names if not name.group or is_a("parameter", name.text)]
    if len(own) > 1 and is_a("parameter", own[-1]) and not is_a("parameter", own[0]):
        own = own[-1:]
    groups = [name.text for name in names if name.text not in own]
    own += [text for text in groups if is_a("fraction", text)]
    column.group = " ".join(groups)
    column.title = column.title._replace(name=" ".join(own or groups))
    return column


def _without_date(text: str) -> tuple[str, str]:
    """Parts "P-01 10/02/2026" into the rest and the date."""
    if is_date(text):
        return "", text
    for found in re.finditer(r"(?<![\w/.-])\d{1,4}[/.-]\w{1,3}[/.-]\d{2,4}\b", text):
        if any(dates_of_cell(found[0])):
            return one_line(text.replace(found[0], "")).strip(" -–,:()"), found[0]
    return text, ""


def _by_itself(column: Column) -> None:
    """What a column's own title and cells make plain. Signs are signs under any title, even "LD"."""
    said = column.named
    if column.has_signs:
        column.role = Role.SIGN
    elif not any(not is_blank(cell) for cell in column.cells):
        # An empty column of results or signs still shows on which side the other signs stand.
        if said:
            column.role = Role(said.role) if said.role in (Role.RESULT, Role.SIGN) else Role.CONTEXT
    elif said and said.role == Role.PARAMETER and not column.fits(Role.PARAMETER):
        column.guess(Role.UNKNOWN)
    elif said and said.role in (Role.POINT, Role.DATE) and column.mostly(_names_a_parameter, 0.6):
        # In a turned table, the first title only labels the head's own row.
        column.role = Role.PARAMETER
    elif said and said.is_guess:
        column.guess(Role(said.role))
    elif said:
        column.role = Role(said.role)
    elif column.mostly(lambda cell: is_a("fraction", cell), 1):
        column.role, column.named = Role.PARAMETER, Named("fraction")


def _choose_among_rivals(columns: Sequence[Column]) -> None:
    """Several titles may speak of a point or a date. The most exact wins, and the others are context."""
    results = having(columns, Role.RESULT)
    for role in _ONE_EACH:
        rivals = [c for c in having(columns, role) if c.named != Named("fraction")]
        ranks = [-1 if c.source == "reviewer" else c.named.rank if c.named else 0 for c in rivals]
        best = [column for column, rank in zip(rivals, ranks, strict=True) if rank == min(ranks)]
        for column in rivals:
            if column not in best:
                column.role = Role.CONTEXT
        # Two tables side by side have one of each for every column of results.
        if len(best) > 1 and best[0].source != "reviewer" and len(best) != len(results):
            for column in best:
                column.guess(role if column is best[0] else Role.CONTEXT)
    if not having(columns, Role.DATE):
        parts = [[c for c in columns if re.fullmatch(name, fold(c.label))] for name in _PARTS_OF_A_DATE]
        for found in parts if all(len(found) == 1 and found[0].source == "code" for found in parts) else ():
            found[0].role = Role.DATE
    for before, column in pairwise(columns):
        is_second = column.role is Role.UNIT and len(having(columns, Role.UNIT)) > max(len(results), 1)
        if is_second and before.role is Role.LIMIT and column.source == "code":
            column.role = Role.LIMIT_UNIT


def _by_neighbours(columns: Sequence[Column], has_parameter_above: bool) -> None:
    """Gives each remaining column the role that its cells and the rest of the table suggest."""
    open_ = [column for column in columns if column.role is Role.UNKNOWN and column.source == "code"]
    _find_parameters(columns, open_)
    by_parameter = bool(having(columns, Role.PARAMETER))
    if not by_parameter and (having(columns, Role.POINT) or not has_parameter_above):
        # Such titles as "PM10" and "SO2" only look like the codes of points.
        for column in (column for column in columns if column.point and not column.title.name):
            column.title, column.point = column.title._replace(name=column.point), ""
    for column in open_:
        if column.role is Role.UNKNOWN and _is_plainly_a_result(column, by_parameter):
            column.role = Role.RESULT
    results = [column for column in having(columns, Role.RESULT) if column.filled]
    for column in results:
        # "Resultado: conforme" beside "Valor: 0,5".
        is_verdict = column.named and not column.has_figures and any(c.has_figures for c in results)
        if is_verdict and column.source == "code" and not (column.title.name or column.point or column.date):
            column.role = Role.CONTEXT
    for column in open_:
        if column.role is Role.UNKNOWN:
            _by_cells(column, columns, by_parameter, results)
    for column in columns:
        _doubt_neighbours(column, columns, by_parameter)


def _find_parameters(columns: Sequence[Column], open_: Sequence[Column]) -> None:
    """Where no title names the column of parameters, its cells may. A fraction alone names no parameter."""
    titled = having(columns, Role.PARAMETER)
    if any(column.named != Named("fraction") for column in titled):
        return
    names = (c for c in open_ if c.mostly(_names_a_parameter, 0.3))
    if found := next(names, None):
        found.role = Role.PARAMETER
    for column in () if found else titled:
        column.guess(Role.UNKNOWN)


def _is_plainly_a_result(column: Column, by_parameter: bool) -> bool:
    if by_parameter:
        name = column.title.name
        is_sample = column.point or column.date or says("quality_control", name) or is_a("period", name)
        return bool(is_sample or (column.title.unit and not name))
    return bool(column.point or column.title.unit or is_a("parameter", column.title.name))


def _by_cells(
    column: Column, columns: Sequence[Column], by_parameter: bool, results: Sequence[Column]
) -> None:
    if column.has_figures:
        has_its_result = by_parameter and any(result.named for result in results)
        column.guess(Role.RESULT if (by_parameter or results) and not has_its_result else Role.UNKNOWN)
    elif column.has_units and not having(columns, Role.UNIT):
        column.role = Role.UNIT
    elif column.has_units:
        column.guess(Role.UNKNOWN)
    elif column.mostly(is_date):
        column.guess(Role.CONTEXT if having(columns, Role.DATE) else Role.DATE)
    elif not having(columns, Role.POINT) and column.mostly(lambda cell: is_a("point_name", cell), 0.8):
        column.guess(Role.POINT)
    elif not column.filled or (
        (having(columns, Role.POINT) or any(result.point for result in results))
        and (by_parameter or any(result.title.name for result in results))
    ):
        column.role = Role.CONTEXT
    else:
        # It may be the point or the parameter, which no other column gives.
        column.guess(Role.CONTEXT)


def _doubt_neighbours(column: Column, columns: Sequence[Column], by_parameter: bool) -> None:
    if column.source == "reviewer":
        return
    results = [result for result in having(columns, Role.RESULT) if result.filled]
    if column.named and column.named.is_guess and column.role in (Role.LIMIT, Role.MINIMUM):
        # "Máximo" is a limit beside a result, but a result beside a limit.
        limits = [other for other in having(columns, Role.LIMIT) if other.named and not other.named.is_guess]
        is_bare = is_a("statistic", column.label)
        if is_bare and (limits or not results):
            column.guess(Role.RESULT)
        elif is_bare and by_parameter and all(result.named for result in results):
            column.source, column.settled = "code", True
    serves_one = column.role is Role.SIGN or (not by_parameter and column.role in _BESIDE_A_RESULT)
    if serves_one and column.filled and len(results) > 1 and len(having(columns, column.role)) == 1:
        # Unless its title names one of the results, only its place says which it serves.
        names = (fold(result.title.name or result.point) for result in results)
        if not any(name and name in fold(column.label) for name in names):
            column.guess(column.role)
    after = {other.role for other in columns[column.at + 1 : column.at + 2]}
    if column.role is Role.SIGN and after & {Role.LIMIT, Role.MINIMUM}:
        # It may be the limit's own sign, as in "Resultado | Sinal | Limite".
        column.guess(Role.UNKNOWN)


def _is_open(role: Role, column: Column, columns: Sequence[Column], grid: Grid) -> bool:
    """Whether the rest of the table leaves room for the column to have this role."""
    if role in (column.role, Role.UNKNOWN, Role.CONTEXT, Role.RESULT):
        return True
    parameters = having(columns, Role.PARAMETER)
    is_taken = any(other.settled and other.filled for other in having(columns, role))
    if is_taken and (parameters or role in _ONE_EACH):
        return False
    if role is Role.PARAMETER:
        return not any(result.settled and result.title.name for result in having(columns, Role.RESULT))
    if role in (Role.LIMIT, Role.MINIMUM) and parameters:
        # A limit goes with its parameter. A record's number does not, and nor does an altitude.
        pairs = {
            (row.cells.get(parameters[0].at), row.cells[column.at])
            for row in grid.rows
            if column.at in row.cells
        }
        names, values = ({pair[side] for pair in pairs} for side in (0, 1))
        return (
            len(pairs) <= 2 * len(names)
            and len(values) > len(names) / 10
            and (len(values) > 1 or len(names) < 3)
        )
    return True


def _take_answer(column: Column, answer: Role, columns: Sequence[Column]) -> None:
    """A role is settled where the model and code's guess agree. The model's alone stays flagged."""
    is_taken = answer in _ONE_EACH and any(other.source == "model" for other in having(columns, answer))
    if answer is Role.UNKNOWN or is_taken or answer not in column.choices:
        return
    if answer is not column.role and _would_lose_something(column, answer, columns):
        return
    if answer in _ONE_EACH:
        for rival in having(columns, answer):
            rival.role = rival.role if rival is column else Role.CONTEXT
    column.role, column.source, column.settled = answer, "model", answer is column.role


def _would_lose_something(column: Column, answer: Role, columns: Sequence[Column]) -> bool:
    """No page can show that a column means nothing, so such an answer leaves the guess and its flag."""
    if column.role is not Role.RESULT:
        is_telling = column.role not in (Role.UNKNOWN, Role.CONTEXT) or column.has_signs or column.has_units
        return is_telling and answer in (Role.CONTEXT, Role.SAMPLE_KIND)
    if answer in (Role.CONTEXT, Role.POINT):
        # Codes are whole numbers.
        return not column.mostly(str.isdigit, 1)
    # Down a column of samples, a limit stays the same.
    return not having(columns, Role.PARAMETER) and len(column.filled) > 1


def holds_results(grid: Grid, columns: Sequence[Column]) -> bool:
    """Whether code reads the grid. A printed table with no sign of results is left to the reader of prose."""
    others = [column for column in columns if column_role("conditions", column.label) != "deadline"]
    has_figures = any(c.role is Role.RESULT or (c.has_figures and not c.settled) for c in others)
    if grid.sheet is not None:
        # With deadlines and no other figures, it lists conditions.
        return has_figures or len(others) == len(columns) or bool(having(columns, Role.PARAMETER))
    sure = [column for column in columns if column.filled and column.source in ("code", "reviewer")]
    of_samples = any(column.role in (Role.POINT, Role.DATE, Role.LIMIT) for column in sure)
    is_telling = having(sure, Role.PARAMETER) or any(
        column.point or is_a("parameter", column.title.name) or (of_samples and column.title.unit)
        for column in having(sure, Role.RESULT)
    )
    return bool(is_telling) and has_figures
