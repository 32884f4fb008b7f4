"""Turns signed runs into questions, whose key is what a person vouched for."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from veredas_desktop.corpus.loader import loaded_folder
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Question
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.recipes import GENERIC
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.evaluation.questions import as_lines, kind_by_words, read_questions
from veredas_desktop.runs.notices import mentions
from veredas_desktop.store import Store
from veredas_desktop.text.decoding import decode_text

_HOW_MANY = ("quantos", "quantas", "how many")


class Written(NamedTuple):
    questions: tuple[Question, ...]
    # Why each of the other runs gives no key, by its id.
    skipped: dict[str, Message]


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
        **request.model_dump(include={"terms", "regex", "as_of", "recipe", "near", "fields"}),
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
