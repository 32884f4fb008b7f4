"""The commands' JSON fields and exit statuses, which firms' scripts depend on."""

import io
import json
import os
import re
import subprocess
import sys

import pytest

from tests.support.firm import pdf_of
from tests.support.model_server import error
from tests.support.signing import sign
from veredas_desktop import VeredasError

pytestmark = pytest.mark.slow

CITATION = {"doc", "path", "quote", "status", "page", "cell", "boxes", "occurrences", "warnings"}
RUN = set(
    "id question mode status answer ceiling cost cost_by_model findings coverage signatures stale".split()
)


@pytest.fixture(autouse=True)
def _corpus(firm):
    firm.write(
        {
            "Serra Azul/LO.pdf": pdf_of("Cercar o poço em 30 dias"),
            "Vale/nota.txt": "Ruído em 5 dias",
        }
    )
    report = firm.command("ingest", firm.folder, "--json").json
    assert report == {
        "documents": 2,
        "added": 2,
        "changed": 0,
        "removed": 0,
        "unchanged": 0,
        "ignored": 0,
        "erased": 0,
    }


def test_looking_into_the_corpus(firm):
    first = firm.command("docs", "--json").json[0]
    assert set(first) >= set("id path sha256 site type date status reason pages unread_pages chars".split())
    assert (first["site"], first["type"], first["status"], first["chars"]) == (
        "Serra Azul",
        "licence",
        "read",
        24,
    )
    (page,) = firm.command("text", first["id"], "--json").json["pages"]
    assert (
        page.items()
        >= {"number": 1, "text": "Cercar o poço em 30 dias", "origin": "text", "warnings": []}.items()
    )
    assert firm.command("search", "pocos cercar", "--json").json == [
        {"doc": first["id"], "path": "Serra Azul/LO.pdf", "page": 1, "snippet": "Cercar o poço em 30 dias"}
    ]
    citation = firm.command("locate", "Serra Azul/LO.pdf", "30 dias", "--json").json
    assert set(citation) >= CITATION
    assert citation["boxes"] == [{"page": 1, "box": pytest.approx([0.27, 0.11, 0.33, 0.12], abs=0.02)}]
    assert firm.command("locate", "Serra Azul/LO.pdf", "-30 dias", "--json").json["status"] == "not_found"


def test_a_plan_prints_its_proposals_and_calls_no_model(firm, server):
    printed = firm.command("plan", "Qual o prazo do poço de Serra Azul?", "--json")
    plan = printed.json
    assert (plan["mode"], plan["documents"], plan["calls"], plan["output_tokens"]) == ("fixed", 1, 1, 800)
    assert plan["breakdown"]["input"] == pytest.approx(plan["input_tokens"] * 0.25e-6)
    assert sum(plan["breakdown"].values()) == pytest.approx(plan["ceiling"])
    assert "Sites: Serra Azul\nTerms: prazo, poço, piezômetro" in printed.err
    assert (
        firm.command("plan", "Qual o prazo do poço de Serra Azul?", "--all", "--json").json["documents"] == 2
    )
    assert server.requests == []


def test_from_asking_to_signing(firm, server):
    run = firm.command(
        "ask", "Quantos dias?\x1b[2J", "--as-of", "30/09/2026", "--fresh", "--yes", "--json"
    ).json
    assert set(run) >= RUN
    assert run["cost_by_model"] == {"scripted": run["cost"]}
    assert 0 < run["cost"] <= run["ceiling"]
    assert run["coverage"] == {
        **dict.fromkeys(
            ("out_of_scope", "filtered_out", "duplicate", "partly_read", "not_read", "unreadable"), 0
        ),
        "read": 2,
    }
    assert firm.command("show", run["id"], "--json").json == run
    assert firm.command("runs", "--json").json[0].items() >= {"id": run["id"], "status": "complete"}.items()

    steps = firm.command("trace", run["id"], "--json").json
    assert [step["number"] for step in steps] == list(range(1, 7))
    assert steps[0]["prompt"] is None
    sent = sorted(json.dumps(request.body["messages"], sort_keys=True) for request in server.requests)
    assert sorted(json.dumps(step["prompt"], sort_keys=True) for step in steps if step["model"]) == sent
    assert sum(step["cost"] for step in steps) == pytest.approx(run["cost"])
    assert server.requests[0].body["response_format"]["json_schema"]["schema"]["required"] == ["records"]

    for finding in run["findings"]:
        assert finding["decision"] is None
        assert set(finding["citations"][0]) >= CITATION
        assert (
            firm.command("decide", run["id"], finding["id"], "confirm", "--by", "Auditora de Teste").status
            == 0
        )
    sign(firm.workspace, run["id"], "Auditora de Teste")
    shown = firm.command("show", run["id"]).out
    assert "Signed by Auditora de Teste as preparer" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("typed", "status", "calls"), [("y\n", 0, 2), ("sim\n", 0, 2), ("\n", 2, 0), ("", 2, 0)]
)
def test_ask_shows_the_ceiling_and_spends_only_on_a_yes(firm, server, monkeypatch, typed, status, calls):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    printed = firm.command("ask", "Quantos dias?")
    assert re.search(r"Ceiling US\$ .*Go ahead", printed.err, re.DOTALL)
    assert (printed.status, len(server.requests)) == (status, calls)


def test_a_run_that_is_not_complete_exits_3_and_still_prints_its_json(firm, server):
    server.script = lambda request: error(401)
    printed = firm.command("ask", "Quantos dias?", "--yes", "--json")
    assert (printed.status, printed.json["status"], printed.json["coverage"]["not_read"]) == (3, "failed", 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("ask", "dias?", "--yes", "--max-cost", "0.0001"), "above the US$ 0.0001"),
        (("ask", "dias?", "--yes", "--max-cost", "lots"), "not an amount"),
        (("ask", "dias?", "--yes", "--regex", "(?<=a)b"), "pattern is not valid"),
        (("ask", "dias?", "--yes", "--as-of", "2026-02-30"), "not a date"),
        (("ask", "dias?", "--yes", "--near", "-1"), "--near must be"),
        (("ask", "dias?", "--yes", "--all", "--term", "x"), "contradict"),
        (("ask", "dias?", "--yes", "--term", "<"), "no letter or digit"),
        (("ask", "dias?", "--yes", "--recipe", "nope"), "no recipe"),
        (("ask", " ", "--yes"), "Type a question"),
        (("text", "nope.pdf"), "no document"),
        (("show", "workspace"), "no run"),
        (("ingest", "nowhere"), "could not be opened"),
    ],
)
def test_bad_input_exits_2_with_its_cause(firm, server, arguments, cause):
    printed = firm.command(*arguments, "--json")
    assert (printed.status, printed.out, server.requests) == (2, "", [])
    assert cause in printed.err


def test_the_real_process_follows_the_system_s_language_and_prints_no_traceback(firm):
    environment = {
        k: v for k, v in os.environ.items() if not re.match("VEREDAS_LANG|LANG|LC_|DISPLAY|WAYLAND|QT_", k)
    }
    command = [sys.executable, "-m", "veredas_desktop", "-w", firm.workspace.folder]
    result = subprocess.run(
        [*command, "show", "x"],
        env={**environment, "LANG": "pt_BR.UTF-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (result.returncode, result.stderr) == (
        2,
        "Não há execução “x”. `veredas runs` lista as que existem.\n",
    )


def test_the_demo_never_replaces_a_workspace_s_own_documents(firm):
    with pytest.raises(VeredasError, match="would replace"):
        firm.workspace.corpus.prepare_sample()


def test_progress_in_a_log_file_does_not_repeat_itself(firm):
    firm.load({f"Norte/{number}.txt": f"Prazo de {number} dias." for number in range(12)})
    lines = firm.command("verify").err.splitlines()
    assert lines
    assert len(lines) == len(set(lines))


def test_help_imports_no_part_of_the_core():
    command = [sys.executable, "-X", "importtime", "-m", "veredas_desktop", "--help"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    packages = set(re.findall(r"\| +veredas_desktop\.(\w+)", result.stderr))
    assert "cli" in packages
    assert packages <= {"cli", "workspace", "domain", "i18n", "text", "shipped"}
    assert not re.search(r"\| +(PySide6|sqlite_utils|numpy|pymupdf|openai)$", result.stderr, re.MULTILINE)
