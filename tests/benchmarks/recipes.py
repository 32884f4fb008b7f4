"""How much of the sample's answer key the embedded model reaches with each recipe.

python -m tests.benchmarks.recipes [conditions] [exceedances] [cross]
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.readings import fields
from veredas_desktop import Request, Workspace
from veredas_desktop.corpus.sample import SAMPLE_DATE

KEY = json.loads((Path(__file__).parents[1] / "fixtures" / "sample_key.json").read_text("utf-8"))


def conditions(findings):
    given = [
        (f.site, fields(f).get("item"), fields(f).get("due"), f.state)
        for f in findings
        if "row" not in fields(f)
    ]
    return given, [(c["site"], str(c["item"]), c["due"], c["state"]) for c in KEY["conditions"]]


def exceedances(findings):
    names = ("sampled", "point", "subject", "result")
    given = [(*map(fields(f).get, names), f.state) for f in findings if f.state != "complies"]
    return given, [
        (r["sampled"], r["point"], r["parameter"], r["value"], "violates") for r in KEY["exceedances"]
    ]


def cross(findings):
    cited = {"paired": 2, "result_unmatched": 1}
    given = [(*(c.path for c in f.citations[: cited.get(f.state, 1)]), f.state) for f in findings]
    pair, lone = KEY["pairings"]
    unmatched = [row["path"] for row in KEY["exceedances"]]
    unmatched.remove(pair["result"])
    expected = [(pair["result"], pair["notice"], "paired"), (lone["notice"], "notice_unmatched")]
    return given, expected + [(path, "result_unmatched") for path in unmatched]


def measure(workspace, recipe):
    request = Request(question=recipe.__name__, recipe=recipe.__name__, as_of=SAMPLE_DATE)
    run = workspace.ask(workspace.plan(request))
    given, expected = map(Counter, recipe(run.findings))
    for title, rows in (("missed", expected - given), ("other", given - expected)):
        for row in rows.elements():
            print(f"  {title}:", *row)
    print(
        f"{recipe.__name__} ({run.model.name}, {run.status}): {(given & expected).total()} of"
        f" {expected.total()} rows of the key, and {(given - expected).total()} others;"
        f" {run.spend.calls} calls, {run.seconds:.0f} s",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Workspace(scratch) as workspace:
        workspace.fetch_model()
        workspace.ingest(workspace.corpus.prepare_sample())
        for recipe in (exceedances, cross, conditions):
            if recipe.__name__ in sys.argv[1:] or not sys.argv[1:]:
                measure(workspace, recipe)
