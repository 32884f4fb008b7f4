"""The frame of the windows that look into a run: its coverage, sample, chart, comparison and log."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from veredas_desktop.domain.runs import Run
from veredas_desktop.ui.review.actor import Actor
from veredas_desktop.ui.review.dialogs import add_selected
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import button, column, row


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
        self.setLayout(column(*items, row(*foot, close), grow=grow, margin=12))

    def viewer_to_add_from(self) -> PageViewer:
        viewer = PageViewer(self.desk, find_key="Ctrl+F")
        viewer.add_tool(
            self.words("viewer.add"),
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
