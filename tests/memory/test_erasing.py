import sqlite3
import zlib
from contextlib import closing

import pytest

from tests.support.model_server import finds_deadlines
from tests.support.programmer import Programmer, finish, repl

SECRET = "SIGILOSO"


def holds_the_secret(firm):
    with closing(sqlite3.connect(firm.workspace.folder / "veredas.sqlite")) as db:
        blobs = [zlib.decompress(row[0]) for row in db.execute("SELECT deflated FROM blobs") if row[0]]
    files = [file.read_bytes() for file in firm.workspace.folder.glob("veredas.sqlite*")]
    return any(SECRET.encode() in content for content in blobs + files)


@pytest.fixture
def ask_in_each_mode(firm, save):
    programmer = Programmer(firm)
    programmer.reader = finds_deadlines

    def ask(site):
        # A proposal is refused where the document is out of scope.
        code = f"llm_query(str(search_notes('poço')))\npropose_note('{SECRET}!', 'Serra/licença.txt')"
        programmer.replies(repl(code), finish())
        runs = [firm.ask(mode=mode, sites=(site,)) for mode in ("fixed", "free")]
        assert all(SECRET in request.text for request in firm.server.requests)
        return runs

    return ask


@pytest.mark.parametrize("deleted_first", [False, True])
def test_erasing_a_site_takes_its_notes_and_all_that_held_them(firm, save, ask_in_each_mode, deleted_first):
    note, kept = save(f"O poço é {SECRET}", site="Serra"), save("Outra coisa", site="Vale")
    ask_in_each_mode("Serra")
    if deleted_first:
        firm.workspace.notes.delete(note.id)
    assert holds_the_secret(firm)
    assert len(firm.workspace.notes.proposals()) == 1
    assert firm.command("erase", "--site", "Serra", "--by", "Ana", "--yes").status == 0
    assert not holds_the_secret(firm)
    assert (firm.workspace.notes.all(), firm.workspace.notes.proposals()) == ([kept], [])
    assert firm.command("verify").status == 0


def test_erasing_a_notes_source_reaches_the_prompts_of_other_sites(firm, save, ask_in_each_mode):
    save(f"O poço é {SECRET}", source="Serra/licença.txt")
    runs = ask_in_each_mode("Vale")
    assert firm.command("erase", "Serra/licença.txt", "--by", "Ana", "--yes").status == 0
    assert not holds_the_secret(firm)
    assert firm.command("verify").status == 0
    assert [firm.command("trace", run.id).status for run in runs] == [0, 0]
    assert len(firm.ask(sites=("Vale",), fresh=False).findings) == 1
