import io
import json
import os
import shutil
import zipfile
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

import pytest

from tests.support.faulty_parser import read_or_misbehave
from tests.support.firm import pdf_of
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.corpus import loader
from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.pool import ParserPool
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.store import Store

pytestmark = pytest.mark.slow


def zip_of(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def statuses(firm):
    return {document.path: document.status for document in firm.workspace.documents()}


@pytest.fixture
def jobs(monkeypatch):
    submitted, submit = [], ParserPool.submit
    monkeypatch.setattr(ParserPool, "submit", lambda pool, job: (submitted.append(job), submit(pool, job)))
    return submitted


def test_loading_again_touches_only_what_changed(firm, jobs):
    report = firm.load(
        {
            "A/same.txt": "um",
            "A/twin.txt": "um",
            "A/edit.txt": "dois",
            "A/gone.txt": "três",
            "A/~$x.docx": "lock",
        }
    )
    assert (astuple(report)[:6], len(jobs)) == ((4, 4, 0, 0, 0, 1), 3)
    ids = {document.path: document.id for document in firm.workspace.documents()}

    before = (firm.folder / "A/edit.txt").stat()
    (firm.folder / "A/gone.txt").unlink()
    firm.write({"A/edit.txt": "DOIS", "A/new.txt": "quatro"})
    os.utime(firm.folder / "A/edit.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.utime(firm.folder / "A/same.txt", (1, 1))
    assert (astuple(firm.load())[:6], len(jobs)) == ((4, 1, 1, 1, 2, 1), 5)
    assert firm.workspace.pages(ids["A/edit.txt"])[0].text == "DOIS"
    assert firm.workspace.search("três") == []

    moved = shutil.copytree(firm.folder, firm.folder.with_name("moved"))
    assert (astuple(firm.workspace.ingest(moved))[:6], len(jobs)) == ((4, 0, 0, 0, 4, 1), 5)


def test_what_cannot_be_read_stays_listed_with_its_reason(firm, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    (firm.folder / "link").symlink_to("nowhere")
    (firm.folder / "circle").symlink_to(firm.folder)
    os.mkfifo(firm.folder / "pipe")
    firm.load(
        {
            "empty.pdf": b"",
            "map.dwg": b"AC1032" + bytes(range(256)),
            "big.txt": "x" * 100_001,
            "locked.pdf": pdf_of("x", password="p"),
        }
    )
    assert statuses(firm) == {
        "link": "damaged",
        "pipe": "damaged",
        "empty.pdf": "damaged",
        "map.dwg": "unsupported",
        "big.txt": "too_large",
        "locked.pdf": "encrypted",
    }
    assert all(document["reason"].endswith(".") for document in firm.command("docs", "--json").json)


def test_names_are_the_same_however_the_system_spelt_them(firm):
    (firm.folder / os.fsdecode("ofício.txt".encode("cp1252"))).write_text("um")
    firm.load({"licenc\u0327a.txt": "dois", "licença.txt": "três"})
    assert sorted(statuses(firm)) == ["licença.txt", "licença.txt (2)", "ofício.txt"]


def test_an_unreachable_or_emptied_folder_is_an_error_and_not_an_empty_corpus(firm):
    firm.load({"A/a.txt": "um"})
    shutil.rmtree(firm.folder)
    with pytest.raises(VeredasError, match="could not be opened"):
        firm.load()
    firm.folder.mkdir()
    with pytest.raises(VeredasError, match="has no files"):
        firm.load()
    assert statuses(firm) == {"A/a.txt": "read"}


def test_a_subfolder_that_cannot_be_opened_keeps_its_documents(firm):
    firm.load({"A/a.txt": "um", "B/b.txt": "dois"})
    shutil.rmtree(firm.folder / "B")
    (firm.folder / "B").symlink_to("unmounted")
    firm.load()
    assert statuses(firm) == {"A/a.txt": "read", "B": "damaged", "B/b.txt": "read"}
    assert [entry.path for entry in firm.plan(sites=("B",)).coverage.unreadable] == ["B"]


def test_a_workspace_inside_the_folder_is_not_loaded_and_the_folder_is_not_written(tmp_path):
    (tmp_path / "a.txt").write_text("um")
    with Workspace(tmp_path / "workspace") as workspace:
        assert workspace.ingest(tmp_path).documents == 1
        with pytest.raises(VeredasError, match="own files"):
            workspace.ingest(workspace.folder)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "workspace"]


def test_a_cancelled_load_is_never_mistaken_for_the_whole_corpus(firm):
    firm.write({f"A/{n:03}.txt": f"{n} dias" for n in range(300)})
    cancel = CancelToken()
    with pytest.raises(Cancelled):
        firm.workspace.ingest(
            firm.folder, on_progress=lambda p: p.done >= 3 and cancel.cancel(), cancel=cancel
        )
    kept = len(firm.workspace.documents())
    assert 0 < kept == 300 - firm.workspace.corpus.files_not_loaded() < 300
    run = firm.ask()
    assert (run.status, run.answer[-1].code) == ("partial", "answer.files_not_loaded")

    assert (firm.load().unchanged, firm.workspace.corpus.files_not_loaded()) == (kept, 0)


def test_a_second_load_at_once_is_refused(firm):
    with closing(Store(firm.workspace.folder)) as store, store.locks.hold(loader.LOAD_LOCK):
        assert "Wait for it to finish" in firm.command("ingest", firm.folder).err


def test_a_reader_that_crashes_or_hangs_costs_one_document_and_is_tried_again(firm):
    firm.write({"1.txt": "crash", "2.txt": "hang", "3.txt": "fine", "4.txt": "also fine"})
    with (
        closing(Store(firm.workspace.folder)) as store,
        ParserPool(read_or_misbehave, silence_seconds=5) as pool,
    ):
        loader.load_folder(store, firm.folder, pool, ignore_progress, CancelToken())
    reasons = [document.reason and document.reason.code for document in firm.workspace.documents()]
    assert reasons == ["reason.reader_crashed", "reason.reader_hung", None, None]
    assert (firm.load().changed, set(statuses(firm).values())) == (2, {"read"})


def test_members_are_documents_and_go_with_their_container(firm):
    firm.load({"A/x.zip": zip_of({"a.txt": "um", "Thumbs.db": "", "in.zip": zip_of({"b.txt": "dois"})})})
    assert list(statuses(firm)) == ["A/x.zip", "A/x.zip/a.txt", "A/x.zip/in.zip", "A/x.zip/in.zip/b.txt"]
    assert {document.site for document in firm.workspace.documents()} == {"A"}
    assert firm.load({"A/x.zip": zip_of({"a.txt": "um"})}).removed == 2


def test_archives_that_nest_or_multiply_without_end_are_too_large(firm, monkeypatch):
    deep = wide = b"um"
    for _ in range(limits.MAX_CONTAINER_DEPTH + 1):
        deep = zip_of({"z": deep})
    for _ in range(3):
        wide = zip_of({str(n): wide for n in range(5)})
    monkeypatch.setattr(loader, "MAX_NESTED_DOCUMENTS", 40)
    firm.load({"deep": deep, "wide": wide})
    reasons = {
        document.reason.code for document in firm.workspace.documents() if document.status == "too_large"
    }
    assert reasons == {"reason.nested_too_deep", "reason.unfolds_too_far"}
    assert sum(path.startswith("wide/") for path in statuses(firm)) <= 40


def test_the_sample_loads_as_its_key_says(firm):
    key = json.loads((Path(__file__).parents[1] / "fixtures" / "sample_key.json").read_text("utf-8"))
    assert firm.command("demo", "--files", firm.folder).status == 0
    firm.load()
    fields = ("path", "site", "date", "status", "origin")
    loaded = firm.command("docs", "--json").json
    assert {tuple(d[f] for f in fields) for d in loaded} == {
        tuple(d[f] for f in fields) for d in key["documents"]
    }
    assert {(d["path"], d["type"]) for d in loaded} == {(d["path"], d["type"]) for d in key["documents"]}
