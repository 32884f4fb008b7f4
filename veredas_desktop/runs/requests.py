"""Checks a request, and proposes its sites and filter terms from the question, without a model."""

import datetime
import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from veredas_desktop.domain.documents import Document, site_names, sites_called
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.requests import MOST_ATTEMPTS, Request
from veredas_desktop.shipped import resource
from veredas_desktop.text.folding import fold, folded_words, one_line
from veredas_desktop.text.stems import spellings

_ABSURD = 10**12


def completed(request: Request, documents: Sequence[Document]) -> Request:
    """In free-code mode no terms are proposed, since the model does its own searching."""
    question = one_line(request.question)
    _check(request, question, documents)
    known = site_names(documents)
    named = recognise_sites(question, known)
    sites = (
        named
        if request.sites is None
        else [site for name in request.sites for site in sites_called(name, known)]
    )
    if request.terms is not None:
        terms = tuple(map(one_line, request.terms))
    else:
        terms = () if request.regex or request.mode == "free" else propose_terms(question, named)
    filled = {"question": question, "sites": tuple(dict.fromkeys(sites)), "terms": terms}
    return request.model_copy(update={**filled, "as_of": request.as_of or datetime.date.today()})


def _check(request: Request, question: str, documents: Sequence[Document]) -> None:
    if not 1 <= request.attempts <= MOST_ATTEMPTS:
        raise VeredasError("attempts.out_of_range", most=MOST_ATTEMPTS)
    request.check_mode()
    if not question:
        raise VeredasError("error.no_question")
    if not documents:
        raise VeredasError("error.no_corpus")
    for name in ("near", "max_cost", "max_seconds"):
        if (value := getattr(request, name)) is not None and not 0 <= value < _ABSURD:
            raise VeredasError("error.negative_option", option=name.replace("_", "-"))


# Keeps codes such as PM-01 and 412/2021 in one piece.
_WORD = re.compile(r"[^\W_]+(?:[-/.,](?=\d)[^\W_]+)*")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(resource("vocabulary", "questions.toml").read_text("utf-8"))


@cache
def _common_words() -> frozenset[str]:
    return frozenset(folded_words(" ".join(vocabulary()["common"].values())))


def recognise_sites(question: str, sites: Iterable[str]) -> tuple[str, ...]:
    """A site is named by its whole name, or by two telling words that stand together in it."""
    asked = folded_words(question)
    mentions = {site: _mention(folded_words(site), asked) for site in sites}
    # "Serra Azul II" in the question does not also name the site "Serra Azul", nor the other way round.
    return tuple(
        site
        for site, (places, whole) in mentions.items()
        if places
        and not any(
            places < other or (places == other and other_whole and not whole)
            for other, other_whole in mentions.values()
        )
    )


def _mention(name: Sequence[str], asked: Sequence[str]) -> tuple[frozenset[int], bool]:
    """The question's words that the longest mention takes, and whether it is the whole name."""
    telling = {word for word in name if word not in _common_words() and not word.isdigit()}
    for length in range(len(name), 0, -1):
        for start in range(len(name) - length + 1):
            part = name[start : start + length]
            if not telling or len(telling.intersection(part)) < min(2, len(telling)):
                continue
            places = [at for at in range(len(asked)) if asked[at : at + length] == part]
            if places:
                return frozenset(at + step for at in places for step in range(length)), length == len(name)
    return frozenset(), False


def propose_terms(question: str, sites: Iterable[str]) -> tuple[str, ...]:
    """Quoted phrases, then the question's telling words, each English one with its Portuguese."""
    skipped = _common_words() | {word for site in sites for word in folded_words(site)}
    terms = [phrase.strip() for phrase in _QUOTED.findall(question) if folded_words(phrase)]
    for word in _WORD.findall(_QUOTED.sub(" ", question)):
        forms = spellings(fold(word))
        is_acronym = word.isupper() or word[1:].isupper()
        if fold(word) in skipped or word.isdigit() or (len(word) < 3 and not (is_acronym and len(word) == 2)):
            continue
        terms.append(word if is_acronym or not word.isalpha() else word.lower())
        terms.extend(related for form in forms for related in vocabulary()["related"].get(form, ()))
    unique: dict[str, str] = {}
    for term in terms:
        if not any(form in unique for form in spellings(fold(term))):
            unique[fold(term)] = term
    return tuple(unique.values())
