"""Whatever the first release offered to programs is still there, with its value. More may be added."""

import json
from pathlib import Path

from tests.released import recording
from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.signing import PASSPHRASE

SNAPSHOT = json.loads(Path(__file__).with_name("snapshot.json").read_text("utf-8"))


def released(part):
    prefix = f"{part}: "
    return {name.removeprefix(prefix): value for name, value in SNAPSHOT.items() if name.startswith(prefix)}


def breaks(old, new, where=""):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from (
                breaks(old[key], new[key], f"{where}/{key}") if key in new else [f"{where}/{key} is gone"]
            )
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from breaks(*pair, f"{where}/{position}")
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{where} was {old!r}, and is {new!r}"


def newly_required(old, new):
    return [
        (name, parameter)
        for name in old
        for parameter, described in new[name].items()
        if parameter not in old[name] and described.endswith("required")
    ]


def test_commands_keep_their_arguments_and_options():
    old, new = released("commands"), recording.commands()
    assert list(breaks(old, new)) == []
    assert newly_required(old, new) == []


def test_the_python_api_keeps_its_signatures():
    old, new = released("python"), recording.signatures()
    assert list(breaks(old, new)) == []
    assert newly_required(old, new) == []


def test_commands_print_every_released_field_with_its_value(tmp_path, server, monkeypatch):
    monkeypatch.setenv("VEREDAS_PASSPHRASE", PASSPHRASE)
    assert list(breaks(released("json"), recording.printed(tmp_path, server))) == []


def test_a_field_may_be_added_but_not_removed_or_changed():
    old = {"a": [{"b": 1}], "c": True}
    assert list(breaks(old, {"a": [{"b": 1, "new": 2}], "c": True})) == []
    assert list(breaks(old, {"a": [{}], "c": 1})) == ["/a/0/b is gone", "/c was True, and is 1"]
