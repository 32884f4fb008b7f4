"""Takes from a typed question what its request leaves open: the kind of answer, the recipe and the limits."""

import datetime
import re
from collections.abc import Sequence

from veredas_desktop.domain.documents import Document, site_names, sites_called
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.recipes import AUTO, GENERIC, Recipe, recipes
from veredas_desktop.domain.requests import MOST_ATTEMPTS, Kind, Request
from veredas_desktop.questions import scope
from veredas_desktop.questions.periods import Period, take_period
from veredas_desktop.questions.phrase import Phrase, common_words, vocabulary
from veredas_desktop.questions.routing import Route, form_of, route, take_row_limits
from veredas_desktop.search.terms import pages_with_term
from veredas_desktop.store import Store
from veredas_desktop.text.folding import fold, folded_words, one_line
from veredas_desktop.text.stems import stems

_ABSURD = 10**12
_LONGEST_QUESTION = 2000
_PAGES_LOOKED_AT = 60
_AROUND_A_FIGURE = 150


def understood(store: Store, request: Request, documents: Sequence[Document]) -> Request:
    """Checks a request and fills it in. Every part that it gives is kept; the rest come from the question.

    A request with a named recipe and no part gets only its sites, as programs written for that expect.
    """
    question = one_line(request.question)
    _check(request, question, documents)
    known, phrase = site_names(documents), Phrase(question[:_LONGEST_QUESTION])
    sites = scope.take_sites(phrase, known, exclusions=request.is_directed)
    if request.sites is not None:
        sites = tuple(dict.fromkeys(site for name in request.sites for site in sites_called(name, known)))
    today = request.as_of or datetime.date.today()
    # A folder that the question names, and that is not among its sites, was named to be left out.
    common = set(store.documents.common_sites()).intersection(known) if sites else set()
    common -= {*sites, *(scope.recognise_sites(question, known) if request.sites is None else ())}
    scoped = {"question": question, "sites": sites, "common_sites": tuple(sorted(common)), "as_of": today}
    request = request.model_copy(update=scoped)
    if request.mode == "free":
        # The model does its own searching.
        request = request.model_copy(update={"terms": request.terms or ()})
    if request.terms:
        request = request.model_copy(update={"terms": tuple(map(one_line, request.terms))})
    if request.is_directed:
        return _without_needless_folders(_with_parts(store, request, phrase, documents), documents)
    request = _without_needless_folders(request, documents)
    period, others = take_period(phrase, today)
    ignored = (period.words, *others) if period.words and recipes()[request.recipe].judges else ()
    return request.model_copy(update={"not_applied": tuple(dict.fromkeys((*request.not_applied, *ignored)))})


def _without_needless_folders(request: Request, documents: Sequence[Document]) -> Request:
    """A recipe that judges a site goes by its own papers: a regulation's duties are not its conditions."""
    recipe = recipes().get(request.recipe)
    if not request.common_sites or not (recipe and recipe.judges):
        return request
    named = {document.site for document in documents if document.path in (request.documents or ())}
    return request.model_copy(update={"common_sites": tuple(s for s in request.common_sites if s in named)})


def _with_parts(store: Store, request: Request, phrase: Phrase, documents: Sequence[Document]) -> Request:
    assert request.as_of is not None
    in_sites = [document for document in documents if request.takes_site(document.site)]
    kind = request.kind or form_of(phrase) or "lookup"
    # In "which documents cite LO 412/2025?" the licence is the subject, and not the scope.
    named, ignored = ([], []) if kind == "documents" else scope.take_documents(phrase, store, in_sites)
    is_a_licence = any(document.type == "licence" for document in named)
    if request.documents is not None:
        named, ignored, is_a_licence = scope.documents_called(request.documents, documents), [], False
    period, further = take_period(phrase, request.as_of)
    chosen = _route(request, phrase, kind, bool(period.words))
    recipe = chosen.recipe
    parts: dict[str, object] = {"counted": _counted(phrase, chosen), "related": is_a_licence}
    if request.mode == "fixed" and phrase.has(vocabulary()["patterns"]["every"]):
        parts["every"] = True
    if recipe.judges:
        kind = request.kind or chosen.kind
        limits, unused = take_row_limits(phrase, chosen, request)
        parts, ignored = parts | limits, [*ignored, *unused]
        # A licence's proofs are in its site's other documents.
        own = {document.site for document in named}
        if named and not request.sites and None not in own:
            request = request.model_copy(update={"sites": tuple(sorted(filter(None, own)))})
    else:
        parts["types"], unused = ((), []) if named else scope.take_types(phrase, in_sites)
        ignored += unused
        if kind == "count" and not request.kind and _is_stated(store, phrase, named or in_sites):
            kind = "lookup"
    parts, unused = _with_period(parts, request, phrase, Route(recipe, kind, chosen.subject), period)
    ignored += [*unused, *further] if parts.get("since") or parts.get("until") or unused else []
    open_parts = {name: value for name, value in parts.items() if getattr(request, name) is None}
    settled = {
        "kind": kind,
        "recipe": recipe.name,
        "documents": tuple(document.path for document in named),
        "not_applied": tuple(dict.fromkeys((*request.not_applied, *ignored))),
    }
    request = request.model_copy(update=open_parts | settled)
    _check_parts(request, recipe)
    return request


def _with_period(
    parts: dict[str, object], request: Request, phrase: Phrase, chosen: Route, period: Period
) -> tuple[dict[str, object], list[str]]:
    """Adds the question's period to its parts, or gives the words of one that cannot be applied."""
    recipe, subject = chosen.recipe, chosen.subject
    # Such dates are words like any other, which the reader weighs with the rest.
    is_left_to_the_reader = chosen.kind == "lookup" or request.mode == "free" or period.is_a_duration
    if not period.words or request.since or request.until or (is_left_to_the_reader and not recipe.judges):
        return parts, []
    if request.any_date or (subject and phrase.has(subject.as_it_was)):
        return parts, [period.words]
    parts = parts | {"since": period.since, "until": period.until}
    is_past = period.until and request.as_of and period.until < request.as_of
    if is_past and phrase.has(vocabulary()["patterns"]["looks_ahead"]):
        # What "falls due" in a past year is, by now, in any state but upcoming.
        parts["states"] = ()
    return parts, []


def _route(request: Request, phrase: Phrase, kind: Kind, has_period: bool) -> Route:
    if request.mode == "free" or (request.recipe == AUTO and request.fields):
        candidates = []
    else:
        candidates = [recipe for recipe in recipes().values() if request.recipe in (AUTO, recipe.name)]
    found = route(phrase, kind, candidates, has_period=has_period, chosen=request.recipe != AUTO)
    return found or Route(recipes()[GENERIC if request.recipe == AUTO else request.recipe], kind)


def _counted(phrase: Phrase, chosen: Route) -> str:
    patterns = vocabulary()["patterns"]
    nouns = {
        "sites": patterns["sites"],
        "items": chosen.recipe.asking.points,
        "documents": patterns["documents"],
    }
    if chosen.subject and phrase.has(rf"(?:{patterns['how_many']}) (?:{chosen.subject.nouns})"):
        return "rows"
    named = (
        name for name, noun in nouns.items() if noun and phrase.has(f"(?:{patterns['how_many']}) (?:{noun})")
    )
    return next(named, "rows")


def _is_stated(store: Store, phrase: Phrase, documents: Sequence[Document]) -> bool:
    """Whether a document gives the very figure that "how many" asks for, which leaves nothing to count."""
    asked = phrase.has(rf"(?:{vocabulary()['patterns']['how_many']}) (?P<noun>\w+)")
    if asked is None:
        return False
    noun = stems(asked["noun"])
    others = {s for word in folded_words(phrase.left) if word not in common_words() for s in stems(word)}
    others -= {*noun, *stems(vocabulary()["common"]["counting"])}
    extractions = {document.extraction for document in documents}
    hits = pages_with_term(store, asked["noun"])
    # The pages that also have another of its words come first.
    also = [pages_with_term(store, word) for word in folded_words(phrase.left) if others & set(stems(word))]
    places = [(key, number) for key, numbers in hits.items() if key in extractions for number in numbers]
    places.sort(key=lambda place: (-sum(place[1] in each.get(place[0], ()) for each in also), place))
    for extraction, number in places[:_PAGES_LOOKED_AT]:
        page = store.extractions.page(extraction, number, geometry=False)
        text = fold(page.text) if page else ""
        for figure in re.finditer(r"(?<![\w/.,-])\d[\d.]*+ +(?:\([\w ]{1,40}\) +)?(\w+)", text):
            around = text[max(figure.start() - _AROUND_A_FIGURE, 0) : figure.end() + _AROUND_A_FIGURE]
            if stems(figure[1]) == noun and 2 * len(others.intersection(stems(around))) >= len(others):
                return True
    return False


def _check(request: Request, question: str, documents: Sequence[Document]) -> None:
    if not 1 <= request.attempts <= MOST_ATTEMPTS:
        raise VeredasError("attempts.out_of_range", most=MOST_ATTEMPTS)
    request.check_mode()
    if request.recipe not in (AUTO, *recipes()):
        raise VeredasError("error.no_such_recipe", recipe=request.recipe, known=", ".join((AUTO, *recipes())))
    if not question:
        raise VeredasError("error.no_question")
    if not documents:
        raise VeredasError("error.no_corpus")
    for name in ("near", "max_cost", "max_seconds"):
        if (value := getattr(request, name)) is not None and not 0 <= value < _ABSURD:
            raise VeredasError("error.negative_option", option=name.replace("_", "-"))
    types = sorted({document.type for document in documents})
    if unknown := [name for name in request.types or () if name not in types]:
        raise VeredasError("understood.no_such_type", name=unknown[0], known=", ".join(types))


def _check_parts(request: Request, recipe: Recipe) -> None:
    """Refuses a part that would be ignored, or that no row could meet."""
    given = {"--state": request.states, "--parameter": request.parameters, "--item": request.items}
    if not recipe.judges and (flags := [flag for flag, value in given.items() if value]):
        raise VeredasError("error.options_conflict", one=flags[0], other=f"--recipe {recipe.name}")
    if recipe.judges and request.types:
        # It would leave out the receipts, and call a met condition overdue.
        raise VeredasError("error.options_conflict", one="--type", other=f"--recipe {recipe.name}")
    subjects = [subject.name for subject in recipe.asking.subjects]
    if request.subject and request.subject not in subjects:
        raise VeredasError(
            "understood.no_such_choice",
            option="--rows",
            name=request.subject,
            known=", ".join(subjects) or "—",
        )
    if unknown := [state for state in request.states or () if state not in recipe.states]:
        raise VeredasError("understood.no_such_state", name=unknown[0], known=", ".join(recipe.states))
    if request.since and request.until and request.since > request.until:
        raise VeredasError("understood.period_reversed")
