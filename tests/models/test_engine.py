"""The ONNX Runtime engine, with the real tiny model in the embedded model's place."""

import json
import threading
from contextlib import closing

import httpx2
import pytest
from filelock import FileLock

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.models import reader
from veredas_desktop.models.embedded import engine as engines
from veredas_desktop.models.embedded.files import SMOLLM2_TINY, network_folder
from veredas_desktop.models.embedded.server import embedded_server
from veredas_desktop.models.replies import CallFailed
from veredas_desktop.shipped import resource

pytestmark = pytest.mark.slow

TEMPLATE = resource("prompts", SMOLLM2_TINY.chat_template).read_text("utf-8")
COPY = [{"role": "user", "content": "Repeat this sentence: The flow meter must be installed within 90 days."}]
CITY = {
    "type": "object",
    "properties": {"city": {"type": "string", "maxLength": 12}, "kind": {"enum": ["capital", "vilarejo"]}},
    "required": ["city", "kind"],
    "additionalProperties": False,
}


@pytest.fixture
def folder(tiny_model, tmp_path):
    """Its own copy, so that no test finds another's saved starts."""
    with FileLock(tiny_model.parent / "tests.lock"):
        made = network_folder(SMOLLM2_TINY, tiny_model, ignore_progress, CancelToken())
    (own := tmp_path / "modelo do João").mkdir()
    for name in ("model.onnx", "weights", "tokenizer.json"):
        (own / name).write_bytes((made / name).read_bytes())
    return own


def started(folder):
    return closing(engines.Engine(folder, TEMPLATE, 1, 40, CancelToken()))


@pytest.fixture
def engine(folder):
    with started(folder) as running:
        yield running


def counting_reads(engine, monkeypatch):
    counts, read = [], engine.network.read
    monkeypatch.setattr(
        engine.network, "read", lambda tokens, *more: counts.append(len(tokens)) or read(tokens, *more)
    )
    return counts


def test_it_tokenises_and_answers_as_llama_cpp_does(engine, tiny_model):
    awkward = [{"role": "user", "content": "Condição nº 12:\t<0,005 µg/L —  it's 1234567\r\n\n 水 🙂"}]
    capital = [{"role": "user", "content": "What is the capital of France?"}]
    with embedded_server(tiny_model, 512, CancelToken()) as server:
        key = {"Authorization": f"Bearer {server.api_key}"}
        with httpx2.Client(
            base_url=server.base_url.removesuffix("/v1"), headers=key, trust_env=False, timeout=200
        ) as http:
            text = http.post("/apply-template", json={"messages": awkward}).json()["prompt"]
            assert (
                engine.tokens_of(awkward) == http.post("/tokenize", json={"content": text}).json()["tokens"]
            )
            said = http.post(
                "/v1/chat/completions", json={"messages": capital, "temperature": 0, "max_tokens": 7}
            )
    reply = engine.complete(capital, None, CancelToken(), 7)
    assert reply.text == said.json()["choices"][0]["message"]["content"] == "The capital of France is Paris."


def test_guessing_from_the_prompt_saves_steps_and_changes_nothing(engine, monkeypatch):
    steps = counting_reads(engine, monkeypatch)
    guessing, steps_guessing = engine.complete(COPY, None, CancelToken(), 14), len(steps)
    monkeypatch.setattr(engines, "guessed", lambda tokens: [])
    assert engine.complete(COPY, None, CancelToken(), 14) == guessing
    assert steps_guessing < len(steps) - steps_guessing


def test_the_schema_the_cap_and_the_window_hold(engine):
    asked = [{"role": "user", "content": "Write a long poem about the sea."}]
    reply = engine.complete(asked, CITY, CancelToken())
    assert (json.loads(reply.text)["kind"] in ("capital", "vilarejo"), reply.cut) == (True, False)
    short = engine.complete(asked, CITY, CancelToken(), 3)
    assert (short.cut, short.usage.output_tokens) == (True, 3)
    with pytest.raises(CallFailed, match="too_long"):
        engine.complete([{"role": "user", "content": "1" * 9000}], None, CancelToken())


def test_a_fixed_start_is_read_once_and_nothing_of_the_last_turn_is_saved(folder, monkeypatch):
    start = {"role": "system", "content": "You name the city that the user speaks of, in JSON. " * 8}

    def ask(text, schema=CITY):
        with started(folder) as engine:
            steps = counting_reads(engine, monkeypatch)
            return engine.complete([start, {"role": "user", "content": text}], schema, CancelToken(), 8), max(
                steps
            )

    ask("Without a schema, earlier turns may quote documents.", None)
    assert not (folder / "starts").exists()
    (first, read_first), (again, read_again) = ask("I live in Paris."), ask("I live in Paris.")
    assert (again, read_again < 20 < read_first) == (first, True)
    ask("I live in Rome.")
    (saved,) = (folder / "starts").iterdir()
    saved.write_bytes(saved.read_bytes()[:1000] + bytes(1000) + saved.read_bytes()[2000:])
    assert ask("I live in Paris.") == (first, read_first)


def test_a_cancelled_call_stops_and_the_next_is_unharmed(engine):
    before, cancel = engine.complete(COPY, None, CancelToken(), 5), CancelToken()
    threading.Timer(0.2, cancel.cancel).start()
    with pytest.raises(Cancelled):
        engine.complete([{"role": "user", "content": "word " * 7000}], None, cancel)
    assert engine.complete(COPY, None, CancelToken(), 5) == before


def test_a_question_runs_on_it_and_on_llama_cpp_if_it_cannot_load(firm, folder, monkeypatch):
    monkeypatch.setattr(reader, "SMOLLM3", SMOLLM2_TINY)
    monkeypatch.setattr(reader, "network_folder", lambda *_: folder)
    monkeypatch.setattr(reader, "suits_onnx_runtime", lambda: True)
    firm.load({"Site/licence.txt": "The flow meter must be installed within 90 days."})
    firm.workspace.settings_file.path.write_text("[embedded]\nmax_output_tokens = 400")
    run = firm.ask("What is the deadline?")
    assert (run.status, run.spend.within(run.ceiling.limit)) == ("complete", True)
    assert "ONNX Runtime" in firm.command("check-model").out
    (folder / "model.onnx").write_bytes(b"damaged")
    assert "llama.cpp" in firm.command("check-model").out
