import io
import socket
import sys
import tarfile
import uuid
from contextlib import closing

import pytest

from tests.support.sandboxes import small_setup
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.freecode.sandbox import daemon, image
from veredas_desktop.freecode.sandbox.daemon import connect, is_local
from veredas_desktop.freecode.sandbox.image import build_image, load_image, save_image
from veredas_desktop.freecode.sandbox.session import choose_kind, open_sandbox

pytestmark = pytest.mark.slow


@pytest.fixture
def remove_image(sandbox_image, monkeypatch):
    """Gives the test a tag of its own, so that the real image stays for whoever is using it."""
    tag = f"veredas-sandbox-test:{uuid.uuid4().hex}"
    monkeypatch.setattr(daemon, "IMAGE_TAG", tag)
    with closing(connect()) as client:
        yield lambda: client.remove_image(tag, force=True)
        if client.images(tag):
            client.remove_image(tag, force=True)


def test_an_image_is_built_once_and_travels_as_a_file(remove_image, tmp_path):
    assert choose_kind("auto") == "embedded"
    with pytest.raises(VeredasError, match="veredas sandbox build"):
        choose_kind("docker")
    first, second = [], []
    assert build_image(first.append, CancelToken()) == build_image(second.append, CancelToken())
    assert (bool(first), second) == (True, [])
    with pytest.raises(VeredasError, match="Could not write"):
        save_image(tmp_path / "absent" / "image.tar")
    save_image(tmp_path / "image.tar")
    remove_image()
    load_image(tmp_path / "image.tar")
    assert [choose_kind(setting) for setting in ("auto", "embedded")] == ["docker", "embedded"]
    with open_sandbox("docker", small_setup(), CancelToken()) as sandbox:
        assert sandbox.run("len(context)", CancelToken()).output == "3\n"


def test_a_cancelled_or_unusable_build_leaves_no_image(remove_image, monkeypatch):
    with pytest.raises(Cancelled):
        build_image(ignore_progress, CancelToken(seconds=0))
    monkeypatch.setattr(image, "_modules", lambda library: [])
    with pytest.raises(VeredasError, match="does not run"):
        build_image(ignore_progress, CancelToken())
    assert choose_kind("auto") == "embedded"


def test_other_systems_are_told_to_load_a_file(monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(VeredasError, match="load that file"):  # noqa: PT012
        patched.setattr(sys, "platform", "darwin")
        image.write_root_filesystem(io.BytesIO(), ignore_progress, CancelToken())


@pytest.mark.parametrize("manifest", [None, b"garbage", b'[{"RepoTags": ["another:latest"]}]'])
def test_a_file_that_is_not_the_image_is_refused(tmp_path, manifest):
    path = tmp_path / "image.tar"
    path.write_text("not an archive")
    if manifest:
        entry = tarfile.TarInfo("manifest.json")
        entry.size = len(manifest)
        with tarfile.open(path, "w") as archive:
            archive.addfile(entry, io.BytesIO(manifest))
    with pytest.raises(VeredasError, match="not a sandbox image"):
        load_image(path)


def test_without_docker_the_embedded_sandbox_is_chosen(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    assert choose_kind("auto") == "embedded"
    with pytest.raises(VeredasError, match="Docker does not answer"):
        choose_kind("docker")


def test_docker_over_a_network_is_refused_before_any_connection(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.getsockname()[1]}")
        assert choose_kind("auto") == "embedded"
        with pytest.raises(VeredasError, match="another computer"):
            choose_kind("docker")
        with (
            pytest.raises(VeredasError, match="another computer"),
            open_sandbox("docker", small_setup(), CancelToken()),
        ):
            pass
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_only_a_socket_file_or_a_local_pipe_is_local():
    assert all(map(is_local, ["unix:///run/docker.sock", "npipe:////./pipe/docker_engine"]))
    assert not any(map(is_local, ["ssh://server", "server:2375", "npipe:////server/pipe/docker_engine"]))
