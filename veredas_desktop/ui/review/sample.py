"""Draws a sample of what gave no finding, and takes the reviewer through it."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from veredas_desktop.domain.review import DEFAULT_CONFIDENCE, DEFAULT_SIZE, Sample, Sampled, upper_bound
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.review_wording import sample_lines, sampled_text
from veredas_desktop.ui.review.acting import ActDialog, Actor, Inspection, TextDialog, Work
from veredas_desktop.ui.review.deciding import undo
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.viewer.place import Place
from veredas_desktop.ui.widgets import STRETCH, button, column, label, panel, side_by_side

_MARKS = {None: "○", False: "✓", True: "✗"}


class DrawDialog(ActDialog):
    def __init__(self, actor: Actor, parent: QWidget, population: int) -> None:
        words = actor.desk.words
        super().__init__(
            actor, parent, words("sampling.draw_action"), words("sampling.draw_intro", count=population)
        )
        self._population = population
        self.count = QSpinBox(minimum=1, maximum=population)
        self.count.setValue(DEFAULT_SIZE)
        self.seed = QLineEdit(placeholderText=words("sampling.random"))
        self.promise = label(wrap=True)
        self.form.addRow(words("sampling.size"), self.count)
        self.form.addRow(words("sampling.seed"), self.seed)
        self.form.addRow(self.promise)
        self.count.valueChanged.connect(lambda _: self._promise())
        self._promise()
        self.start_at(self.count)

    def work(self) -> Work:
        size, seed = self.count.value(), self.seed.text()
        return lambda by: self.workspace.review.draw_sample(self.run.id, by=by, size=size, seed=seed)

    def _promise(self) -> None:
        bound = upper_bound(self._population, self.count.value(), 0)
        code = "sampling.promise" if self.count.value() < self._population else "sampling.all"
        self.promise.setText(self.words(code, bound=bound, confidence=DEFAULT_CONFIDENCE))


class SampleDialog(Inspection):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        super().__init__(actor, parent, "sampling.title")
        words = self.words
        self._shown: tuple[str, int] = ("", 0)
        self._item: str | None = None
        self.question, self.account, self.outcome = (
            label(wrap=True),
            label(wrap=True),
            label(kind="strong", wrap=True),
        )
        self.samples = QComboBox()
        self.samples.setAccessibleName(words("sampling.title"))
        columns: list[Column[Sampled]] = [
            Column(words("column.document"), lambda item: item.path),
            Column(
                words("column.status"),
                lambda item: f"{_MARKS[item.missed]} {sampled_text(item, words)}",
                16,
                tip=lambda item: (
                    " — ".join(filter(None, (item.check.by, item.check.note))) if item.check else ""
                ),
            ),
        ]
        self.documents = Table(words("sampling.title"), columns, lambda item: item.doc)
        self.viewer = self.viewer_to_add_from()
        self.draw_button = button(words("sampling.draw"), self._draw)
        self.undo_button = button(words("forms.undo"), lambda: undo(actor, self), "Ctrl+Z")
        self.missed_button = button(words("sampling.missed"), self._mark_missed, "R")
        self.clean_button = button(words("sampling.clean"), self._mark_clean, "C")
        left = column(self.question, self.account, self.outcome, self.documents, grow=self.documents)
        split = side_by_side(panel(left), self.viewer, (4, 6))
        foot = (
            self.draw_button,
            self.samples,
            STRETCH,
            self.undo_button,
            self.missed_button,
            self.clean_button,
        )
        self.lay_out(split, grow=split, foot=foot)
        self.samples.activated.connect(lambda _: self.show_run(actor.run) if actor.run else None)
        self.documents.chosen.connect(self._show_document)
        self.documents.setFocus()

    @property
    def sample(self) -> Sample | None:
        run = self.actor.run
        return run.samples[self.samples.currentIndex()] if run and run.samples else None

    def show_run(self, run: Run) -> None:
        words = self.words
        if self._shown != (run.id, len(run.samples)):
            self._shown = (run.id, len(run.samples))
            self.documents.show_rows(())
            self.samples.clear()
            self.samples.addItems([words("sampling.number", number=each.number) for each in run.samples])
            self.samples.setCurrentIndex(len(run.samples) - 1)
        self.samples.setVisible(len(run.samples) > 1)
        sample, size = self.sample, len(self.desk.workspace.review.sample_population(run))
        self.draw_button.setEnabled(bool(size))
        self.question.setText(words("sampling.question", question=run.request.question[:300]))
        drawn, *result = sample_lines(sample, words) if sample else [words("sample.none")]
        self.account.setText(drawn)
        self.outcome.setText(" ".join(result))
        self.documents.show_rows(sample.items if sample else ())
        if sample is None:
            self._show_document(None)
            self.viewer.show_message(words("sampling.empty" if size else "refused.nothing_to_sample"))
        elif self.documents.current is None:
            self.documents.choose(next((i for i in sample.items if i.missed is None), sample.items[0]).doc)
            self.documents.setFocus()

    def _show_document(self, item: Sampled | None) -> None:
        for each in (self.clean_button, self.missed_button, self.undo_button):
            each.setEnabled(item is not None)
        if item is None or item.entry is None:
            self.viewer.show_message("")
        elif item.doc != self._item:
            self.viewer.show_place(Place(item.path, item.entry.extraction))
        self._item = item.doc if item else None

    def _draw(self) -> None:
        if run := self.actor.run:
            DrawDialog(self.actor, self, len(self.desk.workspace.review.sample_population(run))).open()

    def _mark_clean(self) -> None:
        run, sample, item, workspace = (
            self.actor.run,
            self.sample,
            self.documents.current,
            self.desk.workspace,
        )
        if run and sample and item:
            self.actor.do_or_ask(
                self,
                self.words("sample.clean"),
                item.path,
                lambda by: workspace.review.check_sample(
                    run.id, item.doc, missed=False, by=by, sample=sample.number
                ),
                lambda: self._go_on(item),
            )

    def _mark_missed(self) -> None:
        run, sample, item, workspace = (
            self.actor.run,
            self.sample,
            self.documents.current,
            self.desk.workspace,
        )
        if run and sample and item:
            TextDialog(
                self.actor,
                self,
                self.words("sampling.missed_action"),
                self.words("sampling.missed_intro", path=item.path),
                lambda note, by: workspace.review.check_sample(
                    run.id, item.doc, missed=True, by=by, note=note, sample=sample.number
                ),
            ).open()

    def _go_on(self, after: Sampled) -> None:
        if self.documents.current and self.documents.current.doc == after.doc:
            self.documents.choose_next(lambda item: item.missed is None)
