"""The rule on where text may go. Nothing here sends anything beyond loopback, or looks up a name."""

import socket

import pytest

from tests.support.model_server import ModelServer, Response, error
from veredas_desktop.models.destination import destination_of

NAMES = {
    "localhost": ["127.0.0.1", "::1"],
    "gpu.firm.test": ["10.1.2.3"],
    "api.vendor.test": ["203.0.113.7"],
    "split.firm.test": ["10.1.2.3", "203.0.113.7"],
    "127.0.0.1.vendor.test": ["203.0.113.7"],
}


@pytest.mark.parametrize(
    ("host", "reach"),
    [
        ("127.0.0.1", "loopback"),
        ("[::1]", "loopback"),
        ("localhost", "loopback"),
        ("192.168.0.9", "private"),
        ("172.31.255.1", "private"),
        ("[fd00::1]", "private"),
        ("gpu.firm.test", "private"),
        ("172.32.0.1", "external"),
        ("100.64.0.1", "external"),
        ("[fe80::1]", "external"),
        ("[::ffff:203.0.113.7]", "external"),
        ("api.vendor.test", "external"),
        ("split.firm.test", "external"),
        ("127.0.0.1.vendor.test", "external"),
        ("nowhere.test", "unknown"),
    ],
)
def test_only_loopback_and_private_ranges_need_no_setting(host, reach):
    def judged(allow_external):
        return destination_of(f"http://{host}:8000/v1", allow_external, lambda name: NAMES.get(name, []))

    assert judged(False).reach == reach
    assert judged(False).allowed == (reach in ("loopback", "private"))
    assert judged(True).allowed


@pytest.mark.parametrize("command", [("ask", "dias?", "--yes"), ("check-model",)])
def test_an_outside_endpoint_is_refused_before_any_connection(firm, monkeypatch, command):
    firm.load({"A/a.txt": "10 dias"})
    firm.use_model(base_url="https://203.0.113.7/v1")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was attempted"))
    printed = firm.command(*command)
    assert printed.status == 2
    assert "allow_external" in printed.err
    assert firm.workspace.runs() == []


def test_neither_a_redirect_nor_a_proxy_takes_the_text_elsewhere(firm, server, monkeypatch):
    firm.load({"A/a.txt": "10 dias"})
    with ModelServer() as elsewhere:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        server.script = lambda r: Response({}, 307, {"Location": f"{elsewhere.url}/chat/completions"})
        assert firm.ask().status == "failed"
    assert (len(server.requests), elsewhere.requests) == (1, [])


def test_only_the_named_key_is_sent_and_it_is_never_stored(firm, server, monkeypatch):
    firm.load({"A/a.txt": "10 dias"})
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    firm.ask()
    assert "for-another-server" not in str(server.requests[0].headers)

    firm.use_model(api_key_env="FIRM_KEY")
    assert "FIRM_KEY" in firm.command("ask", "dias?", "--yes").err
    monkeypatch.setenv("FIRM_KEY", "made-up-key")
    server.script = lambda r: error(401, f"Wrong key: {r.headers['authorization']}")
    run = firm.ask()
    assert server.requests[-1].headers["authorization"] == "Bearer made-up-key"
    assert "Wrong key: Bearer ***" in firm.command("trace", run.id).out
