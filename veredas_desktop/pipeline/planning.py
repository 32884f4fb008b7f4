"""Works out what a question would read and cost. It calls no model."""

from collections.abc import Iterator

from veredas_desktop.corpus.loading import files_not_loaded
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Plan, Reach, Request
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.models import tokens
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.prompts import prompt_for, show
from veredas_desktop.pipeline.small_model import schema_for
from veredas_desktop.pipeline.sources import Sources, header_of
from veredas_desktop.pipeline.splitting import split
from veredas_desktop.runs.ceilings import PromptSize, ceiling_for
from veredas_desktop.runs.notices import notices_for
from veredas_desktop.runs.requests import completed
from veredas_desktop.runs.selection import Selection, select
from veredas_desktop.store import Store

# Only this share of the window is planned for, since the token count is an estimate.
_WINDOW_SHARE = 0.8
_SMALLEST_CHUNK_TOKENS = 50
_SLOW_SECONDS = 600


def make_plan(store: Store, reader: ReaderModel, request: Request, cancel: CancelToken) -> Plan:
    documents = store.documents.all()
    not_loaded = files_not_loaded(store)
    request = completed(request, documents)
    model = reader.limits
    selection = select(store, documents, request, cancel)
    headers = {chosen.document.id: header_of(chosen.document) for chosen in selection.selected}
    sources = Sources(store, selection.coverage, headers)

    chunks, sizes = [], []
    for chunk in split(selection.selected, sources, _chunk_size(request, model), model):
        cancel.check()
        prompt = show(chunk, request, sources).prompt
        chunks.append(chunk)
        sizes.append(
            PromptSize(
                tokens.estimate_prompt(prompt, model), tokens.safe_bound(prompt, schema_for(reader.base_url))
            )
        )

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


def _chunk_size(request: Request, model: ModelLimits) -> float:
    overhead = tokens.estimate_prompt(prompt_for(request, ""), model)
    room = (model.context_tokens - model.max_output_tokens) * _WINDOW_SHARE - overhead
    if room < _SMALLEST_CHUNK_TOKENS:
        raise VeredasError(
            "error.window_too_small", context=model.context_tokens, output=model.max_output_tokens
        )
    return min(model.chunk_tokens, room)


def _notices(plan: Plan, selection: Selection, habits: Habits) -> Iterator[Message]:
    yield from notices_for(plan, selection, habits)
    if plan.destination.reach is Reach.EMBEDDED:
        yield message("notice.embedded_slow" if plan.seconds > _SLOW_SECONDS else "notice.embedded")
