"""Makes the sandbox's Docker image with no registry and no network, and carries it between computers."""

import json
import tarfile
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.freecode.sandbox import confinement
from veredas_desktop.freecode.sandbox.daemon import local_docker
from veredas_desktop.freecode.sandbox.rootfs import write_root_filesystem

if TYPE_CHECKING:
    from docker import APIClient

_TRIAL = "import ctypes, decimal, json, resource, select, socket, threading, unicodedata"
_TRIAL_BYTES = 64 * 2**20


def require_image() -> None:
    """Raises an error that names the remedy, unless the local Docker answers and has the image."""
    with local_docker() as client:
        confinement.remove_abandoned(client)
        if not _has_image(client):
            raise VeredasError("error.sandbox_image_absent")


def build_image(on_progress: OnProgress, cancel: CancelToken) -> str:
    """Returns the image's tag."""
    with local_docker() as client:
        if not _has_image(client):
            with tempfile.TemporaryFile() as archive:
                write_root_filesystem(archive, on_progress, cancel)
                archive.seek(0)
                on_progress(Progress(message("progress.sandbox_image")))
                repository, _, version = confinement.IMAGE_TAG.partition(":")
                client.import_image_from_data(archive, repository=repository, tag=version)
            _keep_if_it_runs(client)
    return confinement.IMAGE_TAG


def save_image(path: Path) -> None:
    require_image()
    # A file cut short by a full disk must not take the name of a good one.
    unfinished = path.with_name(path.name + ".part")
    with local_docker() as client:
        chunks = client.get_image(confinement.IMAGE_TAG)
        try:
            with unfinished.open("wb") as file:
                file.writelines(chunks)
            unfinished.replace(path)
        except OSError as error:
            with suppress(OSError):
                unfinished.unlink()
            detail = error.strerror or str(error)
            raise VeredasError("error.cannot_write", path=str(path), detail=detail) from error


def load_image(path: Path) -> str:
    """Loads a file that `save_image` wrote, and returns the image's tag."""
    if _tags_in(path) != [[confinement.IMAGE_TAG]]:
        raise VeredasError("error.sandbox_image_file", path=str(path))
    with local_docker() as client, path.open("rb") as file:
        for event in list(client.load_image(file)):
            if "error" in event:
                raise VeredasError("error.sandbox_docker_failed", detail=str(event["error"]))
        _keep_if_it_runs(client)
    return confinement.IMAGE_TAG


def _has_image(client: "APIClient") -> bool:
    return bool(client.images(confinement.IMAGE_TAG, quiet=True))


def _tags_in(path: Path) -> object:
    """Docker would load any archive, and let it replace the computer's other images."""
    try:
        with tarfile.open(path) as archive:
            manifest = archive.extractfile("manifest.json")
            return manifest and [image["RepoTags"] for image in json.loads(manifest.read(2**20))]
    except OSError as error:
        raise VeredasError(
            "error.cannot_read", path=str(path), detail=error.strerror or str(error)
        ) from error
    except (tarfile.TarError, EOFError, KeyError, TypeError, ValueError):
        return None


def _keep_if_it_runs(client: "APIClient") -> None:
    """An image that cannot run here, as when it is for another processor, would be chosen for every run."""
    runs = False
    try:
        runs = _passes_trial(client)
    finally:
        if not runs and _has_image(client):
            client.remove_image(confinement.IMAGE_TAG, force=True)
    if not runs:
        raise VeredasError("error.sandbox_image_unusable")


def _passes_trial(client: "APIClient") -> bool:
    container = confinement.create_container(client, f"{_TRIAL}; print('ready')", _TRIAL_BYTES)
    try:
        with closing(client.attach(container, stream=True)) as output:
            client.start(container)
            return b"ready" in b"".join(output).split()
    finally:
        confinement.remove_container(client, container)
