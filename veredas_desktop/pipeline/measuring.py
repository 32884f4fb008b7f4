"""The size of a chunk's prompt. A whole, plain page is counted from its stored sizes, and is not fetched."""

import math
from collections.abc import Mapping

from veredas_desktop.domain.notes import Note
from veredas_desktop.domain.plans import Chunk, Request
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.sizes import Size
from veredas_desktop.domain.stages import Stage
from veredas_desktop.models import tokens
from veredas_desktop.pipeline.prompts import prompt_for, written_out
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.runs.ceilings import PromptSize

# Around each line's number: "\nL" before it and ": " after it.
_LABEL_CHARS, _LABEL_SIGNS = 4, 2


def prompt_size(
    chunk: Chunk,
    stage: Stage,
    request: Request,
    sources: Sources,
    notes: tuple[Note, ...],
    model: ModelLimits,
    schema: Mapping[str, object],
) -> PromptSize:
    text, _, left_out = written_out(chunk, sources, without_plain_pages=True)
    chars = utf8_bytes = digits = signs = escapes = 0
    for before, page in left_out:
        numbers = _digits_up_to(before + page.lines) - _digits_up_to(before)
        added = _LABEL_CHARS * page.lines + numbers - page.line_ends
        chars += page.chars + added
        utf8_bytes += page.utf8_bytes + added
        digits += page.digits + numbers
        signs += page.signs + _LABEL_SIGNS * page.lines - page.line_ends
        escapes += page.escapes + page.lines
    prompt = prompt_for(stage, request, text, notes)
    estimate = tokens.estimate_turns(prompt, model) + tokens.estimate_size(
        Size(chars, utf8_bytes, digits, signs), model
    )
    return PromptSize(math.ceil(estimate), tokens.safe_bound(prompt, schema) + utf8_bytes + escapes)


def _digits_up_to(last: int) -> int:
    """In all the numbers from 1 to `last`."""
    width = len(str(last))
    return (last + 1) * width - int("1" * width)
