"""Picks a sandbox, and opens it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Literal

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.freecode.sandbox.engine import Engine
from veredas_desktop.freecode.sandbox.image import require_image
from veredas_desktop.freecode.sandbox.protocol import Kind, Sandbox, Setup
from veredas_desktop.freecode.sandbox.session import Session


def choose_kind(setting: Literal["auto", "docker", "embedded"]) -> Kind:
    if setting == "embedded":
        return "embedded"
    try:
        require_image()
    except VeredasError:
        if setting == "docker":
            raise
        return "embedded"
    return "docker"


@contextmanager
def open_sandbox(kind: Kind, setup: Setup, cancel: CancelToken) -> Iterator[Sandbox]:
    with closing(_engine(kind, setup.step_seconds, setup.memory_bytes)) as engine:
        session = Session(engine, setup)
        session.start(cancel)
        yield session


def _engine(kind: Kind, step_seconds: float, memory_bytes: int) -> Engine:
    if kind == "docker":
        from veredas_desktop.freecode.sandbox.container import DockerEngine

        require_image()
        return DockerEngine(step_seconds, memory_bytes)
    from veredas_desktop.freecode.sandbox.embedded import EmbeddedEngine

    return EmbeddedEngine(step_seconds, memory_bytes)
