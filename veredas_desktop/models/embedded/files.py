"""Where the embedded model's file is, and getting it there once."""

import os
import shutil
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.models.embedded.catalogue import ModelSource


def model_path(source: ModelSource) -> Path:
    """One copy serves all of a user's workspaces."""
    folder = os.environ.get("VEREDAS_MODELS") or user_data_path("veredas", appauthor=False) / "models"
    return Path(folder) / source.file_name


def check_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            is_gguf = file.read(4) == b"GGUF"
    except OSError as error:
        raise VeredasError("error.model_file_missing", path=str(path)) from error
    if not is_gguf:
        raise VeredasError("error.model_file_not_gguf", path=str(path))


def fetch(source: ModelSource, on_progress: OnProgress, cancel: CancelToken) -> Path:
    """Downloads and converts the model, unless that is done. A cancelled download is kept to go on from."""
    target = model_path(source)
    if target.exists():
        return target
    parts = target.with_suffix(".parts")
    try:
        parts.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock"), timeout=0):
            _check_room(source, parts)
            _download_all(source, parts, on_progress, cancel)
            _convert(source, parts, on_progress, cancel).replace(target)
            shutil.rmtree(parts, ignore_errors=True)
    except Timeout as error:
        raise VeredasError("error.model_fetch_busy") from error
    except OSError as error:
        raise VeredasError("error.cannot_write", path=str(target.parent), detail=str(error)) from error
    return target


def _check_room(source: ModelSource, parts: Path) -> None:
    held = sum(path.stat().st_size for path in parts.iterdir())
    needed = source.download_size + source.converted_size - held
    if shutil.disk_usage(parts).free < needed:
        raise VeredasError("error.model_no_room", path=str(parts.parent), megabytes=needed // 10**6)


def _download_all(source: ModelSource, parts: Path, on_progress: OnProgress, cancel: CancelToken) -> None:
    from veredas_desktop.models.embedded.download import download

    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    total = source.download_size // 10**6
    finished, shown = 0, -1

    def report(held: int) -> None:
        nonlocal shown
        if (done := (finished + held) // 10**6) != shown:
            shown = done
            activity = message("progress.downloading", model=source.name, done=done, total=total)
            on_progress(Progress(activity, done, total))

    for file in source.files:
        report(0)
        url = f"{hub}/{source.repository}/resolve/{source.revision}/{file.name}"
        download(url, file, parts / file.name, report, cancel)
        finished += file.size


def _convert(source: ModelSource, parts: Path, on_progress: OnProgress, cancel: CancelToken) -> Path:
    from veredas_desktop.models.embedded.convert import convert

    def report(done: int, total: int) -> None:
        cancel.check()
        on_progress(Progress(message("progress.converting", model=source.name), done, total))

    converted = parts / source.file_name
    convert(source, parts, converted, report)
    return converted
