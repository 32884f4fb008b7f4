"""Takes the code, and any final answer, out of the root model's reply."""

import re
import textwrap
from typing import NamedTuple

# A fence is closed only by a line of its own, so code may hold backticks in a string.
_BLOCK = re.compile(
    r"^[^\n`]*(?P<fence>`{3,})[ \t]*(?P<language>\w*)[ \t]*\r?\n(?P<code>.*?)"
    r"(?:(?P<closed>^[ \t]*(?P=fence)`*[ \t\r]*$|(?P=fence)\s*\Z)|\Z)",
    re.DOTALL | re.MULTILINE,
)
_LANGUAGES = ("repl", "python", "py", "python3")
_FINAL_VAR = re.compile(r"""^\s*FINAL_VAR\(\s*["']?(\w+)["']?\s*\)""", re.MULTILINE)
_FINAL = re.compile(r"^\s*FINAL\(", re.MULTILINE)
_QUOTED = re.compile(r"""("{3}|'{3}|["'])((?:(?!\1).)*)\1""", re.DOTALL)


class Moves(NamedTuple):
    blocks: list[str]
    final: str | None
    final_variable: str | None


def parse_reply(reply: str) -> Moves:
    """A block with no closing fence was cut short, and half a program is never run."""
    text = _after_its_thinking(reply)
    blocks = [
        textwrap.dedent(block["code"]).rstrip()
        for block in _BLOCK.finditer(text)
        if block["closed"] and block["language"].lower() in _LANGUAGES
    ]
    prose = _BLOCK.sub("", text)
    variable, final = _FINAL_VAR.search(prose), _FINAL.search(prose)
    said = _until_it_closes(prose[final.end() :]) if final else None
    if said and (quoted := _QUOTED.fullmatch(said)):
        said = quoted[2]
    return Moves(blocks, said, variable[1] if variable else None)


def _after_its_thinking(reply: str) -> str:
    """The tag that ends the thinking may also stand in the code, where it ends nothing."""
    if reply.lstrip().startswith("<think>"):
        return reply.partition("</think>")[2]
    in_code = [block.span("code") for block in _BLOCK.finditer(reply) if block["closed"]]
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
