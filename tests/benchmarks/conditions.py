"""How many of the conditions in real reports the embedded model finds, and how long the sample takes.

python -m tests.benchmarks.conditions
"""

import json
import re
import shutil
import tempfile
import time
from pathlib import Path

from tests.support.outside import SHARED, tsv_rows
from veredas_desktop import Request, Workspace
from veredas_desktop.corpus.sample import SAMPLE_DATE

QUESTION = "Quais são as condicionantes e seus prazos?"
SAMPLE_QUESTION = "Quais são as condicionantes da licença de Serra Azul e seus prazos?"
ANNEX_PAGES = "Descrição da Condicionante|Salvo especificações"
CONDITION_ROW = re.compile(r"\d+ \| .+ \| (?P<deadline>.+)")
KEY = Path(__file__).parents[1] / "fixtures" / "sample_key.json"


def rows_on(workspace, path, pages):
    """The deadline of each numbered row, by the row's page and text."""
    lines = (
        (p.number, line) for p in workspace.pages(path) if p.number in pages for line in p.text.split("\n")
    )
    return {
        (path, page, line): row["deadline"] for page, line in lines if (row := CONDITION_ROW.fullmatch(line))
    }


def measure(title, workspace, request, rows):
    workspace.fetch_model()
    began = time.monotonic()
    run = workspace.ask(workspace.plan(request))
    seconds = time.monotonic() - began
    on_row, with_deadline = set(), set()
    for finding in run.findings:
        first = finding.citations[0]
        if (row := (first.path, first.page, first.quote)) in rows:
            on_row.add(row)
            if any(
                field.text.strip(" .").lower() == rows[row].strip(" .").lower() for field in finding.fields
            ):
                with_deadline.add(row)
        print("row" if row in rows else "   ", first.page, finding.statement[:110], *finding.flags)
    print(
        f"{title} ({run.model.name}, {run.status}): {len(on_row)} of {len(rows)} cited on their row,"
        f" {len(with_deadline)} with the deadline cell as their value; {len(run.findings)} findings,"
        f" {len(run.findings) / len(rows):.2f} per condition; {run.spend.calls} calls, {seconds:.0f} s",
        flush=True,
    )


def sample(scratch):
    conditions = [c for c in json.loads(KEY.read_text("utf-8"))["conditions"] if c["site"] == "Serra Azul"]
    with Workspace(scratch / "sample") as workspace:
        workspace.ingest(workspace.corpus.prepare_sample())
        rows = rows_on(workspace, conditions[0]["licence"], {c["page"] for c in conditions})
        assert len(rows) == len(conditions)
        measure("Sample", workspace, Request(question=SAMPLE_QUESTION, as_of=SAMPLE_DATE), rows)


def real_reports(scratch):
    reports = tsv_rows(SHARED / "real" / "conditions.tsv")
    (folder := scratch / "reports").mkdir()
    for report in reports:
        shutil.copy(SHARED / "real" / "files" / report["path"], folder)
    with Workspace(scratch / "real") as workspace:
        workspace.ingest(folder)
        rows = {}
        for report in reports:
            rows |= rows_on(workspace, Path(report["path"]).name, set(map(int, report["pages"].split(","))))
        assert len(rows) == sum(int(report["conditions"]) for report in reports)
        measure("Real reports", workspace, Request(question=QUESTION, regex=ANNEX_PAGES, near=0), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sample(Path(scratch))
        if SHARED.exists():
            real_reports(Path(scratch))
        else:
            print("The real reports are not here, so they were skipped.")
