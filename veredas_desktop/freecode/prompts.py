"""Builds the root model's prompt from the loop's state, and keeps it within its budget."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from veredas_desktop.domain.plans import FreeCode, FreePlan
from veredas_desktop.domain.runs import Prompt, WorkingState
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.freecode.sandbox.protocol import OUTPUT_CHARACTERS, HostError, Json, shortened
from veredas_desktop.freecode.subcalls import chars_in_a_call
from veredas_desktop.models.prompting import feedback, template, without_control_tokens
from veredas_desktop.models.tokens import estimate_prompt
from veredas_desktop.text.folding import one_line

_COMPACT_AT, _COMPACT_TO = 0.85, 0.6
# An output this short costs no more than its mask.
_TOO_SHORT_TO_MASK = 300
_SHORTEST_CUT = 500
_VARIABLES_SHOWN = 40
# Only this share of the window is planned for, since the token count is an estimate.
_WINDOW_SHARE = 0.8
_MOST_STATE_CHARS = 4000
_GROWING = ("decisions", "facts")


@dataclass(frozen=True)
class Turn:
    reply: str
    output: str
    failed: bool = False


@dataclass(frozen=True)
class LoopState:
    rules: str
    task: str
    whole_outputs: int
    working: WorkingState = field(default_factory=WorkingState)
    turns: tuple[Turn, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    # What is left of the turns, the calls and the money, in words.
    allowance: str = ""
    # How many of the first turns have been compacted to a line each.
    compacted: int = 0
    output_chars: int = OUTPUT_CHARACTERS
    # The long-term notes, as they are put to a model.
    notes: str = ""
    # For a small model, which reads slowly and is not told of the working state.
    brief: bool = False


def first_state(free: FreeCode, rules: str, task: str) -> LoopState:
    return LoopState(rules, task, free.whole_outputs, brief=free.root.traits.rambles)


def prompt_budget(free: FreeCode) -> float:
    return min(free.working_tokens, (free.root.context_tokens - free.root.max_output_tokens) * _WINDOW_SHARE)


def rules_for(free: FreeCode, reader: ModelLimits) -> str:
    if free.root.traits.rambles:
        return template("root-system-small.txt").template
    return template("root-system.txt").substitute(
        python=template(f"sandbox-{free.sandbox}.txt").template,
        sub_call_chars=chars_in_a_call(reader),
        seconds=f"{free.step_seconds:g}",
        recursion=template("root-recursion.txt").template + "\n" if free.max_depth > 1 else "",
    )


def task_for(plan: FreePlan, attempt: int) -> str:
    request, sections = plan.request, []
    if plan.notes_given or plan.notes_left_out:
        sections.append(feedback("notes", left_out=plan.notes_left_out))
    if request.attempts > 1:
        sections.append(feedback("attempt", approach=feedback(f"approach_{attempt}")))
    if plan.free.root.traits.rambles:
        return "\n\n".join([*sections, *[feedback("earlier")] * bool(request.after), request.question])
    task = template("root-task.txt").substitute(
        question=request.question,
        as_of=request.as_of,
        overview=plan.overview + (f"\n{feedback('earlier')}" if request.after else ""),
    )
    return "\n\n".join([*sections, task])


def prompt_for(state: LoopState) -> Prompt:
    opening = [] if state.brief else [f"# Working state\n{state_text(state.working) or '(empty)'}"]
    opening.append(state.notes + state.task)
    if state.compacted:
        lines = (_digest(number, turn) for number, turn in enumerate(state.turns[: state.compacted], 1))
        opening.append("# Earlier turns (recall(N) returns one)\n" + "\n".join(lines))
    messages = [("system", state.rules), ("user", "\n\n".join(opening))]
    for number, turn in list(enumerate(state.turns, 1))[state.compacted :]:
        messages += ("assistant", turn.reply or "(empty)"), ("user", _output(number, turn, state))
    # What changes at every turn goes last, so that a server can reuse the start of the prompt.
    messages[-1] = "user", f"{messages[-1][1]}\n\n{_footer(state)}"
    return [{"role": role, "content": without_control_tokens(text)} for role, text in messages]


def fitted(state: LoopState, model: ModelLimits, budget: float) -> LoopState:
    """Masks more outputs first, then compacts old turns, and only then shortens the latest output."""

    def share(candidate: LoopState) -> float:
        return estimate_prompt(prompt_for(candidate), model) / budget

    state = replace(state, whole_outputs=min(state.whole_outputs, max(len(state.turns), 1)))
    while share(state) >= _COMPACT_AT and state.whole_outputs > 1:
        state = replace(state, whole_outputs=state.whole_outputs - 1)
    if share(state) >= _COMPACT_AT:
        while share(state) > _COMPACT_TO and state.compacted < len(state.turns) - 1:
            state = replace(state, compacted=state.compacted + 1)
    while share(state) > 1 and state.output_chars > _SHORTEST_CUT:
        state = replace(state, output_chars=state.output_chars * 3 // 4)
    if share(state) > 1:
        state = replace(state, compacted=len(state.turns))
    return state


def _output(number: int, turn: Turn, state: LoopState) -> str:
    if number <= len(state.turns) - state.whole_outputs and len(turn.output) > _TOO_SHORT_TO_MASK:
        return (
            f"[Output of turn {number} masked: {len(turn.output)} characters. recall({number}) returns it.]"
        )
    return f"Output of turn {number}:\n{shortened(turn.output, state.output_chars)}"


def _digest(number: int, turn: Turn) -> str:
    return f"{number}. {one_line(turn.reply.replace('```', ''))[:80]}" + " (failed)" * turn.failed


def _footer(state: LoopState) -> str:
    latest = list(state.variables.items())[-_VARIABLES_SHOWN:]
    names = ", ".join(f"{name[:40]} ({kind[:40]})" for name, kind in latest)
    return "\n".join(filter(None, (f"Variables: {names}" if names else "", state.allowance)))


def updated_state(state: WorkingState, /, *, replace: bool = False, **parts: Json) -> WorkingState:
    """Decisions and facts are added to, so that leaving one out does not forget it. The rest is replaced."""
    if unknown := sorted(set(parts) - set(WorkingState.model_fields)):
        raise HostError(
            f"update_state has no {unknown[0]!r}; it takes {', '.join(WorkingState.model_fields)}"
        )
    if isinstance(plan := parts.get("plan"), list):
        parts["plan"] = [{"step": item} if isinstance(item, str) else item for item in plan]
    try:
        given = WorkingState.model_validate(parts)
    except ValidationError as error:
        first = error.errors()[0]
        raise HostError(f"update_state: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    changes = {name: getattr(given, name) for name in parts}
    for name in () if replace else set(_GROWING) & set(parts):
        changes[name] = tuple(dict.fromkeys(getattr(state, name) + changes[name]))
    new = state.model_copy(update=changes)
    if len(state_text(new)) > _MOST_STATE_CHARS:
        raise HostError(
            f"The working state would pass {_MOST_STATE_CHARS} characters. Keep data in variables,"
            " and shorten the state with update_state(..., replace=True)."
        )
    return new


def state_text(state: WorkingState) -> str:
    return "\n".join(
        f"{name.replace('_', ' ').capitalize()}:" + "".join(f"\n- {line}" for line in lines)
        for name, lines in state.sections().items()
    )
