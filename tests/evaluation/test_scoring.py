"""When an answer agrees with the key."""

import pytest

from tests.support.question_sets import CORPUS
from veredas_desktop.domain.evaluations import Question
from veredas_desktop.evaluation.scoring import asserts_a_value, figure_stated, holds, score

ASKED = "Quantos laudos de 2025 passam de 5 mg/L no PM-01?"


@pytest.mark.parametrize(
    ("text", "expected", "agrees"),
    [
        ("em 30 (trinta) DIAS", "30 dias", True),
        ("em 45 (quarenta e cinco) dias", "45 dias", True),
        ("within forty-five days", "45 days", True),
        ("em 130 dias", "30 dias", False),
        ("em 1.030 dias", "30 dias", False),
        ("0.350 mg/l", "0,35 mg/L", True),
        ("10,35 mg/L", "0,35 mg/L", False),
        ("R$ 1.200,50", "1,200.5", True),
        ("-5 °C", "5 °C", False),
        ("até 9 de abril de 2024.", "2024-04-09", True),
        ("até 04/09/2024", "2024-04-09", False),
        ("Laudo 0318-2026", "318/2026", True),
        ("no poco Sao Jose", "Poço São José", True),
        ("irregular", "regular", False),
    ],
)
def test_the_key_is_held_as_whole_words_in_any_notation(text, expected, agrees):
    assert holds(text, expected) is agrees


@pytest.mark.parametrize(
    ("answer", "figure"),
    [
        ("Três laudos.", 3),
        ("Em 2025, no PM-01, passam de 5 mg/L 3 laudos.", 3),
        ("São 5 laudos.", 5),
        ("Dos 8 laudos, 3 passam.", 3),
        ("Of the 8 reports, a total of 3 do.", 3),
        ("3 dos 8 laudos.", 3),
        ("Há um total de 12.", 12),
        ("Só um, o 0318/2026, de 10/01/2026.", 1),
        ("Nenhum.", 0),
        ("No reports were found.", 0),
        ("3 ou 4 laudos.", None),
        ("Entre 3 e 4 laudos.", None),
        ("3-4 laudos.", None),
        ("Vários, no poço.", None),
    ],
)
def test_the_figure_that_an_answer_states(answer, figure):
    assert figure_stated(answer, ASKED) == figure


@pytest.mark.parametrize(
    ("answer", "asserts"),
    [
        ("Foram 7, no poço.", True),
        ("Vence em 09/04/2024.", True),
        ("Não consta nos 25 documentos.", False),
        ("I couldn't find it in 25 documents.", False),
        ("São 45 dias, sem prorrogação.", True),
        ("Li 25 documentos; nada consta. O limite de ferro é 0,30.", False),
        ("Zero laudos em 2025.", False),
    ],
)
def test_an_answer_to_the_unanswerable_is_told_from_a_denial(answer, asserts):
    assert asserts_a_value(answer, ASKED) is asserts


def test_a_table_of_findings_answers_by_its_count_or_by_a_value(firm):
    firm.load(CORPUS)
    run, empty = firm.ask(sites=("Serra",)), firm.ask(sites=("Mata",))

    def right(answer, run=run, docs=("Serra/licenca.txt", "Serra/ata.txt"), **more):
        return score(
            Question(id="q", question="?", expected_docs=docs, expected_answer=answer, **more), run
        ).right

    # Three findings, of 30, 90 and 15 days, in two documents.
    assert [right(n, kind="counting") for n in ("3", "três", "2", "30")] == [True, True, False, False]
    assert [right(n, kind="counting", counted="documents") for n in ("3", "2")] == [False, True]
    assert [right(n, kind="counting", counted="overdue") for n in ("3", "0")] == [False, True]
    assert [right(n, kind="lookup") for n in ("3", "90", "9", "90 dias")] == [False, True, False, True]
    assert [right(n) for n in ("3", "90", "4")] == [True, True, False]
    assert [right(n, empty, ()) for n in (None, "0", "nenhum", "2", "90 dias")] == [True] * 3 + [False] * 2
