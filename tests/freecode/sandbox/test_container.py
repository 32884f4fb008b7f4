"""What only full CPython can do, and so only the Docker sandbox has to withstand."""

from contextlib import closing

import pytest

from tests.support.sandboxes import containers_started_by, small_setup
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.freecode.sandbox import daemon
from veredas_desktop.freecode.sandbox.daemon import connect
from veredas_desktop.freecode.sandbox.protocol import Fault
from veredas_desktop.freecode.sandbox.session import open_sandbox

pytestmark = pytest.mark.slow

WRITE_TO_RELAY = """
import os, stat
def write_to_relay(data):
    for descriptor in range(3, 20):
        try:
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                os.write(descriptor, data)
        except OSError:
            pass
def frame(tag, body):
    return tag + len(body).to_bytes(4, 'big') + body
"""


@pytest.fixture
def sandbox_kind(sandbox_image):
    return "docker"


@pytest.fixture
def client(sandbox_image):
    with closing(connect()) as connected:
        yield connected


def test_the_container_is_confined_and_then_removed(client, monkeypatch):
    containers = containers_started_by(monkeypatch)
    with open_sandbox("docker", small_setup(), CancelToken()) as sandbox:
        status = sandbox.run("print(open('/proc/self/status').read())", CancelToken()).output
        details = client.inspect_container(containers[0])
    for line in ("Uid:\t65534", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1"):
        assert line in status
    host = details["HostConfig"]
    assert (host["NetworkMode"], host["ReadonlyRootfs"], host["LogConfig"]["Type"]) == ("none", True, "none")
    assert min(host["Memory"], host["NanoCpus"], host["PidsLimit"]) > 0
    assert details["Mounts"] == []
    assert client.containers(all=True, filters={"id": containers[0]}) == []


@pytest.mark.parametrize(
    "garbage",
    [
        "b'garbage'",
        r"b'D\xff\xff\xff\xff'",
        "frame(b'D', b'[' * 5000)",
        "frame(b'D', b'null')",
        """frame(b'C', b'["absent", [], {}]')""",
    ],
)
def test_garbage_on_the_relay_costs_a_step(new_sandbox, garbage):
    box = new_sandbox()
    box.shows(WRITE_TO_RELAY + "kept = [1]")
    assert box.run(f"write_to_relay({garbage})").fault is Fault.DIED
    assert box.shows("kept") == "[1]"


def test_a_process_that_ends_or_multiplies_costs_only_its_step(new_sandbox):
    box = new_sandbox(step_seconds=1)
    box.shows("import os, signal, time\ndef twice(n): return 2 * n")
    for code, fault in {
        "os._exit(0)": Fault.DIED,
        "os.abort()": Fault.DIED,
        "time.sleep(1000)": Fault.TIMEOUT,
        "os.kill(os.getpid(), signal.SIGSTOP)": Fault.TIMEOUT,
        "for _ in range(100):\n    try: os.fork() or time.sleep(1000)\n    except OSError: pass": Fault.DIED,
    }.items():
        result = box.run(code)
        assert (result.fault, result.lost) == (fault, ()), code
        assert box.shows("twice(2)") == "4"


def test_threads_may_call_host_functions_and_none_outlives_its_step(new_sandbox):
    box = new_sandbox(functions={"double": lambda n: 2 * n})
    pooled = (
        "from concurrent.futures import ThreadPoolExecutor\nsum(ThreadPoolExecutor(4).map(double, range(50)))"
    )
    assert box.shows(pooled) == "2450"
    box.shows("import threading\ndef chatter():\n    while True: print(double(1))")
    box.shows("threading.Thread(target=chatter).start()")
    assert box.shows("threading.active_count()") == "1"


def test_deleted_names_and_closed_streams_come_back(new_sandbox):
    box = new_sandbox(functions={"search": lambda: "found"})
    box.shows("import sys\ndel context, search, answer\nsys.stdout.close()\nsys.stdout = None")
    assert box.shows("len(context), search(), answer['ready']") == "(3, 'found', False)"
    assert "EOFError" in box.run("input()").error


def test_a_container_that_never_started_is_swept_away(client, monkeypatch):
    abandoned = daemon.create_container(client, "pass", 2**26)
    created = client.containers(all=True, filters={"id": abandoned})[0]
    # Only this one is made to look old, since another program's may be about to start.
    listed = [created | {"Created": 0}]
    with monkeypatch.context() as patched:
        patched.setattr(client, "containers", lambda **_: listed)
        daemon.remove_abandoned(client)
    assert client.containers(all=True, filters={"id": abandoned}) == []
