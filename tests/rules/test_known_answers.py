"""Answers that were worked out apart from the calculators."""

import json
from datetime import date
from pathlib import Path

import pytest

from tests.support.outside import SHARED
from veredas_desktop.rules.deadlines import deadline
from veredas_desktop.rules.limits import compare

CASES = SHARED / "cases" / "rules.jsonl"
KEY = json.loads((Path(__file__).parents[1] / "fixtures" / "sample_key.json").read_text("utf-8"))


def dates(case, *names):
    return [date.fromisoformat(case[name]) if name in case else None for name in names]


@pytest.mark.skipif(not CASES.exists(), reason="the outside cases are not here")
def test_the_outside_cases():
    for case in map(json.loads, CASES.read_text("utf-8").splitlines()):
        if "clause" in case:
            start, expires, until = dates(case, "from", "expires", "until")
            result = deadline(case["clause"], start, expires=expires, until=until)
            assert (result.kind, list(map(str, result.due))) == (case["kind"], case["due"]), case
        else:
            assert compare(case["result"], case["limit"]).verdict == case["verdict"], case


def test_the_samples_due_dates():
    for condition in KEY["conditions"]:
        start, expires = dates(condition, "start", "expires")
        if not condition["deadline"]:
            continue
        if condition["due"] is None:
            kind = {"not_triggered": "on_event"}.get(condition["state"], condition["state"])
            assert deadline(condition["deadline"], None).kind == kind, condition
        elif not condition["extension"]:
            due = deadline(condition["deadline"], start, expires=expires).due
            assert date.fromisoformat(condition["due"]) in due, condition


def test_the_samples_exceedances():
    for row in KEY["exceedances"]:
        result, limit = (f"{row[name]} {row['unit']}" for name in ("value", "limit"))
        assert compare(result, limit).verdict == "violates", row
