"""Records what the reviewer does to a run: the worker, its forms, and the frame of the inspection windows."""

from collections.abc import Callable, Sequence
from typing import Literal

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QDialog, QLayout, QLineEdit, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import UNJUDGED, Excerpt, Finding
from veredas_desktop.domain.listing import state_of, states_to_choose
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import title_of
from veredas_desktop.i18n.wording import field_name, field_value, state_name
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog, tell
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import Banner, button, column, label, row, shortened, text_box

# Given the person's name. It runs on another thread, so it must touch no widget.
Work = Callable[[str], object]


class Actor(QObject):
    acted = Signal()
    run_changed = Signal()
    wants_finding = Signal(str)

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self.desk, self.lane = desk, desk.lane()
        self.run: Run | None = None

    @property
    def needs_no_form(self) -> bool:
        """One key is enough, unless the name is unknown or a signed run would get an addendum."""
        return bool(self.desk.reviewer and self.run and not self.run.signatures)

    @property
    def is_second_reviewer(self) -> bool:
        name, run = self.desk.reviewer, self.run
        return bool(name and run and self.desk.workspace.review.is_second_reviewer(run, name))

    def do(self, work: Work, then: Callable[[], object] = lambda: None) -> None:
        name = self.desk.reviewer

        def done(_: object) -> None:
            self.acted.emit()
            then()

        def failed(error: VeredasError) -> None:
            self.acted.emit()
            self.desk.failed.emit(error)

        self.lane.submit(lambda _: work(name), done, failed)

    def do_or_ask(
        self, parent: QWidget, action: str, intro: str, work: Work, then: Callable[[], object] = lambda: None
    ) -> None:
        if self.needs_no_form:
            self.do(work, then)
        else:
            ActDialog(self, parent, action, intro, then, work).open()


class ActDialog(FormDialog):
    """A subclass adds its rows and overrides `work`, which reads them."""

    def __init__(
        self,
        actor: Actor,
        parent: QWidget,
        action: str,
        intro: str,
        then: Callable[[], object] = lambda: None,
        work: Work | None = None,
        *,
        changes_the_run: bool = True,
    ) -> None:
        super().__init__(actor.desk, parent, action, action, shortened(intro, 400))
        assert actor.run is not None
        self.run, self.workspace, self.words = actor.run, actor.desk.workspace, actor.desk.words
        self._actor, self._then, self._work = actor, then, work
        if self.run.signatures and changes_the_run:
            self.form.addRow(addendum := Banner())
            addendum.warn(self.words("reviewed.is_addendum"))
        self.name = self.add_name_field()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.leave_the_page_in_view()

    def start_at(self, field: QWidget) -> None:
        (field if self.desk.reviewer else self.name).setFocus()

    def work(self) -> Work:
        assert self._work is not None
        return self._work

    def submit(self) -> None:
        name, work, actor, then = self.name.text(), self.work(), self._actor, self._then
        self.desk.set_reviewer(name)

        def saved() -> None:
            then()
            actor.acted.emit()

        self.save(actor.lane, lambda: work(name), saved)


Verdict = Literal["confirm", "reject"]
Then = Callable[[], object]
_MAIN_FIELDS = ("value", "result", "due", "deadline")


def _states(words: Language, chosen: str) -> QComboBox:
    box = QComboBox()
    for state in states_to_choose():
        box.addItem(state_name(state, words) or words("listing.no_state"), state)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    return box


def _line(dialog: ActDialog, name: str, text: str = "", hint: str = "") -> QLineEdit:
    field = QLineEdit(text, placeholderText=hint)
    field.setCursorPosition(0)
    field.setAccessibleName(name)
    dialog.form.addRow(label(name), field)
    return field


class DecisionDialog(ActDialog):
    def __init__(self, actor: Actor, parent: QWidget, finding: Finding, verdict: Verdict, then: Then) -> None:
        words = actor.desk.words
        super().__init__(actor, parent, words(f"review.{verdict}_action"), title_of(finding, words), then)
        self._finding, self._verdict = finding.id, verdict
        self.reason = _line(
            self, words("column.reason"), hint=words("question.optional") * (verdict == "confirm")
        )
        self.start_at(self.reason)

    def work(self) -> Work:
        reason = self.reason.text()
        if self._verdict == "reject" and not reason.strip():
            raise VeredasError("review.reason_needed")
        return lambda by: self.workspace.decide(
            self.run.id, self._finding, self._verdict, by=by, reason=reason
        )


class CorrectionDialog(ActDialog):
    def __init__(self, actor: Actor, parent: QWidget, finding: Finding, then: Then) -> None:
        words = actor.desk.words
        super().__init__(actor, parent, words("forms.correct"), words("forms.correct_intro"), then)
        self._finding, hidden = finding, recipe_named(self.run.request.recipe).hidden_fields
        self._shown = {
            field.name: field_value(field, words) for field in finding.fields if field.name not in hidden
        }
        if list(self._shown) == ["subject"]:
            self._shown["value"] = ""
        if "due" in self._shown:
            self._shown.setdefault("delivered", "")
        self.statement = _line(self, words("own_field.statement"), finding.statement)
        self.values = {name: _line(self, field_name(name, words), text) for name, text in self._shown.items()}
        self.state = _states(words, state_of(finding))
        self.form.addRow(words("own_field.state"), self.state)
        self.reason = _line(self, words("column.reason"), hint=words("question.optional"))
        first = next((self.values[name] for name in _MAIN_FIELDS if name in self.values), self.statement)
        first.selectAll()
        self.start_at(first)

    def work(self) -> Work:
        finding, reason = self._finding, self.reason.text()
        fields = {name: field.text() for name, field in self.values.items() if field.isModified()}
        statement = self.statement.text() if self.statement.isModified() else None
        state = self.state.currentData()
        return lambda by: self.workspace.review.correct_finding(
            self.run.id, finding.id, by=by, fields=fields, state=state, statement=statement, reason=reason
        )


class TextDialog(ActDialog):
    """Asks for one line, and gives it to `record` with the person's name."""

    def __init__(
        self,
        actor: Actor,
        parent: QWidget,
        action: str,
        intro: str,
        record: Callable[[str, str], object],
        then: Then = lambda: None,
        *,
        changes_the_run: bool = True,
    ) -> None:
        super().__init__(actor, parent, action, intro, then, changes_the_run=changes_the_run)
        self._record = record
        self.text = _line(self, self.words("forms.note"))
        self.start_at(self.text)

    def work(self) -> Work:
        text = self.text.text()
        return lambda by: self._record(text, by)


class ConclusionDialog(ActDialog):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        words = actor.desk.words
        super().__init__(actor, parent, words("forms.conclude"), words("forms.conclude_intro"))
        self.setMinimumWidth(620)
        self.text = text_box(words("reviewed.conclusion"), 7, editable=True)
        written = self.run.conclusion_by_reviewer
        self.text.setPlainText(written.text if written else "")
        self.form.addRow(self.text)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.submit_button.click)
        self.start_at(self.text)

    def work(self) -> Work:
        text = self.text.toPlainText()
        return lambda by: self.workspace.review.conclude(self.run.id, text, by=by)


class AdditionDialog(ActDialog):
    def __init__(self, actor: Actor, parent: QWidget, excerpts: Sequence[tuple[Excerpt, str]]) -> None:
        """Each excerpt comes with its text."""
        words = actor.desk.words
        cited = (
            f"{each.doc}, {words('citation.page', page=each.page)}: "
            + (f"“{' '.join(text.split())}”" if text else words("forms.region"))
            for each, text in excerpts
        )
        self._added = added = list[Finding]()
        super().__init__(
            actor, parent, words("forms.add"), "\n".join(cited), lambda: actor.wants_finding.emit(added[0].id)
        )
        self._excerpts = [each for each, _ in excerpts]
        self.statement = _line(self, words("own_field.statement"), " ".join(excerpts[0][1].split())[:200])
        self.value = _line(self, words("own_field.value"), hint=words("question.optional"))
        self.state = _states(words, UNJUDGED[0])
        self.form.addRow(words("own_field.state"), self.state)
        self.statement.selectAll()
        self.start_at(self.statement)

    def work(self) -> Work:
        statement, value, state = self.statement.text(), self.value.text(), self.state.currentData()
        return lambda by: self._added.append(
            self.workspace.review.add_finding(
                self.run.id, self._excerpts, statement, by=by, state=state, value=value
            )
        )


def add_selected(actor: Actor, parent: QWidget, *selections: tuple[Excerpt, str] | None) -> None:
    if excerpts := [each for each in selections if each]:
        AdditionDialog(actor, parent, excerpts).open()
    else:
        tell(parent, actor.desk.words, actor.desk.words("refused.nothing_selected"))


class Inspection(QDialog):
    """Made once and kept. While it is open, `show_run` is called each time the run changes."""

    def __init__(self, actor: Actor, parent: QWidget, title: str, size: QSize | None = None) -> None:
        super().__init__(parent)
        self.actor, self.desk, self.words = actor, actor.desk, actor.desk.words
        self.setWindowTitle(self.words(title))
        self.resize((size or QSize(1280, 700)).boundedTo(self.screen().availableSize() - QSize(20, 50)))
        actor.run_changed.connect(self._follow)

    def show_run(self, run: Run) -> None:
        raise NotImplementedError

    def inspect(self) -> None:
        if self.actor.run:
            self.open()
            self.show_run(self.actor.run)

    def lay_out(
        self, *items: QWidget | QLayout, grow: QWidget, foot: tuple[QWidget | None, ...] = (None,)
    ) -> None:
        close = button(self.words("button.close"), self.accept)
        self.setLayout(column(*items, row(*foot, close), grow=grow, margin=16))

    def viewer_to_add_from(self) -> PageViewer:
        viewer = PageViewer(self.desk, find_key="Ctrl+F")
        viewer.add_tool(
            "selection-plus",
            "viewer.add_tip",
            lambda: add_selected(self.actor, self, viewer.selection),
            "A",
        )
        return viewer

    def open_finding(self, finding_id: str) -> None:
        self.accept()
        self.actor.wants_finding.emit(finding_id)

    def _follow(self) -> None:
        if self.actor.run is None:
            self.hide()
        elif self.isVisible():
            self.show_run(self.actor.run)
