"""The direct answer: how it is read for, and how it follows the review. The model is scripted."""

import json
from datetime import date

import pytest

from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.model_server import completion, error
from veredas_desktop import Request, VeredasError
from veredas_desktop.i18n.language import Language

pytestmark = pytest.mark.slow

FILLER = "\n".join(
    f"Parágrafo {n}: as calçadas e os canteiros do pátio recebem varrição regular pela equipe."
    for n in range(60)
)
FILES = {
    "Morro Alto/outorga.txt": f"{FILLER}\nA vazão do poço é de 12 m³/h.\n{FILLER}",
    "Morro Alto/auto.txt": "Fica a empresa autuada por lançamento irregular de efluente.",
    "Lagoa Funda/memorial.txt": FILLER,
}


def reading(*answers, words=()):
    """A reader that gives, for each line with an answer's value, that answer's record."""

    def script(request):
        if not request.lines:
            return completion(request, json.dumps({"words": words}))
        lines = request.lines.items()
        return completion(
            request,
            [
                {**each, "line": n}
                for each in answers
                for n, text in lines
                if each.get("at", each["value"]) in text
            ],
        )

    return script


@pytest.fixture
def ask(firm, server):
    def asking(question, *answers, files=FILES, words=(), **parts):
        firm.load(files)
        server.script = reading(*answers, words=words)
        request = Request(question=question, recipe="auto", as_of=date(2026, 9, 30), **parts)
        return firm.workspace.ask(firm.workspace.plan(request))

    return asking


def said(run):
    return " ".join(map(Language().say, run.answer))


def test_a_lookup_reads_the_best_passages_and_answers_with_a_value(ask, server):
    run = ask("Qual a vazão do poço?", {"value": "12 m³/h", "why": "É a vazão outorgada."}, depth=2)
    assert (run.status, run.result.value, run.result.findings) == (
        "complete",
        "12 m³/h",
        (run.findings[0].id,),
    )
    assert said(run).startswith("12 m³/h (outorga.txt, page 1). The reader's reason: É a vazão outorgada.")
    assert f"The best 2 of {run.ranked.total} passages" in said(run)
    assert {entry.path for entry in run.coverage.documents if entry.by_rank} >= {"Morro Alto/auto.txt"}
    assert "Today is 2026-09-30" in server.requests[-1].text


def test_the_model_s_words_bring_up_a_passage_that_the_question_s_do_not(ask):
    answer = {"value": "Fica a empresa autuada", "says": "yes"}
    question = "Alguém foi punido por sujar as calçadas?"
    assert ask(question, answer, depth=1, search_words=()).result.value == "cannot_tell"
    run = ask(question, answer, depth=1, words=["autuada", "lançamento irregular"])
    assert (run.result.value, run.ranked.words) == ("yes", ("autuada", "lançamento irregular"))
    assert run.spend.within(run.ceiling.limit)


def test_a_failed_call_for_words_costs_the_run_nothing_else(firm, server):
    firm.load(FILES)
    answering = reading({"value": "12 m³/h"})
    server.script = lambda request: answering(request) if request.lines else error(400)
    run = firm.workspace.ask(
        firm.workspace.plan(Request(question="Qual a vazão do poço?", recipe="auto", depth=2))
    )
    assert (run.status, run.result.value) == ("complete", "12 m³/h")


def test_no_needs_a_passage_or_a_whole_reading(ask):
    partial = ask("Houve incêndio?", depth=2)
    assert partial.result.value == "cannot_tell"
    assert "Only the best 2 of" in said(partial)
    assert ask("Houve incêndio?", depth=200).result.value == "no"
    unreadable = ask("Houve incêndio?", depth=200, files={"Morro Alto/quebrado.pdf": b"%PDF-1.4 x"})
    assert unreadable.result.value == "cannot_tell"


def test_reading_further_pays_only_for_what_is_new(ask, firm):
    first = ask("Qual a vazão do poço?", {"value": "12 m³/h"}, depth=2)
    plan = firm.workspace.plan(firm.workspace.asking.read_further(first))
    assert (len(plan.reuses), sum(len(chunk.passages) for chunk in plan.chunks)) == (2, 4)
    assert firm.workspace.ask(plan).result.value == "12 m³/h"
    assert firm.workspace.asking.read_further(ask("Qual a vazão do poço?", depth=200)) is None


def test_the_answer_follows_the_review(ask, firm):
    files = {"A/a.txt": "A empresa foi multada.", "A/b.txt": "A empresa nunca foi multada."}
    answers = {"value": "A empresa foi multada", "says": "yes"}, {"value": "nunca foi multada", "says": "no"}
    run = ask("A empresa foi multada?", *answers, files=files)
    assert (run.result.value, "disagree" in said(run)) == ("cannot_tell", True)
    yes = next(finding for finding in run.findings if finding.state == "says_yes")
    firm.workspace.decide(run.id, yes.id, "reject", by="Ana", reason="Outra empresa")
    assert firm.workspace.run(run.id).result.value == "no"


def test_several_answers_are_all_given_and_a_wrong_number_is_none(ask):
    files = {"A/a.txt": "Validade: 10/03/2030", "B/b.txt": "Validade: 05/06/2031"}
    run = ask("Qual a validade?", {"value": "10/03/2030"}, {"value": "05/06/2031"}, files=files)
    assert said(run).startswith("2 different answers")
    wrong = ask(
        "Qual é a validade?", {"subject": "Validade", "value": "10/03/2039", "at": "10/03/2030"}, files=files
    )
    assert (wrong.result.value, said(wrong).startswith("Cannot tell")) == (None, True)


def test_a_small_model_reads_each_passage_alone_and_its_bare_no_is_not_taken(ask, firm, server):
    firm.use_model(profile="small")
    run = ask("O poço tem hidrômetro?", {"value": "A vazão do poço é de 12 m³/h", "says": "no"})
    assert (run.status, run.spend.calls, run.result.value) == ("complete", 6, "cannot_tell")
    assert run.findings[0].flags == ("no_not_stated",)
    assert (
        server.requests[-1].body["response_format"]["json_schema"]["schema"]["properties"]["records"][
            "maxItems"
        ]
        == 1
    )


def test_which_documents_gives_one_verdict_each(ask, firm):
    answer = {"value": "autuada por lançamento irregular", "says": "yes"}
    run = ask("Quais documentos tratam de efluente?", answer, terms=())
    assert {v.path.rpartition("/")[2]: v.verdict for v in run.result.documents} == {
        "auto.txt": "yes",
        "outorga.txt": "no",
        "memorial.txt": "no",
    }
    firm.use_model(profile="small")
    small = ask("Quais documentos tratam de efluente?", answer)
    assert [v.verdict for v in small.result.documents] == ["yes", "cannot_tell", "cannot_tell"]
    assert (small.status, said(small).startswith("1 candidate among 3")) == ("complete", True)


def test_a_count_reads_everything_and_gives_groups(ask):
    files = {"A/a.txt": "Praia Azul: imprópria\nPraia Rasa: imprópria", "B/b.txt": "Enseada: interditada"}
    run = ask(
        "Quantas praias estavam impróprias?", {"value": "imprópria"}, {"value": "interditada"}, files=files
    )
    assert (run.request.terms, run.result.value, run.result.groups) == ((), 3, (("A", 2), ("B", 1)))
    with pytest.raises(VeredasError, match="takes no depth"):
        ask("Quantas praias estavam impróprias?", files=files, depth=3)


def test_a_filter_that_saves_much_is_kept_and_makes_the_count_a_floor(ask):
    run = ask("Liste os lançamentos de efluente.", {"value": "lançamento irregular"})
    assert run.request.terms
    assert "There may be others. 2 documents were not read in full." in said(run)


def test_a_run_that_reads_nothing_is_not_complete(firm):
    firm.load(FILES)
    run = firm.ask(terms=("inexistente",))
    assert (run.status, run.reason.code) == ("partial", "ended.nothing_selected")


def test_a_ranked_run_goes_stale_only_when_its_scope_changes(ask, firm):
    run = ask("Qual a vazão do poço de Morro Alto?", {"value": "12 m³/h"}, depth=1)
    firm.load({"Lagoa Funda/nova.txt": "Vazão do poço: 3 m³/h"})
    assert not firm.workspace.run(run.id).stale
    firm.load({"Morro Alto/nova.txt": "Vazão do poço: 20 m³/h"})
    assert [change.path for change in firm.workspace.run(run.id).changes] == ["Morro Alto/nova.txt"]


def test_the_command_gives_what_was_understood_and_the_result(firm, server):
    firm.load(FILES)
    server.script = reading({"value": "12 m³/h"})
    run = firm.command("ask", "Qual a vazão?", "--document", "outorga.txt", "--yes", "--json").json
    assert (run["understood"]["kind"], run["understood"]["documents"]) == (
        "lookup",
        ["Morro Alto/outorga.txt"],
    )
    assert (run["result"]["value"], run["result"]["findings"]) == ("12 m³/h", [run["findings"][0]["id"]])
    assert run["coverage"]["out_of_scope"] == 2
    assert "lookup, yes_no" in firm.command("plan", "Qual a vazão?", "--kind", "essay").err


def test_a_capable_model_may_refine_the_plan(firm, server):
    firm.load(FILES)
    draft = {"terms": ["vazão", "outorga"], "fields": [], "kind": "lookup", "recipe": "generic"}
    server.script = lambda request: completion(request, json.dumps(draft))
    refined = firm.workspace.asking.refine(Request(question="Liste a água tirada do poço", recipe="auto"))
    assert (refined.kind, refined.search_words, refined.terms) == ("lookup", ("vazão", "outorga"), None)


def test_a_named_licence_is_read_with_its_site_s_letters_and_no_other_licence(ask):
    files = {
        "A/LO 7-2025.txt": "LICENÇA DE OPERAÇÃO 7/2025",
        "A/LO 8-2025.txt": "LICENÇA DE OPERAÇÃO 8/2025",
        "A/Ofício 1-2026.txt": "Fica suspensa a LO 7/2025.",
        "B/Ofício 2-2026.txt": "Ofício de outro empreendimento.",
    }
    run = ask("A LO 7/2025 foi suspensa?", {"value": "Fica suspensa", "says": "yes"}, files=files)
    assert [entry.path for entry in run.coverage.selected] == ["A/LO 7-2025.txt", "A/Ofício 1-2026.txt"]
    assert run.result.value == "yes"


def test_evidence_that_is_set_aside_or_unread_forbids_a_flat_answer(ask):
    files = {
        "A/Ata 1.txt": "ATA DE REUNIÃO",
        "A/nota.txt": "A empresa foi multada.",
        "B/b.txt": "Multada em 10/03/2019.",
    }
    undated, old = ({"value": text, "says": "yes"} for text in ("foi multada", "Multada em 10/03/2019"))
    assert ask("Houve multa em 2026?", old, files=files).result.value == "cannot_tell"
    assert ask("Houve multa nas atas?", undated, files=files).result.value == "cannot_tell"
    every = ask("Todas as empresas foram multadas?", undated, old, files=files, depth=1)
    assert every.result.value == "cannot_tell"
    documents = ask(
        "Quais documentos tratam de multa em 2026?", undated, files=files, terms=()
    ).result.documents
    assert {each.path: each.verdict for each in documents}["A/nota.txt"] == "cannot_tell"


@pytest.mark.parametrize("question", ["Qual a validade da licença?", "What is the validity of each licence?"])
def test_a_question_that_names_no_one_licence_is_answered_for_each(ask, firm, question):
    firm.use_model(profile="small")
    title = "LICENÇA DE OPERAÇÃO Nº {}/2024\n"
    files = {f"A/LO {n}-2024.txt": f"{title.format(n)}Validade: 0{n}/03/2031" for n in range(1, 7)}
    files["B/LO 9-2024.txt"] = f"{title.format(9)}Expira quando a obra acabar."
    files |= {f"A/ata {n}.txt": f"{n}. Falou-se da validade da licença. " * 3 for n in range(9)}
    run = ask(question, *({"value": f"0{n}/03/2031"} for n in range(1, 7)), files=files)
    assert len(run.result.findings) == 6
    assert "fits 7 documents, and there is an answer in 6" in said(run)
    assert "No answer came from LO 9-2024.txt." in said(run)


def test_each_licence_is_read_where_it_names_the_thing_asked(ask, firm):
    firm.use_model(profile="small")
    duties = "\n".join(
        f"{n}. Cumprir a licença, e renovar a licença antes do seu vencimento." for n in range(9)
    )
    text = "LICENÇA DE OPERAÇÃO Nº {0}/2024\n{1}\n{2}\nValidade: 0{0}/03/2031\n{2}\n{1}"
    files = {f"A/LO {n}-2024.txt": text.format(n, duties, FILLER) for n in range(1, 4)}
    files |= {f"A/ata {n}.txt": f"{n}. Falou-se da validade do seguro." for n in range(60)}
    run = ask("Qual a validade da licença?", *({"value": f"0{n}/03/2031"} for n in range(1, 4)), files=files)
    assert "fits 3 documents, and there is an answer in 3" in said(run)


@pytest.mark.parametrize(
    ("question", "count"),
    [("Qual a validade da licença de Morro Alto?", 1), ("Qual a validade da licença da caldeira?", 0)],
)
def test_only_a_site_may_narrow_a_question_that_is_asked_of_each_licence(ask, question, count):
    files = {f"{site}/LO.txt": f"LICENÇA DE OPERAÇÃO\n{site}" for site in ("Morro Alto", "Lagoa Funda")}
    assert len(ask(question, files=files).ranked.each_of) == count


def test_a_line_that_names_the_thing_asked_outranks_a_stray(ask, firm):
    firm.use_model(profile="small")
    files = {
        "A/licença.txt": "Renovar a licença 120 dias antes do vencimento da licença.",
        "A/x.txt": "Validade: 10/03/2031",
    }
    run = ask(
        "Qual a validade da licença?", {"value": "120 dias antes"}, {"value": "10/03/2031"}, files=files
    )
    assert (run.result.value, len(run.result.findings)) == ("10/03/2031", 2)
    assert said(run).startswith("To be checked: 10/03/2031")
    firm.workspace.decide(run.id, run.result.findings[0], "confirm", by="Ana")
    assert said(firm.workspace.run(run.id)).startswith("10/03/2031")


@pytest.mark.parametrize(
    ("question", "values", "answer"),
    [
        ("Qual o prazo do laudo?", ["fica a cargo da empresa", "noventa dias"], "noventa dias"),
        (
            "Com que frequência se envia o laudo?",
            ["fica a cargo de um técnico", "mensalmente"],
            "mensalmente",
        ),
        ("How long is the laudo kept?", ["fica a cargo da empresa"], None),
        ("Quem envia o laudo?", ["fica a cargo da empresa"], "fica a cargo da empresa"),
    ],
)
def test_a_small_model_answers_a_question_for_a_figure_only_with_one(ask, firm, question, values, answer):
    firm.use_model(profile="small")
    files = {f"A/{n}.txt": f"O prazo do laudo: {value}." for n, value in enumerate(values)}
    run = ask(question, *({"value": value} for value in values), files=files)
    assert (run.result.value, len(run.findings)) == (answer, len(values))
    if answer is None:
        firm.workspace.decide(run.id, run.findings[0].id, "confirm", by="Ana")
        assert firm.workspace.run(run.id).result.value == values[0]
