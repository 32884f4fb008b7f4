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
_WINDOW_STEP = 2048


def estimate_text(text: str, model: ModelLimits) -> float:
    return estimate_size(size_of(text), model)


def estimate_size(size: Size | PageSize, model: ModelLimits) -> float:
    """Prose runs near four bytes a token, but digits and signs take about a token each."""
    if model.chars_per_token:
        return size.chars / model.chars_per_token
    return (size.utf8_bytes - size.digits - size.signs) / 4 + size.digits * 0.7 + size.signs * 0.9


def estimate_turns(prompt: Prompt, model: ModelLimits) -> float:
    return sum(estimate_text(turn["content"], model) + _TOKENS_PER_MESSAGE for turn in prompt)


def estimate_prompt(prompt: Prompt, model: ModelLimits) -> int:
    return math.ceil(estimate_turns(prompt, model))


def safe_bound(prompt: Prompt, schema: Mapping[str, object] | None) -> int:
    """No tokenizer makes more than one token of a byte."""
    return len(json.dumps([prompt, schema], ensure_ascii=False).encode()) + _TEMPLATE_BYTES


def was_cut(prompt: Prompt, reported_tokens: int, model: ModelLimits) -> bool:
    """A server that drops part of a prompt in silence gives itself away by counting too few tokens."""
    texts, most_chars = [turn["content"] for turn in prompt], reported_tokens * _MOST_CHARS_PER_TOKEN
    # Taking out the filler is slow, and seldom needed.
    if sum(map(len, texts)) > most_chars and sum(len(_FILLER.sub(" ", text)) for text in texts) > most_chars:
        return True
    # A smaller loss shows as a count that stops right at a round window size.
    windows, short_by = divmod(-reported_tokens, _WINDOW_STEP)
    at_a_window = short_by <= 1 and (-windows).bit_count() == 1
    return at_a_window and reported_tokens < estimate_prompt(prompt, model)
