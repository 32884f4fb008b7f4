"""Accepting the many results that comply, once a random sample of them has been confirmed by hand."""

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from veredas_desktop.i18n.review_wording import rest_sample_lines
from veredas_desktop.ui.review.acting import ActDialog, Actor, Work
from veredas_desktop.ui.widgets import label

_USUAL_SIZE = 59


class RestSampleDialog(ActDialog):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        words = actor.desk.words
        self._drawn = drawn = list[str]()
        action, intro = words("sampling.draw_action"), words("rest_view.intro")
        super().__init__(actor, parent, action, intro, lambda: actor.wants_finding.emit(drawn[0]))
        self.without_verdict, self.covered = (
            QCheckBox(words("rest_view.without_verdict")),
            label("", "strong"),
        )
        self.count = QSpinBox(minimum=1, maximum=10**6, value=_USUAL_SIZE)
        self.form.addRow(words("rest_view.size"), self.count)
        self.form.addRow(self.without_verdict)
        self.form.addRow(self.covered)
        self.without_verdict.toggled.connect(self._show_population)
        self._show_population(False)
        self.start_at(self.count)

    def work(self) -> Work:
        size, without_verdict = self.count.value(), self.without_verdict.isChecked()
        return lambda by: self._drawn.extend(
            self.workspace.review.sample_rest(
                self.run.id, by=by, size=size, without_verdict=without_verdict
            ).drawn
        )

    def _show_population(self, without_verdict: bool) -> None:
        rest = self.workspace.review.rest_of(self.run, without_verdict=without_verdict)
        self.covered.setText(self.words("rest_view.covers", count=len(rest)))


def sample_or_accept(actor: Actor, parent: QWidget) -> None:
    """Takes the next step: draws a sample, leads to its next undecided finding, or accepts the rest."""
    run, words, review = actor.run, actor.desk.words, actor.desk.workspace.review
    sample = run.rest_samples[-1] if run and run.rest_samples else None
    if run and sample and sample.state == "clean":
        intro = " ".join(rest_sample_lines(sample, words))
        ActDialog(
            actor, parent, words("rest_view.accept"), intro, work=lambda by: review.accept_rest(run.id, by=by)
        ).open()
    elif run and sample and sample.state == "open":
        actor.wants_finding.emit(next(f.id for f in run.findings if f.id in sample.drawn and not f.decision))
    else:
        RestSampleDialog(actor, parent).open()
