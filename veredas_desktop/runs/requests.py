"""Checks a request, and fills in what it leaves to be proposed."""

import datetime
import difflib
from collections.abc import Sequence

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import MOST_ATTEMPTS, Request
from veredas_desktop.runs.proposals import propose_terms, recognise_sites
from veredas_desktop.text.folding import folded_words, one_line

_ABSURD = 10**12


def site_names(documents: Sequence[Document]) -> list[str]:
    return sorted({document.site for document in documents if document.site})


def completed(request: Request, documents: Sequence[Document]) -> Request:
    """In free-code mode no terms are proposed, since the model does its own searching."""
    question = one_line(request.question)
    _check(request, question, documents)
    known = site_names(documents)
    named = recognise_sites(question, known)
    sites = (
        named if request.sites is None else [site for name in request.sites for site in _sites(name, known)]
    )
    if request.terms is not None:
        terms = tuple(map(one_line, request.terms))
    else:
        terms = () if request.regex or request.mode == "free" else propose_terms(question, named)
    filled = {"question": question, "sites": tuple(dict.fromkeys(sites)), "terms": terms}
    return request.model_copy(update={**filled, "as_of": request.as_of or datetime.date.today()})


def _check(request: Request, question: str, documents: Sequence[Document]) -> None:
    if request.after and request.mode != "free":
        raise VeredasError("error.follow_up_needs_free_code")
    if not 1 <= request.attempts <= MOST_ATTEMPTS:
        raise VeredasError("attempts.out_of_range", most=MOST_ATTEMPTS)
    if request.attempts > 1 and request.mode != "free":
        raise VeredasError("attempts.need_free_code")
    if not question:
        raise VeredasError("error.no_question")
    if not documents:
        raise VeredasError("error.no_corpus")
    for name in ("near", "max_cost", "max_seconds"):
        if (value := getattr(request, name)) is not None and not 0 <= value < _ABSURD:
            raise VeredasError("error.negative_option", option=name.replace("_", "-"))


def _sites(name: str, known: Sequence[str]) -> list[str]:
    """A misspelt site is refused: it would select nothing, and "nothing found" would look like an answer."""
    if matches := [
        site for site in known if site == name or folded_words(site) == (folded_words(name) or None)
    ]:
        return matches
    nearest = difflib.get_close_matches(name, known, n=10, cutoff=0)
    raise VeredasError("error.no_such_site", site=one_line(name), known=", ".join(nearest) or "—")
