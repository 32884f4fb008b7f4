"""Stand-ins for Windows, where nothing has been run: its installer's files, and Docker's named pipe."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from veredas_desktop import VeredasError
from veredas_desktop.freecode.sandbox import daemon, image


class PipeError(Exception):
    """Like `pywintypes.error`, it derives from nothing narrower."""


def broken_pipe(*arguments, **options):
    raise PipeError(109, "ReadFile", "The pipe has been ended.")


@pytest.fixture
def _named_pipe(monkeypatch):
    monkeypatch.setitem(sys.modules, "pywintypes", SimpleNamespace(error=PipeError))
    monkeypatch.setenv("DOCKER_HOST", "npipe:////./pipe/docker_engine")


@pytest.mark.usefixtures("_named_pipe")
@pytest.mark.parametrize(
    ("client", "code"),
    [
        (broken_pipe, "error.sandbox_docker_absent"),
        (
            lambda **_: SimpleNamespace(containers=broken_pipe, close=lambda: None),
            "error.sandbox_docker_failed",
        ),
    ],
)
def test_a_broken_pipe_to_docker_is_explained(monkeypatch, client, code):
    monkeypatch.setattr("docker.APIClient", client)
    with pytest.raises(VeredasError) as raised:
        image.require_image()
    assert raised.value.message.code == code


@pytest.mark.usefixtures("_named_pipe")
def test_a_broken_pipe_does_not_stop_the_tidying_up():
    tried = []
    daemon.remove_container(
        SimpleNamespace(remove_container=lambda name, force: tried.append(name) or broken_pipe()), "c"
    )
    assert tried == ["c"]


def test_the_windows_kit_has_an_installer_that_the_default_policy_allows(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "packaging")
    from bundle import kit

    monkeypatch.setattr(kit, "sys", SimpleNamespace(platform="win32"))
    kit.fill_kit(tmp_path, offline=False)
    starter = (tmp_path / "install.cmd").read_bytes()
    assert b'-ExecutionPolicy Bypass -File "%~dp0install.ps1"\r\n' in starter
    assert starter.count(b"\n") == starter.count(b"\r\n")
    # Windows PowerShell reads a script that has no byte order mark in the system's own encoding.
    assert (tmp_path / "install.ps1").read_bytes().isascii()
    assert "  install.cmd\n" in (tmp_path / "SHA256SUMS").read_text("utf-8")
