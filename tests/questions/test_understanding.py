"""What code takes from a typed question, before any model is called."""

from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.in_process import PoolWithoutProcesses
from veredas_desktop import Request, VeredasError, Workspace
from veredas_desktop.questions.periods import take_period
from veredas_desktop.questions.phrase import Phrase

TODAY = date(2026, 9, 30)
FILES = {
    "Morro Alto/Licenças/LO 077-2024.txt": "LICENÇA DE OPERAÇÃO nº 077/2024\nCondicionantes",
    "Morro Alto/Licenças/scan0001.txt": "LICENÇA DE INSTALAÇÃO\nLI nº 15/2021\nCondicionantes",
    "Morro Alto/Atas/Ata de reunião 2026-03-10.txt": "ATA DE REUNIÃO de 10/03/2026",
    "Lagoa Funda/Laudos/Laudo 0045-2026.txt": "RELATÓRIO DE ENSAIO 0045/2026",
    "Lagoa Funda/memorial.txt": "A fábrica conta com 45 funcionários. Foram visitadas 12 nascentes.",
}


@pytest.fixture(scope="module")
def understand(tmp_path_factory):
    root = tmp_path_factory.mktemp("understanding")
    for path, text in FILES.items():
        (root / "documents" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "documents" / path).write_text(text, "utf-8")
    with Workspace(root / "workspace") as workspace, pytest.MonkeyPatch.context() as patch:
        patch.setattr("veredas_desktop.workspace.corpus.ParserPool", PoolWithoutProcesses)
        workspace.ingest(root / "documents")
        yield lambda question, **parts: workspace.asking.understand(
            Request(**{"question": question, "recipe": "auto", "as_of": TODAY, **parts})
        )


KINDS = {
    "lookup": [
        "Qual a validade da licença?",
        "Quando vence a licença?",
        "Quem é o responsável técnico?",
        "Para onde vai o lodo da estação?",
        "Quantos dias antes se pede a renovação?",
        "Quantos funcionários a empresa tem?",
        "O que acontece se a condicionante for descumprida?",
        "Qual a multa por licença vencida?",
        "Se a amostra passar do limite, quem é avisado?",
        "A água do poço é potável ou industrial?",
        "What is the flow of the well?",
        "How often must the filters be changed?",
        "By when must the fee be paid?",
        "vazão outorgada",
    ],
    "yes_no": [
        "Houve multa ou advertência?",
        "A empresa tem que avisar quando houver acidente?",
        "É permitido lançar acima do limite?",
        "O órgão sabia que a barragem vazava?",
        "Is there any mention of a spill?",
        "Did the agency say when it would visit?",
    ],
    "count": ["Quantas nascentes secaram?", "How many meetings were held?", "Qual o número de vistorias?"],
    "list": [
        "Liste os fornecedores.",
        "Quais são as penalidades para quem descumpre condicionante?",
        "Quais são os equipamentos?",
        "What are the permitted uses?",
        "Que espécies foram plantadas?",
    ],
    "documents": [
        "Em quais documentos aparece o poço?",
        "Which contracts allow subletting?",
        "Que atas falam de poeira?",
    ],
}


@pytest.mark.parametrize(
    ("kind", "question"), [(kind, each) for kind, some in KINDS.items() for each in some]
)
def test_a_question_that_passages_answer(understand, kind, question):
    request = understand(question)
    assert (request.kind, request.recipe) == (kind, "generic")


@pytest.mark.parametrize(
    ("question", "kind", "recipe", "states"),
    [
        ("Quais são as condicionantes?", "list", "conditions", ()),
        ("Há condicionantes em atraso?", "yes_no", "conditions", ("overdue",)),
        ("Quantas condicionantes não foram cumpridas?", "count", "conditions", ("overdue",)),
        ("Quais obrigações foram entregues fora do prazo?", "list", "conditions", ("met_late",)),
        ("Which licence conditions are past due?", "list", "conditions", ("overdue",)),
        ("Gostaria de saber se há condicionantes vencidas", "yes_no", "conditions", ("overdue",)),
        ("condicionantes que Morro Alto cumpriu fora do prazo", "list", "conditions", ("met_late",)),
        ("What's coming due?", "list", "conditions", ("upcoming",)),
        ("Which obligations are overdue?", "list", "conditions", ("overdue",)),
        ("How many conditions were met on time?", "count", "conditions", ("met",)),
        ("Quando vence a condicionante 4?", "lookup", "conditions", ("upcoming",)),
        ("Quais análises ultrapassaram o VMP?", "list", "exceedances", ("violates",)),
        ("Quais laudos têm resultado acima do limite?", "list", "exceedances", ("violates",)),
        ("Did any sample exceed the lead limit?", "yes_no", "exceedances", ("violates",)),
        ("Todos os resultados estão dentro do padrão?", "yes_no", "exceedances", ("complies",)),
        ("Quais excedências ficaram sem notificação?", "list", "cross", ("result_unmatched",)),
        ("Which exceedances led to a notice?", "list", "cross", ("paired",)),
    ],
)
def test_a_question_that_a_recipe_computes(understand, question, kind, recipe, states):
    request = understand(question)
    assert (request.kind, request.recipe, request.states, request.not_applied) == (kind, recipe, states, ())


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("nos próximos 90 dias", "2026-09-30", "2026-12-29"),
        ("nos próximos cento e vinte dias", "2026-09-30", "2027-01-28"),
        ("within two weeks", "2026-09-30", "2026-10-14"),
        ("in the next 5 months", "2026-09-30", "2027-02-28"),
        ("nos últimos 12 meses", "2025-09-30", "2026-09-30"),
        ("há mais de 30 dias", None, "2026-08-30"),
        ("no mês que vem", "2026-10-01", "2026-10-31"),
        ("next year", "2027-01-01", "2027-12-31"),
        ("no ano passado", "2025-01-01", "2025-12-31"),
        ("neste trimestre", "2026-07-01", "2026-09-30"),
        ("até o fim do ano", None, "2026-12-31"),
        ("by the end of 2028", None, "2028-12-31"),
        ("até 15/11/2026", None, "2026-11-15"),
        ("antes de 2025", None, "2024-12-31"),
        ("desde março de 2024", "2024-03-01", None),
        ("after May 2025", "2025-06-01", None),
        ("no segundo semestre de 2025", "2025-07-01", "2025-12-31"),
        ("in Q1 2026", "2026-01-01", "2026-03-31"),
        ("entre 2023 e 2025", "2023-01-01", "2025-12-31"),
        ("de janeiro a março de 2025", "2025-01-01", "2025-03-31"),
        ("between 01/02/2026 and 10/02/2026", "2026-02-01", "2026-02-10"),
        ("entre março e julho de 2025", "2025-03-01", "2025-07-31"),
        ("agosto/2026", "2026-08-01", "2026-08-31"),
        ("de hoje até o fim do ano", "2026-09-30", "2026-12-31"),
        ("da LO 12/2019", None, None),
        ("acima de 2000 litros", None, None),
        ("com 1950 m³", None, None),
        ("vencem até março", None, "2027-03-31"),
        ("vencem em mais de 90 dias", "2026-12-30", None),
        ("em 2024 e 2025", "2024-01-01", "2025-12-31"),
        ("that may be late", None, None),
    ],
)
def test_periods(words, since, until):
    period, further = take_period(Phrase(f"Quais {words}?"), TODAY)
    assert ([day and day.isoformat() for day in period[:2]], further) == ([since, until], [])


@given(st.integers(1, 9999), st.dates(date(1990, 1, 1), date(2100, 1, 1)))
def test_the_next_days_are_counted_from_the_reference_date(days, today):
    period, _ = take_period(Phrase(f"nos próximos {days} dias"), today)
    assert period[:2] == (today, today + timedelta(days))


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Quem assinou a LO 77/2024?", "LO 077-2024.txt"),
        ("Qual a validade da licença de operação nº 077/24?", "LO 077-2024.txt"),
        ("Qual o objeto da LI 15/2021?", "scan0001.txt"),
        ("Who signed lab report 0045/2026?", "Laudo 0045-2026.txt"),
        ("Quem presidiu, na ata de 10/03/2026?", "Ata de reunião 2026-03-10.txt"),
        ("O que diz memorial.txt sobre as nascentes?", "memorial.txt"),
    ],
)
def test_a_named_document(understand, question, name):
    request = understand(question)
    assert ([path.rpartition("/")[2] for path in request.documents], request.not_applied) == ([name], ())


def test_a_named_licence_brings_its_site(understand):
    assert understand("Houve multa ligada à LO 077/2024?").related
    assert understand("Quais documentos citam a LO 077/2024?").documents == ()
    request = understand("Quais condicionantes da LO 077/2024 estão vencidas?")
    assert (request.sites, request.since, request.not_applied) == (("Morro Alto",), None, ())


@pytest.mark.parametrize(
    ("question", "ignored"),
    [
        ("Quem assinou a LO 999/2020?", ("LO 999/2020",)),
        ("Quais condicionantes importantes estão vencidas?", ("importantes",)),
        ("Algum poço passou do limite de ferro?", ("poço",)),
        ("Quantas condicionantes venceram em 2022 e 2024?", ("2024",)),
        ("Quantas licenças estão vigentes em 2026?", ("2026",)),
        ("Quantas condicionantes venceram em 2020 ou em 2024?", ("2024",)),
        ("Quais são as metas, segundo o parecer?", ("parecer",)),
    ],
)
def test_what_cannot_be_applied_is_named(understand, question, ignored):
    assert understand(question).not_applied == ignored


def test_what_the_reviewer_clears_is_named_too(understand):
    request = understand("Quais condicionantes venceram em 2025?", states=(), any_date=True)
    assert (request.states, request.since, request.not_applied) == ((), None, ("venceram", "2025"))


def test_parameters_points_types_and_exclusions(understand):
    request = understand("Quantos resultados de chumbo ou ferro no PM-02 ficaram acima do limite?")
    assert (request.parameters, request.items) == (("chumbo", "ferro"), ("PM-02",))
    assert understand("Exceto Morro Alto, a Lagoa Funda foi multada?").sites == ("Lagoa Funda",)
    assert understand("Houve multa, pelo menos em Morro Alto?").sites == ("Morro Alto",)
    assert understand("Quais paradas duraram mais de 30 dias?").until is None
    assert understand("O que se decidiu nas atas?").types == ("minutes",)
    assert understand("O que está vencido, exceto em Morro Alto?").sites == ("Lagoa Funda",)
    assert understand("Quantos empreendimentos têm condicionantes vencidas?").counted == "sites"


def test_a_named_recipe_alone_applies_nothing_and_says_so(understand):
    request = understand("O que vence nos próximos 90 dias?", recipe="conditions")
    assert (request.kind, request.until, request.not_applied) == (None, None, ("próximos 90 dias",))


@pytest.mark.parametrize(
    "parts",
    [
        {"states": ("overdue",)},
        {"recipe": "conditions", "states": ("late",)},
        {"documents": ("x.pdf",)},
        {"types": ("x",)},
        {"recipe": "conditions", "types": ("licence",)},
        {"recipe": "conditions", "subject": "x"},
    ],
)
def test_a_part_that_nothing_could_meet_is_refused(understand, parts):
    with pytest.raises(VeredasError):
        understand("Qual a vazão?", **parts)


WORDS = """quais qual quantos condicionantes licença vencidas limite acima do de até 2026 próximos 0 90 dias
LO 077/2024 Morro Alto exceto ? , ( ß İ semestre 6º 13/2026 nas atas""".split()


@settings(max_examples=150)
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=12))
def test_understanding_again_changes_nothing(understand, words):
    once = understand(" ".join(words))
    assert understand(**dict(once)) == once
