"""A run's trajectory as the records that the log viewer of the `rlms` library reads.

It holds what was exchanged with the models. Variables are described, never copied, so the corpus stays out.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from veredas_desktop.domain.runs import CodeWork, Run, Step
from veredas_desktop.i18n.language import Language
from veredas_desktop.runs.history import exchange
from veredas_desktop.store import Store

Record = dict[str, Any]

# In a fixed run, each call stands as an iteration of its own.
_OPENS_AN_ITERATION = ("turn", "read")
_english = Language().say


def log_records(store: Store, run: Run) -> Iterator[Record]:
    yield _metadata(run)
    iterations: list[list[Step]] = []
    for step in run.steps:
        if step.kind in _OPENS_AN_ITERATION:
            iterations.append([])
        if iterations:
            iterations[-1].append(step)
    for number, (turn, *rest) in enumerate(iterations, 1):
        said = exchange(store, turn)
        is_last = number == len(iterations) and run.status == "complete"
        yield {
            "type": "iteration",
            "iteration": number,
            "timestamp": turn.at.isoformat(),
            "prompt": said.prompt,
            "response": said.reply or "",
            "code_blocks": list(_code_blocks(store, rest)),
            "final_answer": _english(run.answer[0]) if is_last else None,
            "iteration_time": max([turn.seconds, *((step.at - turn.at).total_seconds() for step in rest)]),
        }


def _metadata(run: Run) -> Record:
    free = run.free
    root = free.root if free else run.model
    return {
        "type": "metadata",
        "timestamp": run.started.isoformat(),
        "root_model": root.name,
        "max_depth": free.max_depth if free else 0,
        "max_iterations": free.max_turns if free else run.ceiling.limit.calls,
        "backend": "openai",
        "backend_kwargs": {"model_name": root.name},
        "environment_type": free.sandbox if free else "fixed",
        "environment_kwargs": {"step_seconds": free.step_seconds} if free else {},
        "other_backends": None if root == run.model else ["openai"],
        "run": run.id,
        "question": run.request.question,
        "status": run.status,
        "answer": _english(run.answer[0]),
        "not_applied": run.request.not_applied,
        "notes": list(map(_english, run.answer[1:])),
        "conclusion_by_reviewer": run.conclusion_by_reviewer and run.conclusion_by_reviewer.text,
    }


def _code_blocks(store: Store, steps: Sequence[Step]) -> Iterator[Record]:
    """A block is recorded after the calls that it made. If the run ended inside it, only they are known."""
    calls = []
    for step in steps:
        if step.model:
            calls.append(_call(store, step))
        elif step.kind == "code" and step.work:
            yield _block(step.work, step.seconds, calls)
            calls = []
    if calls:
        yield _block(CodeWork(code="", output="", error="The run ended during this block."), 0, calls)


def _block(work: CodeWork, seconds: float, calls: list[Record]) -> Record:
    result = {"stdout": work.output, "stderr": work.error or "", "locals": work.variables}
    return {"code": work.code, "result": {**result, "execution_time": seconds, "rlm_calls": calls}}


def _call(store: Store, step: Step) -> Record:
    said, spend = exchange(store, step), step.spend
    usage = {
        "total_calls": spend.calls,
        "total_input_tokens": spend.input_tokens,
        "total_output_tokens": spend.output_tokens,
        "total_cost": float(spend.usd),
    }
    return {
        "root_model": step.model,
        "prompt": "\n\n".join(turn["content"] for turn in said.prompt or ()),
        "response": said.reply or "",
        "prompt_tokens": spend.input_tokens,
        "completion_tokens": spend.output_tokens,
        "usage_summary": {"model_usage_summaries": {step.model: usage}},
        "execution_time": step.seconds,
        **({"error": _english(step.outcome)} if step.outcome and said.reply is None else {}),
    }
