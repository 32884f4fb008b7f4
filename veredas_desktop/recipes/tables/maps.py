"""The column maps of a workspace: asking a model for one, keeping it, and letting a reviewer correct it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Inquiry
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.tables import ColumnMap, ColumnRole, Role
from veredas_desktop.models.prompting import json_part, template, without_control_tokens
from veredas_desktop.pipeline.casefile import Survey
from veredas_desktop.pipeline.records import json_object
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.tables.columns import Column, KeptMap
from veredas_desktop.recipes.tables.grids import find_grids
from veredas_desktop.recipes.tables.reading import RowReader, TableItem
from veredas_desktop.recipes.tables.table import Table
from veredas_desktop.rules.numbers import plain
from veredas_desktop.rules.units import parse_unit
from veredas_desktop.store import Store
from veredas_desktop.text.folding import fold, one_line

# These keep the call within the smallest model's window. Further columns are asked about in the next run.
_MOST_ASKED, _MOST_KNOWN, _EXAMPLES, _TITLE_CHARS, _CELL_CHARS = 16, 12, 4, 60, 30


def tables_of(sources: Sources, doc: str, pages: Iterable[int]) -> Iterator[Table]:
    """The tables that code reads, each with the map that the workspace has for its head."""
    for grid in find_grids(sources, doc, pages):
        table = Table(doc, sources.entries[doc].site, grid, _kept(sources.store, grid.id))
        if table.is_read:
            yield table


def read_tables(sources: Sources, doc: str, pages: Iterable[int]) -> Iterator[TableItem]:
    for table in tables_of(sources, doc, pages):
        for item in RowReader(table).items():
            sources.cancel.check()
            yield item


def survey_tables(sources: Sources, doc: str, pages: Sequence[int], fresh: bool) -> Survey:
    """For a plan: the lines that code will read, and a question for each head that is not plain."""
    survey = Survey()
    for table in tables_of(sources, doc, pages):
        survey.taken += (line.place for line in table.taken())
        survey.records += table.count()
        doubtful = [column for column in table.columns if column.source in ("guess", "model")]
        if asked := [column for column in doubtful if fresh or column.at not in table.kept.by_model]:
            survey.inquiries.append(_inquiry(sources, doc, table, asked[:_MOST_ASKED]))
    return survey


def _inquiry(sources: Sources, doc: str, table: Table, asked: Sequence[Column]) -> Inquiry:
    def described(column: Column) -> str:
        cells = " ; ".join(cell[:_CELL_CHARS] for cell in column.filled[:_EXAMPLES])
        return f'"{column.label[:_TITLE_CHARS]}": {cells}'

    known = [c for c in table.columns if c.source in ("code", "reviewer") and c.role is not Role.CONTEXT]
    lines = [f"{column.role} = {described(column)}" for column in known[:_MOST_KNOWN] if column.filled]
    text = template("columns-table.txt").substitute(
        known="\n".join(lines) or "none",
        asked="\n".join(f"c{column.at + 1} {described(column)}" for column in asked),
    )
    choices = {f"c{c.at + 1}": {"type": "string", "enum": list(map(str, c.choices))} for c in asked}
    name = sources.entries[doc].path.rpartition("/")[2]
    summary = message("step.columns", count=len(asked), first=name)
    return Inquiry(
        key=table.grid.id,
        doc=doc,
        summary=summary,
        system=template("columns-system.txt").substitute(),
        text=without_control_tokens(text),
        form=json_object(choices),
    )


def keep_answer(store: Store, inquiry: Inquiry, reply: str) -> None:
    """A reply that is not understood is not kept, so the next run asks again."""
    try:
        answer = json.loads(json_part(reply))
        roles = {int(name[1:]) - 1: Role(answer[name]) for name in inquiry.form["required"]}
    except (ValueError, KeyError, TypeError, RecursionError):
        return
    kept = _kept(store, inquiry.key)
    _keep(store, inquiry.key, kept.model_copy(update={"by_model": {**kept.by_model, **roles}}))


def kept_maps(store: Store) -> dict[str, str]:
    """What the model and reviewers have said of each head, as stored."""
    return store.facts.starting("columns ")


def _kept(store: Store, key: str) -> KeptMap:
    return KeptMap.model_validate(store.facts.get(f"columns {key}", {}))


def _keep(store: Store, key: str, kept: KeptMap) -> None:
    with store.transaction():
        store.facts.set(f"columns {key}", kept.model_dump(mode="json"))


def pages_with_rows(sources: Sources, doc: str) -> list[int]:
    return [number for number, size in enumerate(sources.sizes(doc), 1) if size.rows]


def column_maps(store: Store, documents: Sequence[Document], cancel: CancelToken) -> list[ColumnMap]:
    """One for each distinct head among these documents' tables, those that need a look first."""
    sources = Sources.of_documents(store, documents, cancel)
    maps: dict[str, ColumnMap] = {}
    for doc, entry in sources.entries.items():
        for table in tables_of(sources, doc, pages_with_rows(sources, doc)):
            first = maps.get(table.grid.id)
            columns = {column.number: column for column in first.columns} if first else {}
            for column in filter(lambda column: column.cells, table.columns):
                # A column may be empty or plain in one file, and in doubt in the next.
                if column.at + 1 not in columns or (columns[column.at + 1].settled and not column.settled):
                    columns[column.at + 1] = _shown(column)
            maps[table.grid.id] = ColumnMap(
                id=table.grid.id,
                columns=tuple(columns[number] for number in sorted(columns)),
                paths=tuple(dict.fromkeys((*(first.paths if first else ()), entry.path))),
                confirmed_by=table.kept.reviewer,
                confirmed_at=table.kept.at,
            )
    return sorted(maps.values(), key=lambda found: found.settled)


def _shown(column: Column) -> ColumnRole:
    return ColumnRole(
        number=column.at + 1,
        title=column.label,
        role=column.role,
        source=column.source,
        settled=column.settled,
        unit=column.title.unit,
        examples=tuple(cell[:_TITLE_CHARS] for cell in column.cells[:_EXAMPLES]),
    )


def confirm_map(
    store: Store, shown: ColumnMap, roles: Mapping[int | str, str], units: Mapping[int | str, str], by: str
) -> None:
    """Confirms the map as it was shown, with these changes. A column is given by its number or its title."""
    kept = _kept(store, shown.id)
    confirmed: dict[int, Role] = {
        c.number - 1: c.role for c in shown.columns if not c.settled and c.role is not Role.UNKNOWN
    }
    for name, role in roles.items():
        if role not in tuple(Role) or role == Role.UNKNOWN:
            raise VeredasError("error.no_such_role", role=role, known=", ".join(list(Role)[1:]))
        confirmed[_position(shown, name)] = Role(role)
    given = {_position(shown, name): one_line(unit) for name, unit in units.items()}
    if wrong := [unit for unit in given.values() if parse_unit(plain(unit)) is None]:
        raise VeredasError("error.not_a_unit", text=wrong[0])
    changes = {
        "by_reviewer": {**kept.by_reviewer, **confirmed},
        "units": {at: unit for at, unit in {**kept.units, **given}.items() if unit},
        "reviewer": by,
        "at": datetime.now(UTC),
    }
    _keep(store, shown.id, kept.model_copy(update=changes))


def forget_map(store: Store, key: str) -> None:
    store.facts.forget(f"columns {key}")


def _position(shown: ColumnMap, name: int | str) -> int:
    found = [column for column in shown.columns if str(column.number) == str(name)]
    found = found or [column for column in shown.columns if fold(column.title) == fold(one_line(str(name)))]
    if len(found) != 1:
        raise VeredasError("error.no_such_column", name=str(name))
    return found[0].number - 1
