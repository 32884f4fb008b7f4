"""Direct answers from a recipe's rows: only those asked about count, and doubt is never taken for a no."""

from datetime import date

import pytest

from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.readings import fields, reader
from tests.support.signing import PASSPHRASE
from veredas_desktop import Request
from veredas_desktop.i18n.language import Language

pytestmark = pytest.mark.slow


def licence(*rows, number=7, expires="03/02/2030"):
    head = f"LICENÇA DE OPERAÇÃO Nº {number}/2025\nEmissão: 03/02/2025\nValidade: {expires}"
    return "\n".join(
        [head, "Item | Descrição | Prazo", *rows, "* Os prazos são contados da emissão da licença."]
    )


FILES = {
    "Mina/LO 7-2025.txt": licence(
        "1 | Apresentar estudo de ruído noturno. | 30 dias",
        "2 | Apresentar inventário da fauna aquática. | 60 dias",
        "3 | Apresentar plano de fechamento da cava. | 21 meses",
        "4 | Apresentar auditoria ambiental externa. | 36 meses",
        "5 | Manter a aspersão das vias. | Durante a vigência da licença",
    ),
    "Mina/Protocolo 1-2025.txt": "RECIBO DE PROTOCOLO\nLicença: LO 7/2025\nData do protocolo: 20/02/2025\n"
    "Referência | Documento entregue\nCondicionante 1 | Estudo de ruído noturno",
}
SHEET = """Ponto;Data da coleta;Parâmetro;Resultado;Unidade;Limite
PM-01;10/03/2025;Manganês;0,40;mg/L;0,10
PM-01;10/03/2026;Manganês;0,05;mg/L;0,10
PM-02;10/03/2026;Ferro;0,90;mg/L;0,30
PM-02;10/03/2026;Chumbo;0,001;mg/L;0,01
"""


@pytest.fixture
def ask(firm, server):
    def asking(question, files=FILES):
        firm.load(files)
        server.script = reader()
        request = Request(question=question, recipe="auto", as_of=date(2026, 9, 30))
        return firm.workspace.ask(firm.workspace.plan(request))

    return asking


def said(run):
    return " ".join(map(Language().say, run.result.parts))


def items(run):
    by_id = {finding.id: finding for finding in run.findings}
    return [fields(by_id[key]).get("item") for key in run.result.findings]


def test_only_the_rows_of_the_period_answer_and_need_a_decision(ask, firm):
    run = ask("O que vence nos próximos 90 dias?")
    assert said(run).startswith("1 upcoming, from 30/09/2026 to 29/12/2026")
    assert (items(run), run.undecided, sum(finding.outside for finding in run.findings)) == (["3"], 1, 5)
    firm.workspace.decide(run.id, run.result.findings[0], "confirm", by="Ana")
    firm.workspace.add_reviewer("Ana", PASSPHRASE)
    assert firm.workspace.sign(run.id, by="Ana", passphrase=PASSPHRASE).by == "Ana"


def test_a_correction_moves_a_row_into_or_out_of_the_answer(ask, firm):
    run = ask("Quantas condicionantes estão vencidas?")
    assert (run.result.value, items(run)) == (1, ["2"])
    met = next(finding for finding in run.findings if finding.state == "met")
    firm.workspace.review.correct_finding(run.id, met.id, by="Ana", state="overdue", reason="Recibo de outra")
    assert firm.workspace.run(run.id).result.value == 2
    firm.workspace.review.correct_finding(
        run.id, run.result.findings[0], by="Ana", state="met", reason="Entregue"
    )
    assert items(firm.workspace.run(run.id)) == ["1"]


def test_a_count_is_of_obligations_and_gives_their_occurrences(ask):
    files = {"Mina/LO 7-2025.txt": licence("1 | Apresentar relatório de emissões. | Semestralmente")}
    run = ask("Quantas condicionantes estão vencidas?", files)
    assert (run.result.value, len(run.result.findings)) == (1, 3)
    assert said(run).startswith("1 obligation, in 3 occurrences")


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("Há condicionantes vencidas?", "yes"),
        ("As condicionantes foram cumpridas?", "no"),
        ("Alguma condicionante foi cumprida?", "yes"),
        ("A condicionante 1 foi cumprida?", "yes"),
        ("A condicionante 2 foi cumprida?", "no"),
        ("As condicionantes 1 e 9 foram cumpridas?", "cannot_tell"),
        ("Havia condicionantes vencidas em 30/06/2026?", "cannot_tell"),
        ("Alguma condicionante foi entregue em fevereiro de 2025?", "yes"),
        ("Alguma condicionante vence em 2025?", "yes"),
        ("A condicionante 9 foi cumprida?", "cannot_tell"),
        ("A condicionante de ruído está vencida?", "no"),
        ("A condicionante de fauna está vencida?", "yes"),
        ("A condicionante de barragem está vencida?", "cannot_tell"),
        ("Há condicionantes importantes vencidas?", "cannot_tell"),
        ("A licença está vencida?", "no"),
    ],
)
def test_yes_or_no(ask, question, verdict):
    assert ask(question).result.value == verdict


def test_a_row_that_could_not_be_worked_out_forbids_a_no(ask):
    files = {
        "Mina/LO 7-2025.txt": licence(
            "1 | Apresentar o laudo. | 30 dias após o início das obras de 2019",
            "3 | Manter as vias. | Sempre",
        )
    }
    run = ask("Há condicionantes vencidas?", files)
    assert run.result.value == "cannot_tell"
    assert [finding.awaits_decision for finding in run.findings if finding.unsure] == [True]


def test_an_expired_licence_is_said_first(ask):
    files = {"Mina/LO 7-2025.txt": licence("1 | Manter as vias. | Durante a vigência", expires="03/02/2026")}
    assert said(ask("Quais são as condicionantes?", files)).startswith("Warning: Mina")


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Quantos resultados ficaram acima do limite?", 2),
        ("Quantos resultados ficaram acima do limite em 2026?", 1),
        ("How many manganese results exceeded the limit?", 1),
        ("Quantos resultados do PM-2 passaram do limite?", 1),
        ("O chumbo passou do limite?", "no"),
        ("O manganês passou do limite em 2026?", "no"),
        ("O manganês passou do limite em 2024?", "cannot_tell"),
        ("O chumbo e o mercúrio estão dentro do limite?", "cannot_tell"),
        ("Quantos resultados de mercúrio passaram do limite?", None),
        ("O mercúrio passou do limite?", "cannot_tell"),
        ("Todos os resultados estão dentro do limite?", "no"),
    ],
)
def test_results(ask, question, value):
    assert ask(question, {"Mina/resultados.csv": SHEET}).result.value == value


def test_a_saved_plan_keeps_nothing_that_was_understood_from_its_question(firm):
    firm.load({"Mina/resultados.csv": SHEET})
    firm.command("plan", "O chumbo passou do limite?", "--recipe", "auto", "--save", "p")
    run = firm.command("ask", "O ferro passou do limite?", "--plan", "p", "--yes", "--json").json
    assert (run["understood"]["parameters"], run["result"]["value"]) == (["ferro"], "yes")
