"""The scripted server's vectors prove the plumbing. Only the last tests use a real model."""

import os
import threading

import pytest
from filelock import FileLock

from tests.conftest import MODEL_CACHE
from tests.support.custody import database, load
from tests.support.model_server import HANG, Response, error
from veredas_desktop import VeredasError
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.models import embeddings
from veredas_desktop.models.embedded import encoder

pytestmark = pytest.mark.slow

TOPICS = (("multa", "bronca"), ("poço", "subterr"), ("fauna", "capivara"))
MINUTES = "A reunião tratou de assuntos gerais da unidade e do calendário.\n"
FILES = {
    "Norte/ata.txt": MINUTES * 40,
    "Norte/auto.txt": "Aplica-se multa por lançar efluente no córrego.",
    "Sul/outorga.txt": "O poço tem 80 metros de profundidade.",
}


def by_topic(request):
    rows = [
        [*(sum(w in text.lower() for w in topic) for topic in TOPICS), 0.1] for text in request.body["input"]
    ]
    return Response({"data": [{"index": at, "embedding": row} for at, row in enumerate(rows)][::-1]})


def use_server(firm, url=None, name="topics", more=""):
    with firm.workspace.settings_file.path.open("w", encoding="utf-8") as file:
        file.write(f'[models.embedding]\nbase_url = "{url or firm.server.url}"\nname = "{name}"\n{more}')


def sent(firm):
    texts = [text for request in firm.server.requests for text in request.body["input"]]
    firm.server.requests.clear()
    return texts


def paths(found):
    return [hit.path for hit in found.hits]


def embedded_extractions(firm):
    with database(firm.workspace.folder) as db:
        return {row[0] for row in db.execute("SELECT extraction FROM passage_vectors")}


@pytest.fixture
def index(firm, monkeypatch):
    monkeypatch.setattr(embeddings, "_PAUSES_SECONDS", (0.001,))
    firm.server.script = by_topic
    use_server(firm)
    load(firm, FILES)
    return firm.workspace.index


def test_other_words_find_a_page_once_it_is_embedded(firm, index):
    before = index.search("Levou bronca?")
    assert (before.hits, before.caveat.code, sent(firm)) == ((), "index.not_built", [])
    status = index.build()
    assert (status.share, status.documents_left, status.building) == (1, 0, False)
    after = index.search("Levou bronca?")
    assert (paths(after), after.caveat) == (["Norte/auto.txt"], None)
    assert paths(index.search("Levou bronca?", site="sul")) == []


def test_a_document_that_the_index_has_not_reached_still_comes_first_for_its_words(firm, index):
    index.build()
    load(firm, {"Sul/novo.txt": "Nova multa pelo vazamento do tanque."})
    found = index.search("multa pelo vazamento do tanque")
    assert paths(found) == ["Sul/novo.txt", "Norte/auto.txt"]
    assert found.caveat.code == "index.partly"


def test_a_build_embeds_only_what_changed_and_drops_what_is_gone(firm, index):
    index.build()
    sent(firm)
    load(
        firm,
        {"Sul/outorga.txt": "Monitorar a fauna.", "Sul/cópia.txt": FILES["Norte/auto.txt"], "b.txt": " "},
    )
    assert index.build().share == 1
    assert sent(firm) == ["Monitorar a fauna."]
    assert embedded_extractions(firm) == {d.extraction for d in firm.workspace.documents() if d.chars}
    assert paths(index.search("capivaras")) == ["Sul/outorga.txt"]


def test_a_stopped_build_goes_on_from_the_middle_of_a_document(firm, index):
    load(firm, {"Leste/livro.txt": "".join(f"Linha {n}. {MINUTES}" for n in range(4000))})
    cancel = CancelToken()
    with pytest.raises(Cancelled):
        index.build("Leste", on_progress=lambda progress: progress.done and cancel.cancel(), cancel=cancel)
    assert 0 < index.status("Leste").share < 1
    sent(firm)
    assert index.build("Leste").share == 1
    rest = " ".join(sent(firm))
    assert "Linha 3999." in rest
    assert "Linha 1." not in rest


@pytest.mark.parametrize("site", ["Norte", "Sul"])
def test_the_scope_last_searched_is_embedded_first(firm, index, site):
    index.search("água", site=site)
    cancel = CancelToken()

    def stop_when_whole(progress):
        if index.status(site).share == 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        index.build(on_progress=stop_when_whole, cancel=cancel)
    assert index.status("Sul" if site == "Norte" else "Norte").share == 0


def test_an_erasure_takes_the_vectors_even_from_a_build_in_progress(firm, index):
    index.build("Norte")

    def erase_meanwhile(request):
        assert firm.command("erase", "Sul/outorga.txt", "--by", "Ana", "--yes").status == 0
        return by_topic(request)

    firm.server.script = erase_meanwhile
    index.build()
    assert firm.command("erase", "Norte/auto.txt", "--by", "Ana", "--yes").status == 0
    assert embedded_extractions(firm) == {firm.workspace.corpus.document("Norte/ata.txt").extraction}
    assert not firm.workspace.verify().problems


def test_nothing_goes_to_a_server_that_is_not_known_to_be_inside(firm, index, monkeypatch):
    monkeypatch.setattr("veredas_desktop.models.destination._reach", lambda address: "external")
    with pytest.raises(VeredasError, match=r"allow_external = true under \[models.embedding\]"):
        index.build()
    assert sent(firm) == []


@pytest.mark.parametrize(
    "reply",
    [
        error(404, "no such model"),
        error(503),
        Response("<html>"),
        Response({"data": []}),
        Response('{"data": [{"embedding": [NaN]}, {"embedding": [1]}]}'),
        Response("", 307, {"Location": "/elsewhere"}),
        Response({"data": [{"embedding": [1, 2]}] * 2}),
    ],
)
def test_a_failing_server_leaves_the_search_by_words_and_says_so(firm, index, reply):
    index.build()
    firm.server.script = lambda request: reply
    found = index.search("multa")
    assert (paths(found), found.by_meaning, found.caveat.code) == (["Norte/auto.txt"], 0, "index.words_only")


def test_a_busy_server_is_tried_again_and_a_mistyped_model_loses_nothing(firm, index):
    firm.server.script = lambda request: error(429) if request.number == 1 else by_topic(request)
    assert index.build().share == 1
    use_server(firm, name="typo")
    firm.server.script = lambda request: error(404, "no such model")
    with pytest.raises(VeredasError, match="no such model"):
        index.build()
    use_server(firm)
    assert index.status().share == 1


def test_a_build_can_be_stopped_while_the_server_hangs_and_is_the_only_one(firm, index):
    firm.server.script, cancel, refusals = (lambda request: HANG), CancelToken(), []

    def meanwhile():
        firm.server.hanging.wait(30)
        try:
            index.build()
        except VeredasError as refusal:
            refusals.append(refusal.message.code)
        finally:
            cancel.cancel()

    threading.Thread(target=meanwhile).start()
    with pytest.raises(Cancelled):
        index.build(cancel=cancel)
    assert refusals == ["index.already_building"]


def test_the_commands_ask_before_sending_and_use_the_prefixes(firm, index, monkeypatch):
    use_server(firm, more='query_prefix = "query: "\npassage_prefix = "passage: "')
    monkeypatch.setattr("sys.stdin", None)
    refused = firm.command("index")
    assert (refused.status != 0, "127.0.0.1" in refused.err, sent(firm)) == (True, True, [])
    assert firm.command("index", "--site", "Sul", "--yes", "--json").json == {"passages": 1}
    assert firm.command("index", "--site", "Sul", "--again", "--yes", "--json").json == {"passages": 1}
    assert sent(firm) == [f"passage: {FILES['Sul/outorga.txt']}"] * 2
    assert "Norte" in firm.command("index", "--site", "Nort").err
    printed = firm.command("search", "Qual a profundidade?", "--ranked", "--json")
    assert [(hit["path"], hit["page"]) for hit in printed.json] == [("Sul/outorga.txt", 1)]
    assert sent(firm)[0] == "query: Qual a profundidade?"


def test_without_its_model_nothing_is_downloaded_unasked(firm):
    load(firm, FILES)
    assert firm.workspace.index.status().download_bytes == encoder.DOWNLOAD_BYTES
    with pytest.raises(VeredasError, match="not on this computer"):
        firm.workspace.index.build()
    encoder.path().parent.mkdir(parents=True, exist_ok=True)
    encoder.path().write_bytes(b"half a file")
    with pytest.raises(VeredasError, match="is damaged"):
        firm.workspace.index.build()


def test_the_embedded_model_finds_pages_across_wordings_and_languages(firm, monkeypatch):
    monkeypatch.setenv("VEREDAS_MODELS", str(MODEL_CACHE))
    try:
        with FileLock(MODEL_CACHE / "tests.lock"):
            encoder.fetch(ignore_progress, CancelToken())
    except VeredasError as failure:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(failure))
    load(firm, FILES)
    firm.workspace.index.build()
    assert paths(firm.workspace.index.search("A empresa foi condenada?"))[0] == "Norte/auto.txt"
    assert paths(firm.workspace.index.search("How far down does the well go?"))[0] == "Sul/outorga.txt"
