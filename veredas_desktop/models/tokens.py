"""Counts a prompt's tokens with no tokenizer: an estimate, an upper bound, and a test for a cut prompt."""

import json
import math
import re
from collections.abc import Mapping

from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.sizes import PageSize, Size, size_of

_TOKENS_PER_MESSAGE = 8
# A chat template may add a preamble of its own.
_TEMPLATE_BYTES = 512
_FILLER = re.compile(r"(.)\1{2,}|[\W_]{3,}", re.DOTALL)
_MOST_CHARS_PER_TOKEN = 6.5
# The thriftiest tokenizers need about three quarters of the estimate.
_LEAST_SHARE = 0.6
# A gateway with no tokenizer reports a token for every four characters, even of a table.
_FLAT_CHARS_PER_TOKEN = 4.2
# No server's window is as small as this, and the estimate for so few words is rough.
_SHORTEST_CUT = 50
_SMALLEST_WINDOW = 2048


def estimate_text(text: str, model: ModelLimits) -> float:
    return estimate_size(size_of(text), model)


def estimate_size(size: Size | PageSize, model: ModelLimits) -> float:
    return size.chars / model.chars_per_token if model.chars_per_token else _estimate(size)


def _estimate(size: Size | PageSize) -> float:
    """Prose runs near four bytes a token, but digits and signs take about a token each."""
    return (size.utf8_bytes - size.digits - size.signs) / 4 + size.digits * 0.7 + size.signs * 0.9


def estimate_turns(prompt: Prompt, model: ModelLimits) -> float:
    return sum(estimate_text(turn["content"], model) + _TOKENS_PER_MESSAGE for turn in prompt)


def estimate_prompt(prompt: Prompt, model: ModelLimits) -> int:
    return math.ceil(estimate_turns(prompt, model))


def safe_bound(prompt: Prompt, schema: Mapping[str, object] | None) -> int:
    """No tokenizer makes more than one token of a byte."""
    return len(json.dumps([prompt, schema], ensure_ascii=False).encode()) + _TEMPLATE_BYTES


def was_cut(prompt: Prompt, reported_tokens: int) -> bool:
    """A server that drops part of a prompt in silence gives itself away by counting too few tokens."""
    text = "".join(turn["content"] for turn in prompt)
    estimate = _estimate(size_of(text))
    if reported_tokens >= estimate or estimate < _SHORTEST_CUT:
        return False
    # A count right at a window's size, or at the half of one that Ollama keeps.
    if _is_a_window(reported_tokens) or (
        _is_half_a_window(reported_tokens) and reported_tokens < 0.75 * estimate
    ):
        return True
    # Taking out the filler is slow, and seldom needed.
    return _too_few(reported_tokens, len(text), estimate) and _too_few(
        reported_tokens, len(words := _FILLER.sub(" ", text)), _estimate(size_of(words))
    )


def _is_a_window(count: int) -> bool:
    window = -(-count // _SMALLEST_WINDOW) * _SMALLEST_WINDOW
    return window - count <= 1 and window.bit_count() == 1


def _is_half_a_window(count: int) -> bool:
    """Ollama keeps the first few tokens and half of the rest: 2,050 or 2,051 of a window of 4,096."""
    halves = (count - 2, count - 3)
    return count > 1000 and any(
        half == 1024 or not half % step for half in halves for step in (2048, 2000, 2500)
    )


def _too_few(count: int, chars: int, estimate: float) -> bool:
    return count * _MOST_CHARS_PER_TOKEN < chars or (
        count < _LEAST_SHARE * estimate and count * _FLAT_CHARS_PER_TOKEN < chars
    )
