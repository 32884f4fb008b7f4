import pytest

from tests.support.sandboxes import CONTEXT
from veredas_desktop.freecode.sandbox.session import BATCH_SIZE

pytestmark = pytest.mark.slow

BLANK = {"content": "", "findings": [], "ready": False}


def test_a_sandbox_starts_with_the_context_and_the_given_variables(new_sandbox, sandbox_kind):
    box = new_sandbox(variables={"earlier_findings": [{"statement": "atrasada"}]})
    result = box.run("print(type(context) is dict, earlier_findings[0]['statement'])")
    assert (result.output, result.variables, result.answer) == ("True atrasada\n", {}, BLANK)
    assert box.value_of("context") == CONTEXT
    assert box.sandbox.kind == sandbox_kind


def test_long_and_malformed_texts_arrive_whole(new_sandbox):
    box = new_sandbox(context={"a": "x", "long": "ação😀" * BATCH_SIZE, "half": "a\ud83db", "z\n": "\0"})
    assert box.shows(f"context['long'] == 'ação😀' * {BATCH_SIZE}") == "True"
    assert box.shows("list(context), context['half']") == "(['a', 'long', 'half', 'z\\n'], 'a?b')"


def test_output_is_both_streams_and_then_the_last_value(new_sandbox):
    box = new_sandbox()
    assert box.shows("import sys\nprint('ã', end='')\nprint('b', file=sys.stderr)\n'c'") == "ãb\n'c'"
    shown = {
        "x = 1; x + 1  # two": "2",
        "[1,\n2]\n\n# done\n": "[1, 2]",
        "print(\n1)": "1",
        "x = 5": "",
        "for i in range(2):\n    i": "",
        "for i in range(2): x = i; x": "",
        "if x:\n    x = 7\nx": "7",
        's = """\nx"""': "",
        "y = 'é'\r\ny": "'é'",
        "from collections import Counter\nCounter('aa')": "Counter({'a': 2})",
        "": "",
    }
    assert {code: box.shows(code) for code in shown} == shown


def test_long_output_keeps_its_head_and_tail(new_sandbox):
    output = new_sandbox().run("print('head' + 'é' * 300_000 + 'tail')").output
    assert len(output) <= 20_000
    assert output.startswith("headé")
    assert output.endswith("étail\n")
    assert f"{300_000 - output.count('é'):,} characters cut" in output


def test_an_exception_names_the_lines_and_keeps_the_variables(new_sandbox):
    box = new_sandbox()
    box.shows("def ratio(n):\n    return 1 / n")
    result = box.run("rows = [1, 2]\nprint('before')\nratio(0)")
    assert result.error == (
        "Traceback (most recent call last):\n"
        "  line 3\n    ratio(0)\n"
        "  line 2 of an earlier step, in ratio\n    return 1 / n\n"
        "ZeroDivisionError: division by zero"
    )
    assert (result.output, result.fault) == ("before\n", None)
    assert result.variables == {"ratio": "function", "rows": "list of 2"}
    assert box.shows("rows") == "[1, 2]"


def test_other_errors_are_short_and_no_fault(new_sandbox):
    box = new_sandbox()
    expected = {
        "print(1)\nx = = 1\nprint(2)": "line 2\n    x = = 1\nSyntaxError",
        "x = (": "SyntaxError",
        "def down(): down()\ndown()": "RecursionError",
        "raise SystemExit": "SystemExit",
        "raise TimeoutError('mine')": "TimeoutError: mine",
        "raise ValueError('x' * 10**6)": "characters cut",
        "missing(1)": "NameError",
    }
    for code, words in expected.items():
        result = box.run(code)
        assert (result.fault, result.output) == (None, ""), code
        assert words in result.error
        assert len(result.error) < 1500


def test_the_given_names_come_back_and_builtins_may_be_shadowed(new_sandbox):
    box = new_sandbox(functions={"search": lambda: "found"})
    box.shows("context.clear()\ncontext = search = FINAL = len = str = dict = json = repl = 0")
    assert box.shows("context['report'], search()") == "('Relatório anual', 'found')"
    assert box.run("FINAL('done')").answer["ready"]


def test_variables_are_described_without_their_text(new_sandbox):
    box = new_sandbox()
    result = box.run("import re\nn = 3\ntext = context['report']\nseen = {1, 2}\nprint(SHOW_VARS())")
    assert result.variables == {"n": "int 3", "text": "str of 15 characters", "seen": "set of 2"}
    assert "context: dict of 3\nanswer: dict of 3\nn: int 3\n" in result.output


def test_the_answer_is_made_json_safe(new_sandbox):
    result = new_sandbox().run(
        "import datetime, decimal\n"
        "day = datetime.date(2026, 9, 30)\n"
        "answer['content'] = [day, {10, 9}, (1,), decimal.Decimal('0.10'), {day: 1, 2: True}, float('nan')]\n"
        "answer['findings'] = {'a': None}.items()"
    )
    content = ["2026-09-30", [9, 10], [1], "0.10", {"2026-09-30": 1, "2": True}, "nan"]
    assert result.answer == {"content": content, "findings": [["a", None]], "ready": False}


def test_an_answer_that_cannot_be_read_is_said_to_be_so_and_is_not_ready(new_sandbox):
    box = new_sandbox()
    box.shows("FINAL('first')")
    for content, words in {"'x' * 10**7": "too large", "answer": "holds itself"}.items():
        result = box.run(f"answer['content'] = {content}")
        assert words in result.error
        assert (result.answer, result.fault) == (BLANK | {"content": "first"}, None)


def test_final_and_final_var(new_sandbox):
    box = new_sandbox()
    kept = box.run("answer['findings'].append(1)\nFINAL('three')").answer
    assert kept == {"content": "three", "findings": [1], "ready": True}
    whole = box.run("result = {'findings': [2]}\nFINAL_VAR('result')").answer
    assert whole == {"content": "", "findings": [2], "ready": True}
    assert box.run("answer = 'text'\nFINAL(4)").answer == BLANK | {"content": 4, "ready": True}
    assert "NameError" in box.run("FINAL_VAR('absent')").error


def test_the_value_of_a_variable(new_sandbox):
    box = new_sandbox()
    box.shows("pair = (1, {2})\nnothing = None\nhuge = 'x' * 10**7")
    assert (box.value_of("pair"), box.value_of("nothing")) == ([1, [2]], None)
    for name in ("absent", "1 + 1"):
        with pytest.raises(KeyError):
            box.value_of(name)
    with pytest.raises(ValueError, match="too large"):
        box.value_of("huge")
