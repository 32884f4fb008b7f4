"""Prepares each step's code for the REPL, and words its tracebacks. The app never compiles that code."""

import io
import re
import tokenize
from itertools import groupby

from veredas_desktop.freecode.sandbox.inside.wire import to_json
from veredas_desktop.freecode.sandbox.protocol import shortened
from veredas_desktop.freecode.sandbox.replies import Failure

# Both interpreters call every step "<string>", so steps are told apart by giving each its own range of lines.
# The first lines are left to strings that the code itself passes to `eval`.
_UNUSED_LINES = 100
_SYNTAX_ERROR_PLACE = re.compile(r" \(<string>, line (\d{1,9})\)$")
_LINE_IN_SYNTAX_ERROR = re.compile(r"(?<=line )\d{1,9}\b")
_FRAMES_SHOWN = 6
_MESSAGE_CHARACTERS = 1000
_LAYOUT = (tokenize.NL, tokenize.COMMENT, tokenize.ENDMARKER)
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class Listing:
    """Every line that was run, by its number in the sandbox."""

    def __init__(self) -> None:
        self._lines: dict[int, tuple[int, str]] = {}
        self._step_offset = 0

    def add(self, code: str) -> bytes:
        """Returns the payload of a RUN request."""
        code = code.replace("\r\n", "\n").replace("\r", "\n")
        offset = self._step_offset = _UNUSED_LINES + len(self._lines)
        for number, text in enumerate(code.split("\n"), 1):
            self._lines[offset + number] = (number, text)
        cut = _start_of_last_statement(code)
        body = "\n" * offset + code[:cut]
        return to_json({"body": body, "last": code[cut:], "last_line": body.count("\n") + 1})

    def traceback(self, failure: Failure) -> str:
        frames, message = list(failure.frames), failure.message
        if place := _SYNTAX_ERROR_PLACE.search(message):
            frames.append((int(place[1]), "<module>"))
            message = _LINE_IN_SYNTAX_ERROR.sub(self._own_number, message[: place.start()])
        # A recursion repeats one frame a thousand times.
        known = [frame for frame, _ in groupby(frames) if frame[0] in self._lines]
        if len(known) > _FRAMES_SHOWN:
            known = [known[0], *known[1 - _FRAMES_SHOWN :]]
        heading = ["Traceback (most recent call last):"] if known else []
        places = [self._place(line, function) for line, function in known]
        return "\n".join([*heading, *places, shortened(message, _MESSAGE_CHARACTERS)])

    def _own_number(self, line: re.Match[str]) -> str:
        return str(self._lines[int(line[0])][0]) if int(line[0]) in self._lines else line[0]

    def _place(self, line: int, function: str) -> str:
        number, text = self._lines[line]
        step = "" if line > self._step_offset else " of an earlier step"
        within = "" if function == "<module>" else f", in {function[:80]}"
        return f"  line {number}{step}{within}\n    {text.strip()[:200]}"


def _start_of_last_statement(code: str) -> int:
    """Where the last statement starts, if it is outside any block; otherwise the end of the code."""
    start: tuple[int, int] | None = None
    blocks = brackets = 0
    at_start, after_colon = True, False
    try:
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type in (tokenize.INDENT, tokenize.DEDENT):
                blocks += 1 if token.type == tokenize.INDENT else -1
            elif token.type == tokenize.NEWLINE:
                at_start, after_colon = True, False
            elif token.type not in _LAYOUT:
                if at_start:
                    start = None if blocks or after_colon else token.start
                symbol = token.string if token.type == tokenize.OP else ""
                brackets += _NESTING.get(symbol, 0)
                at_start = symbol == ";"
                after_colon |= symbol == ":" and not brackets
    except (tokenize.TokenError, SyntaxError, ValueError):
        start = None
    if start is None:
        return len(code)
    return sum(len(line) + 1 for line in code.split("\n")[: start[0] - 1]) + start[1]
