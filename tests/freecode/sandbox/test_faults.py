from contextlib import closing

import pytest

from tests.support.sandboxes import containers_started_by, embedded_workers
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.freecode.sandbox import embedded
from veredas_desktop.freecode.sandbox.daemon import connect
from veredas_desktop.freecode.sandbox.protocol import Fault

pytestmark = pytest.mark.slow

EARLIER = """
import re, datetime, decimal, collections
rows = [('PM-01', datetime.date(2026, 1, 2), decimal.Decimal('0.5'), {1: {2.5}}), float('inf')]
by_site = collections.defaultdict(list)
by_site['a'].append(collections.Counter('aa'))
def twice(n): return 2 * n
answer['content'] = 'so far'
"""
PLAIN_STATE = "rows, by_site, answer, re.findall('PM', context['licence']), search()"
BAD_STEPS = {
    "loop": ("while True: pass", Fault.TIMEOUT),
    "stubborn loop": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        Fault.TIMEOUT,
    ),
    "regex": (r"while True: re.search(r'(a+)+\1b', 'a' * 60)", Fault.TIMEOUT),
    "one allocation": ("hog = 'x' * 10**11", Fault.MEMORY),
    "many allocations": ("hog = []\nwhile True: hog.append(str(len(hog)) * 10**6)", Fault.MEMORY),
    "flood": ("while True: print('x' * 10**5)", Fault.FLOOD),
}


@pytest.mark.parametrize(("code", "fault"), BAD_STEPS.values(), ids=BAD_STEPS)
def test_a_bad_step_is_undone_and_costs_nothing_else(new_sandbox, code, fault):
    seconds = 0.7 if fault is Fault.TIMEOUT else 30
    box = new_sandbox(step_seconds=seconds, memory_bytes=300 * 2**20, functions={"search": lambda: 1})
    earlier = box.run(EARLIER)
    state = box.shows(PLAIN_STATE)
    result = box.run(f"print('started')\nrows.clear()\nFINAL('wrong')\nnew = 1\n{code}")
    assert (result.fault, result.lost) == (fault, ())
    assert (result.variables, result.answer) == (earlier.variables, earlier.answer)
    assert len(result.output) <= 20_000
    assert box.shows(PLAIN_STATE) == state
    assert box.shows("twice(2)") == "4"


def test_what_was_printed_before_a_fault_is_kept_even_in_the_first_step(new_sandbox):
    box = new_sandbox(step_seconds=0.7)
    result = box.run("print('started')\nwhile True: pass")
    assert (result.output, result.fault) == ("started\n", Fault.TIMEOUT)
    assert box.shows("len(context)") == "3"


@pytest.mark.parametrize("when", ["between steps", "during a step"])
def test_a_killed_sandbox_costs_a_step_and_says_what_was_lost(new_sandbox, sandbox_kind, monkeypatch, when):
    # As with a large corpus, which leaves the embedded sandbox with no whole copy to go back to.
    monkeypatch.setattr(embedded, "CHECKPOINT_BYTES", 0)
    containers, other_workers = containers_started_by(monkeypatch), embedded_workers()

    def kill():
        if sandbox_kind == "embedded":
            (worker,) = set(embedded_workers()) - set(other_workers)
            worker.kill()
        else:
            with closing(connect()) as client:
                client.kill(containers[-1])

    box = new_sandbox(functions={"search": lambda: 1, "kill": kill})
    box.shows(EARLIER + "large = list(range(10**6))\ntexts = ['x' * 10**5] * 100\nhits = [1] * 2000")
    state = box.shows(PLAIN_STATE)
    if when == "between steps":
        kill()
    result = box.run("kill()\nwhile True: pass")
    assert (result.fault, set(result.lost)) == (Fault.DIED, {"twice", "large", "texts"})
    assert set(result.variables) == {"rows", "by_site", "hits"}
    assert box.shows(PLAIN_STATE) == state
    after = box.run("twice(2)")
    assert ("NameError" in after.error, after.lost) == (True, ())


def test_documents_that_do_not_fit_are_refused_with_a_remedy(new_sandbox):
    with pytest.raises(VeredasError, match="fewer sites"):
        new_sandbox(context=dict.fromkeys("abcdefgh", "x" * 10**7), memory_bytes=50 * 2**20)
