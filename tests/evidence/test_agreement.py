import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veredas_desktop.domain.findings import Citation, Finding, Span
from veredas_desktop.evidence.agreement import Gist, paired


@pytest.mark.parametrize(
    ("one", "other", "difference"),
    [
        ("A condicionante 4 está vencida.", "Condicionante 04 (laudo) em atraso desde 09/04/2024", None),
        ("A condicionante 4 não foi cumprida", "Condition 4 is overdue", None),
        ("Prazo: 09/04/2024", "O prazo é 9 de abril de 2024", None),
        ("Ferro: 0,40 mg/L", "ferro 0.4 mg/L", None),
        ("Três prazos", "Há 3 prazos.", None),
        ("Laudo no poço em 90 dias", "Laudo: 90 dias", None),
        ("A condicionante 4 está vencida", "A condicionante 4 foi cumprida", "verdict"),
        ("A condicionante 4 está vencida", "A condicionante 4 não está vencida", "verdict"),
        ("Laudo entregue", "Laudo entregue com atraso", "verdict"),
        ("Vence em 09/04/2024", "Vence em 10/04/2024", "date"),
        ("Volume de 1.500 L", "Volume de 1,5 L", "number"),
        ("Dois prazos", "Nenhum prazo", "number"),
        ("Um prazo", "Three deadlines", "number"),
        ("A responsável é Marta", "A responsável é Joana", "name"),
        ("Há outorga do poço", "Não há outorga do poço", "negation"),
        ("Laudo: 90 dias", "Laudo vencido", "one_verdict"),
        ("Ferro dissolvido", "Manganês total", "wording"),
    ],
)
def test_where_two_statements_part_ways(one, other, difference):
    ours, theirs = Gist.of(one), Gist.of(other)
    assert ours.difference(theirs) == theirs.difference(ours) == difference


def test_a_recipes_state_is_its_verdict():
    copied = "4 · Comprovar que o laudo foi entregue"
    assert Gist.of(copied, "overdue").difference(Gist.of("O item 4 venceu")) is None
    assert Gist.of(copied, "overdue").difference(Gist.of("O item 4 foi entregue")) == "verdict"


def finding(statement, start=None, end=None):
    spans = () if start is None else (Span(page=1, start=start, end=end),)
    cited = Citation(status="exact" if spans else "not_found", quote="", extraction="e", spans=spans)
    return Finding(id=f"{statement} {start}", statement=statement, state="found", citations=(cited,))


def test_findings_are_paired_by_their_lines_and_then_by_what_they_say():
    left = [
        finding("Ferro 0,4", 0, 50),
        finding("Zinco 2", 0, 50),
        finding("Cobre 1", 50, 90),
        finding("Sem fonte"),
    ]
    right = [finding("Zinco 2 mg/L", 30, 40), finding("Ferro 0,5", 0, 9), finding("Cobre 1", 90, 99)]
    assert paired(left, [*right, finding("sem fonte.")]) == [(0, 1, "number"), (1, 0, None), (3, 3, None)]
    assert paired([finding("Cobre 1")], right) == []


@settings(max_examples=50)
@given(st.lists(st.tuples(st.text("ab 12", max_size=8), st.integers(0, 5)), max_size=8, unique=True))
def test_an_answer_agrees_with_itself_in_any_order(items):
    findings = [finding(text, start, start + 2) for text, start in items]
    last = len(findings) - 1
    assert paired(findings, findings[::-1]) == [(at, last - at, None) for at in range(len(findings))]
