"""Reads and writes question files: one JSON object to a line."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Kind, Question
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.runs.notices import mentions
from veredas_desktop.runs.requests import vocabulary
from veredas_desktop.text.decoding import decode_text
from veredas_desktop.text.folding import one_line, storable

# Not str.splitlines, which also breaks at characters that JSON allows inside a string.
_LINE_END = re.compile(r"\r\n?|\n")
_NEARLY_A_FIELD = 0.85


def read_questions(file: Path, only: Sequence[str] = ()) -> list[Question]:
    """`only` has ids, or patterns of them with `*`."""
    try:
        text = decode_text(file.read_bytes())
    except OSError as error:
        raise VeredasError("error.cannot_read", path=storable(str(file)), detail=str(error)) from error
    questions: dict[str, Question] = {}
    for number, line in enumerate(_LINE_END.split(text), 1):
        if line := line.strip(" \t\ufeff\xa0\x1a"):
            parsed = _parsed(line)
            if isinstance(parsed, Question) and parsed.id in questions:
                parsed = message("question_line.id_taken", id=parsed.id)
            if isinstance(parsed, Message):
                raise VeredasError("error.bad_question", path=storable(str(file)), line=number, cause=parsed)
            questions[parsed.id] = parsed
    if not questions:
        raise VeredasError("error.no_questions", path=storable(str(file)))
    return _chosen(list(questions.values()), only)


def as_lines(questions: Iterable[Question]) -> str:
    values = (question.model_dump(mode="json", exclude_defaults=True) for question in questions)
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def kind_of(question: Question) -> Kind:
    return question.kind or kind_by_words(question.question)


def kind_by_words(text: str) -> Kind:
    kinds = vocabulary()["kinds"]
    if mentions(text, kinds["crossing"]):
        return "crossing"
    return "counting" if mentions(text, kinds["counting"]) else "lookup"


def _parsed(line: str) -> Question | Message:
    try:
        # Numbers stay as they were written, so an id or an answer may be given as one.
        values = json.loads(line, parse_int=str, parse_float=str)
        values = json.loads(unicodedata.normalize("NFC", storable(json.dumps(values, ensure_ascii=False))))
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        return message("question_line.not_json")
    # Other fields are the firm's own. A misspelt one, though, would drop part of the key in silence.
    for name in sorted(values.keys() - Question.model_fields.keys()):
        if meant := difflib.get_close_matches(name.lower(), Question.model_fields, 1, _NEARLY_A_FIELD):
            return message("question_line.misspelt", field=name, meant=meant[0])
    for name in ("id", "question", "kind", "counted"):
        if isinstance(text := values.get(name), str):
            values[name] = one_line(text if name in ("id", "question") else text.lower())
    try:
        question = Question.model_validate({k: v for k, v in values.items() if v not in (None, "")})
    except ValidationError as error:
        first = error.errors()[0]
        code = "missing" if first["type"] == "missing" else "invalid"
        return message(f"question_line.{code}", field=str(first["loc"][0]))
    if (
        question.counted not in ("findings", "documents")
        and f"count_of.{question.counted}" not in catalogue()
    ):
        return message("question_line.invalid", field="counted")
    paths = (path.replace("\\", "/").removeprefix("./") for path in question.expected_docs)
    return question.model_copy(update={"expected_docs": tuple(dict.fromkeys(paths))})


def _chosen(questions: list[Question], only: Sequence[str]) -> list[Question]:
    wanted: set[str] = set()
    for pattern in only:
        form = re.compile(".*".join(map(re.escape, pattern.split("*"))))
        if not (matching := {question.id for question in questions if form.fullmatch(question.id)}):
            nearest = difflib.get_close_matches(pattern, [question.id for question in questions], 5, 0)
            raise VeredasError("error.no_such_question", id=storable(pattern), known=", ".join(nearest))
        wanted |= matching
    return [question for question in questions if question.id in wanted or not only]
