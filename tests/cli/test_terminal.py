import json

from veredas_desktop.cli import session

HOSTILE = "a\u202e081\u202c\u2067b\u2069\x9b2J\x1b[1m\u200fç"


def test_no_control_or_direction_character_reaches_the_terminal(capsys):
    session.say(HOSTILE)
    session.note(HOSTILE)
    session.table(["name"], [[HOSTILE]])
    shown = "".join(capsys.readouterr())
    assert shown.count("081") == 3
    assert all(line.isprintable() for line in shown.split("\n"))


def test_json_escapes_them_and_keeps_its_value(capsys):
    session.emit(HOSTILE)
    shown = capsys.readouterr().out
    assert shown.strip().isprintable()
    assert json.loads(shown) == HOSTILE
