"""Builds the reader's prompt for a chunk, as numbered lines, and measures its size for the ceiling."""

import json
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from veredas_desktop.domain.notes import Note
from veredas_desktop.domain.pages import Page, Table
from veredas_desktop.domain.plans import Chunk, Passage
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.sizes import PageSize, Size
from veredas_desktop.domain.stages import Stage
from veredas_desktop.memory.recall import as_prompt
from veredas_desktop.models import tokens
from veredas_desktop.models.prompting import template, without_control_tokens
from veredas_desktop.pipeline.records import QUOTE
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.runs.ceilings import PromptSize
from veredas_desktop.shipped import prompt_file


@dataclass(frozen=True)
class ShownChunk:
    """`lines[0]` is the line that the model sees as number 1."""

    prompt: Prompt
    lines: tuple[Passage, ...]
    notes: tuple[Note, ...] = ()


def show(
    chunk: Chunk, stage: Stage, request: Request, sources: Sources, notes: tuple[Note, ...] = ()
) -> ShownChunk:
    text, lines, _ = written_out(chunk, sources)
    return ShownChunk(prompt_for(stage, request, text, notes), tuple(lines), notes)


def written_out(
    chunk: Chunk, sources: Sources, *, without_plain_pages: bool = False
) -> tuple[str, list[Passage], list[tuple[int, PageSize]]]:
    """The text, its lines, and for each page whose lines were left out, how many lines come before it."""
    shown: list[str] = []
    lines: list[Passage] = []
    left_out = []
    count, last = 0, Passage("", 0, 0, 0)
    for passage in chunk.passages:
        if last.doc != passage.doc:
            shown.append(f"\n# Document: {sources.headers[passage.doc]}")
        is_new_page, before, last = last[:2] != passage[:2], last.end, passage
        if without_plain_pages and (size := sources.size_if_plain(passage)):
            shown += [f"## Page {passage.page}"] if is_new_page else []
            left_out.append((count, size))
            count += size.lines
            continue
        page, heads = sources.page(passage.doc, passage.page), {}
        if is_new_page:
            name = f" ({' '.join(page.name.split())})" if page.name else ""
            shown.append(f"## Page {page.number}{name}")
            heads = _missing_heads(page, passage)
        elif page.text[before : passage.start].strip():
            shown.append("(…)")
        for line in sources.lines(passage):
            if line.start in heads:
                shown.append(f"(columns: {heads[line.start]})")
            lines.append(line)
            shown.append(f"L{(count := count + 1)}: {page.text[line.start : line.end]}")
    return "\n".join(shown).strip(), lines, left_out


@cache
def _example(prompt: str) -> dict[str, Any]:
    return tomllib.loads(prompt_file(f"{prompt}-example.toml").read_text("utf-8"))


def asks_the_question(stage: Stage) -> bool:
    return "task" not in _example(stage.prompt)


def prompt_for(stage: Stage, request: Request, text: str, notes: tuple[Note, ...] = ()) -> Prompt:
    """A recipe's prompt has a task of its own, so its readings serve whatever the question's wording."""
    example, chunk = _example(stage.prompt), template("reader-chunk.txt")
    described = "".join(f"- {field.name}: {field.description or field.name}\n" for field in stage.fields)
    own = [field.name for field in stage.fields]
    names = [QUOTE, *own, "line"] if stage.brief else ["subject", "value", *own, "line", "also"]
    question = example.get("task", request.question)
    prompt: Prompt = [
        {"role": "system", "content": template(f"{stage.prompt}-system.txt").substitute(fields=described)}
    ]
    # Small models follow a worked example far better than they follow the rules.
    for worked in (example, *example.get("more", ())):
        records = [{name: record.get(name, "") for name in names} for record in worked["records"]]
        shown = chunk.substitute(text=worked["text"].strip(), question=worked.get("question", question))
        reply = json.dumps({"records": records}, ensure_ascii=False, separators=(",", ":"))
        prompt += [{"role": "user", "content": shown}, {"role": "assistant", "content": reply}]
    today = f"Today is {request.as_of}.\n" if request.kind and asks_the_question(stage) else ""
    asked = chunk.substitute(text=without_control_tokens(text), question=question)
    return [*prompt, {"role": "user", "content": today + as_prompt(notes) + asked}]


def table_of(page: Page, offset: int) -> Table | None:
    """The table that has the line at `offset` as a row."""
    line = page.text.count("\n", 0, offset) if page.tables else 0
    return next((table for table in page.tables if table.first <= line <= table.last), None)


def _missing_heads(page: Page, passage: Passage) -> dict[int, str]:
    """By offset, the head of each table whose own head row is on an earlier page or in an earlier chunk."""
    heads = {}
    offset, line = 0, 0
    for table in sorted(page.tables):
        while line < table.first:
            offset, line = page.text.index("\n", offset) + 1, line + 1
        start = max(offset, passage.start)
        if table.head and table_of(page, start) == table and not page.text.startswith(table.head, start):
            heads[start] = table.head
    return heads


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
    """Counts a plain page's lines from their sizes, without writing them out."""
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
