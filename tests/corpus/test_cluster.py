"""Loading on a real Dask cluster on loopback, whose workers are processes in folders of their own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

from tests.support.custody import zip_of
from tests.support.faulty_parser import read_or_misbehave
from tests.support.firm import conditions, pdf_of
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.corpus import cluster
from veredas_desktop.corpus.pool import Job
from veredas_desktop.models import destination
from veredas_desktop.shipped import resource

pytestmark = pytest.mark.slow


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self._folder, self.processes, port = folder, [], free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self._start("scheduler", "--port", str(port))

    def add_workers(self, count, host="127.0.0.1", nanny="--no-nanny"):
        with Client(self.address, timeout=60, set_as_default=False) as client:
            wanted = len(client.nthreads()) + count
            started = [
                self._start("worker", self.address, "--nthreads", "1", nanny, host=host) for _ in range(count)
            ]
            if wanted:
                client.wait_for_workers(wanted, 120)
        return started

    def _start(self, *arguments, host="127.0.0.1"):
        listening = ("--host", host, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "TMPDIR": str(self._folder)}
        self.processes.append(
            subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *listening],
                cwd=self._folder,
                env=environment,
                stderr=subprocess.DEVNULL,
            )
        )
        return self.processes[-1]


@pytest.fixture
def dask(tmp_path):
    (tmp_path / "cluster").mkdir()
    made = Cluster(tmp_path / "cluster")
    yield made
    for process in made.processes:
        process.kill()
        process.wait()


NOTES = {f"A/{n:02}.txt": conditions(50, n) for n in range(40)}


def test_a_cluster_that_loses_a_worker_gives_what_the_local_pool_gives(firm, dask, tmp_path):
    scan = resource("sample", "Serra Azul", "Atas", "Ata de reunião 2026-08-18.pdf").read_bytes()
    inner = zip_of({"a.pdf": pdf_of("Laudo em 90 dias."), "b.csv": b"a;b\n1;2\n"})
    firm.write({**NOTES, "A/00 scan.pdf": scan, "A/00.zip": inner, "B/empty.pdf": b"", "B/copy.pdf": scan})
    doomed = dask.add_workers(1)[0]

    def lose_it(progress):
        # By now it has the scan in hand, and files queued behind it.
        if progress.activity.code == "progress.loading" and doomed.poll() is None:
            dask.add_workers(1, nanny="--nanny")
            doomed.kill()
            doomed.wait()
            lost_at.append(progress.done)

    lost_at = []
    firm.workspace.ingest(firm.folder, scheduler=dask.address, on_progress=lose_it)
    with Workspace(tmp_path / "local") as local:
        local.ingest(firm.folder)
        assert firm.workspace.documents() == local.documents()
        assert firm.workspace.search("laudo") == local.search("laudo")
    assert lost_at == [0]
    assert firm.workspace.corpus.document("B/copy.pdf").origin == "ocr"


def test_a_reader_that_crashes_there_costs_one_file_and_another_version_is_refused(dask, monkeypatch):
    dask.add_workers(1)
    with cluster.cluster_pool(dask.address, lambda address: None, read_or_misbehave) as pool:
        pool.submit(Job("1", b"crash"))
        pool.submit(Job("2", b"fine"))
        results = {}
        while pool.backlog:
            results |= {result.sha256: result.extraction for result in pool.collect(1)}
    assert (results["1"].reason.code, results["2"].pages[0].text) == ("reason.reader_crashed", "fine")

    monkeypatch.setattr(cluster, "VERSIONS", {"pdf": 1000})
    with cluster.cluster_pool(dask.address, lambda address: None) as pool:
        pool.submit(Job("2", b"fine"))
        with pytest.raises(VeredasError, match="same version"):
            list(pool.collect(60))


def test_with_no_worker_or_no_scheduler_a_load_stops_and_keeps_what_it_read(firm, dask):
    firm.write(NOTES)
    dask.add_workers(0)
    assert "has no worker" in firm.command("ingest", firm.folder, "--scheduler", dask.address).err
    dask.add_workers(1)

    def lose_it(progress):
        if progress.done >= 5:
            dask.processes[0].kill()

    with pytest.raises(VeredasError, match="what was read is kept"):
        firm.workspace.ingest(firm.folder, scheduler=dask.address.removeprefix("tcp://"), on_progress=lose_it)
    assert 5 <= len(firm.workspace.documents()) == 40 - firm.workspace.corpus.files_not_loaded() < 40
    assert firm.load().documents == 40


def test_the_rule_on_destinations_holds_for_the_scheduler_and_for_each_worker(firm, dask, monkeypatch):
    """Loopback addresses stand in for outside ones, so that nothing leaves this computer if it fails."""
    firm.write({"A/a.txt": "Sigiloso."})
    dask.add_workers(1, host="127.0.0.2")
    for outside in ("127.0.0.1", "127.0.0.2"):
        monkeypatch.setattr(
            destination, "_reach", lambda host, far=outside: "external" if host == far else "loopback"
        )
        printed = firm.command("ingest", firm.folder, "--scheduler", dask.address)
        assert (printed.status, printed.err.startswith(f"{outside} is not known to be inside")) == (2, True)
    assert firm.workspace.documents() == []
    firm.workspace.settings_file.path.write_text("[cluster]\nallow_external = true")
    assert firm.command("ingest", firm.folder, "--scheduler", dask.address, "--json").json["added"] == 1


@pytest.mark.parametrize("address", ["", "localhost", "http://localhost:8787", "localhost@127.0.0.1:1"])
def test_a_bad_address_is_named(firm, address):
    assert "is not a scheduler's address" in firm.command("ingest", firm.folder, "--scheduler", address).err


def test_a_scheduler_that_is_not_there_and_a_missing_extra_are_named(firm, monkeypatch):
    command = ("ingest", firm.folder, "--scheduler", f"127.0.0.1:{free_port()}")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    assert "does not answer" in firm.command(*command).err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "veredas-desktop[cluster]" in firm.command(*command).err


def test_tls_without_certificates_is_named(firm):
    printed = firm.command("ingest", firm.folder, "--scheduler", f"tls://127.0.0.1:{free_port()}")
    assert (printed.status, "needs certificates" in printed.err) == (2, True)
