"""Sends the single calls that a peek needs answered before it reads, such as a table's column map."""

from dataclasses import replace
from functools import partial

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan, Inquiry
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.models import tokens
from veredas_desktop.models.replies import CallFailed
from veredas_desktop.pipeline.casefile import Rules
from veredas_desktop.runs.ceilings import PromptSize
from veredas_desktop.runs.ledger import Answered, Call, CeilingReached, Ledger, ServerOverran, failure_message
from veredas_desktop.store import Store


def prompt_of(inquiry: Inquiry) -> Prompt:
    return [{"role": "system", "content": inquiry.system}, {"role": "user", "content": inquiry.text}]


def size_of(inquiry: Inquiry, model: ModelLimits) -> PromptSize:
    prompt = prompt_of(inquiry)
    return PromptSize(tokens.estimate_prompt(prompt, model), tokens.safe_bound(prompt, inquiry.form))


def send_inquiries(
    rules: Rules, store: Store, plan: FixedPlan, ledger: Ledger, on_progress: OnProgress, cancel: CancelToken
) -> Message | None:
    """Returns why some went unanswered, if any did. The peek then reads without those answers."""

    def keep(inquiry: Inquiry, answered: Answered) -> None:
        if keep_answer := rules[inquiry.rule].keep_answer:
            keep_answer(store, inquiry, answered.reply.text)

    shortfall = None
    for done, inquiry in enumerate(plan.inquiries):
        on_progress(Progress(message("progress.reading", done=done, total=plan.calls), done, plan.calls))
        try:
            call = Call("read", inquiry.summary, prompt_of(inquiry), inquiry.form, [inquiry.doc])
            ledger.call(replace(call, keep=partial(keep, inquiry)), cancel)
        except CallFailed as failure:
            shortfall = message("ended.calls_failed", cause=failure_message(failure))
            if failure.fault.ends_the_run:
                break
        except CeilingReached:
            return message("ended.ceiling")
        except ServerOverran as overrun:
            return overrun.reason
    return shortfall
