import datetime
import io
import json
import sys

import pytest

from tests.support.model_server import completion
from veredas_desktop.cli import memory_commands
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.notes import NoteDraft
from veredas_desktop.i18n.language import Language
from veredas_desktop.memory.notes import are_similar

TODAY = datetime.date.today()
WELL = "PM-01 e Poço 1 são o mesmo poço"


def test_a_note_is_added_listed_edited_and_deleted(firm, save):
    added = firm.command("memory", "add", WELL, "--by", "Ana", "--site", "serra", "--json").json
    (listed,) = firm.command("memory", "list", "--json").json
    assert {name: listed[name] for name in ("id", "text", "by", "site", "date", "expires", "status")} == {
        "id": added["id"],
        "text": WELL,
        "by": "Ana",
        "site": "Serra",
        "date": TODAY.isoformat(),
        "expires": (TODAY + datetime.timedelta(365)).isoformat(),
        "status": "current",
    }
    changes = ("--by", "Rui", "--expires", "31/12/2099", "--source", "Serra/licença.txt", "--json")
    edited = firm.command("memory", "edit", added["id"], *changes).json
    assert (edited["text"], edited["site"], edited["by"]) == (WELL, "Serra", "Rui")
    assert (edited["id"], edited["expires"]) == (added["id"], "2099-12-31")
    assert edited["doc"] == firm.workspace.documents()[0].id
    assert (
        firm.command("memory", "edit", added["id"], "--by", "Rui", "--all-sites", "--json").json["site"]
        is None
    )
    assert firm.command("memory", "edit", added["id"], "--by", "Rui", "--expires", "9999-12-31").status == 0
    assert "31/12/9999" in firm.command("memory", "list").out
    assert firm.command("memory", "delete", added["id"]).status == 0
    assert firm.command("memory", "list", "--json").json == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("add", " … ", "--by", "Ana"), "empty"),
        (("add", "x" * 1001, "--by", "Ana"), "Split it"),
        (("add", WELL, "--by", " "), "author"),
        (("add", WELL, "--by", "Ana", "--site", ""), "blank"),
        (("add", WELL, "--by", "Ana", "--expires", "31/02/2030"), "31/02/2030"),
        (("add", WELL, "--by", "Ana", "--supersedes", "n0"), "no note"),
        (("edit", "n0", "--by", "Ana"), "no note"),
        (("accept", "p0", "--by", "Ana"), "no proposal"),
        (("delete", "n\udcff"), "no note"),
    ],
)
def test_bad_input_is_refused_and_saves_nothing(firm, arguments, said):
    printed = firm.command("memory", *arguments)
    assert (printed.status, firm.workspace.notes.all()) == (2, [])
    assert said in printed.err


def test_a_note_that_can_reach_no_prompt_is_saved_with_a_caution(firm, save):
    printed = firm.command("memory", "add", WELL, "--by", "Ana", "--site", "Sera", "--expires", "2020-01-01")
    assert printed.status == 0
    assert "already expired" in printed.err
    assert "Check the spelling" in printed.err


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (WELL, "O pm1 foi desativado em março, depois da vistoria", True),
        ("A consultora responsável é Marta", "Joana é a nova consultora responsável", True),
        (WELL, "O hidrômetro fica na captação", False),
        ("O que é de um é de todos", "O que há de ser", False),
    ],
)
def test_notes_are_similar_by_a_name_or_by_their_words(one, other, expected):
    assert are_similar(one, other) is are_similar(other, one) is expected


def test_similar_notes_are_shown_and_superseded_only_when_named(firm, save):
    old, elsewhere = save(WELL, site="Serra"), save(WELL, site="Vale")
    new = ("PM-01 e Poço 2 são o mesmo poço", "--by", "Rui", "--site", "Serra", "--json")
    printed = firm.command("memory", "add", *new)
    assert printed.json["similar"] == [old.id]
    assert WELL in printed.err
    assert [note.status() for note in firm.workspace.notes.all()] == ["current"] * 3
    assert firm.command("memory", "supersede", elsewhere.id, printed.json["id"]).status == 2
    assert firm.command("memory", "supersede", old.id, printed.json["id"]).status == 0
    assert firm.command("memory", "supersede", printed.json["id"], old.id).status == 2
    firm.workspace.notes.delete(printed.json["id"])
    assert [note.status() for note in firm.workspace.notes.all()] == ["superseded", "current"]


def test_a_person_at_a_terminal_is_asked_before_the_note_is_saved(firm, save, monkeypatch):
    old = save(WELL)

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def readline(self):
            assert WELL in sys.stderr.getvalue()
            assert firm.workspace.notes.all() == [old]
            return "s\n"

    monkeypatch.setattr(sys, "stdin", Terminal())
    monkeypatch.setattr(sys, "stderr", Terminal())
    draft = NoteDraft(text="PM-01 é o Poço 2", by="Rui")
    memory_commands._save(firm.workspace, Language(), draft, None, None, True, ask=True)
    assert [note.status() for note in firm.workspace.notes.all()] == ["superseded", "current"]


def test_a_refused_supersession_saves_nothing(firm, save):
    general = save(WELL)
    with pytest.raises(VeredasError, match="only for Serra"):
        save("PM-01 é o Poço 2", site="Serra", supersedes=[general.id])
    assert firm.workspace.notes.all() == [general]


def test_the_reader_proposes_from_a_run_and_only_a_person_saves(firm, save, server):
    run = firm.ask()
    notes = [{"text": WELL, "quote": 1}, {"text": "Sem fonte", "quote": 9}, {"text": WELL, "quote": 1}]
    server.script = lambda request: completion(request, json.dumps({"notes": notes}))
    assert firm.command("memory", "propose", run.id, "--yes").status == 0
    assert "1. Condicionante 4" in server.requests[-1].text
    (proposal,) = firm.command("memory", "proposals", "--json").json
    assert (proposal["site"], proposal["source"]) == ("Serra", "Serra/licença.txt")
    assert firm.plan().notes_given == ()
    saved = firm.command("memory", "accept", proposal["id"], "--by", "Ana", "--json").json
    assert (saved["by"], saved["proposed_by"], saved["site"]) == ("Ana", "scripted", "Serra")
    assert firm.workspace.notes.proposals() == []
    assert [note.text for note in firm.plan().notes_given] == [WELL]
