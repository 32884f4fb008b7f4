import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.sandboxes import small_setup
from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.freecode.sandbox.protocol import Fault, HostError
from veredas_desktop.freecode.sandbox.session import open_sandbox

pytestmark = pytest.mark.slow


def test_arguments_and_results_cross_as_json(new_sandbox):
    box = new_sandbox(functions={"echo": lambda *args, **kwargs: [args, kwargs]})
    assert box.shows("echo('ã', (1, None), name={2})") == "[['ã', [1, None]], {'name': [2]}]"
    assert box.shows("len([echo(n) for n in range(1100)])") == "1100"
    assert box.shows("len(echo('x' * 5_000_000)[0][0])") == "5000000"


def test_a_host_error_and_wrong_arguments_are_the_codes_to_handle(new_sandbox):
    def ask(prompt):
        raise HostError("the reader gave no reply")

    box = new_sandbox(functions={"ask": ask})
    assert (
        box.shows("try:\n    ask('x')\nexcept RuntimeError as e:\n    print(e)") == "the reader gave no reply"
    )
    assert box.run("\nask('x')").error.endswith(
        "line 2\n    ask('x')\nRuntimeError: the reader gave no reply"
    )
    assert "ask(): too many positional arguments" in box.run("ask(1, 2)").error
    assert "too large" in box.run("ask(['x' * 10**6] * 100)").error


@pytest.mark.parametrize("error", [Cancelled(), RuntimeError("a bug")], ids=["cancelled", "bug"])
def test_any_other_exception_ends_the_step_and_cannot_be_swallowed(new_sandbox, error):
    calls = []

    def spend():
        calls.append(1)
        raise error

    box = new_sandbox(functions={"spend": spend})
    box.shows("kept = 1\nanswer['content'] = 'so far'")
    with pytest.raises(type(error)) as raised:
        box.run("while True:\n    try:\n        spend()\n    except BaseException:\n        pass")
    assert (raised.value, calls) == (error, [1])
    assert box.shows("kept, answer['content']") == "(1, 'so far')"


def test_waiting_for_a_host_function_is_not_the_codes_time(new_sandbox):
    box = new_sandbox(functions={"think": lambda: time.sleep(1.5), "search": lambda: 1}, step_seconds=1)
    result = box.run("think()")
    assert (result.fault, result.error) == (None, None)
    assert result.seconds < 1
    assert box.run("search()\nwhile True: pass").fault is Fault.TIMEOUT


@pytest.mark.parametrize("code", ["while True: pass", "block()"])
def test_a_cancel_takes_effect_within_two_seconds(new_sandbox, code):
    released = threading.Event()
    box = new_sandbox(functions={"block": lambda: released.wait(30)})
    started = time.monotonic()
    with pytest.raises(Cancelled):
        box.sandbox.run(code, CancelToken(seconds=0.2))
    assert time.monotonic() - started < 2.2
    released.set()


def test_a_cancel_stops_the_loading(sandbox_kind):
    cancel = CancelToken()

    class Endless(dict):
        def items(self):
            cancel.cancel()
            while True:
                yield "same", "x" * 10**5

    setup = small_setup(context=Endless())
    with pytest.raises(Cancelled), open_sandbox(sandbox_kind, setup, cancel):
        pass


def test_sandboxes_run_side_by_side_and_within_one_another(sandbox_kind):
    all_open = threading.Barrier(2, timeout=30)

    def run(code, **changes):
        with open_sandbox(sandbox_kind, small_setup(**changes), CancelToken()) as sandbox:
            return sandbox.run(code, CancelToken()).output.strip()

    def child(text):
        return run(
            "meet()\nprint(context['part'] * 2)", context={"part": text}, functions={"meet": all_open.wait}
        )

    with ThreadPoolExecutor() as pool:
        outputs = pool.map(lambda text: run(f"print(child({text!r}))", functions={"child": child}), "ab")
        assert list(outputs) == ["aa", "bb"]
