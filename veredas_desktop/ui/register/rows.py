"""The columns in which the register's rows, needs and facts are shown."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import PurePosixPath
from typing import Any, TypeVar

from veredas_desktop.domain.facts import ABOUT, SUPPLIED, SuppliedFact, fact_message
from veredas_desktop.domain.listing import gravity
from veredas_desktop.domain.register import LicenceRow, Need, ObligationRow, ResultRow, Row, is_confirmed
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.register_wording import cell, heading, row_name
from veredas_desktop.i18n.wording import state_name
from veredas_desktop.ui.review.findings import DECISION_ICONS, tone_of
from veredas_desktop.ui.tables import Column, Table

T = TypeVar("T")
_AS_DECIDED = {
    "confirmed": "confirm",
    "corrected": "correct",
    "sampled": "by_sample",
    "added": "add",
    "rejected": "reject",
}


def row_of(record: Any) -> Row | None:
    """The register's row behind a table's record: itself, a need's first, or the `row` that it holds."""
    if isinstance(record, Need):
        return record.rows[0]
    return record if isinstance(record, Row) else getattr(record, "row", None)


def need_key(need: Need) -> tuple[str, str]:
    return need.kind, need.rows[0].id


class RowTable(Table[T]):
    def is_unconfirmed(self, record: T) -> bool:
        return (row := row_of(record)) is not None and not is_confirmed(row)

    def rows_to_measure(self) -> Sequence[T]:
        """One of each look too, since a state's name is never cut."""
        few = self.rows[:5000]
        looks = {(row.state, SUPPLIED in row.flags): each for each in few if (row := row_of(each))}
        return [*super().rows_to_measure(), *looks.values()]

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, and must not also jump to another row."""


class Columns:
    """Each method gives one column, or all of one table's. With `sites`, rows say which site they are of."""

    def __init__(self, words: Language, *, sites: bool = True) -> None:
        self._words, self._sites = words, sites

    def obligations(self, rows: Sequence[ObligationRow]) -> list[Column[ObligationRow]]:
        words = self._words

        def titles(*names: str) -> str:
            return _lines(*(heading(name, words) for name in names))

        def delivery(row: ObligationRow) -> str:
            return _lines(cell(row, "delivered", words), PurePosixPath(row.proof or "").stem)

        def due(row: ObligationRow) -> str:
            return _lines(cell(row, "due", words) or "–", row.owner or "")

        delivered = Column(titles("delivered", "proof"), delivery, 14, order=_by_date("delivered"))
        return [
            self._under_site("licence", 14),
            Column(
                heading("text", words),
                lambda row: f"{row.item}. {row.text}" if row.item else row.text,
                order=lambda row: (row.site or "", row.licence, len(row.item or ""), row.item or ""),
                icon=_warning,
            ),
            Column(titles("due", "owner"), due, 13, order=_by_date("due")),
            *[delivered] * any(row.delivered for row in rows),
            self.state(),
            self.verdict(),
        ]

    def licences(self) -> list[Column[LicenceRow]]:
        days = map(self._day, ("issued", "expires", "renewal_due", "renewal_requested"))
        return [self._under_site("label", None), *days, self.state(), self.verdict()]

    def results(self, *, of_one_series: bool = False) -> list[Column[ResultRow]]:
        words = self._words
        parameter: Column[ResultRow] = Column(
            heading("parameter", words),
            lambda row: row.parameter,
            order=lambda row: row.parameter,
            icon=_warning,
        )
        result: Column[ResultRow] = Column(
            heading("result", words),
            lambda row: f"{row.result} {row.unit}".strip(),
            None if of_one_series else 12,
            icon=_warning if of_one_series else None,
        )
        names = () if of_one_series else (self._under_site("point", 13), parameter)
        return [*names, self._day("sampled"), result, self._plain("limit", 12), self.state(), self.verdict()]

    def needs(self) -> list[Column[Need]]:
        words = self._words

        def subject(need: Need) -> str:
            first = need.rows[0]
            is_of_its_licence = isinstance(first, ObligationRow) and ABOUT[need.kind] == "licence_id"
            return (
                first.licence if isinstance(first, ObligationRow) and is_of_its_licence else row_name(first)
            )

        return [
            *self.site(),
            Column(words("register_view.missing"), lambda need: words(f"fact_kind.{need.kind}"), 22),
            Column(words("register_view.about"), subject),
            self.state(),
            Column(
                words("register_view.settles"),
                lambda need: words("register_view.rows", count=len(need.rows)),
                9,
                True,
                lambda need: len(need.rows),
            ),
        ]

    def facts(self) -> list[Column[SuppliedFact]]:
        words = self._words

        def said(fact: SuppliedFact) -> str:
            text = words.format_field(fact_message(fact).params["what"], "")
            return _lines(text[:1].upper() + text[1:], fact.reason)

        return [
            Column(
                words("register_view.about"), lambda f: _lines(*dict.fromkeys((f.site or "", f.name))), 18
            ),
            Column(words("register_view.fact"), said),
            Column(
                words("register_view.supplied_by"),
                lambda fact: _lines(fact.by, words.moment(fact.at)),
                16,
                order=lambda fact: fact.at,
            ),
        ]

    def site(self) -> list[Column[Any]]:
        words = self._words
        return [
            Column(heading("site", words), _of_row(lambda row: cell(row, "site", words)), 18)
        ] * self._sites

    def state(self) -> Column[Any]:
        words = self._words

        def text(row: Row) -> str:
            return _lines(
                state_name(row.state, words), words("register_view.by_fact") * (SUPPLIED in row.flags)
            )

        return Column(
            heading("state", words),
            _of_row(text),
            20,
            order=_of_row(lambda row: gravity(row.state)),
            tip=_of_row(lambda row: _lines(cell(row, "state", words), cell(row, "verdict", words))),
            tone=_of_row(lambda row: tone_of(row.state)),
        )

    def verdict(self) -> Column[Any]:
        def icon(row: Row) -> tuple[str, str]:
            return DECISION_ICONS[_AS_DECIDED[row.verdict.kind] if row.verdict else "undecided"]

        text = _of_row(lambda row: cell(row, "verdict", self._words))
        return Column(heading("verdict", self._words), text, 16, icon=_of_row(icon), shrinks=True)

    def _plain(self, name: str, width: int) -> Column[Any]:
        return Column(heading(name, self._words), lambda row: getattr(row, name) or "", width)

    def _day(self, name: str) -> Column[Any]:
        words = self._words
        return Column(heading(name, words), lambda row: cell(row, name, words), 11, order=_by_date(name))

    def _under_site(self, name: str, width: int | None) -> Column[Any]:
        words, names = self._words, ("site", name) if self._sites else (name,)
        return Column(
            _lines(*(heading(each, words) for each in names)),
            lambda row: _lines(*(cell(row, each, words) for each in names)),
            width,
            order=lambda row: (row.site or "", getattr(row, name)),
        )


def _of_row(read: Callable[[Row], T]) -> Callable[[Any], T]:
    def of_record(record: Any) -> T:
        row = row_of(record)
        assert row is not None
        return read(row)

    return of_record


def _by_date(name: str) -> Callable[[Any], date]:
    return lambda row: getattr(row, name) or date.max


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _warning(row: Row) -> tuple[str, str] | None:
    return ("warning-fill", "doubt") if set(row.flags) - {SUPPLIED} else None
