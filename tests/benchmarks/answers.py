"""Asks the embedded model thirty questions on public documents, and prints each answer beside its label.

python -m tests.benchmarks.answers WORKSPACE

An answer cites the right page if one of its first three located citations is on it.
"""

import json
import sys
from pathlib import Path
from statistics import median

from tests.benchmarks.ranking import REAL, labelled_page, load_and_index
from veredas_desktop import Request, Workspace
from veredas_desktop.i18n.language import Language


def main(folder):
    cited, runs = 0, []
    with Workspace(folder) as workspace:
        load_and_index(workspace, folder)
        workspace.fetch_model()
        for asked in map(json.loads, (REAL / "questions.jsonl").read_text("utf-8").splitlines()):
            request = Request(question=asked["question"], recipe="auto", fresh=True, max_seconds=400)
            runs.append(run := workspace.ask(workspace.plan(request)))
            findings = {finding.id: finding for finding in run.findings}
            places = [
                (c.doc, c.page) for key in run.result.findings for c in findings[key].citations if c.located
            ]
            cited += (is_right := labelled_page(workspace, asked) in places[:3])
            print(
                asked["id"], "cited " if is_right else "missed", run.status, f"{run.seconds:.0f} s", end=" | "
            )
            print(asked["answer"], "|", Language("pt").say(run.result.parts[0]), flush=True)
    calls, seconds = median(run.spend.calls for run in runs), median(run.seconds for run in runs)
    print(f"The right page for {cited} of {len(runs)}. Median: {calls} calls, {seconds:.0f} s.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
