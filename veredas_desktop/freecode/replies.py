"""Takes the code, and any final answer, out of the root model's reply."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_OPENING = re.compile(r"^[^\n`]*(?P<fence>`{3,})[ \t]*(?P<language>\w*)[ \t]*\r?\n", re.MULTILINE)
# A fence is closed by a line of its own, or by the reply's last characters.
_CLOSING = r"(?P<closing>^[ \t]*{0}`*[ \t\r]*$|{0}\s*\Z)"
# Python's strings and comments, which are stepped over: a fence inside a string closes nothing.
_SKIPPED = "|".join(
    [
        *(rf"{mark}{{3}}(?:\\[\s\S]|[^\\])*?{mark}{{3}}" for mark in "\"'"),
        *(rf"{mark}(?:\\[\s\S]|[^\\\n{mark}])*{mark}" for mark in "\"'"),
        r"#(?:(?!`{3,}\s*\Z).)*",
    ]
)
_BARE_CODE = re.compile(r"(?:^|(?<=`))(\w+ = )?(finish|read|find|search|print)\(", re.MULTILINE)
_FINISHING = re.compile(r"^finish\(.*\)[ \t\r]*\n", re.MULTILINE)
_REPEATS_OF_A_LOOP = 3
_LANGUAGES = ("repl", "python", "py", "python3")
_FINAL_VAR = re.compile(r"""^\s*FINAL_VAR\(\s*["']?(\w+)["']?\s*\)""", re.MULTILINE)
_FINAL = re.compile(r"^\s*FINAL\(", re.MULTILINE)
_QUOTED = re.compile(r"""("{3}|'{3}|["'])((?:(?!\1).)*)\1""", re.DOTALL)


class Moves(NamedTuple):
    blocks: list[str]
    final: str | None
    final_variable: str | None


class _Block(NamedTuple):
    start: int
    code_start: int
    code_end: int
    end: int
    closed: bool
    is_python: bool


def _blocks(text: str) -> Iterator[_Block]:
    position = 0
    while opening := _OPENING.search(text, position):
        is_python = opening["language"].lower() in _LANGUAGES
        pattern = _CLOSING.format(opening["fence"]) + f"|{_SKIPPED}" * is_python
        found = re.compile(pattern, re.MULTILINE).finditer(text, opening.end())
        closing = next((each for each in found if each["closing"]), None)
        code_end, position = closing.span() if closing else (len(text), len(text))
        yield _Block(opening.start(), opening.end(), code_end, position, closing is not None, is_python)


def first_program(reply: str, *, cut: bool) -> str | None:
    """A small model's reply up to the end of its first program, which it often writes with no fence.

    An unfenced one is given a fence, and ends at the line that finishes or else with the reply.
    """
    text = _after_its_thinking(reply)
    if block := next((each for each in _blocks(text) if each.is_python), None):
        return text[: block.end] if block.closed else None
    if not (start := _BARE_CODE.search(text)):
        return None
    code = text[start.start() :].partition("`")[0] + "\n" * (not cut)
    if finishing := _FINISHING.search(code):
        code = code[: finishing.end()]
    return f"```repl\n{code.strip()}\n```" if finishing or not cut else None


def without_repeats(reply: str) -> str:
    """Cuts a reply whose lines are mostly repeats where one comes for the third time."""
    lines, seen = reply.split("\n"), Counter[str]()
    if 2 * len(set(lines)) > len(lines):
        return reply
    for position, line in enumerate(lines):
        seen[line] += 1
        if len(line.strip()) > 3 and seen[line] == _REPEATS_OF_A_LOOP:
            return "\n".join(lines[:position])
    return reply


def parse_reply(reply: str) -> Moves:
    """A block with no closing fence was cut short, and half a program is never run."""
    text = _after_its_thinking(reply)
    fenced = list(_blocks(text))
    blocks = [
        textwrap.dedent(text[b.code_start : b.code_end]).rstrip() for b in fenced if b.closed and b.is_python
    ]
    edges = [0, *(edge for block in fenced for edge in (block.start, block.end)), len(text)]
    prose = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    variable, final = _FINAL_VAR.search(prose), _FINAL.search(prose)
    said = _until_it_closes(prose[final.end() :]) if final else None
    if said and (quoted := _QUOTED.fullmatch(said)):
        said = quoted[2]
    return Moves(blocks, said, variable[1] if variable else None)


def _after_its_thinking(reply: str) -> str:
    """The tag that ends the thinking may also stand in the code, where it ends nothing."""
    if reply.lstrip().startswith("<think>"):
        return reply.partition("</think>")[2]
    in_code = [(block.code_start, block.code_end) for block in _blocks(reply) if block.closed]
    for tag in re.finditer("</think>", reply):
        if reply.endswith("```", 0, tag.start()) or not any(
            start <= tag.start() < end for start, end in in_code
        ):
            return reply[tag.end() :]
    return reply


def _until_it_closes(text: str) -> str | None:
    """Up to the first bracket that ends a line and leaves none open. A list may close some, as in "a)"."""
    for end in re.finditer(r"\)[ \t\r]*$", text, re.MULTILINE):
        inside = text[: end.start()]
        if inside.count("(") <= inside.count(")"):
            return inside.strip()
    return None
