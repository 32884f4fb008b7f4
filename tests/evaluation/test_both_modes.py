from decimal import Decimal

import pytest

from tests.support import reviews
from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.model_server import completion, error, finds_deadlines
from tests.support.programmer import Programmer, citing, finish
from veredas_desktop import Request
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.i18n.language import Language

pytestmark = pytest.mark.slow

LICENCE, MINUTES = "Serra/licença.txt", "Serra/ata.txt"
FILES = {
    LICENCE: "Prazo do laudo: 90 dias.\nPrazo da outorga: 30 dias.\nPrazo da cerca: 15 dias.",
    MINUTES: "A diretoria quer o plantio até o verão.",
}
FOUND = [
    *citing("O laudo tem 90 dias", LICENCE, "Prazo do laudo: 90 dias"),
    *citing("A outorga tem 60 dias", LICENCE, "Prazo da outorga"),
    *citing("Plantio até o verão", MINUTES, "o plantio até o verão"),
]
ASK = ("ask", "Quais são os prazos?", "--mode", "both", "--yes")


@pytest.fixture
def programmer(firm):
    firm.load(FILES)
    made = Programmer(firm)
    made.reader = finds_deadlines
    made.replies(finish("Três prazos.", FOUND))
    return made


def test_the_disagreements_come_first_and_say_what_the_other_mode_read(firm, programmer):
    firm.ask("Quais são os prazos?", terms=None)
    printed = firm.command(*ASK, "--json")
    result = printed.json
    assert printed.status == 0
    assert printed.err.startswith(f"Total ceiling {Language().money(Decimal(str(result['ceiling'])))}")
    said = {f["id"]: f["statement"] for mode in ("fixed", "free") for f in result[mode]["findings"]}
    assert [
        (row["kind"], said[row["free"] or row["fixed"]], row["reason"]) for row in result["disagreements"]
    ] == [
        ("conflict", "A outorga tem 60 dias", "The numbers differ."),
        ("only_free", "Plantio até o verão", "The other mode's filter or search passed over this document."),
        ("only_fixed", "Prazo da cerca: 15 dias.: 15 dias", "The other mode read part of this document."),
    ]
    assert [said[row["free"]] for row in result["agreements"]] == ["O laudo tem 90 dias"]
    assert result["fixed"]["calls"] == 1
    assert "Prazo d" not in programmer.turns[0].text
    for mode in ("fixed", "free"):
        assert firm.command("contrast", result[mode]["id"], "--json").json == result
    shown = firm.command("contrast", result["free"]["id"]).out
    assert shown.index("differ on 3 findings") < shown.index("Conflict") < shown.index("Agree")


def test_a_losing_attempt_that_agrees_does_not_hide_the_chosen_ones_conflict(firm, programmer):
    right = citing("A outorga tem 30 dias", LICENCE, "Prazo da outorga: 30 dias")
    programmer.replies(finish("Outorga", FOUND[1:2]), finish("Outorga", FOUND[1:2]), finish("Outorga", right))
    rows = firm.command(*ASK, "--attempts", 3, "--json").json["disagreements"]
    assert [row["kind"] for row in rows] == ["conflict", "only_free", "only_fixed", "only_fixed"]


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("A condicionante 1 (estudo de ruído, 30 dias) venceu em 05/03/2025, sem protocolo.", "agree"),
        ("Condition 1, the night noise study, is overdue since March 5, 2025.", "agree"),
        ("A condicionante 1 venceu em 03/03/2025.", "conflict"),
        ("A condicionante 1 foi cumprida.", "conflict"),
        ("A condicionante 1 pede um estudo de ruído.", "unconfirmed"),
    ],
)
def test_a_models_own_words_are_set_against_a_recipes_verdict(firm, programmer, statement, kind):
    firm.load({LICENCE: reviews.LICENCE})
    programmer.replies(finish("Uma.", citing(statement, LICENCE, "Apresentar estudo de ruído noturno")))
    result = firm.command(*ASK, "--recipe", "conditions", "--as-of", "2025-06-01", "--json").json
    assert [row["kind"] for row in result["disagreements"] + result["agreements"] if row["free"]] == [kind]


def test_the_limit_is_for_the_two_together(firm, programmer):
    plan = firm.command("plan", "Quais são os prazos?", "--mode", "both", "--max-cost", "0.5", "--json").json
    assert 0.4999 < plan["ceiling"] <= 0.5
    assert plan["fixed"]["ceiling"] + plan["free"]["ceiling"] == pytest.approx(plan["ceiling"])
    assert firm.command(*ASK, "--max-cost", "0.0001").status == 2
    assert firm.command(*ASK[:-1], "--attempts", 9).status == 2
    assert programmer.server.requests == []


def test_a_mode_that_failed_is_not_taken_for_one_that_found_nothing(firm, programmer):
    programmer.replies(error(401))
    printed = firm.command(*ASK, "--json")
    assert printed.status == 3
    assert "Free code: the run is not complete" in printed.json["warnings"][0]


def test_stopping_the_first_mode_keeps_its_run_and_starts_no_second(firm, programmer):
    cancel = CancelToken()
    programmer.reader = lambda request: cancel.cancel() or finds_deadlines(request)
    plans = firm.workspace.asking.plan_both(Request(question="Quais são os prazos?"))
    with pytest.raises(VeredasError, match="The fixed run is kept as r"):
        firm.workspace.asking.ask_both(plans, cancel=cancel)
    assert ([run.mode for run in firm.workspace.runs()], programmer.turns) == (["fixed"], [])


def test_a_server_that_ignores_the_output_cap_gets_no_second_run(firm, programmer):
    programmer.reader = lambda request: completion(request, [], completion_tokens=9000)
    printed = firm.command(*ASK)
    assert (printed.status, programmer.turns) == (3, [])
    assert "The fixed run is kept" in printed.err


def test_runs_that_were_not_asked_together_are_compared_with_a_warning(firm, programmer):
    fixed = firm.ask()
    firm.load({"Serra/nova.txt": "Um documento novo."})
    free = firm.ask("Outra pergunta?", mode="free")
    assert [w.code for w in firm.workspace.asking.contrast(free.id, fixed.id).warnings] == [
        "contrast.other_corpus",
        "contrast.other_question",
    ]
    assert (
        firm.command("contrast", fixed.id).status == firm.command("contrast", fixed.id, fixed.id).status == 2
    )
