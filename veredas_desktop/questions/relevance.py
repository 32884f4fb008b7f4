"""Tells whether a finding is among those that the question asks about."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import UNJUDGED, Finding
from veredas_desktop.domain.recipes import Recipe, Subject, recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.questions.phrase import translations
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import fold
from veredas_desktop.text.stems import stems

# A test is passed, failed, or cannot be made, which is None.
_Tests = Iterator[tuple[str, bool | None]]


def marked(finding: Finding, request: Request, corpus: Mapping[str, Document]) -> Finding:
    """The finding, with the restrictions that it misses and whether it only may belong."""
    if request.kind is None:
        return finding
    recipe = recipe_named(request.recipe)
    subject = recipe.asking.subject(request.subject)
    if recipe.judges:
        tests = dict(_tests_of_a_row(finding, request, subject))
    else:
        tests = dict(_tests_of_a_line(finding, request, corpus))
    misses = tuple(name for name, passed in tests.items() if passed is False)
    return finding.model_copy(update={"misses": misses, "unsure": not misses and None in tests.values()})


def mentions(finding: Finding, words: str) -> bool:
    """Whether a finding's own text, its quotes or its documents' names have all these words."""
    texts = (finding.statement, *(f.text for f in finding.fields), *(c.quote for c in finding.citations))
    return _has(" ".join((*texts, *(citation.path or "" for citation in finding.citations))), words)


def is_about(finding: Finding, words: str, recipe: Recipe) -> bool:
    """Whether a row is about a parameter or a subject, named in either language."""
    names = translations(words)
    # A result's quote may be a whole row of other parameters, so it does not say what the result is of.
    if recipe.asking.names_parameters:
        return any(_has(finding.statement, name) for name in names)
    return any(mentions(finding, name) for name in names)


def is_labelled(finding: Finding, item: str, subject: Subject) -> bool:
    """Item 3 takes in 3.1."""
    wanted = _code(item)
    return _code(value_of(finding, subject.label))[: len(wanted)] == wanted


def value_of(finding: Finding, name: str) -> str:
    for field in finding.fields:
        if field.name == name:
            return field.value or field.text
    return ""


def date_of(finding: Finding, subject: Subject, states: Sequence[str] | None = None) -> datetime.date | None:
    """The date by which a period takes a row in or leaves it out."""
    dated = {field.name: field.value for field in finding.fields if field.kind == "date" and field.value}
    name = subject.dated_by.get(value_of(finding, "row"), subject.dated_by.get("*", ""))
    if states and set(states) <= subject.dated_in.keys():
        name = subject.dated_in.get(finding.state, name)
    return datetime.date.fromisoformat(dated[name]) if name in dated else None


def _tests_of_a_row(finding: Finding, request: Request, subject: Subject) -> _Tests:
    recipe = recipe_named(request.recipe)
    # A row that code could not work out may be in any state, and have any of the fields that it lacks.
    is_open = finding.state in (*recipe.asking.open_states, *UNJUDGED)
    if subject.rows and not finding.added_by:
        yield "subject", value_of(finding, "row") in subject.rows
    if request.states and not (request.every and request.kind == "yes_no"):
        yield "state", finding.state in subject.widened(request.states) or (None if is_open else False)
    if request.since or request.until:
        day = date_of(finding, subject, request.states)
        is_undated = finding.state in recipe.asking.undated_states
        yield "period", _within(day, request) if day else False if is_undated else None
    if request.documents:
        yield "document", any(citation.path in request.documents for citation in finding.citations)
    if request.items:
        is_named = any(is_labelled(finding, item, subject) for item in request.items)
        yield "item", is_named or (None if is_open and not value_of(finding, subject.label) else False)
    if request.parameters:
        is_named = any(is_about(finding, words, recipe) for words in request.parameters)
        yield "parameter", is_named or (None if is_open and not value_of(finding, "subject") else False)


def _tests_of_a_line(finding: Finding, request: Request, corpus: Mapping[str, Document]) -> _Tests:
    """A line is of the period if it, or its document, is dated there. With no date of its own, it may be."""
    if request.since or request.until:
        own = [found.date for citation in finding.citations for found in dates_in(citation.quote)]
        documents = [day for doc in finding.documents if doc in corpus and (day := corpus[doc].date)]
        yield "period", any(_within(day, request) for day in (*own, *documents)) or (False if own else None)


def _within(day: datetime.date, request: Request) -> bool:
    return (request.since or day) <= day <= (request.until or day)


def _has(text: str, words: str) -> bool:
    return set(stems(words)) <= set(stems(text))


def _code(label: str) -> list[str]:
    """PM-01, pm1 and PM 1 are one point, and 03 is item 3."""
    return [part.lstrip("0") for part in re.findall(r"[a-z]+|\d+", fold(label))]
