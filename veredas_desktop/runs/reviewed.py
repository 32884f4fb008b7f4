"""Replays what people did to a run's findings and samples, over what the machine found."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from veredas_desktop.domain import events
from veredas_desktop.domain.coverage import Coverage, Covered
from veredas_desktop.domain.findings import Decision, Finding, ReviewNote
from veredas_desktop.domain.review import Act, ActKind, Check, Sample, Sampled, population_of


@dataclass
class _Version:
    """A finding as it was recorded, and the decisions on just that, by their place in the chain."""

    recorded: Finding
    decisions: dict[int, Decision] = field(default_factory=dict)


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

    def found(self, finding: Finding) -> None:
        """A decision holds only for what the person saw, so it does not follow a finding that changes."""
        version = self._current.get(finding.id)
        if version is None or not version.recorded.says_the_same_as(finding):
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
            self._retire(finding_id)

    def apply(
        self, event: events.ReviewEvent, number: int, signatures: int, covered: dict[str, Covered]
    ) -> None:
        def act(kind: ActKind, by: str, at: datetime, text: str | None = None) -> Act:
            return Act(number, kind, by, at, signatures, text=text)

        match event:
            case events.Decided(decision=decision) if decision.finding in self._current:
                self._current[decision.finding].decisions[number] = decision
                kind: ActKind = "correct" if decision.correction else decision.verdict
                self._record(act(kind, decision.by, decision.at, decision.reason), decision.finding)
            case events.Noted(note=note) if note.finding in self._current:
                self._notes[note.finding][number] = note
                self._record(act("note", note.by, note.at, note.text), note.finding)
            case events.FindingAdded(finding=finding, decision=decision):
                self._current[finding.id], self._order = _Version(finding, {number: decision}), None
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
            case events.Undone() if event.position in self.acts:
                self._undo(self.acts[event.position], act("undo", event.by, event.at))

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
        if earlier.finding is None:
            self._checks[earlier.sample or 0, earlier.doc or ""].pop(earlier.number, None)
            self.acts[undoing.number] = undoing
            return
        key = earlier.finding.id
        self._notes[key].pop(earlier.number, None)
        for version in filter(None, (self._current.get(key), *self._superseded)):
            version.decisions.pop(earlier.number, None)
        if earlier.kind == "add":
            self._current.pop(key, None)
            self._order = None
        self._record(undoing, key)

    def _record(self, act: Act, key: str) -> None:
        before = self._shown.get(key)
        self.acts[act.number] = replace(act, before=before, after=self._show(key))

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
        return self._shown.get(key)

    def _as_reviewed(self, version: _Version) -> Finding:
        decision = next(reversed(version.decisions.values()), None)
        notes = tuple(self._notes.get(version.recorded.id, {}).values())
        return version.recorded.reviewed(decision, notes) if decision or notes else version.recorded


def _reading_order(finding: Finding) -> tuple[bool, str, int, int]:
    """By document and place, whichever call came back first. Findings with no place go last."""
    first = next((citation for citation in finding.citations if citation.spans), None)
    if first is None:
        return True, "", 0, 0
    return False, first.path or "", first.spans[0].page, first.spans[0].start
