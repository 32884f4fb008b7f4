"""Three counts of a prompt's tokens, with no tokenizer: a likely one, one it cannot pass, and a floor."""

import json
import math
import re
import string
from collections.abc import Mapping

from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits

_DIGITS = string.digits.encode()
_SIGNS = (string.punctuation + "\n").encode()
_TOKENS_PER_MESSAGE = 8
# A chat template may add a preamble of its own.
_TEMPLATE_BYTES = 512
_FILLER = re.compile(r"(.)\1{2,}|[\W_]{3,}", re.DOTALL)
_MOST_CHARS_PER_TOKEN = 6.5
_WINDOW_STEP = 2048


def estimate_text(text: str, model: ModelLimits) -> float:
    """Prose runs near four bytes a token, but digits and signs take about a token each."""
    if model.chars_per_token:
        return len(text) / model.chars_per_token
    data = text.encode()
    digits = len(data) - len(data.translate(None, _DIGITS))
    signs = len(data) - len(data.translate(None, _SIGNS))
    return (len(data) - digits - signs) / 4 + digits * 0.7 + signs * 0.9


def estimate_prompt(prompt: Prompt, model: ModelLimits) -> int:
    return math.ceil(sum(estimate_text(turn["content"], model) + _TOKENS_PER_MESSAGE for turn in prompt))


def safe_bound(prompt: Prompt, schema: Mapping[str, object] | None) -> int:
    """No tokenizer makes more than one token of a byte."""
    return len(json.dumps([prompt, schema], ensure_ascii=False).encode()) + _TEMPLATE_BYTES


def was_cut(prompt: Prompt, reported_tokens: int, model: ModelLimits) -> bool:
    """A server that drops part of a prompt in silence gives itself away by counting too few tokens."""
    chars = sum(len(_FILLER.sub(" ", turn["content"])) for turn in prompt)
    if reported_tokens < chars / _MOST_CHARS_PER_TOKEN:
        return True
    # A smaller loss shows as a count that stops right at a round window size.
    windows, short_by = divmod(-reported_tokens, _WINDOW_STEP)
    at_a_window = short_by <= 1 and (-windows).bit_count() == 1
    return at_a_window and reported_tokens < estimate_prompt(prompt, model)
