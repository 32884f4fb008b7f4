"""Fixtures for tests that run code in real sandboxes. `conftest.py` makes them available everywhere."""

import os
from contextlib import ExitStack

import psutil
import pytest

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.freecode.sandbox.daemon import connect
from veredas_desktop.freecode.sandbox.image import build_image
from veredas_desktop.freecode.sandbox.protocol import Setup
from veredas_desktop.freecode.sandbox.session import open_sandbox

CONTEXT = {"licence": "Licença de operação — poço PM-01", "report": "Relatório anual", "blank": ""}


@pytest.fixture(scope="session")
def sandbox_image():
    """The image's tag. Without Docker the test is skipped, except in CI."""
    try:
        connect().close()
    except VeredasError as error:
        if os.environ.get("CI"):
            pytest.fail(f"CI must run real containers: {error}")
        pytest.skip(str(error))
    return build_image(ignore_progress, CancelToken())


@pytest.fixture(params=["embedded", "docker"])
def sandbox_kind(request):
    if request.param == "docker":
        request.getfixturevalue("sandbox_image")
    return request.param


@pytest.fixture
def new_sandbox(sandbox_kind):
    """Opens a `Driver`. Keyword arguments replace the fields of a small `Setup`."""
    with ExitStack() as opened:

        def open_one(**changes):
            setup = small_setup(**changes)
            return Driver(opened.enter_context(open_sandbox(sandbox_kind, setup, CancelToken())))

        yield open_one


def small_setup(**changes):
    return Setup(**{"context": CONTEXT, "functions": {}, "variables": {}, "step_seconds": 20, **changes})


class Driver:
    def __init__(self, sandbox):
        self.sandbox = sandbox

    def run(self, code):
        return self.sandbox.run(code, CancelToken())

    def shows(self, code):
        """The output of a step that must go well."""
        result = self.run(code)
        assert (result.error, result.fault) == (None, None)
        return result.output.rstrip("\n")

    def value_of(self, name):
        return self.sandbox.value_of(name, CancelToken())


def containers_started_by(monkeypatch):
    """A list that gains each sandbox container's id, so that a test touches none but its own."""
    from veredas_desktop.freecode.sandbox import container

    started, create = [], container.create_container

    def create_and_note(*arguments):
        started.append(create(*arguments))
        return started[-1]

    monkeypatch.setattr(container, "create_container", create_and_note)
    return started


def embedded_workers(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if child.name().startswith("monty") and child.status() != "zombie"]
