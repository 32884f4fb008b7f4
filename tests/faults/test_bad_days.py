"""A full disk, a folder that cannot be used, a damaged store, and a server that goes away."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from tests.support.firm import Firm, conditions
from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.model_server import ModelServer, error, finds_deadlines
from tests.support.signing import PASSPHRASE, PREPARER, confirm_all
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.domain.logs import log_file
from veredas_desktop.store import files
from veredas_desktop.store.files import Mount, is_on_a_network

pytestmark = pytest.mark.slow


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self, leaving=0):
        (self.folder / "filler").write_bytes(bytes(shutil.disk_usage(self.folder).free - leaving))

    def empty(self):
        (self.folder / "filler").unlink()

    def remount(self, option):
        subprocess.run(["mount", "-o", f"remount,{option}", self.folder], check=True)


@pytest.fixture
def disk(tmp_path):
    """A real file system of 16 MB."""
    (folder := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(command, capture_output=True, check=False).returncode:
        pytest.skip("Mounting a small disk takes root on Linux.")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def cramped(disk, server, tmp_path):
    firm = Firm(disk.folder, server)
    firm.folder = tmp_path / "elsewhere"
    yield firm
    firm.workspace.close()


def says_why(printed, cause):
    return printed.status == 2 and cause in printed.err and "Traceback" not in printed.err


@pytest.mark.parametrize("leaving", [0, 50_000, 400_000, 1_500_000])
def test_a_load_that_fills_the_disk_goes_on_once_there_is_room(cramped, disk, leaving):
    cramped.write({f"A/{n}.txt": conditions(300, n) for n in range(60)})
    disk.fill(leaving)
    assert says_why(cramped.command("ingest", cramped.folder), "disk is not full")
    disk.empty()
    assert cramped.load().documents == 60
    assert {document.status for document in cramped.workspace.documents()} == {"read"}
    assert cramped.workspace.verify().problems == ()


def test_a_run_that_fills_the_disk_keeps_its_spend_and_resumes(cramped, disk, server):
    cramped.use_model(chunk_tokens=60, concurrency=2)
    cramped.load({f"A/{n}.txt": conditions(2, 2 * n) for n in range(30)})
    disk.fill(1_000_000)
    assert says_why(cramped.command("ask", "Prazos?", "--all", "--yes"), "disk is not full")
    disk.empty()
    run = cramped.workspace.run(cramped.workspace.runs()[0].id)
    assert (run.status, run.spend.calls >= len(server.requests) > 0) == ("interrupted", True)
    assert len(cramped.workspace.ask(cramped.workspace.plan_to_resume(run.id)).findings) == 60
    assert cramped.workspace.verify().problems == ()


def test_nothing_is_half_written_to_a_full_disk(cramped, disk, monkeypatch):
    cramped.load({"A/a.txt": conditions(2)})
    confirm_all(cramped.workspace, run := cramped.ask())
    cramped.workspace.add_reviewer(PREPARER, PASSPHRASE)
    monkeypatch.setenv("VEREDAS_PASSPHRASE", PASSPHRASE)
    (disk.folder / "paper.zip").write_bytes(b"the one before")
    before = cramped.workspace.run(run.id)
    cramped.workspace.close()
    disk.fill()
    commands = [
        ("decide", run.id, run.findings[0].id, "reject", "--by", PREPARER, "--reason", "não"),
        ("sign", run.id, "--by", PREPARER),
        ("export", run.id, disk.folder / "paper.zip"),
        ("backup",),
    ]
    assert [says_why(cramped.command(*command), "disk is not full") for command in commands] == [True] * 4
    disk.empty()
    assert (cramped.workspace.run(run.id), cramped.workspace.verify().problems) == (before, ())
    assert (disk.folder / "paper.zip").read_bytes() == b"the one before"


@pytest.mark.parametrize("suffix", ["pdf", "xlsx", "zip", "jsonl"])
def test_an_export_or_a_backup_to_a_full_disk_leaves_nothing(firm, disk, suffix):
    firm.load({"A/a.txt": conditions(2)})
    run = firm.ask()
    disk.fill()
    assert says_why(firm.command("export", run.id, disk.folder / f"paper.{suffix}"), "disk is not full")
    assert says_why(firm.command("backup", disk.folder), "disk is not full")
    assert [path.name for path in disk.folder.iterdir()] == ["filler"]


def test_a_read_only_workspace_is_refused_and_a_read_only_folder_loads(cramped, firm, disk):
    cramped.folder = disk.folder / "documents"
    cramped.load({"A/a.txt": conditions(1)})
    cramped.workspace.close()
    disk.remount("ro")
    assert says_why(cramped.command("docs"), "a folder you may write to")
    assert firm.workspace.ingest(cramped.folder).documents == 1
    disk.remount("rw")
    assert len(cramped.command("docs", "--json").json) == 1


UNIX = [
    Mount("/", "ext4"),
    Mount("/mnt/firm", "cifs"),
    Mount("/mnt/firm/usb", "vfat"),
    Mount("/home", "autofs"),
]
UNIX += [Mount("/home", "nfs4"), Mount("/Volumes/Firm", "smbfs"), Mount("/far", "fuse.sshfs")]
WINDOWS = [Mount("C:\\", "NTFS", "rw,fixed"), Mount("Z:\\", "NTFS", "rw,remote")]


@pytest.mark.parametrize(
    ("folder", "mounts", "expected"),
    [
        *((PurePosixPath(p), UNIX, True) for p in ("/mnt/firm", "/home/a/w", "/Volumes/Firm/w", "/far/w")),
        *((PurePosixPath(p), UNIX, False) for p in ("/var/w", "/mnt/firm/usb/w", "/mnt/firmware")),
        *((PureWindowsPath(p), WINDOWS, True) for p in (r"z:\w", r"\\server\share\w", r"\\?\UNC\server\s\w")),
        *((PureWindowsPath(p), WINDOWS, False) for p in (r"C:\w", r"\\?\C:\w")),
    ],
)
def test_network_folders_are_told_from_local_ones(folder, mounts, expected):
    assert is_on_a_network(folder, mounts) is expected


def test_a_workspace_behind_a_link_to_the_network_is_refused_before_it_is_made(tmp_path, monkeypatch):
    (tmp_path / "share").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "share")
    monkeypatch.setattr(files, "mounts", lambda: [Mount(str(tmp_path / "share"), "nfs")])
    with pytest.raises(VeredasError, match="network drive"):
        Workspace(tmp_path / "link" / "workspace")
    assert list((tmp_path / "share").iterdir()) == []


def test_a_second_load_at_once_is_refused_and_a_backup_is_whole(firm, tmp_path):
    firm.write({f"A/{n}.txt": conditions(1, n) for n in range(30)})
    seen = []

    def meanwhile(progress):
        if progress.done >= 10 and not seen:
            seen.extend(
                [firm.command("ingest", firm.folder), firm.command("backup", tmp_path / "usb", "--json")]
            )

    assert firm.workspace.ingest(firm.folder, on_progress=meanwhile).documents == 30
    assert says_why(seen[0], "Another window or command is loading")
    with Workspace(seen[1].json["folder"]) as copy:
        assert copy.folder.parent == tmp_path / "usb"
        assert (copy.verify().problems, len(copy.documents()) + copy.corpus.files_not_loaded()) == ((), 30)


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_store_is_named_and_its_backup_opens(firm, seed):
    firm.load({f"A/{n}.txt": conditions(20, n) for n in range(10)})
    run, backup = firm.ask(), firm.workspace.backup()
    firm.workspace.close()
    with closing(sqlite3.connect(file := firm.workspace.folder / "veredas.sqlite")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    data, chance = bytearray(file.read_bytes()), random.Random(seed)
    for page in chance.sample(range(len(data) // 4096), 25):
        data[page * 4096 : page * 4096 + 4096] = chance.randbytes(4096)
    file.write_bytes(data[: len(data) // 2] if seed == 0 else data)
    for command in (("docs",), ("runs",), ("show", run.id), ("search", "laudo"), ("plan", "Qual laudo?")):
        printed = firm.command(*command)
        assert printed.status == 0 or says_why(printed, "is damaged") or says_why(printed, "was altered")
    printed = firm.command("verify")
    assert (printed.status in (1, 2), "is damaged" in printed.out + printed.err) == (True, True)
    with Workspace(backup) as copy:
        assert (copy.run(run.id), copy.verify().problems) == (run, ())


def test_a_store_that_is_gone_is_not_replaced_by_an_empty_one(firm):
    firm.load({"A/a.txt": conditions(1)})
    firm.workspace.close()
    (firm.workspace.folder / "veredas.sqlite").write_bytes(b"")
    assert says_why(firm.command("runs"), "missing or empty")


def test_bad_settings_stop_a_question_but_not_a_review(firm):
    firm.load({"A/a.txt": conditions(1)})
    run = firm.ask()
    firm.workspace.settings_file.path.write_text("[models.reader\n")
    assert says_why(firm.command("ask", "Prazos?", "--all", "--yes"), "cannot be read as TOML")
    assert firm.command("decide", run.id, run.findings[0].id, "confirm", "--by", PREPARER).status == 0


def test_a_server_that_vanishes_midway_leaves_a_run_that_resumes(firm):
    firm.load({f"S{n}/a.txt": conditions(1, n) for n in range(6)})
    with ModelServer() as doomed:
        firm.use_model(base_url=doomed.url, concurrency=1)

        def answer_and_go(request):
            if request.number == 3:
                closing_down = threading.Thread(target=doomed.__exit__)
                closing_down.start()
                closing_down.join()
            return finds_deadlines(request)

        doomed.script = answer_and_go
        run = firm.command("ask", "Prazos?", "--all", "--yes", "--json").json
    assert (run["status"], len(run["findings"]), run["coverage"]["not_read"]) == ("partial", 3, 3)
    assert run["reason_code"] == "call.unreachable"
    with ModelServer(doomed.port) as back:
        assert len(firm.command("resume", run["id"], "--yes", "--json").json["findings"]) == 6
    assert len(back.requests) == 3


SECRET, KEY = "zqsigilo", "sk-zqchave"
WITH_A_BUG = """
import sys
from veredas_desktop.__main__ import main
from veredas_desktop.pipeline import gathering

def add(self, stage, items):
    raise KeyError(repr(items))

gathering.Gatherer.add = add
main()
"""


def test_no_log_holds_a_document_s_text_or_a_key(firm, server):
    firm.load({"A/a.txt": f"{SECRET} em 10 dias."})
    firm.use_model(api_key_env="READER_KEY")
    server.script = lambda request: (
        error(500, f"bad {KEY}") if request.number == 1 else finds_deadlines(request)
    )
    command = [
        sys.executable,
        "-c",
        WITH_A_BUG,
        "-w",
        firm.workspace.folder,
        "ask",
        "Prazos?",
        "--all",
        "--yes",
    ]
    environment = os.environ | {"READER_KEY": KEY, "OPENAI_LOG": "debug"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert ended.returncode == 70
    logged = log_file().read_text("utf-8")
    assert ("KeyError" in logged, "reading.py" in logged, str(log_file()) in ended.stderr) == (
        True,
        True,
        True,
    )
    assert [secret for secret in (SECRET, KEY) if secret in logged + ended.stdout + ended.stderr] == []
