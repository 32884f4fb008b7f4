"""Connects to Docker on this computer, and to no other."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from veredas_desktop.domain.errors import VeredasError

if TYPE_CHECKING:
    from docker import APIClient

_PING_SECONDS = 3
_REQUEST_SECONDS = 120


def is_local(address: str) -> bool:
    """Only a socket file or a local pipe. Even a loopback port may be a tunnel, or go through a proxy."""
    return address.startswith(("unix://", "npipe:////./pipe/"))


def connect() -> "APIClient":
    from docker import APIClient, ContextAPI
    from docker.errors import DockerException

    try:
        address = os.environ.get("DOCKER_HOST") or ContextAPI.kwargs_from_context().get("base_url")
        # The default context gives its socket in the SDK's own notation.
        address = address and address.replace("http+unix://", "unix://", 1)
        if address and not is_local(address):
            raise VeredasError("error.sandbox_docker_remote", address=address)
        client = APIClient(base_url=address, version="auto", timeout=_PING_SECONDS)
    except (DockerException, OSError, ValueError) as error:
        raise VeredasError("error.sandbox_docker_absent", detail=str(error)) from error
    client.timeout = _REQUEST_SECONDS
    return client


@contextmanager
def explaining_failures() -> Iterator[None]:
    from docker.errors import DockerException

    try:
        yield
    except (DockerException, OSError) as error:
        detail = getattr(error, "explanation", None) or error
        raise VeredasError("error.sandbox_docker_failed", detail=str(detail)) from error


@contextmanager
def local_docker() -> Iterator["APIClient"]:
    with closing(connect()) as client, explaining_failures():
        yield client
