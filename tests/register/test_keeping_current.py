"""What the register shows on a date, and what an update reads and reports."""

from datetime import date

import pytest

from tests.support.custody import database
from tests.support.firm import pdf_of
from tests.support.model_server import error
from tests.support.readings import AS_OF, ask, fields, reader
from tests.support.register import BY, FILES, HEAD, MINE, RECEIPT, item, supply, update, view
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.domain.documents import FolderNews
from veredas_desktop.i18n.language import Language


def changes(done):
    return sorted((change.kind, change.row.path) for change in done.changes)


def test_a_register_that_has_not_been_read_says_so(firm):
    firm.load(FILES)
    before = view(firm)
    assert (before.has_been_read, before.obligations, len(before.unread)) == (False, [], 3)
    assert firm.workspace.register.plan_update().ceiling.usd > 0
    assert not firm.server.requests


def test_any_date_is_computed_with_no_call(firm):
    update(firm)
    calls = len(firm.server.requests)
    days = (date(2026, 3, 10), AS_OF, date(2026, 10, 20))
    assert [[item(firm, n, day).state for n in (1, 2, 3)] for day in days] == [
        ["upcoming", "not_triggered", "upcoming"],
        ["overdue", "not_triggered", "upcoming"],
        ["overdue", "not_triggered", "overdue"],
    ]
    assert [view(firm, day, site="Pedreira").licences[0].state for day in (*days[:2], date(2027, 1, 5))] == [
        "valid",
        "renewal_overdue",
        "expired",
    ]
    now = view(firm)
    assert [(row.item, row.due) for row in now.rows_of("due_soon")] == [("3", date(2026, 10, 19))]
    assert [(row.site, row.result) for row in now.rows_of("out_of_limit")] == [("Mina", "0,9")]
    assert [row.site for row in now.rows_of("expiring")] == ["Pedreira"]
    assert (now.unread, len(firm.server.requests)) == ([], calls)


def test_an_update_reads_only_what_is_new_says_what_changed_and_loses_nothing(firm):
    update(firm)
    supply(firm, before := item(firm, 1), "owner", "Engenharia")
    firm.server.requests.clear()
    new = {
        "Mina/recibo.txt": RECEIPT,
        "Mina/Laudos/junho.csv": HEAD + "10/06/2026;P2;Zinco;0,5;mg/L;0,18",
        "Porto/licenca.txt": MINE.replace("7/2026", "11/2026"),
    }
    assert changes(update(firm, new)) == [
        ("new_licence", "Porto/licenca.txt"),
        ("new_violation", "Mina/Laudos/junho.csv"),
        ("newly_met", "Mina/licenca.txt"),
        ("newly_overdue", "Porto/licenca.txt"),
    ]
    sent = " ".join(text for request in firm.server.requests for text in request.lines.values())
    assert "11/2026" in sent
    assert "britador" not in sent
    after = item(firm, 1)
    assert (after.id, after.owner, after.state, after.proof) == (
        before.id,
        "Engenharia",
        "met",
        "Mina/recibo.txt",
    )
    assert firm.workspace.register.plan_update(as_of=AS_OF).plans == []
    assert changes(update(firm, {}, date(2026, 10, 20))) == [
        ("newly_overdue", "Mina/licenca.txt"),
        ("newly_overdue", "Porto/licenca.txt"),
    ]


def test_an_absence_is_in_doubt_while_a_document_is_unread_or_unreadable(firm):
    update(firm)
    firm.load({"Mina/recibo.txt": RECEIPT})
    assert [document.path for document in view(firm).unread] == ["Mina/recibo.txt"]
    assert "Mina/recibo.txt" in str(firm.workspace.register.finding(item(firm, 1).id, as_of=AS_OF))
    (firm.folder / "Mina/recibo.txt").unlink()
    update(firm, {"Mina/recibo.pdf": pdf_of("Recibo", password="x")})
    assert [document.path for document in view(firm).unreadable] == ["Mina/recibo.pdf"]


def test_a_removed_licence_leaves_the_register_and_is_counted(firm):
    update(firm)
    (firm.folder / "Pedreira/licenca.txt").unlink()
    assert update(firm, {}).gone == 2
    assert {row.site for row in view(firm).licences} == {"Mina"}


def test_a_failed_update_leaves_its_documents_unread(firm):
    firm.load(FILES)
    firm.server.script = lambda request: (400, {"error": {"message": "no"}})
    register = firm.workspace.register
    register.update(register.plan_update(as_of=AS_OF))
    assert {"Mina/licenca.txt", "Pedreira/licenca.txt"} <= {d.path for d in view(firm).unread}
    update(firm)
    assert view(firm).unread == []


def test_a_question_that_the_register_can_answer_costs_nothing_and_can_be_reviewed(firm):
    update(firm)
    workspace = firm.workspace
    plan = workspace.plan(workspace.register.review_request("Mina", Language(), as_of=AS_OF))
    assert (plan.calls, plan.ceiling.limit.usd) == (0, 0)
    run = workspace.ask(plan)
    assert sorted(f.state for f in run.findings) == ["not_triggered", "overdue", "upcoming", "valid"]
    assert [summary.id for summary, _ in workspace.review.queue()] == [run.id]


def test_a_run_feeds_the_register_and_another_model_does_not_empty_it(firm):
    firm.load(FILES)
    firm.server.script = reader()
    ask(firm, "conditions")
    firm.use_model(name="another")
    assert item(firm, 1).state == "overdue"
    assert [plan.request.recipe for plan in firm.workspace.register.plan_update().plans] == ["exceedances"]


def test_a_decision_shows_while_its_evidence_is_unchanged(firm):
    update(firm)
    run = ask(firm, "conditions", sites=("Mina",), fresh=False)
    by_item = {fields(finding).get("item"): finding.id for finding in run.findings}
    firm.workspace.decide(run.id, by_item["1"], "confirm", by=BY)
    firm.workspace.decide(run.id, by_item["2"], "reject", by=BY, reason="Não é condicionante.")
    firm.workspace.review.correct_finding(run.id, by_item["3"], by=BY, fields={"due": "01/09/2026"})
    assert [(item(firm, n).state, item(firm, n).verdict.confirmed_by) for n in (1, 2, 3)] == [
        ("overdue", BY),
        ("undetermined", None),
        ("overdue", BY),
    ]
    update(firm, {"Mina/recibo.txt": RECEIPT})
    assert (item(firm, 1).state, item(firm, 1).verdict) == ("met", None)
    assert item(firm, 3).verdict.kind == "corrected"


def test_new_changed_and_removed_files_are_noticed_without_loading_them(firm):
    firm.load(FILES)
    assert firm.workspace.corpus.folder_news() == FolderNews()
    firm.write({"Mina/recibo.txt": RECEIPT, "Mina/licenca.txt": MINE + "\nAnexo"})
    (firm.folder / "Pedreira/licenca.txt").unlink()
    assert firm.workspace.corpus.folder_news() == FolderNews(added=1, changed=1, removed=1)
    assert len(firm.workspace.documents()) == 3


def test_a_damaged_cache_is_worked_out_again(firm):
    update(firm)
    with database(firm.workspace.folder) as db:
        assert db.execute("UPDATE register_cache SET data = ?", (b"cos\ngetcwd\n(tR.",)).rowcount
    with Workspace(firm.workspace.folder) as again:
        assert again.register.view(as_of=AS_OF) == view(firm)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"site": "Usina"}, "site"),
        ({"days_ahead": 10**6}, "too_far_ahead"),
        ({"as_of": date.max}, "bad_date"),
    ],
)
def test_what_cannot_be_shown_is_refused(firm, options, code):
    update(firm)
    with pytest.raises(VeredasError) as refusal:
        view(firm, **options)
    assert code in refusal.value.message.code


def test_the_commands_update_list_and_set(firm):
    firm.load(FILES)
    firm.server.script = reader()
    day = ("--as-of", "2026-09-30", "--json")
    assert firm.command("register", "update", "--max-cost", "0", "--yes").status != 0
    assert not firm.server.requests
    assert len(firm.command("register", "update", "--yes", *day).json["runs"]) == 2
    [waiting] = firm.command("register", "obligations", "--state", "not_triggered", *day).json
    signed = ("--by", BY, "--reason", "Diário de obra.")
    row = firm.command("register", "set", waiting["id"], "--start", "2026-08-20", *signed, *day).json
    assert (row["state"], row["due"], row["confirmed_by"]) == ("upcoming", "2026-10-19", None)
    soon = firm.command("register", "obligations", "--due-within", 19, *day).json
    assert [r["item"] for r in soon] == ["2", "3"]
    assert [r["state"] for r in firm.command("register", "results", "--point", "p-1", *day).json] == [
        "violates",
        "complies",
    ]
    assert "9/2022" in firm.command("register", "licences", "--site", "pedreira").out
    assert "Diário de obra." in firm.command("register", "facts").out


def test_a_licence_in_doubt_is_at_risk_however_far_its_expiry(firm):
    update(firm, FILES | {"Mina/oficio.txt": "OFÍCIO\nFica suspensa a Licença de Operação nº 7/2026."})
    firm.load({"Pedreira/recibo.txt": "RECIBO DE PROTOCOLO\nData: 10/08/2026\nRenovação da licença 9/2022"})
    at_risk = [(row.number, row.state) for row in view(firm).rows_of("expiring")]
    assert at_risk == [("7/2026", "undetermined"), ("9/2022", "undetermined")]


@pytest.mark.parametrize(
    ("sentence", "state"),
    [
        ("Fica suspensa a Licença de Operação nº 7/2026.", "undetermined"),
        ("A Licença de Operação nº 7/2026 foi cassada.", "undetermined"),
        ("Comunicamos a anulação da Licença de Operação nº 7/2026.", "undetermined"),
        ("Fica cancelada a Licença de Operação nº 7/2026.", "undetermined"),
        ("Fica suspensa a Licença de Operação nº 55/2026.", "valid"),
        ("Atenda-se, sob pena de suspensão ou cassação da Licença de Operação nº 7/2026.", "valid"),
    ],
)
def test_a_suspension_that_the_reader_misses_still_puts_the_licence_in_doubt(firm, sentence, state):
    update(firm, FILES | {"Mina/oficio.txt": f"OFÍCIO\nData: 10/08/2026\n{sentence}"})
    assert [row.state for row in view(firm, site="Mina").licences] == [state]


def test_a_corrected_row_still_follows_the_date(firm):
    def licences(day):
        return [row.state for row in view(firm, day).licences]

    update(firm)
    run, correct = ask(firm, "conditions", fresh=False), firm.workspace.review.correct_finding
    ids = {(finding.site, fields(finding).get("item")): finding.id for finding in run.findings}
    correct(run.id, ids["Mina", None], by=BY, fields={"expires": "02/03/2027"})
    correct(run.id, ids["Pedreira", None], by=BY, state="valid")
    correct(run.id, ids["Mina", "2"], by=BY, fields={"due": "20/08/2026"})
    assert (licences(AS_OF), licences(date(2028, 1, 1))) == (["valid", "valid"], ["undetermined", "expired"])
    assert item(firm, 2).state == "overdue"


def test_a_rejected_result_is_listed_among_the_inconclusive(firm):
    update(firm)
    run = ask(firm, "exceedances", fresh=False)
    [violation] = [finding for finding in run.findings if finding.state == "violates"]
    firm.workspace.decide(run.id, violation.id, "reject", by=BY, reason="Outro limite.")
    assert [row.result for row in firm.workspace.register.results(state="inconclusive")] == ["0,9"]


def test_neither_an_update_nor_an_export_is_calm_about_a_file_that_it_has_not_read(firm):
    command = ("register", "update", "--yes", "--as-of", AS_OF)
    update(firm)
    firm.write({"Mina/recibo.txt": RECEIPT.replace("20/03/2026", "20/01/2020")})
    assert "1 file was added" in firm.command(*command).err
    assert "fully loaded" in firm.command("register", "export", firm.folder.parent / "a.ics").err
    firm.load()
    firm.server.script = lambda _: error(401)
    assert firm.command(*command)[:2] == (3, "")
