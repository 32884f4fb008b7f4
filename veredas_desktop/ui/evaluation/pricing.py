"""A dialog whose ceiling follows its fields, and which can start only the plan that it is showing."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane
from veredas_desktop.ui.widgets import label

T = TypeVar("T")
Planning = Callable[[CancelToken], T]


class PricedDialog(FormDialog, Generic[T]):
    """`planning` reads the fields, and gives the work to do off the window's thread, or None for now."""

    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        lane: Lane,
        name: str,
        describe: Callable[[T], list[str]],
        start: Callable[[T], None],
    ) -> None:
        words = desk.words
        texts = (f"evaluation_view.{name}_title", "evaluation_view.start", f"evaluation_view.{name}_intro")
        super().__init__(desk, parent, *map(words, texts))
        self.setMinimumWidth(680)
        self._lane, self._describe, self._start = lane, describe, start
        self.plan: T | None = None
        self.planning: Callable[[], Planning[T] | None] = lambda: None
        self.ceiling, self.details = label(bold=True, wrap=True), label(wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(5 * self.fontMetrics().lineSpacing())
        self._edited = QTimer(self, singleShot=True, interval=300)
        self._edited.timeout.connect(self._work_out)
        # Or else Enter would cancel, for as long as there is no ceiling.
        for control in self.findChildren(QPushButton):
            control.setAutoDefault(False)
        self.submit_button.setDefault(True)
        self.finished.connect(self._forget)

    def begin(self, planning: Callable[[], Planning[T] | None]) -> None:
        self.planning = planning
        self.form.addRow(self.ceiling)
        self.form.addRow(self.details)
        self._forget()
        self._work_out()
        self.open()

    def replan(self) -> None:
        self._forget()
        self._edited.start()

    def submit(self) -> None:
        if (plan := self.plan) is not None:
            self.accept()
            self._start(plan)

    def show_error(self, error: VeredasError) -> None:
        super().show_error(error)
        self._forget()
        self._fit()

    def _forget(self) -> None:
        self.plan = None
        self._edited.stop()
        self._lane.drop_latest()
        self.submit_button.setEnabled(False)
        self.ceiling.clear()
        self.details.clear()

    def _work_out(self) -> None:
        self.error.warn()
        try:
            work = self.planning()
        except VeredasError as error:
            self.show_error(error)
            return

        def priced(cancel: CancelToken) -> tuple[T, list[str]]:
            assert work is not None
            plan = work(cancel)
            return plan, self._describe(plan)

        if work:
            self.ceiling.setText(self.desk.words("evaluation_view.pricing"))
            self._lane.replace(priced, self._show, self.show_error)

    def _show(self, priced: tuple[T, list[str]]) -> None:
        self.plan, (headline, *details) = priced
        self.ceiling.setText(headline)
        self.details.setText("\n".join(details))
        self.submit_button.setEnabled(True)
        self._fit()

    def _fit(self) -> None:
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
