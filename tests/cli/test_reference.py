"""docs/commands.md describes the program as it is."""

import re
import runpy
from pathlib import Path

import pytest

from tests.released import recording
from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.signing import PASSPHRASE

pytestmark = pytest.mark.slow

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "command_reference.py"))
PAGE = SCRIPT["PAGE"].read_text("utf-8")
JSON_LINES = SCRIPT["json_lines"](PAGE)
# Their keys are data, such as a site's name, or are the settings' own.
OPEN_ENDED = set("cost_by_model totals variables state by_kind by_mode prompt frozen alternatives".split())


def test_the_list_of_commands_is_current():
    assert SCRIPT["regenerated"](PAGE) == PAGE, "Run: python packaging/command_reference.py"


def test_every_command_has_its_json_described():
    with_json = {name for name, options in recording.commands().items() if "--json" in options}
    missing = sorted(with_json - set(JSON_LINES))
    assert not missing, f"Write a JSON line in docs/commands.md for {missing}"


def fields_of(value):
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item)}
    inner = (
        [item for name, item in value.items() if name not in OPEN_ENDED] if isinstance(value, dict) else []
    )
    return {*value, *fields_of(inner)} if isinstance(value, dict) else set()


def described(text, seen):
    """The names in a description's code spans, and in those of the values that it links to."""
    names = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", text))))
    for value in set(re.findall(r"\]\(#(an?-[\w-]+)\)", text)) - seen:
        heading = value.replace("-", " ").capitalize()
        names |= described(PAGE.partition(f"### {heading}\n")[2].partition("\n#")[0], seen | {value})
    return names


def test_every_field_that_is_printed_is_described_under_its_command(tmp_path, server, monkeypatch):
    monkeypatch.setenv("VEREDAS_PASSPHRASE", PASSPHRASE)
    missing = {
        label: fields_of(printed["json"]) - described(JSON_LINES[label.partition(":")[0]], set())
        for label, printed in recording.printed(tmp_path, server).items()
    }
    missing = {label: sorted(fields) for label, fields in missing.items() if fields}
    assert not missing, f"Describe in docs/commands.md: {missing}"
