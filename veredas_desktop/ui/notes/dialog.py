"""Writes a note, edits one or accepts a proposal, with the similar notes in view before it is saved."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDateEdit,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from veredas_desktop.domain.notes import Note, NoteDraft, NoteStatus, Proposal
from veredas_desktop.i18n.note_wording import attribution
from veredas_desktop.memory.keeping import default_expiry
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane
from veredas_desktop.ui.widgets import label

_ID = Qt.ItemDataRole.UserRole


class NoteDialog(FormDialog):
    """Save is enabled only while the similar notes on screen are those of the text in the field."""

    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        lane: Lane,
        sites: Sequence[str],
        over: Note | Proposal | None,
        then: Callable[[Note], None],
    ) -> None:
        words = desk.words
        intro = words("notes.proposal_intro", model=over.model) if isinstance(over, Proposal) else ""
        super().__init__(desk, parent, words("notes.text"), words("button.save"), intro)
        self._lane, self._over, self._then = lane, over.id if over else None, then
        self.setMinimumWidth(640)
        line = self.fontMetrics().lineSpacing()
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlainText(over.text if over else "")
        self.text.setFixedHeight(4 * line + 12)
        self.site = QComboBox()
        self.site.addItem(words("question.every_site"), None)
        for site in dict.fromkeys([*sites, *([over.site] if over and over.site else [])]):
            self.site.addItem(site, site)
        self.site.setCurrentIndex(self.site.findData(over.site) if over and over.site else 0)
        self.source = QLineEdit(over.source if over else "", placeholderText=words("notes.source_hint"))
        last_day = over.expires if isinstance(over, Note) else default_expiry()
        self.expires = QDateEdit(QDate(last_day.year, last_day.month, last_day.day))
        self.expires.setDisplayFormat("dd/MM/yyyy")
        self.expires.setCalendarPopup(True)
        fields = {"text": self.text, "scope": self.site, "source": self.source, "expires": self.expires}
        for name, field in fields.items():
            self.form.addRow(words(f"notes.{name}"), field)
        self.author = self.add_name_field()
        self.similar_title, self.similar = label(), QListWidget()
        self.similar.setAccessibleName(words("notes.similar"))
        self.similar.setWordWrap(True)
        self.similar.setSpacing(3)
        self.similar.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.similar.setFixedHeight(9 * line)
        self.form.addRow(self.similar_title)
        self.form.addRow(self.similar)
        self.text.textChanged.connect(self._find_similar)
        self.site.currentIndexChanged.connect(lambda _: self._find_similar())
        self.finished.connect(lambda _: lane.drop_latest())
        # Or the focus, and Enter with it, would fall to Cancel while Save is disabled.
        for control in self.buttons.findChildren(QPushButton):
            control.setAutoDefault(False)
        self.submit_button.setDefault(True)
        self.text.setFocus()
        self._find_similar()

    def submit(self) -> None:
        draft = NoteDraft(
            text=self.text.toPlainText(),
            by=self.author.text(),
            source=self.source.text(),
            site=self.site.currentData(),
            expires=self.expires.date().toPython(),
        )
        desk, over, ticked, then = self.desk, self._over, self._ticked(), self._then
        saved: list[Note] = []

        def done() -> None:
            desk.set_reviewer(draft.by)
            then(*saved)

        self.save(
            self._lane,
            lambda: saved.append(desk.workspace.save_note(draft, over=over, supersedes=ticked)),
            done,
        )

    def _ticked(self) -> list[str]:
        items = map(self.similar.item, range(self.similar.count()))
        return [item.data(_ID) for item in items if item.checkState() is Qt.CheckState.Checked]

    def _find_similar(self) -> None:
        workspace, text, site = self.desk.workspace, self.text.toPlainText(), self.site.currentData()
        self.submit_button.setEnabled(False)
        self._lane.replace(lambda _: workspace.similar_notes(text, site), self._show_similar)

    def _show_similar(self, notes: Sequence[Note]) -> None:
        words, ticked, site = self.desk.words, self._ticked(), self.site.currentData()
        self.similar.clear()
        for note in (note for note in notes if note.id != self._over):
            mark = (
                "" if note.status() is NoteStatus.CURRENT else f"({words(f'notes.status_{note.status()}')}) "
            )
            item = QListWidgetItem(mark + words.say(attribution(note)), self.similar)
            item.setData(_ID, note.id)
            if site in (None, note.site):
                item.setCheckState(Qt.CheckState.Checked if note.id in ticked else Qt.CheckState.Unchecked)
        self.similar_title.setText(words("notes.similar" if self.similar.count() else "notes.no_similar"))
        self.submit_button.setEnabled(True)
