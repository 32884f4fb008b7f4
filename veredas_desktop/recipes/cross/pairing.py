"""Rows for the results and notices that pair, and for those of each side that do not."""

import datetime
from collections import defaultdict
from collections.abc import Sequence

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.absences import Search, as_of, copies_at_other_sites, first_few, same_site
from veredas_desktop.recipes.cross.notices import Allegation
from veredas_desktop.recipes.drafts import Draft, distinct
from veredas_desktop.recipes.exceedances.exceedances import describe, statement
from veredas_desktop.recipes.exceedances.judging import LAB_TYPES, SET_ASIDE, same_value
from veredas_desktop.recipes.exceedances.left_out import mistyped_reports
from veredas_desktop.recipes.exceedances.result import Result
from veredas_desktop.rules.workdays import shown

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
