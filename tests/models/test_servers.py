"""Real servers' habits, played by a scripted one: what a run does, and what the connection test finds."""

import datetime
import ipaddress
import json
import ssl

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.firm import conditions
from tests.support.model_server import ModelServer, completion, deadline_records, error, finds_deadlines
from veredas_desktop import VeredasError
from veredas_desktop.domain.servers import SERVER_PRESETS
from veredas_desktop.domain.settings import EndpointSettings
from veredas_desktop.models.dialect import Dialect
from veredas_desktop.pipeline.records import parse_records

FREE = {"input_price": 0, "output_price": 0}
ONE = '{"records":[{"subject":"a","value":"1 dia","line":1}]}'


@pytest.fixture
def loaded(firm):
    firm.load({"A/a.txt": conditions(8)})
    return firm


def with_reasoning(response, text, field="reasoning_content"):
    response.body["choices"][0]["message"][field] = text
    return response


def ollama(window):
    """Keeps the end of a prompt that is too long: half a window of it."""

    def script(request):
        if len(request.text) // 3 <= window:
            return completion(request, deadline_records(request), prompt_tokens=len(request.text) // 3)
        request.body["messages"] = [{"content": request.text[-window * 3 // 2 :]}]
        return completion(request, deadline_records(request), prompt_tokens=window // 2 + 3)

    return script


@pytest.mark.parametrize(
    ("reply", "whole"),
    [
        (f"Here they are:\n```json\n{ONE}\n```\nNothing else.", True),
        (f'<think>Maybe {{"records":[]}}? No.</think>{ONE}', True),
        (f"<think>{ONE}</think>", True),
        (f"{ONE} That is all.", True),
        (f"<think>A draft: {ONE} but let me check the rest</think>", False),
        (f"<think>{ONE}", False),
        (f'{{"records":[]}} Sorry, I meant {ONE}', False),
        (f"Here: {ONE[:-2]}, {{", False),
    ],
)
def test_wrapped_records_count_only_if_they_are_the_one_whole_answer(reply, whole):
    parsed = parse_records(reply)
    assert parsed.whole == whole
    assert not whole or [record.value for record in parsed.records] == ["1 dia"]


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_an_answer_filed_as_thinking_is_used_but_a_draft_is_not(loaded, server, field):
    server.script = lambda r: with_reasoning(
        completion(r, ""), json.dumps({"records": deadline_records(r)}), field
    )
    assert len(loaded.ask().findings) == 8
    server.script = lambda r: with_reasoning(completion(r, ""), 'If none, {"records":[]}. Let me see', field)
    assert loaded.ask().status == "failed"


@pytest.mark.parametrize(
    ("script", "code", "billed"),
    [
        (lambda r: completion(r, "", finish="length", completion_tokens=800), "no_reply_within_cap", 800),
        (
            lambda r: completion(r, "<think>Hm", finish="length", completion_tokens=800),
            "no_reply_within_cap",
            800,
        ),
        (lambda r: error(400, "max_tokens or model output limit was reached."), "no_reply_within_cap", 800),
        (lambda r: error(400, "max_tokens is too large: 800. It supports at most 512"), "cap_refused", 0),
        (lambda r: error(407), "proxy_refused", 0),
    ],
)
def test_what_no_smaller_chunk_would_mend_stops_the_run_at_once(loaded, server, script, code, billed):
    loaded.use_model(chunk_tokens=60, concurrency=1)
    server.script = script
    run = loaded.ask()
    assert (run.status, run.reason.code, len(server.requests)) == ("failed", f"call.{code}", 1)
    assert run.spend.output_tokens == billed
    with pytest.raises(VeredasError, match="The test failed"):
        loaded.workspace.models.check_connection()


def test_a_proxy_that_refuses_the_tunnel_costs_nothing(loaded, monkeypatch):
    async def refuse(*_):
        raise httpx2.ProxyError("407 Proxy Authentication Required")

    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", refuse)
    run = loaded.ask()
    assert (run.reason.code, run.spend.usd) == ("call.proxy_refused", 0)


@pytest.mark.parametrize(
    ("status", "said", "fault", "dropped"),
    [
        (400, "`temperature` is deprecated for this model.", "parameter_refused", "temperature"),
        (400, "This response_format type is unavailable now", "parameter_refused", "response_format"),
        (400, '"llama3.2" does not support thinking', "parameter_refused", "reasoning_effort"),
        (400, "With thinking on, temperature must be 1", "parameter_refused", "temperature"),
        (400, "Extra inputs are not permitted: top_k", "parameter_refused", "top_k"),
        (422, '{"msg": "bad role", "input": {"temperature": 0}}', "bad_request", None),
        (400, "max_tokens must be a positive multiple of 7", "bad_request", None),
        (
            400,
            "'max_tokens' or 'max_completion_tokens' is too large: 800. Maximum context length is 4096",
            "too_long",
            None,
        ),
        (400, "max_tokens: 800 > 512, which is the maximum allowed", "cap_refused", None),
        (429, "Request too large for gpt on tokens per min (TPM): Limit 3000", "too_long", None),
        (429, "Rate limit reached on tokens per min (TPM): Limit 3000, Used 2900", "rate_limited", None),
    ],
)
def test_a_refusal_is_understood(status, said, fault, dropped):
    dialect = Dialect(EndpointSettings(base_url="http://127.0.0.1/v1", name="m", extra_body={"top_k": 1}))
    sent = dialect.parameters(800, {"type": "object"})
    assert dialect.fault_of(status, said, sent) == fault
    assert sent.keys() - dialect.parameters(800, {"type": "object"}).keys() == {dropped} - {None}


def test_a_dropped_parameter_is_remembered_only_if_dropping_it_helped(loaded, server):
    server.script = lambda r: error(400, "The temperature of this room is too high")
    assert loaded.ask().status == "failed"
    server.script = lambda r: (
        error(400, "No reasoning_effort") if "reasoning_effort" in r.body else finds_deadlines(r)
    )
    server.requests.clear()
    assert loaded.ask().status == loaded.ask().status == "complete"
    assert [request.body.get("reasoning_effort") for request in server.requests] == ["low", None, None]
    assert server.requests[-1].body["temperature"] == 0


def test_extra_fields_are_sent_and_saved_but_cannot_lift_the_cap(loaded, server):
    file = loaded.workspace.settings_file
    file.path.write_text(file.path.read_text() + "\nextra_body = { top_p = 0.9, kwargs = { on = false } }")
    file.write(file.read())
    loaded.ask()
    assert (server.requests[0].body["top_p"], server.requests[0].body["kwargs"]) == (0.9, {"on": False})
    file.path.write_text(file.path.read_text().replace("top_p", "n"))
    with pytest.raises(VeredasError, match="n cannot be set here"):
        file.read()


def test_a_prompt_that_ollama_halves_is_read_again_in_parts(firm, server):
    firm.load(
        {
            "A/a.txt": "\n".join(
                f"Amostra {n}/2026, P-{n}: zinco 0,0{n} mg/L; repetir em {n} dias" for n in range(1, 201)
            )
        }
    )
    firm.use_model(max_output_tokens=2000)
    server.script = ollama(4096)
    run = firm.ask()
    assert (run.status, len(run.findings)) == ("complete", 200)
    assert "call.prompt_cut" in [step.outcome.code for step in run.steps if step.model]


@pytest.mark.parametrize("window", [4096, 7000, 16384])
def test_the_connection_test_finds_a_hidden_window_and_plans_keep_to_it(firm, server, window):
    firm.load({"A/a.txt": conditions(20)})
    firm.use_model(**FREE)
    server.script = ollama(window)
    report = firm.workspace.models.check_connection()
    assert 0.93 * window < report.context_tokens <= window * 1.03
    assert report.proposed == {"context_tokens": firm.plan().model.context_tokens}
    firm.use_model(**FREE, context_tokens=64_000)
    assert firm.plan().model.context_tokens == 64_000


@pytest.mark.parametrize(
    ("path", "page"),
    [
        (
            "/v1/models",
            {"data": [{"id": "other", "max_model_len": 99}, {"id": "scripted", "max_model_len": 8192}]},
        ),
        ("/api/ps", {"models": [{"name": "scripted:latest", "context_length": 8192}]}),
        ("/api/v0/models", {"data": [{"id": "scripted", "loaded_context_length": 8192}]}),
        ("/props", {"default_generation_settings": {"n_ctx": 8192}}),
    ],
)
def test_a_declared_window_and_room_for_thinking_are_proposed_and_adopted(firm, server, path, page):
    server.pages[path] = page
    server.script = lambda r: with_reasoning(finds_deadlines(r), "Line 2 has one.")
    assert json.loads(firm.command("check-model", "--adopt", "--json").out)["thinks"]
    saved = firm.workspace.settings_file.read().models.reader
    assert (saved.context_tokens, saved.max_output_tokens, len(server.requests)) == (8192, 4000, 1)


def test_a_priced_server_is_not_probed(firm, server):
    report = firm.workspace.models.check_connection()
    assert ([note.code for note in report.notes], len(server.requests)) == (["connection.window_unknown"], 1)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda r: completion(r, ""), "empty"),
        (lambda r: completion(r, "Hello!"), "It said: Hello!"),
        (lambda r: completion(r, deadline_records(r), completion_tokens=900), "ignored the output cap"),
        (ollama(1500), "leaves no room"),
    ],
)
def test_the_connection_test_fails_where_a_run_would(firm, server, script, cause):
    firm.use_model(**FREE)
    server.script = script
    with pytest.raises(VeredasError, match=cause):
        firm.workspace.models.check_connection()


@pytest.mark.parametrize("name", ["gpt-oss:120b-cloud", "glm:cloud", "renamed"])
def test_a_cloud_model_behind_ollama_is_outside(loaded, server, name):
    server.pages["/api/tags"] = {
        "models": [{"name": "renamed:latest", "remote_host": "https://ollama.com:443"}]
    }
    loaded.use_model(name=name)
    printed = loaded.command("ask", "dias?", "--all", "--yes")
    assert "ollama.com is outside" in printed.err + printed.out
    assert server.requests == []
    loaded.use_model(name=name, allow_external=True)
    assert loaded.ask().status == "complete"


def test_a_preset_is_saved_and_the_server_s_models_are_listed(firm, server):
    server.pages["/v1/models"] = {"data": [{"id": "b"}, {"id": "a"}]}
    assert firm.command("list-models").out.split() == ["a", "b"]
    firm.use_model(allow_external=True, api_key_env="OLD_KEY")
    for preset in SERVER_PRESETS:
        assert firm.command("use-model", "a", "--preset", preset).status == 0
        saved = firm.workspace.settings_file.read().models.reader
        assert (saved.name, saved.allow_external, saved.api_key_env) == ("a", False, None)
    assert "lm-studio" in firm.command("use-model", "a", "--preset", "nothing").err


def test_the_firm_s_own_certificate_authority_is_honoured(loaded, monkeypatch):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Firm")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, folder = serialization.Encoding.PEM, loaded.workspace.folder
    (folder / "firm.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "firm.cer").write_bytes(certificate.public_bytes(serialization.Encoding.DER))
    (folder / "key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "firm.pem", folder / "key")
    with ModelServer(tls=tls) as secure:
        loaded.use_model(base_url=secure.url)
        run = loaded.ask()
        assert (run.reason.code, run.spend.usd) == ("call.untrusted", 0)
        for file in ("firm.pem", "firm.cer"):
            loaded.use_model(base_url=secure.url, ca_file=str(folder / file))
            assert loaded.ask().status == "complete"
        loaded.use_model(base_url=secure.url, ca_file=str(folder / "key"))
        assert loaded.ask().reason.code == "error.bad_ca_file"
        loaded.use_model(base_url=secure.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "firm.pem"))
        assert loaded.ask().status == "complete"
