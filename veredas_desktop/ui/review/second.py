"""The second review's notes, which the preparer must clear, and returning a run to the preparer."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.review import ReviewPoint
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.review_wording import point_lines, title_of
from veredas_desktop.ui.review.acting import Actor, Inspection, TextDialog
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, button, label


def raise_point(actor: Actor, parent: QWidget, finding: Finding | None) -> None:
    """With no finding, the note is about the whole run."""
    run, words, review = actor.run, actor.desk.words, actor.desk.workspace.review
    if run:
        about = title_of(finding, words) if finding else words("second.whole_run")
        TextDialog(
            actor,
            parent,
            words("second.raise"),
            words("second.raise_intro", about=about),
            lambda text, by: review.raise_point(run.id, text, by=by, finding=finding.id if finding else None),
            changes_the_run=False,
        ).open()


def return_to_preparer(actor: Actor, parent: QWidget) -> None:
    run, words, review = actor.run, actor.desk.words, actor.desk.workspace.review
    if run and run.signatures:
        TextDialog(
            actor,
            parent,
            words("second.return"),
            words("second.return_intro", preparer=run.signatures[0].by),
            lambda reason, by: review.return_to_preparer(run.id, by=by, reason=reason),
            changes_the_run=False,
        ).open()


class PointsDialog(Inspection):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        super().__init__(actor, parent, "inspect.points", QSize(1100, 480))
        words = self.words
        self._titles: dict[str | None, str] = {}
        columns: list[Column[ReviewPoint]] = [
            Column(
                words("column.status"),
                lambda point: words("second.is_cleared" if point.cleared else "second.is_open"),
                12,
                tone=lambda point: "good" if point.cleared else "doubt",
            ),
            Column(words("forms.note"), lambda point: point.text),
            Column(words("comparing.finding"), lambda point: self._titles.get(point.finding, "")),
            Column(words("acts.who"), lambda point: point.by, 18),
        ]
        self.points = Table(words("inspect.points"), columns, lambda point: point.number)
        self.points.placeholder = words("second.no_points")
        self.details = label(wrap=True)
        self.raise_button = button(words("second.raise_on_run"), lambda: raise_point(actor, self, None))
        self.open_button = button(words("comparing.open"), self._open)
        self.clear_button = button(f"{words('second.clear_button')}  C", self._clear, "C", kind="primary")
        foot = (self.raise_button, STRETCH, self.open_button, self.clear_button)
        self.lay_out(self.points, self.details, grow=self.points, foot=foot)
        self.points.chosen.connect(self._show_point)
        self.points.activated.connect(lambda _: self._open())
        self.points.setFocus()

    def show_run(self, run: Run) -> None:
        points = run.second_review.points
        noted = {point.finding for point in points}
        self._titles = {f.id: title_of(f, self.words) for f in run.findings if f.id in noted}
        self._titles[None] = self.words("second.whole_run")
        self.raise_button.setVisible(self.actor.is_second_reviewer)
        self.points.show_rows(points)
        if self.points.current is None or self.points.current.cleared:
            self.points.choose_next(lambda point: not point.cleared)
        self._show_point(self.points.current)

    def _show_point(self, point: ReviewPoint | None) -> None:
        self.details.setText("\n".join(point_lines(point, self.words)) if point else "")
        self.clear_button.setEnabled(bool(point and not point.cleared))
        self.open_button.setEnabled(bool(point and point.finding))

    def _open(self) -> None:
        if (point := self.points.current) and point.finding:
            self.open_finding(point.finding)

    def _clear(self) -> None:
        run, point, review = self.actor.run, self.points.current, self.desk.workspace.review
        if run and point:
            TextDialog(
                self.actor,
                self,
                self.words("second.clear"),
                self.words("second.clear_intro", text=point.text),
                lambda answer, by: review.clear_point(run.id, point.number, answer, by=by),
                changes_the_run=False,
            ).open()
