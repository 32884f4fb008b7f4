"""Records what a program written against the first release can see: commands, signatures and JSON.

`snapshot.json` holds the release's own recording, and is never regenerated from later code. This file uses
only what that release had, so that it runs there too: `python recording.py FILE`.
"""

import contextlib
import inspect
import io
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import pymupdf
import typer

from tests.support.model_server import ModelServer, completion, finds_deadlines
from veredas_desktop import Request, Workspace
from veredas_desktop.cli.app import app, run

METHODS = """ingest documents pages search locate plan plan_to_resume fetch_model ask run runs decide
add_reviewer sign export import_dossier verify backup close __init__""".split()
REQUEST = "question mode recipe fresh after sites terms regex near as_of max_cost max_seconds".split()

# The docs let sentences be reworded. Sizes and costs follow the prompts' wording, and the rest
# the clock or chance. Of these only the type is recorded.
LOOSE = set(
    """answer reason summary outcome explanation searched advice notices problems result
    ceiling cost input output reserve input_tokens output_tokens tokens token_limit one_more_document
    scripted scripted-root mean_cost worst_cost mean_seconds worst_seconds time_ratio seconds expected_seconds
    started at expires fingerprint manifest head length prompt prompts prompt_files version corpus
    settings free_code_settings base_url folder file sha256 similar_costs""".split()
)
PROGRAM = """```repl
answer['content'] = 'Um prazo.'
answer['findings'] = [{'statement': 'Em 5 dias', 'citations': [{'doc': 'Vale/nota.txt', 'quote': '5 dias'}]}]
answer['ready'] = True
```"""
BY = ("--by", "Auditora de Teste")


def commands(command=None, name=""):
    """Each command's arguments and options."""
    command = command or typer.main.get_command(app)
    found = {
        name: {
            " ".join(sorted(p.opts)) if p.opts[0][0] == "-" else f"argument {position}": (
                "required" if p.required else "optional"
            )
            for position, p in enumerate(sorted(command.params, key=lambda p: p.opts[0][0] == "-"))
        }
    }
    for child in command.list_commands(None) if hasattr(command, "commands") else ():
        found |= commands(command.get_command(None, child), f"{name} {child}".strip())
    return found


def signatures():
    def described(position, parameter):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else position
        return f"{place}, {'required' if parameter.default is parameter.empty else 'optional'}"

    found = {
        name: {
            p.name: described(position, p)
            for position, p in enumerate(inspect.signature(getattr(Workspace, name)).parameters.values())
            if p.name not in ("self", "on_progress", "cancel")
        }
        for name in METHODS
    }
    return found | {"Request": {name: repr(getattr(Request(question="?"), name)) for name in REQUEST}}


def _pdf(text):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 100), text, fontsize=11)
        return pdf.tobytes()


def _script(request):
    return (
        completion(request, PROGRAM) if request.body["model"] == "scripted-root" else finds_deadlines(request)
    )


def printed(root, server):
    """The status and JSON of each command in an audit of three small files."""
    folder, workspace, recorded, names = root / "documents", root / "workspace", {}, {}
    files = {
        "Serra/LO.pdf": _pdf("Cercar o poço em 30 dias"),
        "Vale/nota.txt": "Ruído em 5 dias".encode(),
        "Vale/ata.txt": b"Nada a declarar",
    }
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    workspace.mkdir()
    model = f'base_url = "{server.url}"\ninput_price = 0.25\noutput_price = 2.0\nname = "scripted'
    settings = f'[models.reader]\n{model}"\n[models.root]\n{model}-root"\n[sandbox]\nkind = "embedded"\n'
    (workspace / "veredas.toml").write_text(settings, "utf-8")
    (root / "limits.csv").write_text("parameter,limit,source\nFerro,15 mg/L,Licença\n", "utf-8")
    (root / "manifest.csv").write_text("path,date\nVale/ata.txt,2025-03-04\n", "utf-8")
    question = {
        "id": "q",
        "question": "Prazo?",
        "site": "Vale",
        "terms": [],
        "expected_docs": ["Vale/nota.txt"],
    }
    (root / "questions.jsonl").write_text(json.dumps(question), "utf-8")
    server.script = _script

    def do(label, *arguments):
        out = io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err := io.StringIO()):
            try:
                run(
                    None,
                    ["-w", str(workspace), *label.partition(":")[0].split(), *map(str, arguments), "--json"],
                )
            except SystemExit as stop:
                status = stop.code or 0
        assert out.getvalue(), (label, err.getvalue())
        recorded[label] = {"exit": status, "json": json.loads(out.getvalue())}
        return recorded[label]["json"]

    def named(name, value):
        names[value] = f"<{name}>"
        return value

    asked = ("Quais são os prazos?", "--term", "dias", "--as-of", "2026-09-30")
    do("ingest", folder)
    do("correct", "Vale/nota.txt", "--type", "letter")
    do("manifest", root / "manifest.csv")
    do("docs")
    do("text", "Serra/LO.pdf")
    do("search", "pocos")
    do("locate", "Serra/LO.pdf", "30 dias")
    do("limits", root / "limits.csv")
    do("deadline", "10 dias", "--from", "2025-06-02")
    do("compare", "41 °C", "40 °C")
    do("check-model")
    do("plan", *asked, "--save", "prazos")
    do("plans")
    first = do("ask", *asked, "--yes")
    fixed = named("fixed run", first["id"])
    one, other = (named(f"finding {n}", finding["id"]) for n, finding in enumerate(first["findings"]))
    do("trace", fixed)
    do("decide", fixed, one, "confirm", *BY)
    do("amend", fixed, other, "--state", "overdue", *BY)
    do("note", fixed, one, "Conferido.", *BY)
    do("sample draw", fixed, "--seed", "7", *BY)
    do("sample check", fixed, "Vale/ata.txt", "clean", *BY)
    named("added", do("add-finding", fixed, "Vale/ata.txt", "Nada", "--quote", "Nada a declarar", *BY)["id"])
    do("undo", fixed, *BY)
    do("findings", fixed, "--only", "noted")
    do("coverage", fixed)
    do("coverage:pages", fixed, "--document", "Serra/LO.pdf")
    do("log", fixed)
    do("reviewer add", BY[1])
    do("sign", fixed, *BY)
    do("reviewer list")
    do("export", fixed, root / "run.zip")
    do("import", root / "run.zip")
    do("verify")
    second = do("ask:free", *asked, "--mode", "free", "--site", "Vale", "--yes")
    free = named("free run", second["id"])
    named("free finding", second["findings"][0]["id"])
    do("runs")
    do("compare-runs", free, fixed)
    do("contrast", fixed, free)
    # Both runs are recorded above.
    for mode in ("fixed", "free"):
        recorded["contrast"]["json"][mode] = {"id": recorded["contrast"]["json"][mode]["id"]}
    server.script = lambda request: completion(request, "Quais prazos vencem depois?")
    do("restate", fixed, "e depois?", "--yes")
    server.script = _script
    note = do("memory add", "O poço fica ao norte.", *BY)
    named("note", note["id"])
    named("today", note["date"])
    do("memory delete", note["id"])
    evaluation = do("eval", root / "questions.jsonl", "--yes")
    named("evaluation", evaluation["id"])
    named("evaluated run", evaluation["results"][0]["run"])
    do("evals")
    do("backup")
    do("erase", "Vale/ata.txt", "--yes", *BY)
    do("erasures")
    return {label: _normalised(value, names) for label, value in recorded.items()}


def _normalised(value, names, key=""):
    is_sentences = (
        key in ("notes", "warnings")
        and isinstance(value, list)
        and " " in str(value[:1])
        and "{" not in str(value)
    )
    is_code = key == "outcome" and re.fullmatch("[a-z_]+", value or "")
    if value is not None and not is_code and (key in LOOSE or is_sentences):
        return f"<{'number' if type(value) in (int, float) else type(value).__name__}>"
    if isinstance(value, dict) and key != "prices":
        # An act's number is its place in the journal, among entries that are not public.
        places = ("number", "undoes") if "undoes" in value else ()
        return {
            name: _normalised(item, names, "at" if name in places else name) for name, item in value.items()
        }
    if isinstance(value, list):
        return [_normalised(item, names) for item in value]
    return (
        round(value, 2)
        if isinstance(value, float)
        else names.get(value, value)
        if type(value) is str
        else value
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as scripted:
        homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), f"{scratch}/home")
        os.environ |= homes | {"VEREDAS_LANGUAGE": "en", "VEREDAS_PASSPHRASE": "três tigres tristes"}
        parts = {"commands": commands(), "python": signatures(), "json": printed(Path(scratch), scripted)}
    rows = {f"{part}: {name}": value for part, values in parts.items() for name, value in values.items()}
    lines = (f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in rows.items())
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
