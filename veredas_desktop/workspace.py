"""Opens a workspace and wires the parts: the one door for the window, the commands and Python programs."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path

from veredas_desktop.corpus import amending, corrections, loading, sample, search
from veredas_desktop.corpus.pool import ReaderPool
from veredas_desktop.corpus.viewing import PageDrawer
from veredas_desktop.domain.documents import Document, LoadReport, SearchHit
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Citation, Decision, Signature
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Page, PageImage
from veredas_desktop.domain.plans import Offer, Plan, Request
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.runs import Exchange, Run, RunSummary, Step
from veredas_desktop.domain.settings import Settings
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.domain.text import one_line, storable
from veredas_desktop.evidence.locating import Locator
from veredas_desktop.freecode import follow_up
from veredas_desktop.freecode import planning as free_planning
from veredas_desktop.freecode import running as free_running
from veredas_desktop.models import keys
from veredas_desktop.models.embedded import files
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline import limit_store, planning, running, suggesting
from veredas_desktop.pipeline.alternatives import alternatives
from veredas_desktop.pipeline.cookbook import SavedPlans
from veredas_desktop.pipeline.recipes.limit_table import read_limit_table
from veredas_desktop.review import decisions, exports, signing, staleness, verification
from veredas_desktop.runs import connection_check, history, starting
from veredas_desktop.store import Store
from veredas_desktop.store.settings_file import SettingsFile

PathLike = str | os.PathLike[str]


def default_folder(name: str = "workspace") -> Path:
    return user_data_path("veredas", appauthor=False) / name


class Workspace:
    """A folder with settings, one SQLite file and copies of the originals. Safe to share between threads."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._store = Store(self.folder)
        self._drawer = PageDrawer(self._store)
        self.settings_file = SettingsFile(self.folder)
        self.saved_plans = SavedPlans(self.folder)
        self.settings_file.create_if_missing()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    # The corpus

    def ingest(
        self,
        folder: PathLike,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> LoadReport:
        with ReaderPool() as pool:
            return loading.load_folder(self._store, Path(folder), pool, on_progress, cancel or CancelToken())

    def prepare_sample(self) -> Path:
        return sample.prepare_sample(self._store)

    def loaded_folder(self) -> Path | None:
        return loading.loaded_folder(self._store)

    def files_not_loaded(self) -> int:
        return loading.files_not_loaded(self._store)

    def documents(self) -> list[Document]:
        return self._store.documents.all()

    def document(self, id_or_path: str) -> Document:
        name = unicodedata.normalize("NFC", storable(id_or_path))
        found = self._store.documents.find(name) or self._store.documents.find(name.replace("\\", "/"))
        if found is None:
            raise VeredasError("error.no_such_document", document=name)
        return found

    def pages(self, id_or_path: str) -> list[Page]:
        return self._store.extractions.pages(self.document(id_or_path).extraction)

    def stored_page(self, extraction: str, number: int) -> tuple[Page | None, int]:
        """A page as a run saw it, whatever became of the file since, and the number of pages beside it."""
        return self._store.extractions.page(extraction, number), self._store.extractions.info(
            extraction
        ).pages

    def draw_page(self, extraction: str, number: int, width: int) -> PageImage:
        return self._drawer.draw(extraction, number, width)

    def search(self, words: str, *, limit: int = 200) -> list[SearchHit]:
        return search.search(self._store, storable(words), limit)

    def locate(self, id_or_path: str, quote: str, *, page: int | None = None) -> Citation:
        document = self.document(id_or_path)
        pages = self._store.extractions.pages(document.extraction, geometry=True)
        return Locator(document.id, document, pages).locate(storable(quote), page)

    def correct(self, ids_or_paths: Sequence[str], fields: Mapping[str, str]) -> None:
        corrections.correct(self._store, [self.document(name) for name in ids_or_paths], fields)

    def apply_manifest(self, file: PathLike) -> int:
        return corrections.apply_manifest(self._store, Path(file))

    def unlock(
        self,
        id_or_path: str,
        password: str,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> None:
        amending.unlock(
            self._store, self.document(id_or_path), password, on_progress, cancel or CancelToken()
        )

    def transcribe(self, id_or_path: str, page: int, text: str, *, by: str) -> None:
        amending.transcribe(self._store, self.document(id_or_path), page, text, by)

    # The model

    def reader(self, settings: Settings | None = None) -> ReaderModel:
        """By default, as the settings file has it now."""
        return ReaderModel(settings or self.settings_file.read(), self.folder)

    def save_settings(
        self, settings: Settings, api_key: str | None = None, root_key: str | None = None
    ) -> None:
        for endpoint, key in ((settings.models.reader, api_key), (settings.models.root, root_key)):
            if endpoint and key:
                keys.remember_key(endpoint, key)
        self.settings_file.write(settings)

    def check_connection(
        self,
        settings: Settings | None = None,
        api_key: str | None = None,
        *,
        root: bool = False,
        cancel: CancelToken | None = None,
    ) -> Message:
        reader = self.reader(settings)
        return connection_check.check_connection(
            self._store, reader.root if root else reader, api_key, cancel or CancelToken()
        )

    def fetch_model(
        self, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> None:
        """Downloads the embedded model, if it is the reader and is not here yet."""
        if source := self.reader().to_download:
            files.fetch(source, on_progress, cancel or CancelToken())

    # Questions

    def plan(self, request: Request, *, cancel: CancelToken | None = None) -> Plan:
        make_plan = free_planning.make_plan if request.mode == "free" else planning.make_plan
        return make_plan(self._store, self.reader(), request, cancel or CancelToken())

    def check_affordable(self, plan: Plan) -> None:
        starting.check_affordable(plan)

    def ask(
        self, plan: Plan, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Run:
        run_plan = free_running.run_plan if plan.free else running.run_plan
        return self.run(run_plan(self._store, self.reader(), plan, on_progress, cancel or CancelToken()))

    def plan_to_resume(self, run_id: str, *, cancel: CancelToken | None = None) -> Plan:
        """What is left of a run, under a ceiling of its own. `ask` then continues that same run."""
        run = self.run(run_id)
        starting.check_resumable(run)
        request = run.request.model_copy(update={"max_cost": None, "max_seconds": None})
        return planning.make_plan(self._store, self.reader(), request, cancel or CancelToken(), run.id)

    def alternatives(self, plan: Plan, *, cancel: CancelToken | None = None) -> dict[str, Plan]:
        return dict(alternatives(self._store, self.reader(), plan, cancel or CancelToken()))

    def suggestion_offer(self, question: str) -> Offer:
        return suggesting.suggestion_call(self.reader(), question).offer()

    def suggest(
        self, question: str, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Request:
        call = suggesting.suggestion_call(self.reader(), question)
        return suggesting.suggested(question, call.make(self._store, on_progress, cancel or CancelToken()))

    def limits(self) -> Sequence[LimitRow]:
        return limit_store.stored_limits(self._store)

    def import_limits(self, file: PathLike) -> Sequence[LimitRow]:
        limit_store.replace_limits(self._store, read_limit_table(Path(file)))
        return self.limits()

    def restating_offer(self, run_id: str, question: str) -> Offer:
        return follow_up.restating_call(self.reader().root, self.run(run_id), question).offer()

    def restate(
        self,
        run_id: str,
        question: str,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> str:
        """Turns a follow-up to a run into one whole question, with a single call to the root model."""
        call = follow_up.restating_call(self.reader().root, self.run(run_id), question)
        return one_line(call.make(self._store, on_progress, cancel or CancelToken())).strip('"“” ')

    def runs(self) -> list[RunSummary]:
        return history.list_runs(self._store)

    def run(self, run_id: str) -> Run:
        run = history.load_run(self._store, storable(run_id))
        return replace(run, stale=staleness.is_stale(self._store, run))

    def exchange(self, step: Step) -> Exchange:
        return history.exchange(self._store, step)

    def export(self, run_id: str, file: PathLike) -> None:
        exports.export(self._store, self.run(run_id), Path(file))

    # Review

    def decide(
        self,
        run_id: str,
        finding_id: str,
        verdict: Literal["confirm", "reject"],
        *,
        by: str,
        reason: str | None = None,
    ) -> Decision:
        return decisions.decide(self._store, storable(run_id), finding_id, verdict, by, reason)

    def sign(self, run_id: str, *, by: str, reservation: str | None = None) -> Signature:
        return signing.sign(self._store, storable(run_id), by, reservation)

    def verify(self) -> verification.Verification:
        return verification.verify(self._store)
