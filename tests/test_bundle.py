"""The main job from a built bundle, installed as a user would. `VEREDAS_BUNDLE` names its folder."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.programmer import Programmer, finish, repl
from tests.support.signing import PASSPHRASE, PREPARER
from veredas_desktop import Workspace

BUNDLE = os.environ.get("VEREDAS_BUNDLE")
pytestmark = pytest.mark.skipif(
    not BUNDLE, reason="Build one with `start.py bundle`, and set VEREDAS_BUNDLE."
)


def test_from_installing_to_a_verified_dossier(firm, tiny_model, tmp_path):
    (home := tmp_path / "área de trabalho").mkdir()
    # With no search path, it finds no Python and no Tesseract but its own.
    bare = {
        "HOME": str(home),
        "PATH": "/nowhere",
        "VEREDAS_PASSPHRASE": PASSPHRASE,
        "QT_QPA_PLATFORM": "offscreen",
    }
    subprocess.run([Path(BUNDLE, "install.sh")], env=bare | {"PATH": "/usr/bin:/bin"}, check=True)
    program = (home / ".local/bin/veredas", "-w", firm.workspace.folder)
    assert str(program[0].resolve()) in (home / ".local/share/applications/veredas.desktop").read_text(
        "utf-8"
    )

    def veredas(*arguments):
        ended = subprocess.run([*program, *arguments, "--json"], env=bare, capture_output=True, check=False)
        assert ended.returncode == 0, (ended.stdout + ended.stderr).decode()
        return json.loads(ended.stdout)

    veredas("demo", "--files", firm.folder)
    veredas("ingest", firm.folder)
    with Workspace(tmp_path / "from source") as source:
        source.ingest(firm.folder)
        assert firm.workspace.documents() == source.documents()
    assert veredas("deadline", "10 dias úteis", "--from", "2026-04-10")["due"] == ["2026-04-27"]

    run = veredas("ask", "Quais são os prazos da Serra Azul?", "--term", "condicionante", "--yes")
    assert run["findings"]
    for finding in run["findings"]:
        firm.workspace.decide(run["id"], finding["id"], "confirm", by=PREPARER)
    veredas("reviewer", "add", PREPARER)
    veredas("sign", run["id"], "--by", PREPARER, "--reservation", "Uma ata é ilegível.")
    for suffix in ("pdf", "xlsx", "zip"):
        veredas("export", run["id"], tmp_path / f"paper.{suffix}")
    for suffix in ("docx", "ics"):
        veredas("register", "export", tmp_path / f"register.{suffix}")
    assert veredas("verify", tmp_path / "paper.zip")["signers"][0]["name"] == PREPARER

    Programmer(firm).replies(repl("print(len(context))"), finish("Feito."))
    assert veredas("ask", "Quantos?", "--mode", "free", "--yes")["answer"] == "Feito."

    firm.workspace.settings_file.path.write_text(f"[embedded]\nfile = '{tiny_model}'\nmax_output_tokens = 20")
    working = {part["name"]: part["found"] for part in veredas("doctor")["parts"] if part["state"] == "ok"}
    assert {"reader", "rapidocr", "sandbox"} <= set(working)
    assert working["tesseract"].startswith(str(home))

    with subprocess.Popen(program, env=bare, stderr=subprocess.PIPE) as window:
        time.sleep(8)
        window.terminate()
        assert (window.wait(), (home / ".local/state/veredas").exists()) == (0, False), window.stderr.read()
