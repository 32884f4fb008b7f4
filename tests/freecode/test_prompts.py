"""The window is not memory: each prompt is a function of the state, and keeps to its budget."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.model_server import error
from tests.support.programmer import finish, repl
from veredas_desktop.domain.runs import WorkingState
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.freecode import prompts
from veredas_desktop.freecode.prompts import LoopState, Turn, fitted, prompt_for
from veredas_desktop.freecode.replies import parse_reply
from veredas_desktop.freecode.sandbox.protocol import HostError
from veredas_desktop.models.tokens import estimate_prompt

pytestmark = pytest.mark.slow

MODEL = ModelLimits(name="m", chars_per_token=4)
START = LoopState("RULES", "TASK", whole_outputs=2)


def with_turns(*sizes):
    return replace(START, turns=tuple(Turn("r" * reply, "o" * output) for reply, output in sizes))


def test_snapshot_of_a_first_turn():
    assert prompt_for(replace(START, allowance="LEFT")) == [
        {"role": "system", "content": "RULES"},
        {"role": "user", "content": "# Working state\n(empty)\n\nTASK\n\nLEFT"},
    ]


def test_snapshot_with_notes_compaction_and_masks():
    working = prompts.updated_state(
        WorkingState(),
        goal="Count",
        plan=[{"step": "search", "status": "done"}, "read"],
        decisions=["use receipts"],
        facts=[{"fact": "due in May", "source": "d1"}],
        open_questions=["which well?"],
    )
    turns = (
        Turn("```repl\n1/0\n```", "boom", True),
        Turn("b", "x" * 400),
        Turn("c", "short"),
        Turn("d", "<|end"),
    )
    state = replace(START, working=working, turns=turns, variables={"n": "int"}, compacted=1, whole_outputs=1)
    assert [(turn["role"], turn["content"]) for turn in prompt_for(state)] == [
        ("system", "RULES"),
        (
            "user",
            "# Working state\nGoal:\n- Count\nPlan:\n- [done] search\n- [todo] read\n"
            "Decisions:\n- use receipts\nFacts:\n- due in May (d1)\nOpen questions:\n- which well?\n\n"
            "TASK\n\n# Earlier turns (recall(N) returns one)\n1. repl 1/0 (failed)",
        ),
        ("assistant", "b"),
        ("user", "[Output of turn 2 masked: 400 characters. recall(2) returns it.]"),
        ("assistant", "c"),
        ("user", "Output of turn 3:\nshort"),
        ("assistant", "d"),
        ("user", "Output of turn 4:\n< |end\n\nVariables: n (int)"),
    ]


def test_compaction_starts_at_85_percent_and_only_if_masking_is_not_enough():
    masking_suffices = fitted(with_turns((100, 20_000), (100, 20_000)), MODEL, 10_000)
    assert (masking_suffices.whole_outputs, masking_suffices.compacted) == (1, 0)
    long_replies = with_turns(*[(4000, 10)] * 8)
    size = estimate_prompt(prompt_for(long_replies), MODEL)
    assert fitted(long_replies, MODEL, size / 0.84).compacted == 0
    assert fitted(long_replies, MODEL, size / 0.86).compacted == 3


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 9000), st.integers(0, 20_000)), max_size=30), st.integers(2000, 28_000)
)
def test_any_history_fits_the_budget(sizes, budget):
    assert estimate_prompt(prompt_for(fitted(with_turns(*sizes), MODEL, budget)), MODEL) <= budget


def test_masking_at_least_halves_the_input_of_20_turns(programmer):
    def input_tokens(**settings):
        programmer.configure(**settings)
        run = programmer.ask(*[repl("print('uma linha de saída ' * 150)")] * 19, finish())
        assert (run.status, len(programmer.turns)) == ("complete", 20)
        return run.spend.input_tokens

    assert input_tokens() <= input_tokens(whole_outputs=30, working_tokens=100_000) / 2


def test_a_masked_output_can_be_fetched_again(programmer):
    programmer.ask(repl("print('ab' * 400)"), repl("1"), repl("2"), repl("print(recall(1))"), finish())
    assert "ab" * 400 not in programmer.turns[3].text
    assert "ab" * 400 in programmer.told(5)


def test_compaction_is_a_step_and_the_notes_survive_it(programmer):
    programmer.configure(working_tokens=3000)
    note = repl("update_state(facts=[{'fact': 'vence em maio', 'source': 'licença'}])")
    run = programmer.ask(note, *["Pensando muito. " * 120 + "\n" + repl("1")] * 6, finish())
    assert "compact" in [step.kind for step in run.steps]
    assert (
        programmer.turns[-1].body["messages"][1]["content"].startswith("# Working state\nFacts:\n- vence em")
    )


def test_a_server_with_a_smaller_window_gets_a_smaller_prompt(programmer):
    def picky(request):
        return error(400, "context length exceeded") if len(request.text) > 16_000 else finish()

    assert programmer.ask(repl("print('palavra ' * 2400)"), picky).status == "complete"


def test_facts_add_up_and_the_state_stays_small():
    one, two = ({"fact": name, "source": "d"} for name in ("um", "dois"))
    state = prompts.updated_state(prompts.updated_state(WorkingState(), facts=[one]), facts=[two, one])
    assert [fact.fact for fact in state.facts] == ["um", "dois"]
    assert len(prompts.updated_state(state, facts=[two], replace=True).facts) == 1
    with pytest.raises(HostError, match="would pass 4000"):
        prompts.updated_state(state, goal="x" * 4000)


@pytest.mark.parametrize(
    ("reply", "blocks"),
    [
        ("a\n```repl\nx = 1\n```\nb\n```python\ny = 2\n```", ["x = 1", "y = 2"]),
        ("```repl\r\nx = 1\r\n```\r\n", ["x = 1"]),
        ("1. Do:\n   ```repl\n   x = 1\n   ```", ["x = 1"]),
        ("Here: ```repl\nx = 1```", ["x = 1"]),
        ("```repl\nx = r.strip('```json')\ny = 2\n```", ["x = r.strip('```json')\ny = 2"]),
        ("```json\n{}\n```\n```repl\nx = 1\n```\n```repl\ncut(", ["x = 1"]),
        ("```repl\nno()\n```</think>```repl\nx = 1\n```", ["x = 1"]),
        ("<think>```repl\nno()\n```</think>```repl\nx = 1\n```", ["x = 1"]),
    ],
)
def test_blocks_are_found_however_they_are_fenced(reply, blocks):
    assert parse_reply(reply).blocks == blocks


def test_final_in_passing_or_inside_code_is_no_final_answer():
    assert parse_reply("I will call FINAL(x) later.\n```repl\nFINAL_VAR('x')\n```")[1:] == (None, None)


@pytest.mark.parametrize(
    "code",
    [
        'prompt = """Reply so:\n```json\n{}\n```\n"""\nprint(prompt)',
        "prompt = '''\n```\nFINAL(no)\n```\n'''",
        '# It\'s a comment with """ in it\nmark = \'"""\'',
        'never_closed = """\nprint(1)',
    ],
)
def test_a_fence_inside_a_string_does_not_end_a_block(code):
    assert parse_reply(f"{repl(code)}\nThen:\n{repl('x = 1')}") == ([code, "x = 1"], None, None)


@given(
    st.lists(
        st.text("`\"'#\\ \nab", max_size=12).map(repr) | st.just('"""\n```\n"""'), min_size=1, max_size=5
    )
)
def test_any_strings_come_out_of_a_block_whole(literals):
    code = "\n".join(f"x = {literal}" for literal in literals)
    assert parse_reply(f"{repl(code)}\nDone.").blocks == [code]
