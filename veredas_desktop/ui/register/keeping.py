"""Keeps the register that the panel and the two screens of rows share, and offers to update it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.register import Change, RegisterView, ResultGroup, Unapplied, Update, UpdatePlan
from veredas_desktop.i18n.register_wording import changes_summary, unapplied_line, update_lines
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.corpus import loading
from veredas_desktop.ui.corpus.watching import FolderWatch
from veredas_desktop.ui.desk import Desk, Wanted
from veredas_desktop.ui.widgets import Notice, text_box


@dataclass(frozen=True, eq=False)
class RegisterState:
    """The register of all sites, as it was at one moment."""

    view: RegisterView
    changes: Sequence[Change]
    # How many results there are in each group.
    results: Mapping[ResultGroup, int]


def is_at(wanted: str | None, site: str | None) -> bool:
    """`wanted` is None for all sites, and "" for the documents that have none."""
    return wanted is None or wanted == (site or "")


def bearing_on(site: str | None, documents: Sequence[Document]) -> int:
    """How many may concern a site. One that has no site may be any site's proof."""
    return sum(document.site is None or is_at(site, document.site) for document in documents)


class UnappliedDialog(dialogs.FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, notices: Sequence[Unapplied]) -> None:
        words, self._notices = desk.words, notices
        title, action, intro = (words(f"register_unapplied.{name}") for name in ("title", "dismiss", "intro"))
        super().__init__(desk, parent, title, action, intro)
        self.listing = text_box(title, 14)
        self.listing.setPlainText("\n\n".join(unapplied_line(notice, words) for notice in notices))
        self.form.addRow(self.listing)

    def submit(self) -> None:
        desk = self.desk
        self.save(
            desk.errands, partial(desk.workspace.register.dismiss, self._notices), Keeper.of(desk).refresh
        )


class Keeper(QObject):
    """It reads only while a screen shows the register, and spends only after its ceiling is accepted."""

    # `reading` was replaced.
    read = Signal()
    # `activity` or the notices may have changed.
    status_changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self._lane, self._pricing = desk, desk.lane(), desk.lane()
        self._watch = FolderWatch.of(desk)
        self.screens: list[QWidget] = []
        self.reading: RegisterState | None = None
        # What is being done while `reading` is missing or out of date.
        self.activity = ""
        self._date: date | None = None
        self._error: VeredasError | None = None
        # What an update would cost, the documents that it was worked out for, and why the last one stopped.
        self._price, self._priced, self._unfinished = "", list[Document](), ""
        desk.corpus_changed.connect(self._forget)
        desk.settings_changed.connect(self._forget)
        desk.runs_changed.connect(self.refresh)
        desk.busy_changed.connect(lambda _: self.status_changed.emit())
        self._watch.changed.connect(self._follow_the_watch)

    @staticmethod
    def of(desk: Desk) -> "Keeper":
        return desk.findChild(Keeper) or Keeper(desk)

    @property
    def usual_date(self) -> date:
        return self._desk.usual_date or date.today()

    @property
    def as_of(self) -> date:
        return self._date or self.usual_date

    def look_from(self, day: date) -> None:
        if day != self.as_of:
            self._date = None if day == self.usual_date else day
            self.refresh()

    def is_behind(self, site: str | None) -> bool:
        """Whether the folder may hold anything about the site that the register has yet to take in."""
        view, watch = self.reading.view if self.reading else None, self._watch
        if view is None or not view.has_been_read:
            return True
        return bool(view.files_not_loaded or any(watch.news) or watch.error or bearing_on(site, view.unread))

    def refresh(self) -> None:
        register, as_of, words = self._desk.workspace.register, self.as_of, self._desk.words

        def read(cancel: CancelToken) -> RegisterState:
            def report(progress: Progress) -> None:
                text = words("register_view.computing", count=int(progress.done), total=int(progress.total))
                self._lane.post(lambda: None if cancel.cancelled else self._show_activity(text))

            # With rows on show, there is nothing to wait for.
            on_progress = report if self.reading is None else lambda _: None
            view = register.view(as_of=as_of, on_progress=on_progress, cancel=cancel)
            return RegisterState(view, register.last_changes(view), register.result_counts(as_of=as_of))

        if any(screen.isVisible() for screen in self.screens):
            self._show_activity(words("register.computing"))
            self._lane.replace(read, self._show, lambda error: self._show(None, error))

    def notices(self, parent: QWidget, site: str | None = None) -> list[Notice]:
        """All that keeps the rows on show from being the whole story, each with its remedy."""
        words, load = self._desk.words, partial(self._load, parent)
        if self._error:
            text = words("register_view.failed", cause=self._error.message)
            return [Notice(text, words("register_view.try_again"), self.refresh)]
        own = list(self._gaps(parent, self.reading.view, site)) if self.reading else []
        notices = [*self._watch.notices(load), *own]
        return [notice._replace(link="") for notice in notices] if self._desk.busy else notices

    def offer_update(self, parent: QWidget) -> None:
        desk, words = self._desk, self._desk.words

        def priced(cancel: CancelToken) -> tuple[UpdatePlan, list[str]]:
            plan = self._plan(cancel)
            download = desk.workspace.models.download_notice(words) if plan.calls else None
            return plan, [*update_lines(plan, words), *filter(None, [download])]

        def show(result: tuple[UpdatePlan, list[str]]) -> None:
            plan, lines = result
            if plan.plans:
                action = words("register_view.update_action")
                dialogs.confirm(parent, words, "\n\n".join(lines), action, lambda: self._update(plan))
            else:
                # It reads nothing, and only notes what a removed file has changed.
                self._update(plan)

        desk.errands.replace(priced, show)

    def _gaps(self, parent: QWidget, view: RegisterView, site: str | None) -> Iterator[Notice]:
        desk, words = self._desk, self._desk.words
        if view.files_not_loaded and not any(self._watch.news):
            text = words("answer.files_not_loaded", count=view.files_not_loaded)
            yield Notice(text, words("corpus_view.reload"), partial(self._load, parent))
        if unread := bearing_on(site, view.unread):
            if self._unfinished:
                yield Notice(words("register_view.unfinished", cause=self._unfinished))
            code, kind = ("unread", "") if view.has_been_read else ("never_read", "primary")
            # The price is that of all sites, since an update reads them all.
            text = f"{words(f'register_view.{code}', count=unread)}\n{self._price * (site is None)}"
            link = words(f"register_view.{code}_action")
            yield Notice(text.strip(), link, partial(self.offer_update, parent), kind=kind)
        elif not (view.sites or view.files_not_loaded):
            choose = partial(loading.choose_folder, desk, parent)
            yield Notice(
                words("register_view.no_documents"), words("corpus_view.load"), choose, "info", "primary"
            )
        elif not (view.has_been_read or view.unread):
            yield Notice(words("register_view.nothing_to_read"), icon="info")
        if stranded := sum(fact.site not in view.sites or is_at(site, fact.site) for fact in view.stranded):
            facts = partial(desk.wants_rows.emit, "obligations", Wanted("facts", site))
            yield Notice(words("register.stranded", count=stranded), words("register_view.show"), facts)
        if unapplied := [u for u in view.unapplied if u.site not in view.sites or is_at(site, u.site)]:
            text = words("register.unapplied", count=len(unapplied))
            yield Notice(
                text, words("register_view.show"), lambda: UnappliedDialog(desk, parent, unapplied).open()
            )
        if unreadable := bearing_on(site, view.unreadable):
            show = partial(desk.wants_rows.emit, "corpus", Wanted("attention"))
            yield Notice(
                words("register_view.unreadable", count=unreadable), words("register_view.show"), show
            )

    def _load(self, parent: QWidget) -> None:
        loading.load_again(self._desk, parent, partial(self.offer_update, parent))

    def _plan(self, cancel: CancelToken) -> UpdatePlan:
        # By the usual date, or a look at another would pass for what the update changed.
        register = self._desk.workspace.register
        return register.plan_update(as_of=self.usual_date, language=self._desk.words, cancel=cancel)

    def _update(self, plan: UpdatePlan) -> None:
        desk, words = self._desk, self._desk.words

        def work(report: OnProgress, cancel: CancelToken) -> Update:
            if plan.calls:
                desk.workspace.fetch_model(on_progress=report, cancel=cancel)
            return desk.workspace.register.update(plan, on_progress=report, cancel=cancel)

        def done(update: Update) -> None:
            self._unfinished = next((words.say(run.reason) for run in update.runs if run.reason), "")
            if self._unfinished:
                desk.announced.emit(words("register_view.unfinished", cause=self._unfinished))
            elif update.runs or update.changes or update.gone:
                changes = changes_summary(update.changes, update.gone, words)
                desk.announced.emit(words("register_view.updated", changes=changes))

        self._unfinished = ""
        desk.start(work, done, desk.runs_changed.emit)

    def _show(self, reading: RegisterState | None, error: VeredasError | None = None) -> None:
        self.reading, self._error, self.activity = reading, error, ""
        unread = list(reading.view.unread) if reading else []
        if unread != self._priced:
            words, self._priced, self._price = self._desk.words, unread, ""
            self._pricing.replace(
                lambda cancel: update_lines(self._plan(cancel), words)[0] if unread else "",
                self._show_price,
                lambda error: self._show_price(words.say(error.message)),
            )
        self.read.emit()
        self.status_changed.emit()

    def _show_price(self, text: str) -> None:
        self._price = text
        self.status_changed.emit()

    def _show_activity(self, text: str) -> None:
        self.activity = text
        self.status_changed.emit()

    def _forget(self) -> None:
        """What was worked out from other documents or settings must not stay on show."""
        self._lane.drop_latest()
        self._show(None)
        self.refresh()

    def _follow_the_watch(self) -> None:
        if self.reading and self.reading.view.as_of != self.as_of and not self.activity:
            # The window was left open overnight.
            self.refresh()
        self.status_changed.emit()
