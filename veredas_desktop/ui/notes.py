"""The Notes screen, and the dialog that writes a note, edits one or accepts a proposal."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QShowEvent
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

from veredas_desktop.domain.documents import site_names
from veredas_desktop.domain.notes import Note, NoteDraft, NoteStatus, Proposal, default_expiry
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.i18n.note_wording import attribution, scope_of, source_of
from veredas_desktop.text.folding import fold
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.theme import Tone
from veredas_desktop.ui.widgets import (
    Banner,
    ScreenWidget,
    button,
    label,
    row,
    screen_layout,
    search_box,
)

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
            lambda: saved.append(desk.workspace.notes.save(draft, over=over, supersedes=ticked)),
            done,
        )

    def _ticked(self) -> list[str]:
        items = map(self.similar.item, range(self.similar.count()))
        return [item.data(_ID) for item in items if item.checkState() is Qt.CheckState.Checked]

    def _find_similar(self) -> None:
        workspace, text, site = self.desk.workspace, self.text.toPlainText(), self.site.currentData()
        self.submit_button.setEnabled(False)
        self._lane.replace(lambda _: workspace.notes.similar(text, site), self._show_similar)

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


Item = Note | Proposal
_TONES: dict[str, Tone] = {"proposed": "neutral", "no_site": "doubt", "current": "good"}


class NotesScreen(ScreenWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._listing, self._writing = desk.lane(), desk.lane()
        self._items: Sequence[Item] = ()
        self._sites: Sequence[str] = ()
        self._to_choose: str | None = None
        columns: list[Column[Item]] = [
            Column(
                words("notes.status"),
                lambda item: words(f"notes.status_{self._status(item)}"),
                15,
                tone=lambda item: _TONES.get(self._status(item), "aside"),
            ),
            Column(words("notes.text"), lambda item: item.text),
            Column(words("notes.scope"), lambda item: item.site or words("question.every_site"), 22),
            Column(words("notes.by"), lambda item: item.by if isinstance(item, Note) else "", 12),
            Column(words("notes.source"), lambda item: source_of(item, words), 24),
            Column(words("notes.date"), lambda item: words.day(item.date), 10, order=lambda item: item.date),
            Column(
                words("notes.expires"),
                lambda item: words.day(item.expires) if isinstance(item, Note) else "",
                10,
                order=lambda item: item.expires if isinstance(item, Note) else item.date,
            ),
        ]
        self.table = Table(words("screen.notes"), columns, lambda item: item.id)
        self.table.placeholder = words("notes.empty")
        self.find_field = search_box(words("notes.find"))
        self.waiting, self.detail = Banner(), label(wrap=True)
        self.add_button = button(words("notes.add"), lambda: self._write(None), kind="primary", icon="plus")
        self.edit_button = button(words("notes.edit"), self._edit)
        self.delete_button = button(words("notes.delete"), self._delete)
        intro = label(words("notes.intro"), "muted", wrap=True)
        tools = row(self.find_field, self.edit_button, self.delete_button, grow=self.find_field)
        body = (self.waiting, tools, self.table, self.detail)
        self.setLayout(screen_layout(words("screen.notes"), intro, [self.add_button], *body, grow=self.table))
        self.main = self.table
        self.table.chosen.connect(self._show_chosen)
        self.table.activated.connect(lambda _: self._edit())
        self.find_field.textChanged.connect(lambda _: self._show_rows())
        desk.notes_changed.connect(self.refresh)
        self._show_chosen(None)

    def showEvent(self, event: QShowEvent) -> None:
        # A command, a run or an erasure may have changed them since.
        self.refresh()

    def refresh(self) -> None:
        workspace = self._desk.workspace

        def read(_: CancelToken) -> tuple[list[Item], list[str]]:
            return [*workspace.notes.proposals(), *reversed(workspace.notes.all())], site_names(
                workspace.documents()
            )

        def show(found: tuple[list[Item], list[str]]) -> None:
            self._items, self._sites = found
            self._show_rows()

        self._listing.replace(read, show)

    def _show_rows(self) -> None:
        words, wanted = self._desk.words, fold(self.find_field.text()).split()

        def matches(item: Item) -> bool:
            author = item.by if isinstance(item, Note) else item.model
            text = fold(f"{item.text} {scope_of(item, words)} {item.source} {author}")
            return all(word in text for word in wanted)

        self.table.show_rows(list(filter(matches, self._items)))
        if self._to_choose:
            self.table.choose(self._to_choose)
            self._to_choose = None
        proposed = sum(isinstance(item, Proposal) for item in self._items)
        self.waiting.warn(*([words("notes.to_decide", count=proposed)] if proposed else []))

    def _status(self, item: Item) -> str:
        if isinstance(item, Proposal):
            return "proposed"
        has_no_site = item.site is not None and item.site not in self._sites
        return "no_site" if has_no_site and item.status() is NoteStatus.CURRENT else item.status()

    def _show_chosen(self, item: Item | None) -> None:
        words = self._desk.words
        self.edit_button.setText(words("notes.accept" if isinstance(item, Proposal) else "notes.edit"))
        for control in (self.edit_button, self.delete_button):
            control.setEnabled(item is not None)
        self.detail.setText(f"{item.text}\n{words('notes.source')}: {source_of(item, words)}" if item else "")
        self.detail.setVisible(item is not None)

    def _edit(self) -> None:
        if item := self.table.current:
            self._write(item)

    def _write(self, over: Item | None) -> None:
        def saved(note: Note) -> None:
            self._to_choose = note.id
            self.find_field.blockSignals(True)
            self.find_field.clear()
            self.find_field.blockSignals(False)
            self._desk.notes_changed.emit()

        NoteDialog(self._desk, self, self._writing, self._sites, over, saved).open()

    def _delete(self) -> None:
        desk, item = self._desk, self.table.current
        if item is None:
            return

        def delete() -> None:
            self._writing.submit(
                lambda _: desk.workspace.notes.delete(item.id), lambda _: desk.notes_changed.emit()
            )

        question = desk.words(
            "notes.dismiss_question" if isinstance(item, Proposal) else "notes.delete_question",
            text=item.text,
        )
        dialogs.confirm(self, desk.words, question, desk.words("notes.delete_action"), delete)
