"""Quotes in a free-code answer are located, sent back once, and otherwise flagged."""

import pytest

from tests.support.firm import pdf_of
from tests.support.programmer import citing, finish, repl

pytestmark = pytest.mark.slow

RIGHT = citing("Laudo em 90 dias", "Serra/licença.txt", "poço PM-01 em 90 dias")
WRONG = citing("Laudo em 60 dias", "Serra/licença.txt", "poço PM-01 em 60 dias")


def test_a_quote_that_is_not_located_goes_back_and_is_repaired(programmer):
    run = programmer.ask(finish(findings=WRONG), finish(findings=RIGHT))
    assert "'poço PM-01 em 60 dias' is not in Serra/licença.txt" in programmer.told(2)
    assert [(finding.statement, finding.flags) for finding in run.findings] == [("Laudo em 90 dias", ())]


def test_it_goes_back_only_once_and_stays_flagged(programmer):
    run = programmer.ask(finish(findings=WRONG + RIGHT))
    assert (run.status, len(programmer.turns), run.unsupported) == ("complete", 2, False)
    assert [finding.flags for finding in run.findings] == [(), ("unsupported", "quote_not_found")]
    assert run.findings[1].citations[0].status == "not_found"


def test_the_first_answer_stands_if_no_repair_comes(programmer):
    run = programmer.ask(finish("Um.", WRONG), "Não sei.")
    assert (run.status, run.conclusion, run.unsupported, len(run.findings)) == ("complete", "Um.", True, 1)
    assert len(programmer.turns) == 4


def test_deleting_the_finding_is_no_repair(programmer):
    run = programmer.ask(finish("Duas.", WRONG + RIGHT), finish("Duas.", RIGHT))
    assert [finding.flags for finding in run.findings] == [(), ("unsupported", "quote_not_found", "dropped")]


def test_a_final_in_prose_keeps_its_words_through_the_repair(programmer):
    first = repl(f"answer['findings'] = {WRONG}") + "\nFINAL(Um prazo.)"
    run = programmer.ask(first, repl(f"answer['findings'] = {RIGHT}\nanswer['ready'] = True"))
    assert (run.conclusion, run.findings[0].located) == ("Um prazo.", True)


def test_a_quote_of_a_word_or_so_is_flagged(programmer):
    run = programmer.ask(finish(findings=citing("Vencida", "Serra/recibo.txt", "poço")))
    assert run.findings[0].flags == ("short_quote",)


def test_findings_of_the_wrong_shape_are_kept_and_flagged(programmer):
    shapes = ["solto", {"item": 4}, {"statement": "s", "citations": ["sem documento", {"doc": 3}]}, 7]
    run = programmer.ask(finish(findings=shapes))
    assert [finding.statement for finding in run.findings] == ["solto", '{"item": 4}', "s", "7"]
    assert all("unsupported" in finding.flags for finding in run.findings)


def test_what_the_product_wrote_into_the_context_is_no_evidence(programmer):
    made_up = citing("a", "Serra/dados.bin", "unreadable document") + citing(
        "b", "Serra/recibo.txt", "site=Serra"
    )
    assert not any(finding.located for finding in programmer.ask(finish(findings=made_up)).findings)


def test_doubts_about_a_located_quote_are_flagged(programmer):
    doubtful = citing("Vence em 09/04/2024", "Serra/licença.txt", "em 90 dias") + citing(
        "Hidrômetro", "Serra/licença.txt", "instalar o hidrometro"
    )
    run = programmer.ask(finish(findings=doubtful))
    assert [finding.flags for finding in run.findings] == [("number_not_in_quotes",), ("approximate",)]


def test_a_quote_may_run_over_a_page_mark_and_identical_files_count_once(programmer, firm):
    pdf = pdf_of("Plantar as mudas", "em 45 dias.")
    firm.load({"Serra/a.pdf": pdf, "Serra/b.pdf": pdf})
    both = [citing("Mudas", f"Serra/{name}.pdf", "as mudas\n[page 2]\nem 45 dias")[0] for name in "ab"]
    (finding,) = programmer.ask(finish(findings=both)).findings
    assert [box.page for box in finding.citations[0].boxes] == [1, 2]


@pytest.mark.parametrize(
    ("statement", "foreign"),
    [
        ("Em 2 de maio de 2024, a LO 412/2025 deu 90 dias", None),
        ("Ofício de 02/05/2024, do ano de 2024", None),
        ("São 90 dias, até 31/07/2024, ou 3 meses", "31/07/2024; 3"),
        ("São 5 dias, desde 05/02/2024", "5; 05/02/2024"),
    ],
)
def test_a_flag_names_the_number_and_the_document_s_own_date_is_not_one(programmer, firm, statement, foreign):
    firm.load({"Serra/LO 412-2025.txt": "Enviar o laudo em 90 dias."})
    firm.workspace.corpus.correct(["Serra/LO 412-2025.txt"], {"date": "2024-05-02"})
    run = programmer.ask(finish(findings=citing(statement, "Serra/LO 412-2025.txt", "laudo em 90 dias")))
    assert run.findings[0].flags == (("number_not_in_quotes",) if foreign else ())
    assert (f"Not in the quotes: {foreign}." in firm.command("show", run.id).out) == bool(foreign)
