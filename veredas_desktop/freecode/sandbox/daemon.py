"""Connects to the local Docker, and creates containers that can reach nothing and end with the app."""

import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

import psutil

from veredas_desktop.domain.errors import VeredasError

if TYPE_CHECKING:
    from docker import APIClient

_PING_SECONDS = 3
_REQUEST_SECONDS = 120


def is_local(address: str) -> bool:
    """Only a socket file or a local pipe. Even a loopback port may be a tunnel, or go through a proxy."""
    return address.startswith(("unix://", "npipe:////./pipe/"))


def _docker_errors() -> tuple[type[Exception], ...]:
    """On Windows the SDK lets through the errors of Docker's named pipe, which are not `OSError`s."""
    from docker.errors import DockerException

    pipes = sys.modules.get("pywintypes")
    return (DockerException, OSError, *([pipes.error] if pipes else []))


def connect() -> "APIClient":
    from docker import APIClient, ContextAPI

    failures: tuple[type[Exception], ...] = (ValueError, *_docker_errors())
    try:
        address = os.environ.get("DOCKER_HOST") or ContextAPI.kwargs_from_context().get("base_url")
        # The default context gives its socket in the SDK's own notation.
        address = address and address.replace("http+unix://", "unix://", 1)
        if address and not is_local(address):
            raise VeredasError("error.sandbox_docker_remote", address=address)
        client = APIClient(base_url=address, version="auto", timeout=_PING_SECONDS)
    except failures as error:
        raise VeredasError("error.sandbox_docker_absent", detail=str(error)) from error
    client.timeout = _REQUEST_SECONDS
    return client


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except _docker_errors() as error:
        detail = getattr(error, "explanation", None) or error
        raise VeredasError("error.sandbox_docker_failed", detail=str(detail)) from error


@contextmanager
def local_docker() -> Iterator["APIClient"]:
    with closing(connect()) as client, explaining_failures():
        yield client


if TYPE_CHECKING:
    from docker import APIClient

# The app's own code is sent in at each start, so this changes only when the image's layout does.
IMAGE_TAG = "veredas-sandbox:1"
PYTHON_HOME = "/python"
PYTHON = f"{PYTHON_HOME}/bin/python3"
LABEL = "veredas.sandbox"
_NOBODY = "65534:65534"
_MAX_PROCESSES = 64
_SUPERVISOR_BYTES = 256 * 2**20
_ABANDONED_SECONDS = 60


def create_container(client: "APIClient", code: str, memory_bytes: int) -> str:
    """Returns the id of a container that will run `code` when it is started."""
    # A step and the copy that is kept for undoing it may each fill the limit.
    ceiling = 2 * memory_bytes + _SUPERVISOR_BYTES
    # In the API's own form: the SDK's would add the proxy variables in the user's Docker settings.
    created = client.create_container_from_config(
        {
            "Image": IMAGE_TAG,
            "Cmd": [PYTHON, "-s", "-B", "-X", "utf8", "-c", code],
            "Env": [f"PYTHONHOME={PYTHON_HOME}", f"LD_LIBRARY_PATH={PYTHON_HOME}/lib"],
            "User": _NOBODY,
            "Hostname": "sandbox",
            "Labels": {LABEL: f"{_place()} {os.getpid()}"},
            "NetworkDisabled": True,
            "OpenStdin": True,
            # Standard input closes with the app's connection, however the app ends.
            "StdinOnce": True,
            "HostConfig": {
                "AutoRemove": True,
                "NetworkMode": "none",
                "ReadonlyRootfs": True,
                # Leaves out /dev/shm, the one folder that would be writable.
                "IpcMode": "none",
                "CapDrop": ["ALL"],
                "SecurityOpt": ["no-new-privileges"],
                "Init": False,
                "Memory": ceiling,
                "MemorySwap": ceiling,
                "NanoCpus": 10**9,
                "PidsLimit": _MAX_PROCESSES,
                # A log or a core dump would put the documents' text on the disk.
                "LogConfig": {"Type": "none"},
                "Ulimits": [{"Name": "core", "Soft": 0, "Hard": 0}],
            },
        }
    )
    return str(created["Id"])


def remove_container(client: "APIClient", container: str) -> None:
    """It may be gone or going by itself, and Docker may have stopped."""
    with suppress(*_docker_errors()):
        client.remove_container(container, force=True)


def remove_abandoned(client: "APIClient") -> None:
    """Docker removes only a container that has run. An app killed before starting one leaves it, empty."""
    for container in client.containers(all=True, filters={"label": LABEL, "status": "created"}):
        place, _, owner = container["Labels"][LABEL].rpartition(" ")
        is_orphan = place == _place() and not psutil.pid_exists(int(owner))
        if is_orphan or time.time() - container["Created"] > _ABANDONED_SECONDS:
            remove_container(client, container["Id"])


def _place() -> str:
    """A process id means nothing to an app that runs in a container of its own."""
    return socket.gethostname()
