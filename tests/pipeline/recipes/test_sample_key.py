"""Given correct readings, the three recipes reproduce the sample's answer key."""

import json
import re
from pathlib import Path

import pytest

from tests.support.firm import Firm
from tests.support.model_server import ModelServer
from tests.support.readings import ask, careful_conditions, condition, explained, fields, paths, reader
from veredas_desktop.corpus.sample import write_sample

pytestmark = pytest.mark.slow

KEY = json.loads((Path(__file__).parents[2] / "fixtures" / "sample_key.json").read_text("utf-8"))
NOTICES = {
    "0,38 mg/L": {
        "subject": "manganês",
        "value": "0,38",
        "unit": "mg/L",
        "point": "poço PM-02",
        "date": "12/03/2026",
    },
    "47 mg/L": {
        "subject": "nitrogênio amoniacal",
        "value": "47",
        "unit": "mg/L",
        "point": "LC-01",
        "date": "23/06/2026",
    },
}


def conditions(lines):
    """The one licence in prose has its items run on, so each is cited at the line where its words begin."""
    yield from careful_conditions(lines)
    for entry in (entry for entry in KEY["conditions"] if isinstance(entry["item"], str)):
        opening = entry["text"].split()[0]
        for number in (
            number for number, text in lines.items() if re.search(rf"(?:^|{entry['item']}\. ){opening}", text)
        ):
            yield condition(number, entry["text"], entry["deadline"], item=entry["item"])


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    with ModelServer() as server:
        server.script = reader(conditions, notices=NOTICES)
        firm = Firm(tmp_path_factory.mktemp("sample"), server)
        write_sample(firm.folder)
        firm.load()
        yield firm
        firm.workspace.close()


def test_conditions(sample):
    run = ask(sample, "conditions")
    rows = [finding for finding in run.findings if "row" not in fields(finding)]
    rows.sort(key=lambda f: (f.citations[0].path, fields(f)["item"], fields(f).get("due")))
    expected = sorted(KEY["conditions"], key=lambda c: (c["licence"], str(c["item"]), c["due"]))
    for finding, entry in zip(rows, expected, strict=True):
        given, clause = fields(finding), finding.citations[0]
        assert finding.state == entry["state"], finding.statement
        assert set(finding.flags) <= {"licence_ended"}, finding.statement
        assert (clause.path, clause.page) == (entry["licence"], entry["page"])
        assert given["subject"].rstrip(";") == entry["text"]
        for name in ("deadline", "due", "delivered"):
            assert given.get(name) == (entry[name] or None)
        for name in ("start", "expires"):
            assert given.get(name, entry[name]) == entry[name]
        assert paths(finding, "delivered") == {entry["proof"]} - {None}
        assert paths(finding, "due") == {entry["extension"]} - {None}


def test_licences(sample):
    rows = (f for f in ask(sample, "conditions").findings if fields(f).get("row") == "validity")
    found = [{"path": f.citations[0].path, "expires": fields(f)["expires"], "state": f.state} for f in rows]
    assert sorted(found, key=str) == sorted(KEY["licences"], key=str)


def test_three_conditions_are_overdue_at_serra_azul_and_the_scans_are_listed_apart(sample):
    run = ask(sample, "conditions", sites=("Serra Azul",))
    overdue = [finding for finding in run.findings if finding.state == "overdue"]
    assert [fields(finding)["item"] for finding in overdue] == ["2", "4", "5"]
    assert all("Searched for receipts" in explained(finding) for finding in overdue)
    illegible = {document["path"] for document in KEY["documents"] if document["status"] == "illegible"}
    assert {entry.path for entry in run.coverage.unreadable} == illegible
    assert run.unreadable_that_matter == ()


def test_a_small_model_that_lists_every_line_it_is_shown_still_leaves_three_overdue(sample):
    def every_line(lines):
        careful = {record["line"]: record for record in careful_conditions(lines)}
        return (careful.get(number) or condition(number, text[:20]) for number, text in lines.items())

    script, sample.server.script = sample.server.script, reader(every_line)
    sample.use_model(profile="small")
    try:
        run = ask(sample, "conditions", sites=("Serra Azul",))
    finally:
        sample.server.script = script
        sample.use_model(profile="capable")
    assert run.status == "complete"
    assert [fields(f)["item"] for f in run.findings if f.state == "overdue"] == ["2", "4", "5"]


def test_exceedances(sample):
    before = len(sample.server.requests)
    run = ask(sample, "exceedances", fresh=True)
    found = [
        (f.citations[0].path, *map(fields(f).get, ("sampled", "point", "subject", "result", "limit")))
        for f in run.findings
        if f.state == "violates"
    ]
    names = ("path", "sampled", "point", "parameter", "value", "limit")
    assert sorted(found) == sorted(tuple(map(row.get, names)) for row in KEY["exceedances"])
    assert [f.state for f in run.findings if f.state != "violates"] == ["complies"] * 29
    assert run.status == "complete"
    assert not any("PM-02 |" in request.text for request in sample.server.requests[before:])


def test_pairings(sample):
    run = ask(sample, "cross")
    pair, lone = KEY["pairings"]
    findings = sorted(run.findings, key=lambda f: (f.state != "paired", f.state))
    cited = [(f.state, *(c.path for c in f.citations[:2])) for f in findings]
    assert cited[0] == ("paired", pair["result"], pair["notice"])
    assert cited[1][:2] == ("notice_unmatched", lone["notice"])
    assert [state for state, *_ in cited[2:]] == ["result_unmatched"] * (len(KEY["exceedances"]) - 1)
    assert "Both date the sample 12/03/2026" in explained(findings[0])
    assert all(finding.searched for finding in findings[1:])
    assert not any(finding.flags for finding in run.findings)
