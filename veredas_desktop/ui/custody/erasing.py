"""Erasing a site or a document, after seeing what that takes, and the list of past erasures."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget
from shiboken6 import isValid

from veredas_desktop.domain.custody import Erasure, ErasurePlan, PastErasure
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.review import person
from veredas_desktop.i18n.custody_wording import erasure_lines, past_erasure_line
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.custody.keys import Report
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, button, column, label, row, text_box


class EraseDialog(dialogs.FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, document: Document | None) -> None:
        words = desk.words
        super().__init__(
            desk, parent, words("erasing.title"), words("erasing.title"), words("erasing.beyond_reach")
        )
        self.setMinimumWidth(720)
        self._lane = lane
        # The news of the erasure must outlive this dialog, and any that opened it.
        self._owner = parent.parentWidget() or parent
        self._plan: ErasurePlan | None = None
        self._choices: list[dict[str, str]] = [{"document": document.id} if document else {}]
        self.target = QComboBox()
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.addItem(
            words("erasing.the_document", path=document.path) if document else words("erasing.choose")
        )
        self.form.addRow(words("erasing.what"), self.target)
        self.effects = text_box(words("erasing.title"))
        self.effects.setMinimumHeight(240)
        self.form.addRow(self.effects)
        self.name = self.add_name_field()
        self.understood = QCheckBox(words("erasing.understood"))
        self.form.addRow(self.understood)
        self.target.currentIndexChanged.connect(self._survey)
        self.understood.toggled.connect(self._enable)
        self.finished.connect(lane.drop_latest)
        lane.submit(lambda _: desk.workspace.custody.erasable_sites(), self._offer)
        self._survey()

    def submit(self) -> None:
        desk, owner, plan, by = self.desk, self._owner, self._plan, person(self.name.text())
        if desk.busy:
            raise VeredasError("error.busy")
        if plan is None or not self.understood.isChecked():
            return
        desk.set_reviewer(by)

        def done(erasure: Erasure) -> None:
            dialogs.tell(
                owner,
                desk.words,
                f"{desk.words.say(erasure.summary)}\n\n{desk.words('erasing.beyond_reach')}",
            )

        def refresh() -> None:
            desk.corpus_changed.emit()
            desk.runs_changed.emit()

        desk.start(
            lambda report, cancel: desk.workspace.custody.erase(
                plan, by=by, on_progress=report, cancel=cancel
            ),
            done,
            refresh,
        )
        self.accept()

    def _offer(self, sites: Sequence[str]) -> None:
        if isValid(self):
            self._choices += [{"site": site} for site in sites]
            self.target.addItems([self.desk.words("erasing.the_site", site=site) for site in sites])

    def _survey(self) -> None:
        workspace, choice = self.desk.workspace, self._choices[self.target.currentIndex()]
        self._plan = None
        self._lane.drop_latest()
        self.understood.setChecked(False)
        self.effects.setPlainText(f"{self.desk.words('erasing.looking')}…" if choice else "")
        self.error.warn()
        self._enable()
        if choice:
            self._lane.replace(
                lambda cancel: workspace.custody.plan_erasure(**choice, cancel=cancel), self._show, self._fail
            )

    def _show(self, plan: ErasurePlan) -> None:
        self._plan = plan
        self.effects.setPlainText("\n".join(erasure_lines(plan, self.desk.words)))
        self._enable()

    def _fail(self, error: VeredasError) -> None:
        self.effects.clear()
        self.error.warn(self.desk.words.say(error.message))

    def _enable(self) -> None:
        self.understood.setEnabled(self._plan is not None)
        self.submit_button.setEnabled(self._plan is not None and self.understood.isChecked())


class ErasuresReport(Report):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(desk, parent, words("erasing.list_title"))
        self._lane = lane
        columns: list[Column[PastErasure]] = [
            Column(
                words("erasing.list_title"),
                lambda past: past_erasure_line(past, words),
                order=lambda p: p.number,
            )
        ]
        self.table = Table(words("erasing.list_title"), columns, lambda past: past.number)
        self.intro = label(wrap=True)
        self.erase_button = button(words("erasing.open"), lambda: EraseDialog(desk, self, lane, None).open())
        self.readmit_button = button(words("erasing.readmit"), self._readmit)
        buttons = row(self.erase_button, self.readmit_button, STRETCH, self.close_button)
        self.setLayout(column(self.intro, self.table, buttons, margin=20))
        self.table.chosen.connect(self._enable)
        desk.runs_changed.connect(self._refresh)
        self._enable()
        self._refresh()

    def _refresh(self) -> None:
        self._lane.submit(lambda _: self.desk.workspace.custody.erasures(), self._show)

    def _show(self, erasures: Sequence[PastErasure]) -> None:
        if isValid(self):
            self.table.show_rows(erasures)
            self.intro.setText(self.desk.words("erasing.readmit_intro" if erasures else "erasing.none_yet"))
            self._enable()

    def _enable(self) -> None:
        self.readmit_button.setEnabled(bool((past := self.table.current) and not past.readmitted_by))

    def _readmit(self) -> None:
        if past := self.table.current:
            ReadmitDialog(self.desk, self, self._lane, past).open()


class ReadmitDialog(dialogs.FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, past: PastErasure) -> None:
        words = desk.words
        intro = f"{words.say(past.erasure.summary)}\n{words('erasing.readmitted')}"
        super().__init__(desk, parent, words("erasing.readmit"), words("erasing.readmit"), intro)
        self._lane, self._number = lane, past.number
        self.name = self.add_name_field()

    def submit(self) -> None:
        desk, number, by = self.desk, self._number, self.name.text()
        self.save(self._lane, lambda: desk.workspace.custody.readmit(number, by=by), desk.runs_changed.emit)
