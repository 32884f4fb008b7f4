import pytest

from tests.support.model_server import Response, completion, error
from veredas_desktop.corpus.ocr import tesseract
from veredas_desktop.corpus.parsers.word import doc

pytestmark = pytest.mark.slow


def examined(firm):
    printed = firm.command("doctor", "--json")
    assert printed.status == (0 if printed.json["ok"] else 1)
    return {part["name"]: part for part in printed.json["parts"]}


def having(state, parts):
    return {name for name, part in parts.items() if part["state"] == state}


def test_a_whole_installation(firm, server, sandbox_image):
    server.script = lambda request: completion(request, [{"value": "30 dias", "line": 2}])
    parts = examined(firm)
    assert set(parts) - having("ok", parts) == {"keyring", "embedding"}
    assert (len(server.requests), "scripted" in parts["reader"]["found"]) == (1, True)


def test_each_missing_part_has_its_remedy_and_breaks_nothing(firm, monkeypatch, tmp_path, request):
    firm.workspace.settings_file.path.write_text("")
    monkeypatch.setattr(tesseract, "find_program", lambda: None)
    request.addfinalizer(tesseract.available.cache_clear)
    monkeypatch.setattr(doc, "find_libreoffice", lambda: None)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    parts = examined(firm)
    remedies = {
        "reader": "fetch-model",
        "embedding": "veredas index",
        "tesseract": "-por",
        "libreoffice": "Writer",
        "docker": "start Docker",
    }
    assert (having("missing", parts), having("broken", parts)) == ({*remedies, "keyring"}, set())
    assert [name for name, remedy in remedies.items() if remedy not in parts[name]["remedy"]] == []

    firm.workspace.settings_file.path.write_text('[sandbox]\nkind = "docker"')
    assert having("broken", examined(firm)) == {"docker"}


def test_a_server_that_refuses_is_broken(firm, server):
    server.script = lambda request: error(401, "wrong key")
    printed = firm.command("doctor")
    assert (printed.status, "wrong key" in printed.out, "1 part is broken" in printed.out) == (1, True, True)


def test_the_embedding_server_is_tried(firm, server):
    firm.workspace.settings_file.path.write_text(f'[models.embedding]\nbase_url = "{server.url}"\nname = "e"')
    server.script = lambda request: Response({"data": [{"embedding": [0.6, 0.8]}]})
    assert examined(firm)["embedding"]["state"] == "ok"
    server.script = lambda request: error(404, "no such model")
    part = examined(firm)["embedding"]
    assert (part["state"], "no such model" in part["found"]) == ("broken", True)


def test_it_works_where_the_workspace_does_not(firm):
    firm.workspace.close()
    (firm.workspace.folder / "veredas.sqlite").write_bytes(b"not a database" * 100)
    firm.workspace.settings_file.path.write_text("[sandbox]\nkynd = 1")
    parts = examined(firm)
    assert having("broken", parts) == {"workspace", "settings"}
    assert ("is damaged" in parts["workspace"]["found"], "kynd" in parts["settings"]["found"]) == (True, True)
    assert parts["sandbox"]["state"] == "ok"
