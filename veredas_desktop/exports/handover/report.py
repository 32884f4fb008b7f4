"""The client's report on compliance with conditions: what it says, and in which order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from veredas_desktop.domain.facts import REMARKS, SUPPLIED
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.register import (
    DUE_SOON_DAYS,
    EXPIRING_DAYS,
    ObligationRow,
    ResultRow,
    Row,
    is_confirmed,
)
from veredas_desktop.exports.account import FACT_COLUMNS, evidence, fact_texts
from veredas_desktop.exports.handover.contents import Handover, SitePart, cautions, distinct
from veredas_desktop.exports.handover.logo import Logo
from veredas_desktop.exports.handover.outline import (
    Cautions,
    Heading,
    Lines,
    Paragraph,
    Part,
    Report,
    Span,
    Table,
    Tone,
)
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.register_wording import cell, heading, row_name
from veredas_desktop.i18n.wording import state_name
from veredas_desktop.register.sites import CONDITIONS, RESULTS

T = TypeVar("T")

_TONES: dict[str, Tone] = {"grave": "grave", "doubt": "doubt", "good": "good", "aside": "muted"}
_SUMMARY = {
    "register_column.site": 86,
    "handover.at_risk": 38,
    "handover.conditions": 63,
    "handover.overdue": 38,
    "handover.due_soon": 36,
    "handover.in_doubt": 30,
    "handover.out_of_limit": 28,
    "handover.unconfirmed_rows": 51,
    "handover.unread_documents": 51,
}
# A longer list of what could not be read or judged says how many it leaves to the workbook.
_MOST_LISTED = 100


def report_of(handover: Handover, logo: Logo | None, words: Language) -> Report:
    as_of = words("handover.as_of", date=words.day(handover.as_of))
    parts = list(_front(handover, words))
    for part in handover.parts:
        is_alone = len(handover.parts) == 1
        if not is_alone:
            parts.append(Heading(part.site or words("register.no_site"), 1, new_page=True))
            parts.append(Cautions(cautions([part], words)))
        parts += _SitePages(part, words, 1 if is_alone else 2).parts()
    return Report(
        words=words,
        made=handover.made,
        firm=handover.firm,
        logo=logo,
        title=words("handover.report"),
        subtitle=" · ".join(filter(None, (handover.scope(words), as_of))),
        stamp=handover.stamp(words),
        parts=[part for part in parts if not isinstance(part, Cautions) or part.texts],
    )


def _front(handover: Handover, words: Language) -> Iterator[Part]:
    parts = handover.parts
    unconfirmed, listed = sum(part.unconfirmed for part in parts), sum(len(part.listed) for part in parts)
    review = [words("handover.unconfirmed", count=unconfirmed, total=listed)] * bool(unconfirmed)
    yield Cautions([*cautions(parts, words), *review])
    yield Heading(words("handover.summary"), 1)
    columns = [(words(code, days=DUE_SOON_DAYS), share) for code, share in _SUMMARY.items()]
    yield Table(columns, [_figures(part, words) for part in parts], right=range(1, len(columns)))
    basis = (
        words(
            "handover.basis",
            count=sum(part.documents for part in parts),
            date=words.day(handover.made.astimezone()),
        ),
        *[words("handover.all_confirmed")] * (listed > 0 and not unconfirmed),
        words("handover.key", days=EXPIRING_DAYS),
    )
    yield Paragraph([Span(" ".join(basis), "muted")])


def _figures(part: SitePart, words: Language) -> list[Lines]:
    """A zero is a finding, so it stands only where there was something to count."""

    def figure(count: int, among: object, tone: Tone = "plain") -> Lines:
        return [Span(words.number(count), tone if count else "plain") if among else Span("—", "muted")]

    view = part.view
    name = [Span(part.site or words("register.no_site"), "strong")]
    if not part.is_read or view.unread:
        name.append(Span(words("handover.partly_read" if part.is_read else "handover.not_read"), "grave"))
    return [
        name,
        figure(len(view.rows_of("expiring")), view.licences, "grave"),
        figure(distinct(view.obligations), view.obligations),
        figure(distinct(view.rows_of("overdue")), view.obligations, "grave"),
        figure(distinct(view.rows_of("due_soon")), view.obligations, "strong"),
        figure(
            distinct(view.rows_of("undetermined")) + len(part.unjudged), part.listed or part.results, "doubt"
        ),
        figure(len(view.violations), part.results, "grave"),
        figure(part.unconfirmed, part.listed, "doubt"),
        figure(len(part.gaps(words)), True, "grave"),
    ]


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> Iterable[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.values()


class _SitePages:
    """One site's sections. `level` is that of their headings."""

    def __init__(self, part: SitePart, words: Language, level: int) -> None:
        self._part, self._view, self._words, self._level = part, part.view, words, level

    def parts(self) -> Iterator[Part]:
        sections = {
            "handover.conclusion": self._conclusion(),
            "handover.actions": self._actions(),
            "handover.licences": self._licences(),
            "handover.conditions": self._conditions(),
            "handover.exceedances": self._exceedances(),
            "handover.facts": self._facts(),
            "handover.reservations": self._reservations(),
        }
        for code, section in sections.items():
            if parts := list(section):
                yield Heading(self._words(code), self._level)
                yield from parts

    def _conclusion(self) -> Iterator[Part]:
        if written := self._view.conclusion(self._part.site):
            signed = f"{written.by}, {self._words.moment(written.at)}"
            old = [Span(self._words("handover.old_conclusion"), "doubt")] * self._part.is_conclusion_old
            yield Paragraph([Span(written.value), Span(signed, "muted"), *old])
        else:
            yield Paragraph([Span(self._words("handover.no_conclusion"), "muted")])

    def _actions(self) -> Iterator[Part]:
        rows: list[list[Lines]] = []
        for rounds in _grouped((r for r in self._view.obligations if r.action), lambda r: r.obligation):
            row = max(rounds, key=lambda each: recipe_named(CONDITIONS).states[each.state].severity)
            about = [Span(row_name(row)), *self._due(row)]
            rows.append([self._cell(row, "action"), [Span(row.owner or "—")], about, [self._state(row)]])
        if rows:
            yield Table(self._columns(action=34, owner=16, text=34, state=17), rows)

    def _licences(self) -> Iterator[Part]:
        if not self._view.licences:
            yield self._nothing("handover.no_licence")
            return
        dates = ("issued", "expires", "renewal_due", "renewal_requested")
        rows = [
            [
                [
                    Span(row.label, "strong"),
                    Span(evidence(row.path, row.page, self._words), "muted"),
                    *self._warnings(row),
                ],
                [self._state(row)],
                *(self._cell(row, name) or [Span("—", "muted")] for name in dates),
                [self._review(row)],
            ]
            for row in self._view.licences
        ]
        yield Table(self._columns(label=28, state=14, **dict.fromkeys(dates, 11), verdict=16), rows)

    def _conditions(self) -> Iterator[Part]:
        words, obligations = self._words, self._view.obligations
        if not obligations:
            yield self._nothing("handover.no_condition")
            return
        counts = {"count": distinct(obligations), "rows": len(obligations)}
        yield Paragraph([Span(words("handover.tally", states=self._tally(obligations), **counts))])
        for state in ("continuous", "not_triggered"):
            if any(row.state == state for row in obligations):
                yield Paragraph([Span(words(f"handover.about_{state}"), "muted")])
        columns = self._columns(item=5, state=19, due=12, delivered=11, proof=35, verdict=20)
        for of_licence in _grouped(obligations, lambda row: (row.licence, row.path)):
            yield Heading(of_licence[0].licence, self._level + 1)
            groups = _grouped(of_licence, lambda row: row.obligation)
            yield Table(columns, [row for rounds in groups for row in self._condition(rounds)])

    def _condition(self, rounds: Sequence[ObligationRow]) -> Iterator[list[Lines]]:
        """Its wording, and then each time that it falls due."""
        words, first = self._words, rounds[0]
        common = set(first.flags).intersection(*(row.flags for row in rounds))
        details = {
            "deadline": "; ".join(dict.fromkeys(row.deadline for row in rounds if row.deadline)),
            "owner": first.owner,
            "path": evidence(first.path, first.page, words),
        }
        wordings = dict.fromkeys(" – ".join(filter(None, (row.item, row.text))) for row in rounds)
        said = " · ".join(f"{heading(name, words)}: {text}" for name, text in details.items() if text)
        shared = first._replace(flags=tuple(flag for flag in first.flags if flag in common))
        yield [[*map(Span, wordings), Span(said, "muted"), *self._warnings(shared)]]
        for row in rounds:
            own = row._replace(flags=tuple(flag for flag in row.flags if flag not in common))
            dates = (self._cell(row, name) or [Span("—", "muted")] for name in ("due", "delivered"))
            proof = [self._proof(row), *self._warnings(own)]
            yield [self._cell(row, "item"), [self._state(row)], *dates, proof, [self._review(row)]]

    def _proof(self, row: ObligationRow) -> Span:
        if row.proof:
            return Span(evidence(row.proof, row.proof_page, self._words))
        if row.delivered:
            return Span(self._words("handover.on_a_word"), "muted")
        return Span(self._words("handover.no_proof") if row.state == "overdue" else "—", "muted")

    def _exceedances(self) -> Iterator[Part]:
        results = self._part.results
        if not results:
            yield self._nothing("handover.no_result")
            return
        yield Paragraph(
            [Span(self._words("handover.result_tally", count=len(results), states=self._tally(results)))]
        )
        if self._view.violations:
            yield self._results(self._view.violations)

    def _results(self, results: Sequence[ResultRow]) -> Table:
        rows = [
            [
                *(self._cell(row, name) for name in ("point", "parameter", "sampled")),
                [
                    Span(f"{row.result} {row.unit}".strip(), self._state(row).tone),
                    *[Span(state_name(row.state, self._words), "muted")] * (row.state != "violates"),
                ],
                self._cell(row, "limit"),
                [Span(evidence(row.path, row.page, self._words, row.cell)), *self._warnings(row, SUPPLIED)],
                [self._review(row)],
            ]
            for row in results
        ]
        columns = self._columns(
            point=11, parameter=16, sampled=10.5, result=12, limit=10, path=26, verdict=15
        )
        return Table(columns, rows)

    def _facts(self) -> Iterator[Part]:
        words = self._words
        if facts := [fact for fact in self._view.facts if fact.kind not in REMARKS]:
            yield Paragraph([Span(words("handover.facts_intro"))])
            columns = [(words(code), share) for code, share in {**FACT_COLUMNS, "column.when": 16}.items()]
            rows = ((*fact_texts(fact, words), words.day(fact.at.astimezone())) for fact in facts)
            yield Table(columns, [[[Span(text)] for text in row] for row in rows])

    def _reservations(self) -> Iterator[Part]:
        words, part = self._words, self._part
        if gaps := list(part.gaps(words).values()):
            yield Heading(words("handover.gaps"), self._level + 1)
            columns = [(heading("path", words), 1), (words("column.reason"), 1)]
            yield Table(columns, [[[Span(path)], [Span(why)]] for path, why in gaps[:_MOST_LISTED]])
            yield from self._left_out(gaps)
        if doubtful := self._view.rows_of("undetermined"):
            yield Heading(words("handover.undetermined_rows"), self._level + 1)
            columns = [(words("handover.about"), 3), (words("column.reason"), 2)]
            yield Table(
                columns, [[[Span(row_name(row)), *self._due(row)], self._why(row)] for row in doubtful]
            )
        if unjudged := part.unjudged:
            yield Heading(words("handover.unjudged_results"), self._level + 1)
            yield self._results(unjudged[:_MOST_LISTED])
            yield from self._left_out(unjudged)

    def _due(self, row: Row) -> Lines:
        day = cell(row, "due", self._words) if isinstance(row, ObligationRow) else ""
        return [Span(f"{heading('due', self._words)}: {day}", "muted")] if day else []

    def _why(self, row: Row) -> Lines:
        words = self._words
        if row.verdict and not row.verdict.confirmed_by:
            return [self._review(row)]
        kind = self._part.missing.get(row.id)
        missing = [Span(words("handover.missing", what=words(f"fact_kind.{kind}")))] if kind else []
        return [*missing, *self._warnings(row)]

    def _left_out(self, listed: Sequence[object]) -> Iterator[Part]:
        if len(listed) > _MOST_LISTED:
            yield Paragraph([Span(self._words("handover.more", count=len(listed) - _MOST_LISTED), "doubt")])

    def _nothing(self, code: str) -> Paragraph:
        is_read = self._part.is_read
        return Paragraph(
            [Span(self._words(code)) if is_read else Span(self._words("handover.unknown"), "doubt")]
        )

    def _columns(self, **shares: float) -> list[tuple[str, float]]:
        return [(heading(name, self._words), share) for name, share in shares.items()]

    def _cell(self, row: Row, name: str) -> Lines:
        return [Span(text)] if (text := cell(row, name, self._words)) else []

    def _state(self, row: Row) -> Span:
        tone = recipe_named(RESULTS if isinstance(row, ResultRow) else CONDITIONS).states[row.state].tone
        return Span(cell(row, "state", self._words), _TONES.get(tone, "plain"))

    def _review(self, row: Row) -> Span:
        return Span(cell(row, "verdict", self._words), "plain" if is_confirmed(row) else "doubt")

    def _warnings(self, row: Row, also: str = "") -> list[Span]:
        """A supplied fact is left out unless asked for, since the state tells of it."""
        flags = (flag for flag in row.flags if flag != SUPPLIED or flag == also)
        return [Span(self._words(f"warning.{flag}"), "muted") for flag in flags]

    def _tally(self, rows: Sequence[Row]) -> str:
        counts = Counter(row.state for row in rows).most_common()
        return " · ".join(f"{state_name(state, self._words)}: {self._words.number(n)}" for state, n in counts)
