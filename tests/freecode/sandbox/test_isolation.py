import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.support.sandboxes import embedded_workers
from veredas_desktop.freecode.sandbox.daemon import connect

pytestmark = pytest.mark.slow

APP = """
import sys, pytest
from tests.support.sandboxes import containers_started_by, small_setup
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.freecode.sandbox import embedded
from veredas_desktop.freecode.sandbox.session import open_sandbox

embedded._ORPHAN_SECONDS = 1
containers = containers_started_by(pytest.MonkeyPatch())
setup = small_setup(step_seconds=1, functions={"announce": lambda: print(*containers, flush=True)})
with open_sandbox(sys.argv[1], setup, CancelToken()) as sandbox:
    sandbox.run("announce()\\nwhile True: pass", CancelToken())
    input()
"""


def test_code_can_neither_read_nor_write_a_file(new_sandbox, tmp_path):
    secret, planted = tmp_path / "secret.txt", tmp_path / "planted.txt"
    secret.write_text("confidential")
    box = new_sandbox()
    for code in (
        f"open({str(secret)!r}).read()",
        f"import pathlib\npathlib.Path({str(secret)!r}).read_text()",
        f"import os\nos.listdir({str(tmp_path)!r})",
        f"open({str(planted)!r}, 'w').write('x')",
        "open('planted.txt', 'w').write('x')",
    ):
        result = box.run(code)
        assert (result.output, result.error is None) == ("", False), code
    assert not planted.exists()


def test_code_cannot_reach_a_port_of_this_computer(new_sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = new_sandbox().run(f"import socket\nsocket.socket().connect({server.getsockname()})")
        assert result.error
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_no_environment_variable_enters(new_sandbox, monkeypatch, tmp_path):
    monkeypatch.setenv("FIRM_API_KEY", "made-up-key")
    # The SDK would copy these settings into a container's environment.
    (tmp_path / "config.json").write_text('{"proxies": {"default": {"noProxy": "made-up-key"}}}')
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    result = new_sandbox().run("import os\nprint(dict(os.environ))")
    assert "made-up-key" not in f"{result.output} {result.error}"
    assert all("FIRM_API_KEY" not in worker.environ() for worker in embedded_workers())


def test_nothing_is_left_after_the_app_is_killed(sandbox_kind):
    command = [sys.executable, "-c", APP, sandbox_kind]
    root = Path(__file__).parents[3]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as app:
        containers = app.stdout.readline().split()
        workers = embedded_workers(app.pid)
        app.kill()
    assert len(containers + workers) == 1
    give_up_at = time.monotonic() + 30
    while any(map(_container_exists, containers)) or any(map(_is_running, workers)):
        assert time.monotonic() < give_up_at
        time.sleep(0.1)


def _container_exists(container):
    with closing(connect()) as client:
        return bool(client.containers(all=True, filters={"id": container}))


def _is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
