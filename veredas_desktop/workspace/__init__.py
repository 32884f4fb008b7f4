"""The one door to the core, for the window, the commands and Python programs.

`Workspace`'s own methods are the public API of docs/python.md. The rest is in groups, such as
`workspace.review`. Each part of the core is imported on first use, so that the window opens quickly.
"""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from platformdirs import user_data_path

from veredas_desktop.domain.certificates import BROKEN_SIGNATURE, SigningCertificate
from veredas_desktop.domain.custody import Arrival, Signature, Verification
from veredas_desktop.domain.documents import Document, LoadReport, SearchHit
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Citation, Decision
from veredas_desktop.domain.pages import Page
from veredas_desktop.domain.plans import FixedPlan, Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run, RunSummary
from veredas_desktop.i18n.language import Language
from veredas_desktop.text.folding import storable
from veredas_desktop.workspace.group import PathLike

if TYPE_CHECKING:
    from veredas_desktop.custody.keys import Enrolment
    from veredas_desktop.workspace.asking import Asking
    from veredas_desktop.workspace.certificates import Certificates
    from veredas_desktop.workspace.corpus import Corpus
    from veredas_desktop.workspace.custody import Custody
    from veredas_desktop.workspace.evaluation import Calibrations, Evaluations
    from veredas_desktop.workspace.index import Index
    from veredas_desktop.workspace.models import Models
    from veredas_desktop.workspace.notes import Notes
    from veredas_desktop.workspace.register import Register
    from veredas_desktop.workspace.review import Review
    from veredas_desktop.workspace.tables import Tables


def default_folder(name: str = "workspace") -> Path:
    return user_data_path("veredas", appauthor=False) / name


class Workspace:
    """A folder with settings, one SQLite file and copies of the originals. Safe to share between threads."""

    def __init__(self, folder: PathLike) -> None:
        from veredas_desktop.store import Store
        from veredas_desktop.store.settings_file import SettingsFile

        self.folder = Path(folder).expanduser().absolute()
        self._store = Store(self.folder)
        self.settings_file = SettingsFile(self.folder)
        self.settings_file.create_if_missing()
        if self._store.erasing.owes_sweep:
            from veredas_desktop.corpus.loader import LOAD_LOCK
            from veredas_desktop.store.files import ERASURE_LOCK

            locks = self._store.locks
            # An erasure was cut short. Until it is finished, `verify` says so.
            with suppress(VeredasError), locks.hold(LOAD_LOCK), locks.hold(ERASURE_LOCK):
                self._store.erasing.sweep()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        from veredas_desktop.models.embedded.resident import unload

        unload()
        self._store.close()

    def ingest(
        self,
        folder: PathLike,
        *,
        scheduler: str | None = None,
        recheck: bool = False,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> LoadReport:
        """With `scheduler`, the files are read on that Dask cluster. With `recheck`, each is hashed again."""
        from veredas_desktop.corpus import loader

        if recheck:
            self._store.documents.forget_stamps()
        with self.corpus.parser_pool(scheduler) as pool, self.corpus.noting_arrivals():
            return loader.load_folder(self._store, Path(folder), pool, on_progress, cancel or CancelToken())

    def documents(self) -> list[Document]:
        return self.certificates.on(self._store.documents.all())

    def pages(self, id_or_path: str) -> list[Page]:
        return self._store.extractions.pages(self.corpus.with_its_pages(id_or_path).extraction)

    def search(self, words: str, *, limit: int = 200) -> list[SearchHit]:
        from veredas_desktop.search import terms

        return terms.search(self._store, storable(words), limit)

    def locate(
        self,
        id_or_path: str,
        quote: str,
        *,
        page: int | None = None,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Citation:
        from veredas_desktop.evidence.locator import Locator

        document = self.corpus.with_its_pages(id_or_path)
        pages = self._store.extractions.pages(document.extraction, geometry=True)
        citation = Locator(document.id, document, pages, on_progress, cancel).locate(storable(quote), page)
        (signed,) = self.certificates.on([document])
        return citation.warned(BROKEN_SIGNATURE) if signed.has_broken_signature else citation

    def plan(self, request: Request, *, cancel: CancelToken | None = None) -> Plan:
        from veredas_desktop.evaluation import modes
        from veredas_desktop.evaluation.calibration.results import with_expected_accuracy

        plan = modes.make_plan(self._store, self.models.reader(), request, cancel or CancelToken())
        return with_expected_accuracy(self._store, plan) if isinstance(plan, FixedPlan) else plan

    def plan_to_resume(self, run_id: str, *, cancel: CancelToken | None = None) -> Plan:
        """What is left of a run, under a ceiling of its own. `ask` then continues that same run."""
        from veredas_desktop.evaluation import modes
        from veredas_desktop.runs import starting

        run = self.run(run_id)
        starting.check_resumable(run)
        words = run.ranked.words if run.ranked else run.request.search_words
        request = run.request.model_copy(
            update={"max_cost": None, "max_seconds": None, "search_words": words}
        )
        return modes.make_plan(self._store, self.models.reader(), request, cancel or CancelToken(), run.id)

    def fetch_model(
        self, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> None:
        """Downloads the embedded model, if it is the reader and is not here yet."""
        from veredas_desktop.models.embedded import files

        if source := self.models.reader().to_download:
            files.fetch(source, on_progress, cancel or CancelToken())

    def ask(
        self, plan: Plan, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Run:
        from veredas_desktop.evaluation.modes import run_plan

        return self.run(
            run_plan(self._store, self.models.reader(), plan, on_progress, cancel or CancelToken())
        )

    def run(self, run_id: str) -> Run:
        from veredas_desktop.review import staleness

        self.certificates.catch_up()
        return staleness.run_with_changes(self._store, storable(run_id))

    def runs(self) -> list[RunSummary]:
        from veredas_desktop.runs import history

        return history.list_runs(self._store)

    def decide(
        self,
        run_id: str,
        finding_id: str,
        verdict: Literal["confirm", "reject"],
        *,
        by: str,
        reason: str | None = None,
    ) -> Decision:
        from veredas_desktop.review import decisions

        return decisions.decide(self._store, storable(run_id), finding_id, verdict, by, reason)

    def add_reviewer(
        self, name: str, passphrase: str, *, registration: str | None = None, new_key: bool = False
    ) -> "Enrolment":
        """Makes the person's key, or opens the one that they have, and makes it known here."""
        from veredas_desktop.custody import keys

        enrolment = keys.add_key(name, passphrase, registration, new_key=new_key)
        keys.get_to_know(self._store, enrolment.signer)
        return enrolment

    def sign(self, run: Run | str, *, by: str, passphrase: str, reservation: str | None = None) -> Signature:
        """Given a run rather than its id, refuses if the run has changed since it was read."""
        from veredas_desktop.custody import signing
        from veredas_desktop.runs.history import load_run

        seen = load_run(self._store, storable(run)) if isinstance(run, str) else run
        return signing.sign(self._store, seen, by, passphrase, reservation)

    def export(
        self,
        run_id: str,
        file: PathLike,
        *,
        site: str | None = None,
        certificate: SigningCertificate | None = None,
        language: Language | None = None,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> None:
        from veredas_desktop.exports import files

        files.export(
            self._store,
            self.run(run_id),
            Path(file),
            site=site,
            certificate=certificate,
            language=language,
            on_progress=on_progress,
            cancel=cancel,
        )

    def import_dossier(
        self, file: PathLike, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Arrival:
        from veredas_desktop.custody import transfers

        return transfers.import_dossier(self._store, Path(file), on_progress, cancel or CancelToken())

    def verify(
        self, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Verification:
        from veredas_desktop.custody import verification

        return verification.verify(self._store, on_progress, cancel or CancelToken())

    def backup(self, into: PathLike | None = None) -> Path:
        from veredas_desktop.corpus.loader import loaded_folder

        target, documents = Path(into).expanduser().resolve() if into else None, loaded_folder(self._store)
        if target and documents and target.is_relative_to(documents):
            raise VeredasError("error.backup_among_documents", path=str(target))
        # Even a damaged copy may be all that is left one day, but it must not pass for a sound one.
        problems = self.verify().problems
        folder = self._store.backups.make("damaged" if problems else "", target)
        if problems:
            raise VeredasError("error.backup_damaged", path=str(folder), cause=problems[0])
        return folder

    @cached_property
    def corpus(self) -> "Corpus":
        from veredas_desktop.workspace.corpus import Corpus

        return Corpus(self, self._store)

    @cached_property
    def index(self) -> "Index":
        from veredas_desktop.workspace.index import Index

        return Index(self, self._store)

    @cached_property
    def models(self) -> "Models":
        from veredas_desktop.workspace.models import Models

        return Models(self, self._store)

    @cached_property
    def asking(self) -> "Asking":
        from veredas_desktop.workspace.asking import Asking

        return Asking(self, self._store)

    @cached_property
    def tables(self) -> "Tables":
        from veredas_desktop.workspace.tables import Tables

        return Tables(self, self._store)

    @cached_property
    def review(self) -> "Review":
        from veredas_desktop.workspace.review import Review

        return Review(self, self._store)

    @cached_property
    def register(self) -> "Register":
        from veredas_desktop.workspace.register import Register

        return Register(self, self._store)

    @cached_property
    def custody(self) -> "Custody":
        from veredas_desktop.workspace.custody import Custody

        return Custody(self, self._store)

    @cached_property
    def certificates(self) -> "Certificates":
        from veredas_desktop.workspace.certificates import Certificates

        return Certificates(self, self._store)

    @cached_property
    def notes(self) -> "Notes":
        from veredas_desktop.workspace.notes import Notes

        return Notes(self, self._store)

    @cached_property
    def evaluations(self) -> "Evaluations":
        from veredas_desktop.workspace.evaluation import Evaluations

        return Evaluations(self, self._store)

    @cached_property
    def calibrations(self) -> "Calibrations":
        from veredas_desktop.workspace.evaluation import Calibrations

        return Calibrations(self, self._store)
