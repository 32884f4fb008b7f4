"""Facts that a reviewer supplies, in the register and in a run, and where they go afterwards."""

import shutil
from datetime import date

import pytest

from tests.support.custody import database, places_with
from tests.support.firm import Firm
from tests.support.readings import AS_OF, ask, explained, fields
from tests.support.register import BY, FILES, MINE, item, said, supply, update, view
from tests.support.signing import PREPARER, confirm_all, sign
from veredas_desktop import VeredasError
from veredas_desktop.domain.facts import SUPPLIED
from veredas_desktop.domain.findings import Excerpt

LIT = date(2026, 8, 20)


@pytest.fixture
def firm(firm):
    update(firm)
    return firm


def kiln(run):
    [finding] = [finding for finding in run.findings if fields(finding).get("item") == "2"]
    return finding


def mine(firm):
    return ask(firm, "conditions", sites=("Mina",), fresh=False)


def test_each_fact_settles_its_row_and_says_that_it_does(firm):
    def standing(day=AS_OF):
        row = item(firm, 2, day)
        return row.state, str(row.due)

    row = item(firm, 2)
    assert [(need.kind, need.rows) for need in view(firm).needs] == [("start", (row,))]
    supply(firm, row, "start", LIT)
    assert (standing(), standing(date(2026, 10, 20))[0]) == (("upcoming", "2026-10-19"), "overdue")
    assert (view(firm).needs, item(firm, 2).id) == ([], row.id)
    assert SUPPLIED in item(firm, 2).flags
    assert BY in explained(firm.workspace.register.finding(row.id, as_of=AS_OF))
    wording = supply(firm, row, "deadline", "10 dias antes da queima")
    assert standing() == ("overdue", "2026-08-10")
    firm.workspace.register.withdraw(wording.id, by=BY, reason="Engano.")
    supply(firm, row, "delivered", "01/09/2026")
    assert standing() == ("met", "2026-10-19")
    supply(firm, row, "not_applicable", "yes")
    assert standing()[0] == "not_applicable"
    assert len(firm.workspace.register.history()) == 5


def test_a_timely_renewal_request_extends_the_licence(firm):
    later = date(2027, 6, 1)
    [licence] = view(firm, later, site="Pedreira").licences
    supply(firm, licence, "renewal_requested", date(2026, 8, 1))
    assert (licence.state, view(firm, later, site="Pedreira").licences[0].state) == ("expired", "extended")


def test_a_proof_is_cited_and_must_be_of_the_same_site(firm):
    update(
        firm, {"Mina/nota.txt": "Entregue em mãos ao fiscal.", "Pedreira/nota.txt": "Entregue na portaria."}
    )
    row = item(firm, 1)
    with pytest.raises(VeredasError, match="Pedreira/nota"):
        supply(firm, row, "delivered", "20/03/2026", excerpt=Excerpt("Pedreira/nota.txt", quote="Entregue"))
    fact = supply(firm, row, "delivered", "20/03/2026", excerpt=Excerpt("Mina/nota.txt", quote="em mãos"))
    assert (fact.citation.quote, item(firm, 1).state, item(firm, 1).proof) == (
        "em mãos",
        "met",
        "Mina/nota.txt",
    )


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        (said("start", "31/02/2026"), "error.bad_date"),
        (said("delivered", "01/01/2089"), "fact.in_the_future"),
        (said("start", LIT, reason=" "), "fact.needs_reason"),
        (said("owner", "x" * 30_000), "fact.too_long"),
        (said("same_point", "P2"), "fact.not_taken"),
    ],
)
def test_one_bad_fact_records_none_of_those_given_with_it(firm, statement, code):
    register = firm.workspace.register
    with pytest.raises(VeredasError) as refusal:
        register.supply(register.finding(item(firm, 2).id), [said("owner", "Engenharia"), statement])
    assert (refusal.value.message.code, register.history()) == (code, [])


def test_a_fact_in_a_review_computes_the_run_again_and_can_be_undone(firm):
    workspace, run = firm.workspace, mine(firm)
    confirm_all(workspace, run)
    calls, before = len(firm.server.requests), workspace.run(run.id)
    workspace.review.supply(run.id, kiln(run).id, said("start", date(2026, 5, 4)))
    after = workspace.run(run.id)
    assert (kiln(after).state, fields(kiln(after))["due"]) == ("overdue", "2026-07-03")
    assert [finding for finding in after.findings if finding.awaits_decision] == [kiln(after)]
    assert after.answer != before.answer
    assert (item(firm, 2).state, len(firm.server.requests)) == ("overdue", calls)
    workspace.review.undo(run.id, by=BY)
    assert (workspace.run(run.id).findings, item(firm, 2).state) == (before.findings, "not_triggered")


def test_a_corrected_start_gives_the_due_date(firm):
    run = mine(firm)
    firm.workspace.review.correct_finding(run.id, kiln(run).id, by=BY, fields={"start": "04/05/2026"})
    corrected = kiln(firm.workspace.run(run.id))
    assert (corrected.state, fields(corrected)["due"]) == ("overdue", "2026-07-03")


def test_a_fact_after_a_signature_is_an_addendum(firm):
    workspace, run = firm.workspace, mine(firm)
    confirm_all(workspace, run)
    sign(workspace, run.id, PREPARER)
    workspace.review.supply(run.id, kiln(run).id, said("start", LIT))
    assert [act.kind for act in workspace.run(run.id).addenda] == ["fact"]
    assert workspace.verify().ok


def test_a_run_whose_documents_changed_is_not_computed_again(firm):
    run = mine(firm)
    firm.load({"Mina/licenca.txt": (firm.folder / "Mina/licenca.txt").read_text() + "\nAnexo"})
    with pytest.raises(VeredasError) as refusal:
        firm.workspace.review.supply(run.id, kiln(run).id, said("start", LIT))
    assert refusal.value.message.code == "fact.cannot_compute"


def test_facts_travel_with_a_dossier_of_their_site_only(firm, tmp_path):
    fact = supply(firm, item(firm, 2), "start", LIT)
    supply(firm, view(firm, site="Pedreira").obligations[0], "owner", "Zeladoria", reason="Sigiloso.")
    run = mine(firm)
    assert (run.facts, kiln(run).state) == ((fact,), "upcoming")
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, PREPARER)
    (sent := tmp_path / "sent").mkdir()
    firm.workspace.export(run.id, sent / "dossier.zip")
    assert places_with(sent, "Sigiloso") == []
    elsewhere = Firm(sent, firm.server).workspace
    with elsewhere:
        elsewhere.import_dossier(sent / "dossier.zip")
        assert (elsewhere.run(run.id).facts, elsewhere.register.history()) == ((fact,), [fact])


def test_verify_covers_the_facts(firm):
    supply(firm, item(firm, 2), "start", LIT)
    assert firm.workspace.verify().ok
    with database(firm.workspace.folder) as db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        assert db.execute("DELETE FROM journal WHERE chain = 'register'").rowcount == 1
    assert not firm.workspace.verify().ok


def test_an_erasure_takes_a_sites_facts_and_rows_and_leaves_the_others(firm):
    workspace = firm.workspace
    supply(firm, item(firm, 2), "owner", "Xanthippe", reason="Quixotesco.")
    workspace.register.conclude("Mina", "Zigurate em ordem.", by=BY)
    kept = supply(firm, view(firm, site="Pedreira").obligations[0], "owner", "Zeladoria")
    run = mine(firm)
    workspace.review.supply(run.id, kiln(run).id, said("start", LIT, reason="Ornitorrinco."))
    workspace.custody.erase(workspace.custody.plan_erasure(site="Mina"), by=BY)
    now = view(firm)
    assert ({row.site for row in now.obligations}, now.violations, now.facts) == ({"Pedreira"}, [], [kept])
    for word in ("Xanthippe", "Quixotesco", "Zigurate", "Ornitorrinco", "ruído noturno", "Zinco;0,9"):
        assert places_with(workspace.folder, word) == [], word
    assert workspace.verify().ok


def test_an_evaluation_is_not_continued_across_a_new_fact(firm):
    def frozen():
        questions = firm.folder.with_name("questions.jsonl")
        questions.write_text(
            '{"id": "1", "question": "Prazos?", "expected_docs": ["Mina/licenca.txt"]}', "utf-8"
        )
        return firm.workspace.evaluations.plan(questions).protocol.conditions

    update(firm)
    before = frozen()
    supply(firm, item(firm, 2), "owner", "Gerência")
    assert frozen() == before
    supply(firm, item(firm, 2), "start", date(2026, 8, 20))
    assert frozen() != before


def test_an_update_does_not_list_the_recipe_s_terms_that_the_folder_lacks(firm):
    firm.load(FILES)
    codes = [notice.code for plan in firm.workspace.register.plan_update().plans for notice in plan.notices]
    assert "notice.terms_without_hits" not in codes
    assert "notice.terms_without_hits" in [n.code for n in firm.plan(terms=("prazo", "draga")).notices]


def test_a_renewal_that_keeps_the_number_takes_none_of_the_old_licences_facts(firm):
    supply(firm, item(firm, 1), "delivered", "20/03/2026")
    update(firm, {"Mina/LO nova.txt": MINE.replace("02/03/2026", "02/07/2026")})
    states = {row.path: row.state for row in view(firm, site="Mina").obligations if row.item == "1"}
    assert states == {"Mina/licenca.txt": "met", "Mina/LO nova.txt": "overdue"}


def test_erasing_a_fact_does_not_bring_back_the_one_that_it_replaced(firm):
    workspace = firm.workspace
    supply(firm, item(firm, 1), "delivered", "20/03/2026")
    workspace.register.conclude("Mina", "Tudo em ordem.", by=BY)
    update(firm, {"Mina/nota.txt": "Entregue em mãos."})
    supply(firm, item(firm, 1), "delivered", "20/05/2026", excerpt=Excerpt("Mina/nota.txt", quote="em mãos"))
    workspace.register.conclude("Mina", "Houve atraso.", by=BY)
    workspace.custody.erase(workspace.custody.plan_erasure(document="Mina/nota.txt"), by=BY)
    assert (view(firm).facts, item(firm, 1).state, workspace.verify().ok) == ([], "overdue", True)


@pytest.mark.parametrize("change", ["site", "condition"])
def test_a_fact_that_has_lost_its_row_is_not_applied_and_is_told_of(firm, change):
    def second():
        return next(row for row in view(firm).obligations if row.item == "2")

    fact = supply(firm, second(), "not_applicable", "yes")
    if change == "site":
        (firm.folder / "Mina").rename(firm.folder / "Norte")
    other = MINE.replace("Enviar o laudo do forno", "Instalar filtro de mangas")
    update(firm, {"Mina/licenca.txt": other} if change == "condition" else {})
    assert (second().state, view(firm).facts, view(firm).stranded) == ("not_triggered", [], [fact])
    assert view(firm, site="Pedreira").stranded == []
    assert fact.id in firm.command("register", "obligations").err
    cautions = firm.workspace.register.export(firm.folder.parent / "a.ics", site=second().site)
    assert "1 supplied fact matches no row" in " ".join(cautions)
    supply(firm, second(), "not_applicable", "yes")
    assert (second().state, view(firm).stranded) == ("not_applicable", [])


@pytest.mark.parametrize("how", ["folder", "correction"])
def test_a_renamed_site_tells_of_its_conclusion_and_its_points(firm, how):
    register = firm.workspace.register

    def give(site):
        point = supply(firm, register.results(site=site)[0], "same_point", "Jusante")
        return [point, register.conclude(site, "Atende.", by=BY)]

    given = give("Mina")
    assert view(firm).stranded == []
    if how == "folder":
        (firm.folder / "Mina").rename(firm.folder / "Norte")
    else:
        firm.workspace.corpus.correct([path for path in FILES if "Mina" in path], {"site": "Norte"})
    update(firm, {})
    assert [view(firm, site=site).stranded for site in (None, "Norte", "Pedreira")] == [given, given, []]
    cautions = register.export(firm.folder.parent / "a.ics", site="Norte")
    assert "2 supplied facts match no row" in " ".join(cautions)
    again = give("Norte")
    assert (view(firm).facts, view(firm).stranded) == (again, [])


def test_a_point_that_no_result_has_any_more_strands_its_fact(firm):
    fact = supply(firm, firm.workspace.register.results()[0], "same_point", "Jusante")
    update(firm, {"Mina/Laudos/agua.csv": FILES["Mina/Laudos/agua.csv"].replace("P1", "P7")})
    assert (view(firm).facts, view(firm).stranded) == ([], [fact])


def test_a_stranded_fact_goes_by_its_files_and_not_by_its_licences_name(firm):
    update(firm, {"Porto/licenca.txt": MINE.replace("fauna", "flora")})
    fact = supply(firm, item(firm, 2), "start", LIT)
    (firm.folder / "Mina").rename(firm.folder / "Norte")
    update(firm, {"Norte/licenca.txt": MINE.replace("7/2026", "8/2026")})
    assert [view(firm, site=site).stranded for site in ("Norte", "Porto")] == [[fact], []]
    shutil.rmtree(firm.folder / "Norte")
    update(firm, {})
    assert [view(firm, site=site).stranded for site in (None, "Porto")] == [[fact], []]
