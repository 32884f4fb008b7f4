"""Each rule of the conditions recipe, on a corpus made up for it."""

import datetime

import pytest

from tests.support import in_process
from tests.support.firm import pdf_of
from tests.support.model_server import error
from tests.support.readings import ask, careful_conditions, condition, explained, fields, paths, reader
from veredas_desktop.corpus.parsers import parse_file
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import Page

pytestmark = pytest.mark.slow

LICENCE = "Mina/LO 7-2025.txt"
NOISE = "1 | Apresentar estudo de ruído noturno. | 30 dias"
FAUNA = "2 | Apresentar inventário da fauna aquática. | 60 dias"
DELIVERED = "Condicionante 1 | Estudo de ruído noturno"


def licence(
    *rows, number=7, dates="Emissão: 03/02/2025", note="* Os prazos são contados da emissão da licença."
):
    head = [
        f"LICENÇA DE OPERAÇÃO Nº {number}/2025",
        dates,
        "Validade: 03/02/2030",
        "Item | Descrição | Prazo",
    ]
    return "\n".join([*head, *(rows or [NOISE]), note])


def receipt(row=DELIVERED, date="Data do protocolo: 20/02/2025", about="Licença: LO 7/2025"):
    return f"RECIBO DE PROTOCOLO\n{about}\n{date}\nReferência | Documento entregue\n{row}"


def letter(body, date="25/02/2025"):
    return f"OFÍCIO Nº 3/2025\nData: {date}\nRef.: LO 7/2025.\n{body}"


def rows(firm, files, reading=careful_conditions, **options):
    firm.load({LICENCE: licence()} | files)
    firm.server.script = reader(reading)
    findings = [f for f in ask(firm, "conditions", **options).findings if "row" not in fields(f)]
    return sorted(findings, key=lambda f: (fields(f).get("item", "~"), fields(f).get("due", "")))


def adding(words, **record):
    def reading(lines):
        yield from careful_conditions(lines)
        yield from (condition(number, **record) for number, text in lines.items() if words in text)

    return reading


def spoiling(**changes):
    return lambda lines: (record | changes for record in careful_conditions(lines))


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (receipt(), "met"),
        (receipt(date="Protocolado em 10 de março de 2025"), "met_late"),
        (receipt(DELIVERED + ", datado de 01/03/2025", "Data do protocolo: 10/03/2025"), "met_late"),
        (receipt(date="Data do protocolo: 01/10/2026"), "overdue"),
        (receipt(about="Licença: LO 8/2025"), "overdue"),
        (receipt(about=""), "met"),
        (receipt(date=""), "undetermined"),
        (receipt("Anexo | Estudo de ruído"), "undetermined"),
        (receipt("Anexo | Planta da oficina"), "overdue"),
        (receipt(DELIVERED + " (entrega parcial)"), "undetermined"),
        (receipt("Condicionante 1 | Pedido de prorrogação do prazo"), "overdue"),
        (receipt(about="Assunto: pedido de dilação"), "undetermined"),
    ],
)
def test_what_a_receipt_proves(firm, text, state):
    [row] = rows(firm, {"Mina/doc.txt": text})
    assert row.state == state
    assert state == "overdue" or "Mina/doc.txt" in explained(row)


def test_minutes_that_claim_a_delivery_are_only_mentioned(firm):
    minutes = "ATA\nData: 01/03/2025\nO estudo da condicionante 1 foi protocolado em 20/02/2025."
    reading = adding("foi protocolado", subject="O estudo", value="20/02/2025", kind="delivery", item="1")
    [row] = rows(firm, {"Mina/Ata.txt": minutes}, reading)
    assert row.state == "overdue"
    assert "Ata.txt speaks of this condition" in explained(row)


def test_a_receipt_that_names_no_licence_settles_neither_of_two(firm):
    found = rows(firm, {"Mina/LO 8-2025.txt": licence(number=8), "Mina/Recibo.txt": receipt(about="")})
    assert [row.state for row in found] == ["undetermined"] * 2


def test_a_receipt_that_numbers_one_item_and_describes_another(firm):
    files = {LICENCE: licence(NOISE, FAUNA), "Mina/Recibo.txt": receipt("Condicionante 2 | Estudo de ruído")}
    first, second = rows(firm, files)
    assert (first.state, second.flags) == ("undetermined", ("delivery_differs",))


@pytest.mark.parametrize(
    ("text", "state", "due"),
    [
        (letter("Fica prorrogado até 15/12/2026 o prazo da condicionante 1."), "upcoming", "2026-12-15"),
        (letter("Fica prorrogado por mais 30 dias o prazo da condicionante 1."), "overdue", "2025-04-04"),
        (letter("Fica prorrogada a condicionante 1 até 15/12/2026.", "01/10/2026"), "overdue", "2025-03-05"),
        (letter("Solicitamos a prorrogação da condicionante 1 até 15/12/2026."), "overdue", "2025-03-05"),
        (letter("Fica indeferida a prorrogação da condicionante 1 até 15/12/2026."), "overdue", "2025-03-05"),
        (letter("Não foi prorrogada a condicionante 1 até 15/12/2026."), "overdue", "2025-03-05"),
        (letter("Sugerimos prorrogar a condicionante 1 até 15/12/2026."), "undetermined", "2025-03-05"),
        (letter("Ficam suspensos todos os prazos da licença."), "undetermined", "2025-03-05"),
        (letter("Fica revogada a condicionante 1."), "revoked", None),
    ],
)
def test_only_a_granted_change_applies(firm, text, state, due):
    [row] = rows(firm, {"Mina/Ofício.txt": text})
    assert (row.state, fields(row).get("due")) == (state, due)


def test_an_extension_that_the_model_missed_leaves_the_row_undetermined(firm):
    files = {"Mina/Ofício.txt": letter("Fica prorrogado até 15/12/2026 o prazo da condicionante 1.")}
    [row] = rows(
        firm, files, lambda lines: (r for r in careful_conditions(lines) if r["kind"] == "obligation")
    )
    assert row.state == "undetermined"
    assert "Ofício.txt may extend" in explained(row)


def test_a_recurrence_runs_to_its_first_date_to_come(firm):
    files = {
        LICENCE: licence("1 | Apresentar estudo de ruído noturno. | Semestralmente"),
        "Mina/Recibo 1.txt": receipt(date="Data do protocolo: 01/08/2025"),
        "Mina/Recibo 2.txt": receipt(date="Data do protocolo: 20/02/2026"),
    }
    found = rows(firm, files)
    assert [row.state for row in found] == ["met", "met_late", "overdue", "upcoming"]
    assert [row.flags for row in found[:2]] == [(), ("occurrence_assumed",)]


@pytest.mark.parametrize(
    "note", ["* Prazos contados da publicação.", "* Os prazos têm termo inicial na posse."]
)
def test_no_start_date_means_undetermined(firm, note):
    [row] = rows(firm, {LICENCE: licence(note=note)})
    assert (row.state, fields(row).get("due")) == ("undetermined", None)


def test_a_publication_in_another_document_starts_the_count(firm):
    files = {
        LICENCE: licence(note="* Prazos contados da publicação."),
        "Mina/Extrato.txt": "A licença LO 7/2025 foi publicada na edição de 10/02/2025.",
    }
    [row] = rows(firm, files, adding("edição", subject="LO", value="10/02/2025", kind="published"))
    assert (fields(row)["due"], paths(row, "start")) == ("2025-03-12", {LICENCE, "Mina/Extrato.txt"})
    assert row.flags == ("date_unlabelled",)


def test_an_opinion_that_restates_a_condition_adds_no_row(firm):
    opinion = f"PARECER Nº 2/2025\nData: 10/01/2025\nItem | Descrição | Prazo\n{NOISE}"
    [row] = rows(firm, {"Mina/Parecer.txt": opinion})
    assert row.citations[0].path == LICENCE
    assert "Parecer.txt states this condition again" in explained(row)


def test_an_opinions_annex_counts_from_the_licence_that_adopts_it(firm):
    files = {
        LICENCE: "LICENÇA DE OPERAÇÃO Nº 7/2025\nEmissão: 03/02/2025\nVale o anexo do Parecer nº 2/2025.",
        "Mina/Parecer.txt": f"PARECER Nº 2/2025\nEmissão: 10/01/2025\nItem | Descrição | Prazo\n{NOISE}",
        "Mina/Recibo.txt": receipt(),
    }
    [row] = rows(firm, files)
    assert (row.state, fields(row)["due"], row.flags) == ("met", "2025-03-05", ("start_assumed",))


def test_a_gap_in_the_numbering_is_a_row(firm):
    found = rows(firm, {LICENCE: licence(NOISE, "3" + FAUNA[1:])})
    assert [(row.state, row.flags) for row in found][1] == ("undetermined", ("numbering_gap",))


@pytest.mark.parametrize(
    ("path", "content", "state"),
    [
        ("Mina/Cópia.pdf", pdf_of("x", password="p"), "undetermined"),
        ("Cópia.pdf", pdf_of("x", password="p"), "undetermined"),
        ("Mina/Cópia 2025-02-20.pdf", pdf_of("x", password="p"), "undetermined"),
        ("Mina/Cópia 2019-02-20.pdf", pdf_of("x", password="p"), "overdue"),
        ("Porto/Cópia.pdf", pdf_of("x", password="p"), "overdue"),
        ("Mina/Recibo.txt", "Entrega feita em 20/02/2025.", "undetermined"),
        ("Mina/Nota.txt", "O prazo foi prorrogado em 20/02/2025.", "undetermined"),
        ("Mina/Nota.txt", "Choveu em 20/02/2025.", "overdue"),
    ],
    ids=range(8),
)
def test_a_document_that_was_not_read_could_be_the_proof(firm, path, content, state):
    [row] = rows(firm, {path: content}, terms=("ruído",))
    assert row.state == state
    assert (path in explained(row)) == (state == "undetermined")
    assert row.searched


def test_a_failed_call_leaves_nothing_overdue(firm):
    firm.load({LICENCE: licence(), "Mina/Recibo.txt": receipt("Anexo | Papéis", "Recebido em 20/02/2025")})
    firm.server.script = lambda request: error(400)
    assert [row.state for row in ask(firm, "conditions").findings] == ["valid", "undetermined"]


def test_a_row_is_upcoming_on_its_last_day(firm):
    [row] = rows(firm, {}, as_of=datetime.date(2025, 3, 5))
    assert row.state == "upcoming"


def test_a_fragment_of_a_deadline_is_never_counted(firm):
    files = {LICENCE: licence("1 | Pedir a renovação. | 90 dias antes do vencimento")}
    [row] = rows(firm, files, spoiling(value="90 dias"))
    assert (row.state, fields(row)["due"]) == ("upcoming", "2029-11-05")


@pytest.mark.parametrize(
    ("reading", "flags"),
    [
        (spoiling(value="300 dias"), ("reading_corrected",)),
        (spoiling(kind="delivery"), ()),
        (spoiling(kind="obligation"), ("row_skipped",)),
        (spoiling(item="9"), ()),
        (lambda lines: [], ("row_skipped",)),
        (adding("30 dias", subject="Estudo do ruído", value="30 dias"), ()),
    ],
)
def test_a_wrong_reading_of_a_table_changes_no_date(firm, reading, flags):
    [row] = rows(firm, {"Mina/Recibo.txt": receipt()}, reading)
    assert (row.state, fields(row)["due"], row.flags) == ("met", "2025-03-05", flags)


def test_an_invented_line_is_a_flagged_row(firm):
    found = rows(firm, {}, lambda lines: [*careful_conditions(lines), condition(99, "Plantar", "10 dias")])
    assert [(row.state, row.flags) for row in found] == [("overdue", ()), ("undetermined", ("not_found",))]


PROSE = """LICENÇA DE OPERAÇÃO Nº 7/2025
Cidade Nova, 3 de fevereiro de 2025
VALIDADE: 03/02/2030
CONDICIONANTES
1 - Apresentar o estudo de ruído noturno, com a anotação de responsabilidade
técnica. Prazo: 30 dias;
2 - Requerer a renovação desta licença com antecedência mínima de 120
dias da expiração de seu prazo de validade.
3 - Cercar a lagoa em 45 dias.
4 - Pintar os tanques em 50 dias."""


def test_conditions_in_prose(firm):
    def reading(lines):
        yield condition(6, "estudo de ruído", "30 dias")
        yield condition(7, "Requerer a renovação", "120 dias", also=[8])
        yield condition(9, "Cercar a lagoa", "15 dias")

    found = rows(firm, {LICENCE: PROSE}, reading)
    assert [(row.state, fields(row).get("due"), *row.flags[:1]) for row in found] == [
        ("overdue", "2025-03-05", "start_assumed"),
        ("upcoming", "2029-10-06"),
        # No reading stands for these two, so the page's one deadline is used, under a flag.
        ("overdue", "2025-03-20", "reading_corrected"),
        ("overdue", "2025-03-25", "row_skipped"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "RECIBO\nData: 20/02/2025\nRecebemos o estudo de ruído noturno.",
        letter("Fica prorrogado até 15/12/2026 o prazo do estudo de ruído noturno."),
    ],
    ids=["delivery", "extension"],
)
def test_prose_with_no_item_number_that_the_model_missed(firm, text):
    [row] = rows(firm, {"Mina/doc.txt": text})
    assert row.state == "undetermined"


def test_a_receipt_with_a_page_nobody_could_read_still_proves(firm, monkeypatch):
    text = "RECIBO\nData do protocolo: 20/02/2025\n" + DELIVERED
    pages = (Page(1, text), Page(2, "", unread=True))
    partial = Extraction("pdf", DocumentStatus.PARTIAL, pages, message("warning.illegible", page=2))
    monkeypatch.setattr(
        in_process, "parse_file", lambda data: partial if data == b"scan" else parse_file(data)
    )
    [row] = rows(firm, {"Mina/Recibo.pdf": b"scan"})
    assert row.state == "met"


def test_a_date_that_the_model_took_for_a_deadline_is_never_overdue(firm):
    reading = adding("Reunião de", subject="Reunião", value="01/03/2025")
    found = rows(firm, {"Mina/Ata.txt": "Reunião de 01/03/2025.\nFalou-se da licença."}, reading)
    assert (found[1].state, found[1].flags) == ("undetermined", ("not_imposed",))
