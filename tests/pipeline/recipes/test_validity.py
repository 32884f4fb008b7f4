"""A licence's validity, what it does to the conditions, and computing both again from supplied facts."""

from datetime import date

import pytest

from tests.support.firm import pdf_of
from tests.support.readings import ask, careful_conditions, condition, explained, fields, reader
from veredas_desktop.custody.signing import grounds_for_reservation

pytestmark = pytest.mark.slow

TABLE = (
    "Item | Descrição | Prazo\n1 | Enviar o laudo do forno. | Anualmente\n2 | Manter a cerca. | Permanente"
)


def licence(
    validity="Validade: 10/06/2023", title="LICENÇA DE OPERAÇÃO Nº 7/2021", issued="10/03/2021", table=TABLE
):
    return f"{title}\nEmissão: {issued}\n{validity}\n{table}"


def request(day, title="RECIBO DE PROTOCOLO\nData do protocolo", about="Licença de Operação nº 7/2021"):
    return f"{title}: {day}\nRequerimento de renovação da {about}"


def reading(lines):
    yield from careful_conditions(lines)
    for number in (number for number, text in lines.items() if text.startswith("Requerimento")):
        yield condition(number, "Requerimento de renovação", kind="renewal_request")
    for number in (number for number, text in lines.items() if "prorrogada a validade" in text):
        yield condition(number, "Fica prorrogada", "10/06/2027", kind="extension")


def run_on(firm, files, **options):
    firm.load({"Mina/a.txt": licence()} | files)
    firm.server.script = reader(reading)
    return ask(firm, "conditions", **options)


def validity(run, path="Mina/a.txt"):
    [row] = [f for f in run.findings if fields(f).get("row") == "validity" and f.citations[0].path == path]
    return row


def yearly(run):
    own = (f for f in run.findings if fields(f).get("item") == "1" and f.citations[0].path == "Mina/a.txt")
    return sorted((fields(f)["due"][:4], f.state) for f in own)


@pytest.mark.parametrize(
    ("words", "state", "expires", "renewal_due"),
    [
        ("Válida até 10 de junho de 2030", "valid", "2030-06-10", "2030-02-10"),
        ("Vigência: de 10/03/2021 a 15/12/2026", "renewal_overdue", "2026-12-15", "2026-08-17"),
        ("Esta licença é válida pelo prazo de 04 (quatro) anos.", "expired", "2025-03-10", "2024-11-10"),
        (
            "Publicação: 15/03/2021\nValidade: dois anos, a contar da publicação.",
            "expired",
            "2023-03-15",
            "2022-11-15",
        ),
        ("Validade: 15/12/2026\nRequerer a renovação 60 dias antes.", "valid", "2026-12-15", "2026-10-16"),
        ("Validade: vinte e quatro meses", "expired", "2023-03-10", "2022-11-10"),
        ("Validade: 1.460 dias", "expired", "2025-03-09", "2024-11-09"),
        ("Certificado digital ICP-Brasil válido até 10/08/2023.", "undetermined", None, None),
    ],
    ids=range(8),
)
def test_validity_comes_from_a_date_or_a_term(firm, words, state, expires, renewal_due):
    row = validity(run_on(firm, {"Mina/a.txt": licence(words)}))
    assert (row.state, fields(row).get("expires"), fields(row).get("renewal_due")) == (
        state,
        expires,
        renewal_due,
    )


LETTER = "OFÍCIO Nº 3\nData: 01/06/2024\n"
LAPSES = [("2022", "overdue"), ("2023", "overdue")]
GOES_ON = [*((str(year), "overdue") for year in range(2022, 2027)), ("2027", "upcoming")]


@pytest.mark.parametrize(
    ("files", "state", "rounds"),
    [
        ([], "expired", LAPSES),
        ([request("10/02/2023")], "extended", GOES_ON),
        ([request("11/02/2023")], "expired", LAPSES),
        ([request("10/02/2023", about="Licença de Operação nº 8/2021")], "expired", LAPSES),
        ([request("10/02/2023", about="outorga do poço")], "expired", LAPSES),
        (
            [request("10/02/2023", title="Carta\nData")],
            "undetermined",
            LAPSES + [(y, "undetermined") for y, _ in GOES_ON[2:]],
        ),
        (
            [request("10/02/2023"), f"{LETTER}Fica indeferido o pedido de renovação da LO 7/2021."],
            "expired",
            GOES_ON[:3],
        ),
        ([f"{LETTER}Fica prorrogada a validade da LO 7/2021 até 10/06/2027."], "valid", GOES_ON),
    ],
    ids=range(8),
)
def test_only_a_timely_request_extends_a_licence_and_its_recurrences(firm, files, state, rounds):
    run = run_on(firm, {f"Mina/{number}.txt": text for number, text in enumerate(files)})
    assert (validity(run).state, yearly(run)) == (state, rounds)
    [standing] = [f for f in run.findings if fields(f).get("item") == "2"]
    assert ("licence_ended" in standing.flags) == (state == "expired")


@pytest.mark.parametrize(
    ("later", "state", "flags"),
    [
        (licence("Renova a LO 7/2021.", "LICENÇA DE OPERAÇÃO Nº 9/2022", "01/02/2022"), "replaced", ()),
        (
            licence("", "LICENÇA AMBIENTAL ÚNICA Nº 9/2023", "01/02/2023"),
            "replaced",
            ("replacement_assumed",),
        ),
        (licence("", "LICENÇA DE OPERAÇÃO Nº 9/2021", "01/08/2021"), "expired", ("later_licence",)),
        (licence("", "OUTORGA Nº 9/2023", "01/02/2023"), "expired", ()),
        (licence("", "LICENÇA DE OPERAÇÃO Nº 9/2027", "01/02/2027"), "expired", ()),
    ],
    ids=range(5),
)
def test_a_later_licence_replaces_an_earlier_one(firm, later, state, flags):
    run = run_on(firm, {"Mina/b.txt": later})
    assert (validity(run).state, validity(run).flags) == (state, flags)
    assert (("2023", "overdue") in yearly(run)) == (state == "expired")


def test_a_licence_that_no_title_betrays_is_known_from_the_readers_records(firm):
    firm.load({"Mina/a.txt": f"Prefeitura\nCessa em 10/06/2023\n{TABLE}"})
    expiry = condition(2, "Cessa em", "10/06/2023", kind="expires")
    firm.server.script = reader(lambda lines: [expiry, *careful_conditions(lines)])
    row = validity(ask(firm, "conditions"))
    assert (row.state, fields(row)["expires"], row.flags) == ("expired", "2023-06-10", ("date_unlabelled",))


def test_two_copies_of_a_licence_are_one(firm):
    run = run_on(firm, {"Mina/b.txt": licence() + "\nCópia"})
    assert sorted(f.state for f in run.findings) == ["continuous", "expired", "overdue", "overdue"]


@pytest.mark.parametrize(
    ("name", "state", "reservation"),
    [
        ("Ata 2012-06-14", "expired", False),
        ("Ata 2022-06-14", "undetermined", True),
        ("Ata", "undetermined", True),
        ("LO 2012-06-14", "expired", True),
    ],
)
def test_an_unreadable_document_matters_only_where_its_date_lets_it(firm, name, state, reservation):
    run = run_on(firm, {f"Mina/{name}.pdf": pdf_of("x", password="p")})
    assert (validity(run).state, bool(grounds_for_reservation(run))) == (state, reservation)
    said = {part.code for part in run.answer}
    assert ("answer.unreadable" in said, "answer.out_of_period" in said) == (reservation, not reservation)
    assert name.startswith("LO") or name in explained(validity(run))


def test_an_obligation_keeps_its_id_when_documents_arrive(firm):
    def ids(run):
        return {fields(f)["item"]: fields(f)["obligation"] for f in run.findings if "item" in fields(f)}

    first = ids(run_on(firm, {}))
    assert ids(run_on(firm, {"Mina/0.txt": request("10/02/2023")}, as_of=date(2024, 1, 1))) == first
    assert len(set(first.values())) == 2
