"""The user's folder of models, and downloading a model's files from Hugging Face."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress

_MEGABYTE = 10**6


class RemoteFile(NamedTuple):
    name: str
    size: int
    sha256: str


def models_folder() -> Path:
    """One copy of each model serves all of a user's workspaces."""
    return Path(os.environ.get("VEREDAS_MODELS") or user_data_path("veredas", appauthor=False) / "models")


@contextmanager
def preparing(target: Path, bytes_needed: int) -> Iterator[Path]:
    """Gives a locked scratch folder for making `target`. It is kept after a failure, to resume from."""
    parts = target.with_suffix(".parts")
    try:
        parts.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock"), timeout=0):
            needed = bytes_needed - sum(path.stat().st_size for path in parts.iterdir())
            if shutil.disk_usage(parts).free < needed:
                raise VeredasError(
                    "error.model_no_room", path=str(parts.parent), megabytes=needed // _MEGABYTE
                )
            yield parts
            shutil.rmtree(parts, ignore_errors=True)
    except Timeout as error:
        raise VeredasError("error.model_fetch_busy") from error
    except OSError as error:
        raise VeredasError("error.cannot_write", path=str(target.parent), detail=str(error)) from error


def download(
    repository: str, files: Sequence[RemoteFile], folder: Path, on_progress: OnProgress, cancel: CancelToken
) -> None:
    """Fetches files from the repository's main branch, and checks their hashes, which pin the content."""
    model, total, finished = repository.rpartition("/")[2], sum(file.size for file in files) // _MEGABYTE, 0

    def report(held: int) -> None:
        cancel.check()
        done = (finished + held) // _MEGABYTE
        on_progress(
            Progress(message("progress.downloading", model=model, done=done, total=total), done, total)
        )

    for file in files:
        target = folder / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        report(0)
        _append_the_rest(repository, file, target, report)
        if _sha256(target, cancel) != file.sha256:
            target.unlink()
            raise VeredasError("error.model_corrupt", file=file.name)
        finished += file.size


def _append_the_rest(repository: str, file: RemoteFile, target: Path, report: Callable[[int], None]) -> None:
    # `hf_hub_download` would throw away a partial file of 5 GB when it is cancelled; `http_get` resumes it.
    import httpx2
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.file_download import http_get
    from tqdm import tqdm

    constants.HF_HUB_DISABLE_TELEMETRY = True
    # A cancellation is noticed between blocks, and the usual 10 MB take long on a slow line.
    constants.DOWNLOAD_CHUNK_SIZE = _MEGABYTE
    url = hf_hub_url(repository, file.name, revision="main", endpoint=os.environ.get("HF_ENDPOINT"))
    with target.open("ab") as written:

        class Reporter(tqdm):  # type: ignore[misc]
            def __init__(self, **_: object) -> None:
                super().__init__(disable=True)

            def update(self, _: int) -> None:
                report(written.tell())

        try:
            if (held := written.tell()) < file.size:
                http_get(url, written, resume_size=held, expected_size=file.size, tqdm_class=Reporter)
        except httpx2.HTTPError as error:
            detail = str(error).partition("\n")[0] or type(error).__name__
            raise VeredasError("error.model_download", file=file.name, detail=detail) from error


def _sha256(path: Path, cancel: CancelToken) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 24):
            cancel.check()
            digest.update(block)
    return digest.hexdigest()
