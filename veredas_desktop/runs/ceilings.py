"""The arithmetic of a ceiling."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from typing import NamedTuple

from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend

# The allowance for retries and for chunks that must be split and read again.
_FAILED_CALLS = 2
_SPARE_CALLS = 6
_SPARE_SHARE = 0.05
_DISPLAYED = Decimal("0.0001")


class PromptSize(NamedTuple):
    estimate: int
    safe_bound: int


def ceiling_for(prompts: Sequence[PromptSize], model: ModelLimits, *, reports_usage: bool) -> Ceiling:
    """A server that reports no usage is charged each call's worst case, so that is then the estimate."""
    if not prompts:
        return Ceiling()
    inputs = [min(size) if reports_usage else size.safe_bound for size in prompts]
    # A call is admitted by its safe bound, so the last one needs that much room.
    headroom = max(size.safe_bound - tokens for size, tokens in zip(prompts, inputs, strict=True))
    retries = _FAILED_CALLS * max(size.safe_bound for size in prompts) + math.ceil(sum(inputs) * _SPARE_SHARE)
    spare_calls = _SPARE_CALLS + math.floor(len(prompts) * _SPARE_SHARE)
    reading = Spend.priced(model, sum(inputs), 0, len(prompts))
    writing = Spend.priced(model, 0, len(prompts) * model.max_output_tokens, 0)
    reserve = Spend.priced(model, headroom + retries, spare_calls * model.max_output_tokens, spare_calls)
    # The reserve takes up the rounding, so that the limit enforced is the very figure displayed.
    total = (reading.usd + writing.usd + reserve.usd).quantize(_DISPLAYED, ROUND_CEILING)
    reserve = reserve.model_copy(update={"usd": total - reading.usd - writing.usd})
    return Ceiling(input=reading, output=writing, reserve=reserve)
