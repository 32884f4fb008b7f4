"""A whole review from the command line."""

import pytest

from tests.support.firm import conditions, pdf_of
from tests.support.reviews import BY, quick_loading  # noqa: F401
from tests.support.signing import sign

pytestmark = pytest.mark.usefixtures("quick_loading")


@pytest.fixture
def run(firm):
    firm.load({"A/a.txt": conditions(2), "B/b.pdf": pdf_of("Cercar o poço"), "B/c.txt": "Ata."})
    return firm.ask()


def test_review_sample_sign_amend_and_ask_again(firm, run):
    def do(*arguments):
        printed = firm.command(*arguments, "--by", BY, "--json")
        assert printed.status == 0, printed.err
        return printed.json

    one, other = (finding.id for finding in run.findings)
    amended = do("amend", run.id, one, "--set", "value=12 dias", "--state", "overdue")
    assert (amended["fields"][1]["text"], amended["original"]["fields"][1]["text"]) == ("12 dias", "11 dias")
    assert do("note", run.id, other, "Ver a errata.")["notes"][0]["text"] == "Ver a errata."
    do("decide", run.id, other, "confirm")
    assert do("sample", "draw", run.id, "--seed", "7")["population"] == 2
    added = do("add-finding", run.id, "B/b.pdf", "Cerca", "--page", 1, "--box", 0, 0, 1, 0.5)
    assert (added["citations"][0]["quote"], added["added_by"]) == ("Cercar o poço", BY)
    assert do("sample", "check", run.id, "B/c.txt", "clean")["bound"] == 1
    assert "1 had a miss" in firm.command("sample", "show", run.id).out
    assert [f["id"] for f in firm.command("findings", run.id, "--only", "noted", "--json").json] == [other]
    assert [e["outcome"] for e in firm.command("coverage", run.id, "--json").json] == ["read"] * 3

    sign(firm.workspace, run.id, BY)
    assert "addendum" in firm.command("decide", run.id, other, "reject", "--by", BY, "--reason", "x").err
    now = firm.command("show", run.id, "--json").json
    signed = firm.command("show", run.id, "--as-signed", 1, "--json").json
    assert (now["totals"]["A"], signed["totals"]["A"]) == ({"overdue": 1}, {"overdue": 1, "found": 1})
    assert [act["kind"] for act in now["addenda"]] == ["reject"]
    assert do("undo", run.id)["undoes"] == now["addenda"][0]["number"]
    assert "[Addendum] [Undone]" in firm.command("log", run.id).out
    assert "Value: 11 dias → 12 dias" in firm.command("show", run.id).out

    again = firm.ask()
    assert "0 new, 0 changed, 1 gone, 2 the same. 3 earlier" in firm.command("compare-runs", again.id).out
    assert do("carry-over", again.id) == {"earlier": run.id, "carried": 2}
    assert firm.command("compare-runs", again.id, run.id, "--json").json["same"] == 2


def test_bad_input_names_its_cause_and_records_nothing(firm, run):
    key, by = run.findings[0].id, ("--by", BY)
    for arguments, cause in [
        (("amend", run.id, key, *by), "Nothing was changed"),
        (("amend", run.id, key, "--set", "12", *by), "FIELD=TEXT"),
        (("amend", run.id, key, "--set", "cor=azul", *by), "subject, value"),
        (("amend", run.id, key, "--state", "boa", *by), "overdue"),
        (("note", run.id, key, " ", *by), "empty"),
        (("add-finding", run.id, "B/c.txt", "Ata", *by), "a quote or a box"),
        (("add-finding", run.id, "B/z.txt", "Ata", "--quote", "Ata", *by), "was not in the corpus"),
        (("add-finding", run.id, "B/b.pdf", "Ata", "--page", 1, "--box", 0, 0, "nan", 1, *by), "A box is"),
        (("sample", "draw", run.id, "--size", 0, *by), "at least one"),
        (("sample", "check", run.id, "B/c.txt", "missed", *by), "what was missed"),
        (("findings", run.id, "--site", "Z"), "A, B"),
        (("show", run.id, "--as-signed", 1), "0 signatures"),
        (("compare-runs", run.id), "no earlier run"),
    ]:
        printed = firm.command(*arguments)
        assert (printed.status, cause in printed.err) == (2, True), (arguments, printed.err)
    assert firm.workspace.run(run.id).acts == ()
