"""Question files, with one JSON object to a line: reading them, and adding signed runs to them."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from veredas_desktop.corpus.loader import loaded_folder
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Kind, Question, Written
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.recipes import AUTO, GENERIC
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.questions.phrase import vocabulary
from veredas_desktop.runs.notices import mentions
from veredas_desktop.store import Store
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


_HOW_MANY = ("quantos", "quantas", "how many")


def add_questions(store: Store, runs: Iterable[Run], file: Path) -> Written:
    """Keeps whatever the file already holds, as it may have been edited by hand."""
    check_outside_the_corpus(store, file)
    paths = {document.path for document in store.documents.all()}
    try:
        before = decode_text(file.read_bytes()).rstrip() if file.exists() else ""
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(file), detail=str(error)) from error
    taken = {question.id for question in read_questions(file)} if before else set()
    questions, skipped = [], {}
    for run in runs:
        question = question_from(run)
        gone = not paths.issuperset(question.expected_docs)
        if obstacle := "present" if run.id in taken else _obstacle(run) or ("stale" if gone else None):
            skipped[run.id] = message(f"no_key.{obstacle}")
        else:
            questions.append(question)
            taken.add(run.id)
    if questions:
        _replace(file, before + "\n" * bool(before) + as_lines(questions))
    return Written(tuple(questions), skipped)


def check_outside_the_corpus(store: Store, target: Path) -> None:
    if (folder := loaded_folder(store)) and target.resolve().is_relative_to(folder):
        raise VeredasError("error.key_into_corpus", path=str(target))


def question_from(run: Run) -> Question:
    request = run.request
    findings = [f for f in run.findings if f.stands and (f.decision or "not_chosen" not in f.flags)]
    cited = {c.path for finding in findings for c in finding.citations if c.located and c.path}
    values = [field.text for finding in findings for field in finding.fields if field.name == "value"]
    kind, answer = kind_by_words(request.question), None
    # Only the generic table has a plain answer. A model's own conclusion is prose that nobody decided on.
    if not run.free and request.recipe == GENERIC:
        if len(findings) == len(values) == 1:
            answer = values[0]
            kind = "lookup" if kind == "counting" else kind
        elif kind == "counting" and mentions(request.question, _HOW_MANY):
            answer = str(sum(finding.located for finding in findings))
    return Question(
        id=run.id,
        question=request.question,
        kind=kind,
        site=request.sites[0] if request.sites and len(request.sites) == 1 else request.sites,
        recipe=AUTO if request.kind else request.recipe,
        **request.model_dump(include={"terms", "regex", "as_of", "near", "fields"}),
        expected_docs=tuple(sorted(cited)),
        expected_answer=answer,
    )


def _obstacle(run: Run) -> str | None:
    if not run.signatures:
        return "unsigned"
    if run.stale:
        return "stale"
    if run.status is not RunStatus.COMPLETE:
        return "incomplete"
    return "follow_up" if run.request.after else None


def _replace(file: Path, text: str) -> None:
    try:
        scratch = file.with_name(f"{file.name}.new")
        scratch.write_text(text, "utf-8", newline="")
        scratch.replace(file)
    except OSError as error:
        raise VeredasError("error.cannot_write", path=str(file), detail=str(error)) from error
