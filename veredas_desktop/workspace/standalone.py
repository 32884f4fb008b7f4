"""What the fronts do without a workspace: calculators, samples, setting up, and checking a dossier.

None of it creates a workspace. Each function imports what it needs, so that none pays for the others.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from veredas_desktop.domain.custody import Verification
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import QuestionSet
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.i18n.doctor_report import Check
from veredas_desktop.workspace.group import PathLike

if TYPE_CHECKING:
    from veredas_desktop.rules.deadlines import Deadline
    from veredas_desktop.rules.limits import Comparison
    from veredas_desktop.store.settings_file import SettingsFile


def settings_file(folder: Path) -> "SettingsFile":
    from veredas_desktop.store.settings_file import SettingsFile

    return SettingsFile(folder.expanduser())


def deadline(
    clause: str, start: date | None, expires: date | None, until: date | None, calendar: CalendarSettings
) -> "Deadline":
    from veredas_desktop.rules import deadlines

    return deadlines.deadline(clause, start, expires=expires, until=until, calendar=calendar)


def compare(result: str, limit: str) -> "Comparison":
    from veredas_desktop.rules import limits

    return limits.compare(result, limit)


def examine(folder: Path, cancel: CancelToken) -> Iterator[Check]:
    """Tries each installed part, and the workspace in `folder` if there is one."""
    from veredas_desktop.diagnosis import doctor

    return doctor.examine(folder, cancel)


def fetch_embedded_model(on_progress: OnProgress, cancel: CancelToken) -> Path:
    from veredas_desktop.models.embedded.files import SMOLLM3, fetch, network_folder, suits_onnx_runtime

    file = fetch(SMOLLM3, on_progress, cancel)
    # Done now, so that the first question does not wait for it. The model also runs without.
    if suits_onnx_runtime():
        with suppress(VeredasError):
            network_folder(SMOLLM3, file, on_progress, cancel)
        cancel.check()
    return file


def write_question_set(folder: Path, seed: int) -> QuestionSet:
    from veredas_desktop.evaluation import fiction

    return fiction.write_question_set(folder, seed)


def write_sample(folder: Path) -> int:
    """Writes the sample corpus, and returns the number of files."""
    from veredas_desktop.corpus import sample

    return sample.write_sample(folder)


def prepare_sandbox_image(
    load: Path | None, save: Path | None, on_progress: OnProgress, cancel: CancelToken
) -> str:
    """Builds the Docker image or loads it from a file, saves a copy if asked, and returns its tag."""
    from veredas_desktop.freecode.sandbox import image

    tag = image.load_image(load) if load else image.build_image(on_progress, cancel)
    if save:
        image.save_image(save)
    return tag


def verify_dossier(
    file: PathLike,
    *,
    workspace: PathLike | None = None,
    on_progress: OnProgress = ignore_progress,
    cancel: CancelToken | None = None,
) -> Verification:
    """Needs no workspace, and makes none. If there is one in that folder, it says which keys are known."""
    from veredas_desktop.custody import dossiers
    from veredas_desktop.store import DATABASE_NAME, Store

    folder = Path(workspace).expanduser() if workspace else None
    with ExitStack() as stack:
        store = None
        with suppress(VeredasError):
            if folder and (folder / DATABASE_NAME).is_file():
                store = stack.enter_context(closing(Store(folder)))
        return dossiers.verify_dossier(Path(file), store, on_progress, cancel or CancelToken())
