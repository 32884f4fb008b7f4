"""Fetching the embedded model from a loopback hub, and serving a real, tiny one."""

import contextlib
import hashlib
import io
import multiprocessing
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from veredas_desktop import VeredasError
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.store.downloads import RemoteFile, download

pytestmark = pytest.mark.slow

WEIGHTS = bytes(range(256)) * 16000
EXPECTED = RemoteFile("weights", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())


@pytest.fixture
def hub(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            http.starts.append(start)
            http.asked = (self.path, self.headers.get("Authorization"))
            self.send_response(404 if http.content is None else 206 if start else 200)
            self.send_header("Content-Length", str(len((http.content or b"")[start:])))
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write((http.content or b"")[start:])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.content, http.starts, http.url = WEIGHTS, [], f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", http.url)
        yield http
        http.shutdown()


def test_a_cancelled_download_goes_on_from_where_it_stopped(hub, tmp_path):
    target, cancel, seen = tmp_path / "weights", CancelToken(), []
    with pytest.raises(Cancelled):
        download("a/b", [EXPECTED], tmp_path, lambda progress: progress.done and cancel.cancel(), cancel)
    held = target.stat().st_size
    download("a/b", [EXPECTED], tmp_path, seen.append, CancelToken())
    assert target.read_bytes() == WEIGHTS
    assert hub.starts == [0, held]
    assert 0 < held < len(WEIGHTS)
    assert seen[-1].done == seen[-1].total == 4
    assert hub.asked == ("/a/b/resolve/main/weights", None)


def test_other_bytes_than_the_publisher_s_are_discarded(hub, tmp_path):
    hub.content = WEIGHTS[::-1]
    with pytest.raises(VeredasError, match="discarded"):
        download("a/b", [EXPECTED], tmp_path, lambda progress: None, CancelToken())
    assert not (tmp_path / "weights").exists()


def test_with_no_hub_the_remedy_is_a_file_carried_in(firm, hub, monkeypatch):
    firm.load({"A/a.txt": "10 dias"})
    firm.workspace.settings_file.path.unlink()
    monkeypatch.setattr("shutil.disk_usage", lambda path: psutil.disk_usage("/")._replace(free=10**11))
    hub.content = None

    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    declined = firm.command("ask", "dias?")
    assert (declined.status, hub.starts) == (2, [])
    assert "6.2 GB" in declined.err

    failed = firm.command("ask", "dias?", "--yes")
    assert failed.status == 2
    assert "choose a GGUF file" in failed.err


@pytest.mark.parametrize(
    ("content", "cause"), [(b"hello", "not a GGUF"), (b"GGUF" + bytes(64), "did not start")]
)
def test_a_bad_model_file_is_named_as_the_cause(firm, content, cause):
    firm.load({"A/a.txt": "10 dias"})
    (firm.workspace.folder / "model.gguf").write_bytes(content)
    firm.workspace.settings_file.path.write_text("[embedded]\nfile = 'model.gguf'")
    printed = firm.command("ask", "dias?", "--yes")
    assert printed.status in (2, 3)
    assert cause in printed.err


def test_a_question_goes_through_a_real_embedded_server(firm, tiny_model):
    firm.load({"Site/licence.txt": "The flow meter must be installed within 90 days."})
    firm.workspace.settings_file.path.write_text(
        f"[embedded]\nfile = '{tiny_model}'\nmax_output_tokens = 400"
    )
    run = firm.ask("What is the deadline?")

    step = next(step for step in run.steps if step.model)
    assert (step.model, run.destination.reach) == ("SmolLM2-135M-Instruct-Q8_0", "embedded")
    assert step.usage_reported
    assert 200 < step.spend.input_tokens < 900
    assert (
        firm.workspace.asking.exchange(step)
        .reply.replace(" ", "")
        .replace("\n", "")
        .startswith('{"records":[')
    )
    assert run.status == "complete"
    assert run.spend.within(run.ceiling.limit)

    (engine,) = multiprocessing.active_children()
    firm.ask("What must be installed?")
    assert multiprocessing.active_children() == [engine]
    engine.kill()
    engine.join()
    assert firm.ask("By when?").status == "complete"
    firm.workspace.close()
    assert multiprocessing.active_children() == []


def test_the_server_does_not_outlive_a_killed_app(tiny_model, tmp_path):
    script = (
        "import multiprocessing, pathlib, sys\n"
        "from veredas_desktop.domain.progress import CancelToken\n"
        "from veredas_desktop.models.embedded.server import embedded_server\n"
        "with embedded_server(pathlib.Path(sys.argv[1]), 512, CancelToken()):\n"
        "    print(multiprocessing.active_children()[0].pid, flush=True)\n"
        "    sys.stdin.read()\n"
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", script, tiny_model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as app:
        server = psutil.Process(int(app.stdout.readline()))
        app.kill()
    _, alive = psutil.wait_procs([server], timeout=20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
