"""What is done about the embedded model's habits. A scripted server stands in for its process."""

from contextlib import contextmanager

import pytest

from tests.support.model_server import completion
from veredas_desktop.models.embedded import server as embedded

TABLE = "Obrigação;Prazo\n" + "\n".join(
    f"Tarefa de {name};{n}0 dias" for n, name in enumerate(["poda", "cerca", "muro", "poço"], 1)
)


def record(line, subject, value, *also):
    return {"subject": subject, "value": value, "line": line, "also": also}


ROWS = [
    record(n + 1, f"Tarefa de {name}", f"{n}0 dias")
    for n, name in enumerate(["poda", "cerca", "muro", "poço"], 1)
]


@pytest.fixture
def replying(firm, server, monkeypatch):
    @contextmanager
    def stand_in(*_):
        yield embedded.ServerAddress(server.url, "key")

    monkeypatch.setattr(embedded, "embedded_server", stand_in)
    (firm.workspace.folder / "m.gguf").write_bytes(b"GGUF" + bytes(64))
    firm.workspace.settings_file.path.write_text('[embedded]\nfile = "m.gguf"')
    firm.load({"A/a.csv": TABLE})

    def ask(*replies):
        waiting = list(replies)
        server.script = lambda request: completion(request, waiting.pop(0) if waiting else [])
        return firm.ask()

    return ask


def test_rows_that_were_run_together_get_a_second_look_which_is_kept_too(replying, firm, server):
    run = replying(
        [record(2, "Tarefa de poda", "10 dias", 3), *ROWS[2:]], [record(1, "Tarefa de cerca", "20 dias")]
    )
    assert server.requests[1].lines == {1: "Tarefa de cerca | 20 dias"}
    assert "(columns: Obrigação | Prazo)" in server.requests[1].text
    cells = [[citation.cell for citation in finding.citations] for finding in run.findings]
    assert cells == [["CSV!A2"], ["CSV!A3"], ["CSV!A4"], ["CSV!A5"]]
    again = firm.ask(fresh=False)
    assert (again.spend.calls, len(again.findings)) == (0, 4)


def test_a_record_on_the_wrong_row_does_not_push_out_the_right_one(replying):
    run = replying([*ROWS[:2], record(5, "Tarefa de muro alto", "40 dias"), ROWS[3]])
    assert "Tarefa de poço: 40 dias" in [finding.statement for finding in run.findings]


def test_a_question_about_one_row_gets_no_second_look(replying, server):
    assert (len(replying(ROWS[:1]).findings), len(server.requests)) == (1, 1)


def test_a_loop_after_the_last_row_is_dropped_and_the_text_counts_as_read(replying, server):
    run = replying((ROWS * 3)[:10])
    assert (run.status, len(run.findings), len(server.requests)) == ("complete", 4, 1)


def test_a_loop_that_never_reached_the_end_is_read_again(replying, server):
    replying(ROWS[:1] * 10)
    assert len(server.requests) == 3


def test_no_two_documents_share_a_call(replying, firm):
    firm.load({"A/b.txt": "Outro documento."})
    assert firm.plan().calls == 2


LEASE = """CONTRATO DE LOCAÇÃO
1. O locatário pagará o aluguel até o quinto dia de cada mês.
2. O locador fará a vistoria do imóvel, com aviso
prévio de 2 dias.
3. As notificações serão feitas por escrito."""
ASKED = "Em quais contratos o locador pode reajustar o aluguel do imóvel?"


@pytest.mark.parametrize(
    ("given", "quotes"),
    [
        # The clause's number for the line's.
        (record(1, "O locatário pagará o aluguel até o quinto", ""), ["1. O locatário"]),
        (
            record(3, "Vistoria do imóvel", "2 dias", 4, 5),
            ["2. O locador fará a vistoria do imóvel, com aviso\nprévio"],
        ),
        (record(2, "Pagar o aluguel", "quinto dia", 3, 4, 5), ["1. O locatário"]),
        (record(4, "Inspection notice", "2 dias"), ["prévio"]),
        (record(1, "Cláusula", "por escrito"), ["3. As"]),
        # The question, as if the document said it.
        (record(3, "O locador pode reajustar o aluguel do imóvel", ""), []),
        (record(1, "Multa por atraso", "dez por cento"), []),
        (record(1, "Pagar multa por atraso da outorga", "2 dias"), []),
    ],
)
def test_a_record_on_prose_is_located_only_where_its_words_stand(replying, firm, server, given, quotes):
    firm.load({"A/a.csv": LEASE})
    server.script = lambda request: completion(request, [given])
    (finding,) = firm.ask(ASKED).findings
    located = [citation.quote for citation in finding.citations if citation.located]
    assert len(located) == len(quotes)
    assert all(map(str.startswith, located, quotes))
    assert [quote for quote in located if "\n3." in quote] == []
    if not quotes:
        assert (finding.state, finding.citations[0].quote) == ("flagged", given["subject"])


def test_clause_numbers_past_the_last_line_are_placed_and_flagged(replying, firm, server):
    duties = ["Cercar toda a reserva legal", "Medir sempre a vazão outorgada", "Plantar mudas nativas novas"]
    firm.load({"A/a.csv": "\n".join(f"{n}. {duty} em {n} dias." for n, duty in enumerate(duties, 11))})
    given = [record(n, duty, f"{n} dias") for n, duty in enumerate(duties, 11)]
    server.script = lambda request: completion(request, given)
    found = [(finding.citations[0].quote[:2], finding.flags) for finding in firm.ask().findings]
    assert found == [(number, ("line_added",)) for number in ("11", "12", "13")]
