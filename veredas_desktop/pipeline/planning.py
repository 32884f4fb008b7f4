"""Works out what a question would read and cost. It calls no model."""

import datetime
import difflib
from collections.abc import Iterator, Sequence

from veredas_desktop.corpus.loading import files_not_loaded
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Plan, Reach, Request
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.text import folded_words, one_line
from veredas_desktop.models import tokens
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.prompts import prompt_for, show
from veredas_desktop.pipeline.proposals import propose_terms, recognise_sites
from veredas_desktop.pipeline.records import SCHEMA
from veredas_desktop.pipeline.selection import Selection, select
from veredas_desktop.pipeline.sources import Sources, header_of
from veredas_desktop.pipeline.splitting import split
from veredas_desktop.runs.ceilings import PromptSize, ceiling_for
from veredas_desktop.store import Store

RECIPES = ("generic",)
# Only this share of the window is planned for, since the token count is an estimate.
_WINDOW_SHARE = 0.8
_SMALLEST_CHUNK_TOKENS = 50
_SLOW_SECONDS = 600


def make_plan(store: Store, reader: ReaderModel, request: Request, cancel: CancelToken) -> Plan:
    documents = store.documents.all()
    not_loaded = files_not_loaded(store)
    request = _completed(request, documents)
    model = reader.limits
    selection = select(store, documents, request, cancel)
    headers = {chosen.document.id: header_of(chosen.document) for chosen in selection.selected}
    sources = Sources(store, selection.coverage, headers)

    chunks, sizes = [], []
    for chunk in split(selection.selected, sources, _chunk_size(request, model), model):
        cancel.check()
        prompt = show(chunk, request, sources).prompt
        chunks.append(chunk)
        sizes.append(PromptSize(tokens.estimate_prompt(prompt, model), tokens.safe_bound(prompt, SCHEMA)))

    habits = Habits(store, reader.base_url, model)
    likely = ceiling_for(sizes, model, reports_usage=True)
    plan = Plan.model_construct(
        request=request,
        model=model,
        base_url=reader.base_url,
        destination=reader.destination(),
        coverage=selection.coverage,
        headers=headers,
        chunks=tuple(chunks),
        gaps={chosen.document.id: chosen.gap for chosen in selection.selected if chosen.gap},
        ceiling=likely if habits.reports_usage else ceiling_for(sizes, model, reports_usage=False),
        seconds=habits.expected_seconds(likely.estimate),
        files_not_loaded=not_loaded,
    )
    return plan.model_copy(update={"notices": tuple(_notices(plan, selection, habits))})


def site_names(documents: Sequence[Document]) -> list[str]:
    return sorted({document.site for document in documents if document.site})


def _completed(request: Request, documents: Sequence[Document]) -> Request:
    """Checks the request, and fills in what it leaves to be proposed."""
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
        terms = () if request.regex else propose_terms(question, named)
    filled = {"question": question, "sites": tuple(dict.fromkeys(sites)), "terms": terms}
    return request.model_copy(update={**filled, "as_of": request.as_of or datetime.date.today()})


def _check(request: Request, question: str, documents: Sequence[Document]) -> None:
    if request.mode != "fixed":
        raise VeredasError("error.mode_unavailable")
    if request.recipe not in RECIPES:
        raise VeredasError("error.no_such_recipe", recipe=request.recipe, known=", ".join(RECIPES))
    if not question:
        raise VeredasError("error.no_question")
    if not documents:
        raise VeredasError("error.no_corpus")
    for name in ("near", "max_cost", "max_seconds"):
        if (value := getattr(request, name)) is not None and not value >= 0:
            raise VeredasError("error.negative_option", option=name.replace("_", "-"))


def _sites(name: str, known: Sequence[str]) -> list[str]:
    """A misspelt site is refused: it would select nothing, and "nothing found" would look like an answer."""
    if matches := [
        site for site in known if site == name or folded_words(site) == (folded_words(name) or None)
    ]:
        return matches
    nearest = difflib.get_close_matches(name, known, n=10, cutoff=0)
    raise VeredasError("error.no_such_site", site=one_line(name), known=", ".join(nearest) or "—")


def _chunk_size(request: Request, model: ModelLimits) -> float:
    overhead = tokens.estimate_prompt(prompt_for(request, ""), model)
    room = (model.context_tokens - model.max_output_tokens) * _WINDOW_SHARE - overhead
    if room < _SMALLEST_CHUNK_TOKENS:
        raise VeredasError(
            "error.window_too_small", context=model.context_tokens, output=model.max_output_tokens
        )
    return min(model.chunk_tokens, room)


def _notices(plan: Plan, selection: Selection, habits: Habits) -> Iterator[Message]:
    if plan.files_not_loaded:
        yield message("answer.files_not_loaded", count=plan.files_not_loaded)
    if not plan.documents:
        yield message("notice.nothing_selected")
    elif selection.terms_without_hits:
        yield message("notice.terms_without_hits", terms=", ".join(selection.terms_without_hits))
    if unreadable := plan.coverage.unreadable:
        yield message("notice.unreadable", count=len(unreadable))
    if not habits.reports_usage:
        yield message("notice.no_usage")
    if plan.destination.outside and not (plan.model.input_price or plan.model.output_price):
        yield message("notice.no_prices")
    if plan.destination.reach is Reach.EMBEDDED:
        yield message("notice.embedded_slow" if plan.seconds > _SLOW_SECONDS else "notice.embedded")
