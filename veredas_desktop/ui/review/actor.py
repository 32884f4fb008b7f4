"""Records what the reviewer does to the run on show, in order and off the window's thread."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.runs import Run
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.widgets import Banner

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
    ) -> None:
        super().__init__(actor.desk, parent, action, action, intro[:400] + "…" * (len(intro) > 400))
        assert actor.run is not None
        self.run, self.workspace, self.words = actor.run, actor.desk.workspace, actor.desk.words
        self._actor, self._then, self._work = actor, then, work
        if self.run.signatures:
            self.form.addRow(addendum := Banner())
            addendum.warn(self.words("reviewed.is_addendum"))
        self.name = self.add_name_field()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Over the list, so that the page can be read while the form is filled in.
        if parent := self.parentWidget():
            self.move(parent.window().x() + 4, self.y())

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
