"""`workspace.review`: correcting findings, and looking for what a run missed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from veredas_desktop.domain.facts import Statement
from veredas_desktop.domain.findings import Decision, Excerpt, Finding, ReviewNote
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.review import (
    DEFAULT_CONFIDENCE,
    DEFAULT_SIZE,
    Act,
    Comparison,
    Conclusion,
    PageFate,
    RestSample,
    ReviewPoint,
    ReviewProgress,
    Sample,
)
from veredas_desktop.domain.runs import Run, RunSummary
from veredas_desktop.review import (
    acceptance,
    comparisons,
    corrections,
    decisions,
    facts,
    queue,
    samples,
    second_review,
)
from veredas_desktop.review.samples import page_fates
from veredas_desktop.runs.history import load_run
from veredas_desktop.text.folding import storable
from veredas_desktop.workspace.group import Group


class Review(Group):
    facts_taken = staticmethod(facts.kinds_taken)
    rest_of = staticmethod(acceptance.rest_of)
    last_act = staticmethod(decisions.last_act)
    sample_population = staticmethod(samples.population)

    def correct_finding(
        self,
        run_id: str,
        finding_id: str,
        *,
        by: str,
        fields: Mapping[str, str] | None = None,
        state: str | None = None,
        statement: str | None = None,
        reason: str | None = None,
    ) -> Decision:
        return corrections.correct(
            self._store, storable(run_id), finding_id, by, fields or {}, state, statement, reason
        )

    def supply(
        self, run_id: str, finding_id: str, said: Statement, *, cancel: CancelToken | None = None
    ) -> Act:
        """Records a fact about a finding's subject, here and for the register, and computes again."""
        return facts.supply(self._store, storable(run_id), finding_id, said, cancel or CancelToken())

    def note(self, run_id: str, finding_id: str, text: str, *, by: str) -> ReviewNote:
        return decisions.note(self._store, storable(run_id), finding_id, text, by)

    def add_finding(
        self,
        run_id: str,
        excerpts: Sequence[Excerpt],
        statement: str,
        *,
        by: str,
        state: str | None = None,
        value: str | None = None,
    ) -> Finding:
        return corrections.add_finding(self._store, storable(run_id), excerpts, statement, by, state, value)

    def conclude(self, run_id: str, text: str, *, by: str) -> Conclusion | None:
        """Writes the reviewer's conclusion, in place of any earlier one. An empty text withdraws it."""
        return decisions.conclude(self._store, storable(run_id), text, by)

    def is_second_reviewer(self, run: Run, name: str) -> bool:
        return second_review.is_second_reviewer(run, name)

    def tick(self, run_id: str, finding_id: str, *, by: str, checked: bool = True) -> None:
        second_review.tick(self._store, storable(run_id), finding_id, by, checked)

    def raise_point(self, run_id: str, text: str, *, by: str, finding: str | None = None) -> ReviewPoint:
        return second_review.raise_point(self._store, storable(run_id), finding, text, by)

    def clear_point(self, run_id: str, number: int, answer: str, *, by: str) -> ReviewPoint:
        return second_review.clear_point(self._store, storable(run_id), number, answer, by)

    def return_to_preparer(self, run_id: str, *, by: str, reason: str | None = None) -> None:
        second_review.return_to_preparer(self._store, storable(run_id), by, reason)

    def progress(self, run: Run) -> ReviewProgress:
        return queue.progress_of(run)

    def queue(self, *, cancel: CancelToken | None = None) -> list[tuple[RunSummary, ReviewProgress]]:
        """Every run, newest first. It is quick unless the runs or the corpus changed since the last call."""
        return list(queue.review_queue(self._store, cancel or CancelToken()))

    def undo(self, run_id: str, *, by: str) -> Act:
        return decisions.undo(self._store, storable(run_id), by)

    def draw_sample(
        self,
        run_id: str,
        *,
        by: str,
        size: int = DEFAULT_SIZE,
        seed: str | None = None,
        confidence: int = DEFAULT_CONFIDENCE,
    ) -> Sample:
        return samples.draw_sample(self._store, storable(run_id), by, size, seed, confidence)

    def check_sample(
        self,
        run_id: str,
        id_or_path: str,
        *,
        missed: bool,
        by: str,
        note: str | None = None,
        sample: int | None = None,
    ) -> Sample:
        return samples.check_sampled(self._store, storable(run_id), id_or_path, missed, by, note, sample)

    def sample_rest(
        self,
        run_id: str,
        *,
        by: str,
        size: int = DEFAULT_SIZE,
        seed: str | None = None,
        confidence: int = DEFAULT_CONFIDENCE,
        without_verdict: bool = False,
    ) -> RestSample:
        """Draws from `rest_of(run)`. Once each finding drawn is confirmed, `accept_rest` takes the others."""
        return acceptance.sample_rest(
            self._store, storable(run_id), by, size, seed, confidence, without_verdict
        )

    def accept_rest(self, run_id: str, *, by: str) -> RestSample:
        return acceptance.accept_rest(self._store, storable(run_id), by)

    def compare_runs(self, run_id: str, earlier_id: str | None = None) -> Comparison | None:
        """By default with what resuming superseded, or else with the same question's last reviewed run."""
        run = load_run(self._store, storable(run_id))
        if earlier_id is None:
            earlier_id = run.id if run.superseded else comparisons.earlier_run(self._store, run)
        return comparisons.compare(run, load_run(self._store, storable(earlier_id))) if earlier_id else None

    def carry_over(
        self, run_id: str, earlier_id: str, *, by: str, findings: Sequence[str] | None = None
    ) -> int:
        return comparisons.carry_over(self._store, storable(run_id), storable(earlier_id), by, findings)

    def page_fates(self, run_id: str, id_or_path: str) -> list[PageFate]:
        return page_fates(self._store, load_run(self._store, storable(run_id)), id_or_path)

    def as_recorded(self, run_id: str) -> Run:
        """The run without a look at the corpus, so it does not say whether it is stale."""
        return load_run(self._store, storable(run_id))

    def reread(self, run: Run) -> Run:
        """The run after further review. Quicker than `run`, since it does not look at the corpus again."""
        return replace(load_run(self._store, run.id), stale=run.stale, changes=run.changes)
