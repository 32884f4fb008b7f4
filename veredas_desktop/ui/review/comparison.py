"""A run beside an earlier one: what is new, gone and changed, and the decisions on offer."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSplitter, QWidget

from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.review import Comparison, Difference
from veredas_desktop.domain.runs import Run, RunSummary
from veredas_desktop.i18n.review_wording import comparison_text, difference_text, offer_text, title_of
from veredas_desktop.i18n.wording import decision_text
from veredas_desktop.ui.review.acting import Actor, Inspection
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.viewer.place import cited_place
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import STRETCH, ElidedLabel, button, column, label, panel, row, side_by_side


class ComparisonDialog(Inspection):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        super().__init__(actor, parent, "comparing.title")
        words, self._lane = self.words, self.desk.lane()
        self.comparison: Comparison | None = None
        self.earlier = QComboBox()
        self.earlier.setAccessibleName(words("comparing.with"))
        self.earlier.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.counts = label(kind="strong", wrap=True)
        columns: list[Column[Difference]] = [
            Column(words("column.status"), lambda d: words(f"comparison.{d.kind}"), 9),
            Column(words("comparing.finding"), lambda d: title_of(d.finding, words)),
            Column(words("comparing.change"), lambda d: difference_text(d, words), 34),
            Column(words("comparing.earlier_decision"), lambda d: offer_text(d, words), 34),
            Column(
                words("comparing.now"), lambda d: decision_text(d.now.decision, words) if d.now else "", 16
            ),
        ]
        self.differences = Table(words("comparing.title"), columns, lambda d: (d.now is None, d.finding.id))
        self._titles = ElidedLabel(kind="strong"), ElidedLabel(kind="strong")
        self.viewers = PageViewer(self.desk, with_keys=False), PageViewer(self.desk)
        then, now = (panel(column(t, v, grow=v)) for t, v in zip(self._titles, self.viewers, strict=True))
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.details = label(wrap=True)
        split.addWidget(panel(column(self.differences, self.details, grow=self.differences)))
        split.addWidget(side_by_side(then, now, (1, 1)))
        split.setSizes([220, 330])
        self.all_button = button("", lambda: self._take(None))
        self.one_button = button(
            words("comparing.take_one"), lambda: self._take(self.differences.current), "C"
        )
        self.open_button = button(words("comparing.open"), self._open)
        top = row(label(words("comparing.with")), self.earlier, grow=self.earlier)
        foot = (self.all_button, STRETCH, self.open_button, self.one_button)
        self.lay_out(top, self.counts, split, grow=split, foot=foot)
        self.earlier.activated.connect(lambda _: self._compare(self.earlier.currentData()))
        self.differences.chosen.connect(self._show_difference)
        self.differences.activated.connect(lambda _: self._open())
        self.differences.setFocus()

    def show_run(self, run: Run) -> None:
        known = self.comparison if self.comparison and self.comparison.run == run.id else None
        if known is None:
            self._show((None, []))
            self.counts.setText("")
        self._compare(known.earlier if known else None)

    def _compare(self, earlier: str | None) -> None:
        if run := self.actor.run:
            workspace = self.desk.workspace
            self._lane.replace(
                lambda _: (workspace.review.compare_runs(run.id, earlier), workspace.runs()), self._show
            )

    def _show(self, result: tuple[Comparison | None, list[RunSummary]]) -> None:
        (comparison, runs), words, run = result, self.words, self.actor.run
        self.comparison = comparison
        self.earlier.clear()
        for other in runs if run else ():
            if run and other.id != run.id:
                self.earlier.addItem(f"{words.moment(other.started)} · {other.question[:120]}", other.id)
            elif run and run.superseded:
                self.earlier.addItem(words("comparing.own_past"), other.id)
        self.earlier.setCurrentIndex(self.earlier.findData(comparison.earlier) if comparison else -1)
        self.counts.setText(comparison_text(comparison, words) if comparison else words("comparing.none"))
        same = sum(offer.kind == "same" for offer in comparison.offers) if comparison else 0
        self.all_button.setText(words("comparing.take_all", count=same))
        self.all_button.setEnabled(bool(same))
        self.differences.show_rows(comparison.differences if comparison else ())
        if self.differences.current is None:
            self.differences.choose_next(lambda _: True)
        if self.differences.current is None:
            self._show_difference(None)

    def _show_difference(self, difference: Difference | None) -> None:
        lines = (
            (difference_text(difference, self.words), offer_text(difference, self.words))
            if difference
            else ()
        )
        self.details.setText("\n".join(line[:400] for line in lines if line))
        self.one_button.setEnabled(bool(difference and difference.offered))
        self.open_button.setEnabled(bool(difference and difference.now))
        then, now = difference.evidence if difference else (None, None)
        self._show_side(0, "comparing.then_side", difference.earlier if difference else None, then)
        self._show_side(1, "comparing.now_side", difference.now if difference else None, now)

    def _show_side(self, side: int, title: str, finding: Finding | None, citation: Citation | None) -> None:
        self._titles[side].setText(
            self.words(title, finding=title_of(finding, self.words) if finding else "—")
        )
        if citation and (place := cited_place(citation)):
            self.viewers[side].show_place(place)
        else:
            self.viewers[side].show_message(self.words("review.no_page") if finding else "")

    def _take(self, offer: Difference | None) -> None:
        if comparison := self.comparison:
            workspace, findings = self.desk.workspace, [offer.finding.id] if offer else None
            self.actor.do_or_ask(
                self,
                self.words("comparing.take"),
                offer_text(offer, self.words) if offer else self.all_button.text(),
                lambda by: workspace.review.carry_over(
                    comparison.run, comparison.earlier, by=by, findings=findings
                ),
                lambda: self.differences.choose_next(lambda each: each.offered) if offer else None,
            )

    def _open(self) -> None:
        if (difference := self.differences.current) and difference.now:
            self.open_finding(difference.now.id)
