"""The calculators on the command line, and the calendar that they read."""

import json

import pytest

from veredas_desktop.cli.app import run
from veredas_desktop.domain.settings import SandboxSettings

CALENDAR = '[calendar]\nstate = "SP"\nholidays = [\n  "10/07",  # the town\'s day\n  2025-07-11,\n]\n'


def test_a_deadline_as_json_and_as_text(firm):
    printed = firm.command("deadline", "- 10 dias", "--from", "02/06/2025", "--json")
    assert printed.json == {
        "kind": "once",
        "due": ["2025-06-12"],
        "explanation": "02/06/2025 + 10 days, leaving out the first day, is 12/06/2025.",
    }
    printed = firm.command("deadline", "Anual", "--from", "2024-06-02", "--until", "2026-12-31")
    assert printed.out.startswith("Recurring: 02/06/2025, 02/06/2026\n")


@pytest.mark.parametrize(
    ("result", "verdict"),
    [("-2,5 °C", "complies"), ("<30 °C", "complies"), ("41 °C", "violates"), ("---", "inconclusive")],
)
def test_a_result_may_begin_with_a_sign(firm, result, verdict):
    printed = firm.command("compare", result, "-5 a 40 °C" if result[0] != "<" else "40 °C", "--json")
    assert (printed.status, printed.json["verdict"]) == (0, verdict)


def test_a_bad_date_is_refused(firm):
    printed = firm.command("deadline", "10 dias", "--from", "2025-02-30")
    assert (printed.status, "is not a date" in printed.err) == (2, True)


@pytest.mark.parametrize("named", [False, True])
def test_no_workspace_is_created(tmp_path, monkeypatch, capsys, named):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    options = ["-w", str(tmp_path / "absent")] if named else []
    with pytest.raises(SystemExit, match="0"):
        run(None, [*options, "deadline", "10 dias", "--from", "2025-06-02", "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["due"] == ["2025-06-12"]
    assert ("only national holidays" in printed.err) == named
    assert list(tmp_path.iterdir()) == []


def test_the_workspaces_calendar_is_used_and_survives_saving(firm):
    file = firm.workspace.settings_file
    file.path.write_text(CALENDAR, "utf-8")
    file.write(file.read().model_copy(update={"sandbox": SandboxSettings(kind="docker")}))
    assert CALENDAR in file.path.read_text("utf-8")
    assert firm.command("deadline", "10 dias", "--from", "2025-06-29", "--json").json["due"] == ["2025-07-14"]


@pytest.mark.parametrize(
    "line", ['state = "XX"', 'holidays = ["31/02"]', 'holidays = "15/08"', "carnaval = true"]
)
def test_a_mistaken_calendar_is_refused(firm, line):
    firm.workspace.settings_file.path.write_text(f"[calendar]\n{line}\n", "utf-8")
    printed = firm.command("deadline", "10 dias", "--from", "2025-06-02")
    assert (printed.status, f"calendar.{line.split()[0]}" in printed.err) == (2, True)
