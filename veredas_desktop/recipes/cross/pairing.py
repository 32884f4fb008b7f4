"""Pairs results with what the agency's notices allege, and lists those of each side that have no pair."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.evidence.values import value_flag
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item, Keys, Pairs
from veredas_desktop.recipes.absences import Search, as_of, copies_at_other_sites, first_few, same_site
from veredas_desktop.recipes.drafts import Draft, distinct
from veredas_desktop.recipes.exceedances.judging import LAB_TYPES, SET_ASIDE, same_value
from veredas_desktop.recipes.exceedances.results import PointNames, Result
from veredas_desktop.recipes.exceedances.rows import describe, mistyped_reports, statement
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts, text_of
from veredas_desktop.recipes.vocabulary import says
from veredas_desktop.rules.workdays import shown
from veredas_desktop.text.dates import dates_in


@dataclass(frozen=True)
class Allegation:
    """Crossed by the date of its sample or, where it gives none, by the notice's own."""

    quoted: Result

    @property
    def keys(self) -> Keys:
        return {**self.quoted.keys, "date": self.quoted.date or self.quoted.document.date}


def find_allegations(case: Casefile, records: Sequence[Item]) -> list[Allegation]:
    papers, by_doc = DocumentTexts(case), defaultdict(list)
    for record in records:
        by_doc[record.doc].append(record)
    found: list[Result] = []
    for entry in case.coverage.selected:
        document = case.documents[entry.doc]
        if by_doc[entry.doc] or document.type == "notice":
            paper = papers.of(entry.doc)
            own = _fullest([_checked(document, paper, record) for record in by_doc[entry.doc]])
            alleging = [line for line in paper.lines if says("alleges", paper.with_next(line))]
            if alleging and not own:
                name = PurePosixPath(document.path).name
                own = [Result(document, tuple(alleging[:2]), name, fault="allegation_skipped")]
            found += own
    return list(map(Allegation, map(PointNames(case.plan.facts).applied_to, found)))


def _checked(document: Document, paper: DocumentText, record: Item) -> Result:
    """A notice is prose, which may name the point and the date some sentences before the figure."""
    fields, cited = record.fields, paper.at(record.lines)
    quoted = Result(document, (), fields["subject"], fields["value"], fields["unit"], step=record.step)
    if not cited:
        return replace(quoted, fault="not_found")
    lines = tuple(
        sorted({near for line in cited for near in paper.sentence(line)}, key=lambda line: line.index)
    )
    text, whole = text_of(lines), text_of(paper.lines)
    nearest = sorted(paper.lines, key=lambda line: (line not in lines, abs(line.index - cited[0].index)))
    nearest = [line for line in nearest if line in lines or not (line.is_row and cited[0].is_row)]
    point = fields["point"]
    point_line = next((line for line in nearest if point and not value_flag(point, line.text)), None)
    claimed = {found.date for found in dates_in(fields["date"])} - {document.date}
    dates = ((d.date, line) for line in nearest for d in dates_in(line.text) if d.date in claimed)
    date, date_line = next(dates, None) or paper.date("sampling", cited[0]) or (None, None)
    faults = (
        value_flag(quoted.value, text) if quoted.value else None,
        "subject_not_in_lines" if value_flag(quoted.parameter, text) else None,
        "point_not_in_lines" if point and not point_line and value_flag(point, whole) else None,
    )
    return replace(
        quoted,
        lines=lines,
        point=point,
        point_line=point_line,
        date=date,
        date_line=date_line,
        fault=next(filter(None, faults), None),
    )


def _fullest(quoted: Sequence[Result]) -> list[Result]:
    """A notice's subject line says again, with less detail, what its body alleges."""
    kept: list[Result] = []
    for one in sorted(quoted, key=lambda q: (bool(q.fault), not q.value, not q.point, not q.date)):
        if not any(_adds_nothing(one, other) for other in kept):
            kept.append(one)
    return kept


def _adds_nothing(one: Result, other: Result) -> bool:
    same = all(key in (None, other.keys[name]) for name, key in one.keys.items())
    return same and (not one.value or one.value.split()[0] == "".join(other.value.split()[:1]))


# A notice that dates its sample may be a few days out, as when it gives the day of the analysis.
_SLIP = datetime.timedelta(7)


def pairing_rows(case: Casefile, pairs: Pairs[Result, Allegation]) -> list[Finding]:
    candidates = defaultdict(list)
    for left, right in pairs.matches:
        if not pairs.left[left].fault and pairs.left[left].state not in (*SET_ASIDE, "not_measured"):
            candidates[right].append(pairs.left[left])
    rows, findings, paired = _Rows(case, pairs), [], set[int]()
    for position, allegation in enumerate(pairs.right):
        results = _meant(allegation.quoted, candidates[position])
        paired.update(map(id, results))
        findings += [rows.pair(result, allegation.quoted) for result in results]
        if not results:
            findings.append(rows.lone_notice(allegation.quoted))
    for result in pairs.left:
        if id(result) not in paired and result.state in ("violates", "inconclusive"):
            findings.append(rows.lone_result(result))
    findings += [
        *copies_at_other_sites(case, findings, "inconclusive"),
        *mistyped_reports(case, with_words=False),
    ]
    return distinct(findings)


def _meant(notice: Result, results: Sequence[Result]) -> list[Result]:
    if notice.fault:
        return []
    if notice.date:
        results = [result for result in results if result.date and notice.date - result.date <= _SLIP]
    return (
        [result for result in results if result.date == notice.date]
        or [result for result in results if same_value(result, notice)]
        or [result for result in results if result.state == "violates"]
    )


class _Rows:
    def __init__(self, case: Casefile, pairs: Pairs[Result, Allegation]) -> None:
        self._case, self._pairs = case, pairs
        self._window = datetime.timedelta(pairs.days or 0)
        self._results = Search(
            case, "absence.of_result", LAB_TYPES, "laboratory", lambda d: d.type != "notice"
        )
        self._notices = Search(case, "absence.of_notice", ("notice",), "notice", lambda d: d.type == "notice")

    def pair(self, result: Result, notice: Result) -> Finding:
        assert result.date
        draft = Draft(self._case, result.document.site, result.step)
        # The window opens the first two citations side by side.
        draft.cite(result.lines)
        draft.cite(notice.lines)
        describe(draft, result)
        draft.field("alleged", notice.value, notice.lines)
        draft.field(
            "notice", notice.document.path, filter(None, (*notice.lines, notice.point_line, notice.date_line))
        )
        draft.explanation.append(message("pairing.same", point=result.point, parameter=result.parameter))
        if result.date == notice.date:
            draft.explanation.append(message("pairing.same_day", date=shown(result.date)))
        else:
            days = ((notice.date or notice.document.date or result.date) - result.date).days
            draft.explanation.append(message("pairing.in_window", date=shown(result.date), days=days))
            draft.flags.append("paired_by_window")
        if notice.value and same_value(result, notice):
            draft.explanation.append(message("pairing.same_value"))
        elif notice.value:
            draft.flags.append("alleged_value_differs")
        draft.explanation += result.explanation
        return draft.finding("paired", statement(result))

    def lone_notice(self, notice: Result) -> Finding:
        day = notice.date or notice.document.date
        since = day - (_SLIP if notice.date else self._window) if day else None
        doubts = self._results.doubts(notice.document.site, since, as_of(self._case))
        near = [r for r in self._pairs.left if r.state not in SET_ASIDE and self._may_match(r, notice)]
        if notice.fault or None in Allegation(notice).keys.values():
            doubts.insert(0, message("pairing.incomplete"))
        return self._lone(notice, "notice_unmatched", self._results, doubts, near)

    def lone_result(self, result: Result) -> Finding:
        doubts = self._notices.doubts(result.document.site, result.date, as_of(self._case))
        near = [a.quoted for a in self._pairs.right if self._may_match(result, a.quoted)]
        if result.state == "inconclusive":
            doubts.insert(0, message("pairing.inconclusive"))
        elif None in result.keys.values():
            doubts.insert(0, message("pairing.incomplete"))
        return self._lone(result, "result_unmatched", self._notices, doubts, near)

    def _lone(
        self, own: Result, state: str, search: Search, doubts: list[Message], near: Sequence[Result]
    ) -> Finding:
        draft = Draft(self._case, own.document.site, own.step)
        describe(draft, own)
        paths = dict.fromkeys(other.document.path for other in near)
        doubts += first_few([message("pairing.near", path=path) for path in paths])
        doubts += [message("absence.capped")] * self._pairs.capped
        draft.explanation += [
            *own.explanation,
            *(doubts or [message(f"pairing.{state}", days=self._window.days)]),
        ]
        draft.searched = search.searched(own.document.site)
        return draft.finding("undetermined" if doubts else state, statement(own), own.document.id)

    def _may_match(self, result: Result, notice: Result) -> bool:
        """True where only what is unknown, unverified or worded otherwise keeps the two apart."""
        if not same_site(result.document.site, notice.document.site):
            return False
        day = notice.date or notice.document.date
        early, late = (_SLIP, _SLIP) if notice.date else (self._window, datetime.timedelta())
        if day and result.date and not day - early <= result.date <= day + late:
            return False
        if result.fault or notice.fault:
            return True
        ours, theirs = result.keys, notice.keys
        if ours == Allegation(notice).keys:
            return False
        words = [
            (set(str(ours[k] or "").split()), set(str(theirs[k] or "").split()))
            for k in ("point", "parameter")
        ]
        exact = all(ours[key] == theirs[key] for key in ("site", "point", "parameter"))
        # Cross saw these two, and another result answered the notice better.
        if exact and day and result.date and result.date <= day:
            return False
        return all(one <= other or other <= one for one, other in words)
