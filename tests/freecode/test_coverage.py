"""What counts as sent to a model, however the code built its prompts."""

import pytest

from tests.support.firm import pdf_of
from tests.support.programmer import citing, finish, repl
from veredas_desktop.i18n.language import Language

pytestmark = pytest.mark.slow

FIND = "doc = search('hidrômetro')[0]['doc']\ntext = context[doc]\n"


def fate(run, path):
    entry = next(entry for entry in run.coverage.documents if entry.path == path)
    return str(entry.outcome), entry.reason.code.removeprefix("covered.") if entry.reason else None


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("llm_query('Leia: ' + text)", ("read", None)),
        ("llm_query(text.split('\\n', 1)[1] + ' Qual é o prazo?')", ("read", None)),
        ("print(text)", ("read", None)),
        ("print([text])", ("read", None)),
        ("llm_query('Leia: ' + text.split('\\n')[2])", ("partly_read", "part_sent")),
        ("print(text.split('\\n')[0])", ("filtered_out", "only_searched")),
        ("llm_query(doc + ' tem algum prazo que esteja vencido hoje?')", ("filtered_out", "only_searched")),
    ],
)
def test_how_much_was_sent(programmer, code, expected):
    run = programmer.ask(repl(FIND + code), finish())
    assert fate(run, "Serra/licença.txt") == expected
    assert fate(run, "Serra/recibo.txt") == ("filtered_out", "only_searched")
    assert sum(run.coverage.counts.values()) == 4


def test_what_was_printed_in_the_last_turn_reached_no_model(programmer):
    run = programmer.ask(repl(FIND + "print(text)\nFINAL('x')"))
    assert fate(run, "Serra/licença.txt") == ("filtered_out", "only_searched")
    assert "3 only searched by code" in " ".join(map(Language().say, run.answer))


def test_without_any_search_nothing_is_called_searched(programmer):
    run = programmer.ask(finish(findings=citing("Entregue", "Serra/recibo.txt", "sem pendências")))
    assert fate(run, "Serra/licença.txt") == ("not_read", "never_sent")
    assert fate(run, "Serra/recibo.txt") == ("partly_read", "only_cited")


@pytest.mark.parametrize(
    "code", ["print(len(context))", "for d in context: print(", "search('hidr*')", "search('')"]
)
def test_code_that_searched_nothing_rules_nothing_out(programmer, code):
    assert fate(programmer.ask(repl(code), finish()), "Serra/licença.txt") == ("not_read", "never_sent")


def test_search_takes_alternatives_and_finds_a_copy_at_its_own_site(programmer, firm):
    firm.load({"Vale/cópia.txt": (firm.folder / "Serra/licença.txt").read_text()})
    look = repl("print(len(search('hidrômetro OR sigiloso')), len(search(['recibo', 'sigiloso'])))")
    run = programmer.ask(
        look, finish(findings=citing("Hidrômetro", "Vale/cópia.txt", "instalar o hidrômetro"))
    )
    assert "\n3 2\n" in programmer.told(2)
    assert (run.findings[0].site, run.findings[0].citations[0].path) == ("Vale", "Vale/cópia.txt")


def test_text_that_two_documents_share_is_credited_to_neither(programmer, firm):
    shared = "Os prazos são contados da publicação desta licença na imprensa oficial do estado."
    firm.load({"Serra/a.txt": f"Primeira\n{shared}\num", "Serra/b.txt": f"Segunda\n{shared}\ndois"})
    run = programmer.ask(repl(f"search('prazos')\nllm_query({shared!r})"), finish())
    assert {fate(run, f"Serra/{name}.txt")[0] for name in "ab"} == {"filtered_out"}


def test_a_document_with_an_illegible_page_is_never_ruled_out_or_wholly_read(programmer, firm):
    firm.load({"Serra/ata.pdf": pdf_of("Ata da vistoria anual", None)})
    searched = programmer.ask(repl("search('nada')"), finish())
    assert fate(searched, "Serra/ata.pdf")[0] == "unreadable"
    sent = programmer.ask(repl("print(context[search('vistoria')[0]['doc']])"), finish())
    assert "[page 2, WARNING: unreadable" in programmer.told(2)
    assert fate(sent, "Serra/ata.pdf") == ("partly_read", "unread_pages")
    assert "Serra/ata.pdf" in [entry.path for entry in sent.coverage.unreadable]


def test_a_run_is_stale_only_when_its_own_scope_changes(programmer, firm):
    run = programmer.ask(repl(FIND), finish(), sites=("Serra",))
    firm.load({"Vale/novo.txt": "novo"})
    assert not firm.workspace.run(run.id).stale
    firm.load({"Serra/novo.txt": "mais novo"})
    assert firm.workspace.run(run.id).stale
