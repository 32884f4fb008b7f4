"""An export is whole or absent, and an earlier file is never lost to a failed one."""

import errno
import json
import os

import pytest

from tests.support.firm import conditions
from tests.support.papers import export, printed
from veredas_desktop.domain.custody import SUFFIXES
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.progress import CancelToken


@pytest.fixture
def run(firm):
    firm.load({"Mina/a.txt": conditions(3), "Porto/b.txt": conditions(2, start=7)})
    return firm.ask("<b>=1+1</b>")


def files_beside(firm):
    return {path.name: path.read_bytes() for path in firm.folder.parent.iterdir() if path.is_file()}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_or_a_cancelled_export_leaves_the_old_file_alone(firm, run, suffix, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    (firm.folder.parent / f"old{suffix}").write_bytes(b"old")
    cancel = CancelToken()
    cancel.cancel()
    with pytest.raises(Cancelled):
        export(firm, run, f"old{suffix}", cancel=cancel)
    with monkeypatch.context() as patch, pytest.raises(VeredasError, match="No space left"):  # noqa: PT012
        patch.setattr(os, "fsync", full)
        export(firm, run, f"old{suffix}")
    assert files_beside(firm) == {f"old{suffix}": b"old"}
    assert export(firm, run, f"old{suffix}").stat().st_size > 1000


@pytest.mark.parametrize("stage", ["paper.setting", "paper.writing"])
def test_a_paper_reports_its_progress_and_stops_at_once(firm, run, stage):
    cancel, reports = CancelToken(), []

    def watch(progress):
        reports.append(progress)
        if progress.activity.code == stage:
            cancel.cancel()

    with pytest.raises(Cancelled):
        export(firm, run, "paper.pdf", on_progress=watch, cancel=cancel)
    assert [report.activity.code for report in reports].count(stage) == 1
    assert [report.done for report in reports] == sorted(report.done for report in reports)
    assert not files_beside(firm)
    assert "Finding 5" in printed(export(firm, run, "PAPER.PDF"))


@pytest.mark.parametrize(
    ("name", "site", "said"),
    [
        ("paper.docx", None, "End the name in .pdf"),
        ("missing/paper.pdf", None, "No such file or directory"),
        ("paper.pdf", "Fazenda", "Choose one of: Mina, Porto"),
        ("paper.pdf", "", "Choose one of: Mina, Porto"),
        ("dossier.zip", "Mina", "always a whole run"),
        ("log.jsonl", "Mina", "always a whole run"),
    ],
)
def test_a_refusal_names_the_remedy(firm, run, name, site, said):
    with pytest.raises(VeredasError, match=said):
        export(firm, run, name, site=site)
    assert not files_beside(firm)


def test_the_command_makes_an_extract_and_a_trajectory_keeps_markup_as_text(firm, run):
    paper, log = firm.folder.parent / "mina.pdf", firm.folder.parent / "log.jsonl"
    assert firm.command("export", run.id, paper, "--site", "mina", "--json").json["file"] == str(paper)
    assert "Extract for Mina" in printed(paper)
    assert firm.command("export", run.id, log).status == 0
    assert json.loads(log.read_text().splitlines()[0])["question"] == "<b>=1+1</b>"
