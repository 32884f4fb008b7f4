"""Replays what people did in review over what the machine found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from veredas_desktop.domain import events
from veredas_desktop.domain.coverage import Coverage, Covered
from veredas_desktop.domain.custody import Signature
from veredas_desktop.domain.findings import Decision, Finding, ReviewNote
from veredas_desktop.domain.review import (
    Act,
    ActKind,
    Check,
    Conclusion,
    RestSample,
    ReviewPoint,
    Sample,
    Sampled,
    SecondReview,
    draw,
    name_key,
    population_of,
)


@dataclass
class _Version:
    """A finding as it was recorded, and the decisions on just that, by their place in the chain."""

    recorded: Finding
    decisions: dict[int, Decision] = field(default_factory=dict)

    @property
    def latest(self) -> int | None:
        return next(reversed(self.decisions), None)


@dataclass(frozen=True)
class _Tick:
    """`decision` is the place of the decision that was checked. The tick lapses with any other."""

    person: str
    checked: bool
    decision: int | None


class Reviewed:
    """A record about a finding or a sample that is not known here was erased with it, and is passed over."""

    def __init__(self) -> None:
        self.acts: dict[int, Act] = {}
        self._current: dict[str, _Version] = {}
        self._superseded: list[_Version] = []
        self._notes: dict[str, dict[int, ReviewNote]] = defaultdict(dict)
        self._draws: dict[int, events.SampleDrawn] = {}
        self._drawn_from: dict[str, Covered] = {}
        self._checks: dict[tuple[int, str], dict[int, Check]] = defaultdict(dict)
        self._shown: dict[str, Finding] = {}
        self._order: list[str] | None = None
        self._conclusions: dict[int, events.ConclusionWritten] = {}
        # Counts the changes to what stands, and how many there had been when each conclusion was written.
        self.changes = 0
        self._changes_before: dict[int, int] = {}
        self._ticks: dict[str, dict[int, _Tick]] = defaultdict(dict)
        self._checked: dict[str, set[str]] = defaultdict(set)
        self._points: dict[int, events.PointRaised] = {}
        self._clearings: dict[int, int] = {}
        self._returns: list[int] = []
        # By sample: its draw with the ids drawn, and its standing acceptance with its place in the chain.
        self._rest_draws: dict[int, tuple[events.RestSampled, tuple[str, ...]]] = {}
        self._acceptances: dict[int, tuple[int, events.RestAccepted]] = {}
        # By the place of each fact: the findings that it withdrew, and the ids of those that it brought.
        self._replaced: dict[int, tuple[list[Finding], list[str]]] = {}

    def found(self, finding: Finding) -> None:
        """A decision holds only for what the person saw, so it does not follow a finding that changes."""
        version = self._current.get(finding.id)
        if version is None and not self._superseded and finding.id not in self._notes:
            self.changes += 1
            self._current[finding.id], self._shown[finding.id], self._order = _Version(finding), finding, None
            return
        if version is None or not version.recorded.says_the_same_as(finding):
            self.changes += 1
            self._retire(finding.id)
            same = (
                at
                for at, old in enumerate(self._superseded)
                if old.recorded.id == finding.id and old.recorded.says_the_same_as(finding)
            )
            position = next(same, None)
            version = _Version(finding) if position is None else self._superseded.pop(position)
        version.recorded = finding
        self._current[finding.id], self._order = version, None
        self._show(finding.id)

    def withdraw(self, finding_id: str) -> None:
        """What a person added is not the machine's to withdraw."""
        if (version := self._current.get(finding_id)) and not version.recorded.added_by:
            self.changes += 1
            self._retire(finding_id)

    def _withdraw_all(self, ids: Sequence[str]) -> list[Finding]:
        recorded = [self._current[key].recorded for key in ids if key in self._current]
        for key in ids:
            self.withdraw(key)
        return recorded

    def apply(
        self,
        event: events.ReviewEvent,
        number: int,
        signatures: Sequence[Signature],
        covered: dict[str, Covered],
    ) -> None:
        def act(kind: ActKind, by: str, at: datetime, text: str | None = None) -> Act:
            return Act(number, kind, by, at, len(signatures), text=text)

        match event:
            case events.Decided(decision=decision) if decision.finding in self._current:
                self._current[decision.finding].decisions[number] = decision
                self._tick_if_second(decision, number, signatures)
                kind: ActKind = "correct" if decision.correction else decision.verdict
                self._record(act(kind, decision.by, decision.at, decision.reason), decision.finding)
            case events.Noted(note=note) if note.finding in self._current:
                self._notes[note.finding][number] = note
                self._record(act("note", note.by, note.at, note.text), note.finding)
            case events.FindingAdded(finding=finding, decision=decision):
                self._current[finding.id], self._order = _Version(finding, {number: decision}), None
                self._tick_if_second(decision, number, signatures)
                self._record(act("add", decision.by, decision.at), finding.id)
            case events.SampleDrawn():
                self._draws[event.number] = event
                self._drawn_from.update((doc, covered[doc]) for doc in event.documents if doc in covered)
                self.acts[number] = replace(act("draw", event.by, event.at, event.seed), sample=event.number)
            case events.SampleChecked(check=check) if event.sample in self._draws:
                self._checks[event.sample, check.doc][number] = check
                checked = act("missed" if check.missed else "clean", check.by, check.at, check.note)
                path = covered[check.doc].path if check.doc in covered else check.doc
                self.acts[number] = replace(checked, sample=event.sample, doc=check.doc, path=path)
            case events.RestSampled() | events.RestAccepted():
                self._apply_rest(event, act("draw_rest", event.by, event.at))
            case events.FactSupplied() | events.Recomputed():
                self._apply_fact(event, number, len(signatures))
            case events.ConclusionWritten():
                self._conclusions[number], self._changes_before[number] = event, self.changes
                self.acts[number] = act("conclude", event.by, event.at, event.text)
            case _ if isinstance(event, events.SecondReviewEvent):
                self._apply_second_review(event, act("tick", event.by, event.at))
            case events.Undone() if event.position in self.acts:
                self._undo(self.acts[event.position], act("undo", event.by, event.at))

    def _apply_rest(self, event: events.RestSampled | events.RestAccepted, act: Act) -> None:
        if isinstance(event, events.RestSampled):
            drawn = draw(event.findings, event.size, event.seed)
            self._rest_draws[event.number] = (event, drawn)
            self.acts[act.number] = replace(act, text=event.seed, sample=event.number, count=len(drawn))
        elif event.sample in self._rest_draws:
            count = len(event.findings)
            self.acts[act.number] = replace(act, kind="accept_rest", sample=event.sample, count=count)
            self._accept(event, act.number)

    def _apply_fact(
        self, event: events.FactSupplied | events.Recomputed, number: int, signatures: int
    ) -> None:
        if isinstance(event, events.FactSupplied):
            fact = event.fact
            self.acts[number] = Act(number, "fact", fact.by, fact.at, signatures, text=fact.reason, fact=fact)
            self._replaced[number] = self._withdraw_all(event.findings), []
        elif event.position in self._replaced:
            self.found(event.finding)
            brought = self._replaced[event.position][1]
            brought.append(event.finding.id)
            self.acts[event.position] = replace(self.acts[event.position], count=len(brought))

    def _apply_second_review(self, event: events.SecondReviewEvent, act: Act) -> None:
        match event:
            case events.Ticked() if version := self._current.get(event.finding):
                self._ticks[event.finding][act.number] = _Tick(
                    name_key(event.by), event.checked, version.latest
                )
                self._record(replace(act, kind="tick" if event.checked else "untick"), event.finding)
            case events.PointRaised():
                self._points[act.number] = event
                self._record(replace(act, kind="raise", text=event.text), event.finding)
            case events.PointCleared():
                self._clearings[act.number] = event.position
                self._record(replace(act, kind="clear", text=event.text), event.finding)
            case events.Returned():
                self._returns.append(act.number)
                self._record(replace(act, kind="return", text=event.text), None)

    def _accept(self, event: events.RestAccepted, number: int) -> None:
        self._acceptances[event.sample] = (number, event)
        unseen = Decision(finding="", verdict="confirm", by=event.by, at=event.at, by_sample=event.sample)
        for key in filter(self._current.__contains__, event.findings):
            self._current[key].decisions[number] = unseen.model_copy(update={"finding": key})
            self._show(key)

    def _take_back_acceptance(self, sample: int) -> None:
        number, event = self._acceptances.pop(sample)
        for version in self._superseded:
            version.decisions.pop(number, None)
        for key in filter(self._current.__contains__, event.findings):
            self._current[key].decisions.pop(number, None)
            self._show(key)

    def rest_samples(self) -> tuple[RestSample, ...]:
        samples = []
        for number, (event, drawn) in self._rest_draws.items():
            found = [self._shown[key] for key in drawn if key in self._shown]
            decided, confirmed = sum(bool(f.decision) for f in found), sum(map(_is_confirmed, found))
            gone = len(drawn) - decided - sum(finding.awaits_decision for finding in found)
            accepted = self.acts[self._acceptances[number][0]] if number in self._acceptances else None
            facts = (number, event.seed, event.confidence, event.by, event.at, event.findings, drawn)
            samples.append(RestSample(*facts, confirmed, decided - confirmed, gone, accepted))
        return tuple(samples)

    def _tick_if_second(self, decision: Decision, number: int, signatures: Sequence[Signature]) -> None:
        """A second reviewer who decides a finding has checked it."""
        if signatures and (person := name_key(decision.by)) != name_key(signatures[0].by):
            self._ticks[decision.finding][number] = _Tick(person, True, number)

    def finding(self, finding_id: str) -> Finding | None:
        return self._shown.get(finding_id)

    def conclusion(self) -> Conclusion | None:
        number = next((n for n in reversed(self._conclusions) if not self.acts[n].undone), None)
        if number is None or not (written := self._conclusions[number]).text:
            return None
        return Conclusion(written.text, written.by, written.at, self.changes > self._changes_before[number])

    def second_review(self, signatures: Sequence[Signature]) -> SecondReview:
        cleared = {point: self.acts[n] for n, point in self._clearings.items() if not self.acts[n].undone}
        prepared = max(
            (s.length for s in signatures if name_key(s.by) == name_key(signatures[0].by)), default=0
        )
        returns = (self.acts[n] for n in reversed(self._returns) if n > prepared)
        return SecondReview(
            {person: frozenset(findings) for person, findings in self._checked.items()},
            tuple(
                ReviewPoint(number, point.finding, point.text, point.by, point.at, cleared.get(number))
                for number, point in self._points.items()
                if not self.acts[number].undone
            ),
            next((act for act in returns if not act.undone), None),
        )

    def findings(self) -> tuple[Finding, ...]:
        if self._order is None:
            self._order = sorted(self._shown, key=lambda key: _reading_order(self._shown[key]))
        return tuple(map(self._shown.__getitem__, self._order))

    def superseded(self) -> tuple[Finding, ...]:
        return tuple(f for f in map(self._as_reviewed, self._superseded) if f.decision or f.notes)

    def samples(self, coverage: Coverage) -> tuple[Sample, ...]:
        if not self._draws:
            return ()
        findings = self._shown.values()
        added = {
            c.doc for finding in findings if finding.added_by and finding.stands for c in finding.citations
        }
        population = {entry.doc for entry in population_of(coverage, findings)}

        def sampled(number: int, doc: str) -> Sampled:
            check = next(reversed(self._checks[number, doc].values()), None)
            return Sampled(doc, self._drawn_from.get(doc), check, doc in added)

        return tuple(
            Sample(
                *(drawn.number, drawn.seed, len(drawn.population), drawn.confidence, drawn.by, drawn.at),
                items=tuple(sampled(drawn.number, doc) for doc in drawn.documents),
                not_covered=len(population.difference(drawn.population)),
            )
            for drawn in self._draws.values()
        )

    def _undo(self, earlier: Act, undoing: Act) -> None:
        self.acts[earlier.number] = earlier = replace(earlier, undone=True)
        undoing = replace(undoing, undoes=earlier, sample=earlier.sample, doc=earlier.doc, path=earlier.path)
        if (
            earlier.kind == "accept_rest"
            and self._acceptances.get(earlier.sample or 0, (0,))[0] == earlier.number
        ):
            self._take_back_acceptance(earlier.sample or 0)
        if earlier.number in self._replaced:
            withdrawn, brought = self._replaced.pop(earlier.number)
            self._withdraw_all(brought)
            for finding in withdrawn:
                self.found(finding)
        if earlier.finding is None:
            self._checks[earlier.sample or 0, earlier.doc or ""].pop(earlier.number, None)
            self.acts[undoing.number] = undoing
            return
        key = earlier.finding.id
        self._notes[key].pop(earlier.number, None)
        self._ticks[key].pop(earlier.number, None)
        for version in filter(None, (self._current.get(key), *self._superseded)):
            version.decisions.pop(earlier.number, None)
        if earlier.kind == "add":
            self._current.pop(key, None)
            self._order = None
        self._record(undoing, key)

    def _record(self, act: Act, key: str | None) -> None:
        before, after = (self._shown.get(key), self._show(key)) if key else (None, None)
        self.changes += _claim(before) != _claim(after)
        self.acts[act.number] = replace(act, before=before, after=after)
        # An acceptance rests on its sample, and lapses when a finding of it turns out wrong.
        if after and not _is_confirmed(after):
            for sample in [each for each in self._acceptances if key in self._rest_draws[each][1]]:
                self._take_back_acceptance(sample)

    def _retire(self, key: str) -> None:
        if version := self._current.pop(key, None):
            self._order = None
            self._show(key)
            if version.decisions or self._notes.get(key):
                self._superseded.append(version)

    def _show(self, key: str) -> Finding | None:
        if key in self._current:
            self._shown[key] = self._as_reviewed(self._current[key])
        else:
            self._shown.pop(key, None)
        if key in self._ticks:
            self._count_ticks(key)
        return self._shown.get(key)

    def _count_ticks(self, key: str) -> None:
        for findings in self._checked.values():
            findings.discard(key)
        if version := self._current.get(key):
            valid = {t.person: t.checked for t in self._ticks[key].values() if t.decision == version.latest}
            for person in filter(valid.get, valid):
                self._checked[person].add(key)

    def _as_reviewed(self, version: _Version) -> Finding:
        decision = next(reversed(version.decisions.values()), None)
        notes = tuple(self._notes.get(version.recorded.id, {}).values())
        return version.recorded.reviewed(decision, notes) if decision or notes else version.recorded


def _is_confirmed(finding: Finding) -> bool:
    return finding.decision is not None and finding.stands and not finding.decision.correction


def _claim(finding: Finding | None) -> object:
    return (finding.statement, finding.state, finding.fields) if finding and finding.stands else None


def _reading_order(finding: Finding) -> tuple[bool, str, int, int]:
    """By document and place, whichever call came back first. Findings with no place go last."""
    first = next((citation for citation in finding.citations if citation.spans), None)
    if first is None:
        return True, "", 0, 0
    return False, first.path or "", first.spans[0].page, first.spans[0].start
