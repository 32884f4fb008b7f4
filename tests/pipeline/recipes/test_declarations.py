"""A recipe is its own folders and nothing else."""

import json
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import veredas_desktop
from veredas_desktop.domain.recipes import recipes, states
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.shipped import recipe_files, resource

DECLARATION = """
terms = []
fields = ["subject"]
columns = ["subject"]
states = { quiet = { severity = 3 }, shouted = { severity = 99, tone = "grave" } }
stages = [
    { name = "lines", op = "peek", rule = "first_lines", inputs = ["scope"] },
    { name = "findings", op = "reduce", rule = "loudness", inputs = ["lines"] },
]
"""
WORDING = """
recipe.shouting = { en = "Titles in capitals", pt = "Títulos em maiúsculas" }
state_name.quiet = { en = "Quiet", pt = "Discreto" }
state_name.shouted = { en = "Shouted", pt = "Gritado" }
count_of.quiet = { en = "{count:n} quiet", pt = "{count:n} sem gritar" }
count_of.shouted = { en = "{count:n} shouted", pt = "{count:n} aos gritos" }
"""
CODE = """
from veredas_desktop.pipeline.casefile import Rule
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.drafts import Draft
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts

def first_lines(sources, doc, pages):
    line = DocumentText(sources, doc, pages).lines[0]
    yield Item(doc, sources.entries[doc].site, {"subject": line.text, "value": ""}, (line.place,))

def loudness(case, items):
    for item in items:
        draft, title = Draft(case, item.site), item.fields["subject"]
        draft.field("subject", title, DocumentTexts(case).of(item.doc).at(item.lines))
        yield draft.finding("shouted" if title.isupper() else "quiet", [title])

RULES = {
    "first_lines": Rule(("documents",), "records", first_lines, ("site",)),
    "loudness": Rule(("records",), "findings", loudness),
}
"""


@pytest.mark.slow
def test_a_new_recipe_needs_no_edit_outside_its_own_folders(firm, tmp_path):
    package = shutil.copytree(Path(veredas_desktop.__file__).parent, tmp_path / "copy" / "veredas_desktop")
    shutil.copytree(
        resource(), package / "resources", ignore=shutil.ignore_patterns("sample"), dirs_exist_ok=True
    )
    added = {
        "resources/recipes/shouting/recipe.toml": DECLARATION,
        "resources/recipes/shouting/translations.toml": WORDING,
        "recipes/shouting/__init__.py": CODE,
    }
    for name, text in added.items():
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(text, "utf-8")
    firm.load({"Mina/a.txt": "Ata de reunião", "Mina/b.txt": "AVISO URGENTE"})
    asking = ["ask", "?", "--recipe", "shouting", "--yes", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "veredas_desktop", "--workspace", str(firm.workspace.folder), *asking],
        cwd=package.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    run = json.loads(done.stdout)
    assert {found["statement"]: found["state"] for found in run["findings"]} == {
        "Ata de reunião": "quiet",
        "AVISO URGENTE": "shouted",
    }
    assert "1 shouted · 1 quiet" in done.stdout or "1 shouted \\u00b7 1 quiet" in done.stdout


@pytest.mark.parametrize("recipe", recipes().values(), ids=recipes())
def test_all_that_a_recipe_declares_has_words(recipe):
    codes = [f"recipe.{recipe.name}", *(f"warning.{flag}" for flag in recipe.flags)]
    codes += [f"{section}.{state}" for state in recipe.states for section in ("state_name", "count_of")]
    codes += [f"field_name.{name}" for name in recipe.fields if name != "value"]
    assert set(codes) - set(catalogue()) == set()
    assert set(recipe.columns) <= set(recipe.fields)
    assert all(states()[name] == state for name, state in recipe.states.items())


@pytest.mark.parametrize("kind", ["translations", "vocabulary"])
def test_no_recipe_redefines_an_entry_of_another(kind):
    files = [resource(kind, "recipes.toml"), *recipe_files(f"{kind}.toml")]
    tables = [tomllib.loads(file.read_text("utf-8")) for file in files]
    entries = Counter((section, key) for table in tables for section in table for key in table[section])
    assert [entry for entry, count in entries.items() if count > 1] == []
