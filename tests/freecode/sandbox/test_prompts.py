"""What the model is told of each sandbox stays true when the interpreter is updated."""

import re

from veredas_desktop.shipped import resource

MISSING_WHEN_EMBEDDED = [
    "def numbers(): yield 1",
    "x = 1\ndel x",
    "dir()",
    "globals()",
    "str.maketrans('a', 'b')",
    "class Mine(Exception): pass",
    "next(n for n in [1])",
    "re.subn('a', 'b', 'a')",
    "re.VERBOSE",
    "re.compile('a').search('ba', 1)",
    "re.sub('a', lambda found: 'b', 'a')",
    "re.search('(?<!x)b(?!y)', 'a' * 2_000_000 + 'b')",
    "list(map(ask, [1]))",
    "sorted([2, 1], key=ask)",
]


def test_the_modules_that_the_prompt_names_are_there_or_not(new_sandbox, sandbox_kind):
    prompt = resource("prompts", f"sandbox-{sandbox_kind}.txt").read_text("utf-8").splitlines()[0]
    lists = {
        "embedded": r"modules are (.*); there is no (.*)\.",
        "docker": r"library \((.*) and so on\).* so no (.*)\.",
    }
    present, absent = re.search(lists[sandbox_kind], re.sub(r" \(Counter.*?\)", "", prompt)).groups()
    box = new_sandbox()
    box.shows("import " + present.replace(" and ", ", "))
    box.shows("from collections import Counter, defaultdict, deque, namedtuple")
    for module in re.split(", | or ", absent):
        assert "ModuleNotFoundError" in box.run(f"import {module}").error


def test_what_the_embedded_python_is_said_to_lack(new_sandbox, sandbox_kind):
    box = new_sandbox(functions={"ask": lambda n: n})
    assert box.shows("import re\nnext(iter([ask(n) for n in [1]]), None)") == "1"
    failing = [code for code in MISSING_WHEN_EMBEDDED if box.run(code).error]
    assert failing == (MISSING_WHEN_EMBEDDED if sandbox_kind == "embedded" else [])
