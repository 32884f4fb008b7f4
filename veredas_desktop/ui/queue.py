"""The Reviews screen: every run as a piece of work, with its progress and who must act on it."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QShowEvent

from veredas_desktop.domain.review import ReviewProgress, name_key
from veredas_desktop.domain.runs import RunStatus, RunSummary
from veredas_desktop.i18n.language import Language
from veredas_desktop.text.folding import fold
from veredas_desktop.ui.asking.starting import bring_up_to_today
from veredas_desktop.ui.custody.dossiers import import_dossier
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.theme import Tone
from veredas_desktop.ui.widgets import (
    STRETCH,
    ScreenWidget,
    button,
    label,
    row,
    screen_layout,
    search_box,
    tab_bar,
)

_TONES: dict[str, Tone] = {"done": "good", "retry": "doubt", "clear_points": "doubt", "sign_again": "doubt"}


class Entry(NamedTuple):
    run: RunSummary
    progress: ReviewProgress

    def is_for(self, name: str) -> bool:
        progress = self.progress
        if progress.next_step in ("done", "running"):
            return False
        if progress.waits_for:
            return name_key(progress.waits_for) == name_key(name)
        return progress.next_step != "review" or name_key(progress.preparer or "") != name_key(name)


_LISTS: dict[str, Callable[[Entry, str], bool]] = {
    "all": lambda entry, name: True,
    "yours": Entry.is_for,
    "stale": lambda entry, name: entry.progress.stale,
    "done": lambda entry, name: entry.progress.next_step == "done",
}


def queue_columns(words: Language) -> list[Column[Entry]]:
    def sites(entry: Entry) -> str:
        names = entry.progress.sites
        if len(names) > 2:
            return words("question.site_count", count=len(names))
        return ", ".join(names) or words("question.every_site")

    def progress(entry: Entry) -> str:
        at = entry.progress
        if not at.findings:
            return words("queue.no_findings")
        if at.next_step in ("review", "done"):
            return words("queue.checked", count=at.checked, total=at.findings)
        return words("signing.decided", count=at.decided, total=at.findings)

    def who(entry: Entry) -> str:
        at = entry.progress
        if at.next_step == "done":
            return ""
        return at.waits_for or words("queue.second_person" if at.next_step == "review" else "queue.anyone")

    def caution(entry: Entry) -> str:
        if entry.progress.stale:
            return words("queue.is_stale")
        is_whole = entry.run.status in (RunStatus.COMPLETE, RunStatus.RUNNING)
        return "" if is_whole else words(f"run_status.{entry.run.status}")

    def details(entry: Entry) -> str:
        signers = f"{words('column.signed_by')} {', '.join(entry.run.signers)}" * bool(entry.run.signers)
        return "\n".join(filter(None, (entry.run.question, signers, entry.run.id)))

    return [
        Column(words("column.question"), lambda entry: entry.run.question, tip=details),
        Column(words("column.site"), sites, 16, tip=lambda entry: ", ".join(entry.progress.sites)),
        Column(
            words("next_step.title"),
            lambda entry: words(f"next_step.{entry.progress.next_step}"),
            20,
            tone=lambda entry: _TONES.get(entry.progress.next_step, "neutral"),
        ),
        Column(words("queue.who"), who, 14),
        Column(
            words("queue.progress"), progress, 18, order=lambda e: e.progress.decided - e.progress.findings
        ),
        Column(words("queue.caution"), caution, 14, tone=lambda e: "grave" if e.progress.stale else "doubt"),
        Column(
            words("column.when"),
            lambda entry: words.moment(entry.run.started).replace(" ", "\n"),
            10,
            order=lambda entry: entry.run.started,
        ),
    ]


class QueueScreen(ScreenWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lane, words = desk, desk.lane(), desk.words
        self._entries: list[Entry] = []
        self.table = Table(words("screen.reviews"), queue_columns(words), lambda entry: entry.run.id)
        self.table.placeholder = words("window.opening")
        self.lists, self.search = tab_bar(words("queue.lists")), search_box(words("queue.search"))
        self.search.setFixedWidth(280)
        for name in _LISTS:
            self.lists.addTab(words(f"queue.{name}", count=0))
        self.open_button = button(words("history.open"), self._open, kind="primary")
        self.update_button = button(words("queue.update"), self._update, icon="arrows-clockwise")
        self.import_button = button(
            words("dossier.choose"), lambda: import_dossier(desk, self.window()), icon="download-simple"
        )
        self.setLayout(
            screen_layout(
                words("screen.reviews"),
                label(words("queue.intro"), "muted"),
                (self.import_button, self.update_button, self.open_button),
                row(self.lists, STRETCH, self.search),
                self.table,
                grow=self.table,
            )
        )
        self.main = self.table
        self.table.activated.connect(lambda _: self._open())
        for signal in (self.table.chosen, desk.busy_changed):
            signal.connect(lambda _: self._enable())
        for signal in (self.lists.currentChanged, self.search.textChanged, desk.reviewer_changed):
            signal.connect(lambda _: self._list())
        desk.runs_changed.connect(self.refresh)
        desk.corpus_changed.connect(self.refresh)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        # A command may have added runs since.
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._lane.replace(lambda cancel: self._desk.workspace.review.queue(cancel=cancel), self._show)

    def _show(self, queue: list[tuple[RunSummary, ReviewProgress]]) -> None:
        self._entries = [Entry(*pair) for pair in queue]
        self._list()

    def _list(self) -> None:
        words, wanted = self._desk.words, fold(self.search.text()).split()
        self.table.placeholder = words("queue.none_here" if self._entries else "history.empty")
        for position, (name, belongs) in enumerate(_LISTS.items()):
            entries = [entry for entry in self._entries if belongs(entry, self._desk.reviewer)]
            self.lists.setTabText(position, words(f"queue.{name}", count=len(entries)))
            if position == self.lists.currentIndex():
                self.table.show_rows([e for e in entries if all(map(_text_of(e).__contains__, wanted))])
        if self.table.current is None:
            self.table.choose_next(lambda _: True)

    def _enable(self) -> None:
        entry, idle = self.table.current, not self._desk.busy
        self.open_button.setEnabled(entry is not None)
        self.update_button.setEnabled(idle and entry is not None)
        self.import_button.setEnabled(idle)

    def _open(self) -> None:
        if entry := self.table.current:
            self._desk.wants_run.emit(entry.run.id, None)

    def _update(self) -> None:
        if entry := self.table.current:
            bring_up_to_today(self._desk, self, entry.run.id)


def _text_of(entry: Entry) -> str:
    return fold(" ".join((entry.run.question, entry.run.id, *entry.progress.sites, *entry.run.signers)))
