"""Works out what a question would read and cost. It calls no model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from veredas_desktop.corpus.loading import files_not_loaded
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Chunk, Passage, Plan, Reach, Request, Reuse
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling
from veredas_desktop.domain.stages import Stage
from veredas_desktop.models import tokens
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.advice import advice_for
from veredas_desktop.pipeline.checking import check_stages
from veredas_desktop.pipeline.cookbook import with_recipe
from veredas_desktop.pipeline.limit_store import stored_limits
from veredas_desktop.pipeline.prompts import prompt_for, show
from veredas_desktop.pipeline.recipes import PEEKS
from veredas_desktop.pipeline.reuse import Shelf, model_key
from veredas_desktop.pipeline.small_model import schema_for
from veredas_desktop.pipeline.sources import Sources, header_of
from veredas_desktop.pipeline.splitting import split
from veredas_desktop.runs.ceilings import PromptSize, ceiling_for
from veredas_desktop.runs.notices import notices_for
from veredas_desktop.runs.requests import completed
from veredas_desktop.runs.selection import Selection, gives_documents, select
from veredas_desktop.store import Store

# Only this share of the window is planned for, since the token count is an estimate.
_WINDOW_SHARE = 0.8
_SMALLEST_CHUNK_TOKENS = 50
# Once a call's fixed cost is this small a share of its reading, a larger chunk only risks accuracy.
_NEGLIGIBLE = 0.01
_SLOW_SECONDS = 600


def make_plan(
    store: Store, reader: ReaderModel, request: Request, cancel: CancelToken, resumes: str | None = None
) -> Plan:
    documents = store.documents.all()
    request = completed(with_recipe(request), documents)
    check_stages(request.stages or ())
    model = reader.limits
    selection = select(store, documents, request, cancel)
    headers = {chosen.document.id: header_of(chosen.document) for chosen in selection.selected}
    plan = Plan.model_construct(
        request=request,
        model=model,
        base_url=reader.base_url,
        destination=reader.destination(),
        coverage=selection.coverage,
        headers=headers,
        gaps={chosen.document.id: chosen.gap for chosen in selection.selected if chosen.gap},
        files_not_loaded=files_not_loaded(store),
        corpus={document.id: document for document in documents},
        calendar=reader.settings.calendar,
        limits=stored_limits(store),
        resumes=resumes,
        chunks=(),
        ceiling=Ceiling(),
        seconds=0,
    )
    leaves = _Leaves(store, plan, selection, cancel)
    habits = Habits(store, reader.base_url, model)
    likely = ceiling_for(leaves.sizes, model, reports_usage=True)
    plan = plan.model_copy(
        update={
            "chunks": tuple(leaves.chunks),
            "reuses": tuple(leaves.reuses),
            "pages": leaves.pages,
            "counts": leaves.counts,
            "chunk_tokens": leaves.chunk_tokens,
            "ceiling": likely
            if habits.reports_usage
            else ceiling_for(leaves.sizes, model, reports_usage=False),
            "seconds": habits.expected_seconds(likely.estimate),
        }
    )
    return plan.model_copy(
        update={"notices": tuple(_notices(plan, selection, habits)), "advice": tuple(advice_for(store, plan))}
    )


def chunk_size(stage: Stage, request: Request, model: ModelLimits) -> int:
    """k*: the working budget, unless the window holds less or the prices make more pointless."""
    overhead = tokens.estimate_prompt(prompt_for(stage, request, ""), model)
    room = (model.context_tokens - model.max_output_tokens) * _WINDOW_SHARE - overhead
    if room < _SMALLEST_CHUNK_TOKENS:
        raise VeredasError(
            "error.window_too_small", context=model.context_tokens, output=model.max_output_tokens
        )
    if request.chunk_tokens:
        return int(min(request.chunk_tokens, room))
    sizes = [model.chunk_tokens, room]
    if model.input_price:
        reply = float(model.max_output_tokens * model.output_price / model.input_price)
        sizes.append((overhead + reply) / _NEGLIGIBLE)
    return int(min(sizes))


class _Leaves:
    """Runs the stages up to the model: what code reads, what was read before, and the chunks that remain."""

    def __init__(self, store: Store, plan: Plan, selection: Selection, cancel: CancelToken) -> None:
        self._store, self._plan, self._selection, self._cancel = store, plan, selection, cancel
        self._sources = Sources(store, plan.coverage, plan.headers)
        self._stages = {stage.name: stage for stage in plan.request.stages or ()}
        self._peeked: dict[str, list[Passage]] = {}
        self.chunks: list[Chunk] = []
        self.sizes: list[PromptSize] = []
        self.reuses: list[Reuse] = []
        self.pages: dict[str, Mapping[str, tuple[int, ...]]] = {}
        self.counts = {name: len(chosen) for name, chosen in selection.by_stage.items()}
        self.chunk_tokens = 0
        for stage in self._stages.values():
            if stage.op == "peek" and not gives_documents(stage):
                self._peek(stage)
            elif stage.op == "map":
                self._map(stage, self._stages[stage.inputs[0]])

    def _peek(self, stage: Stage) -> None:
        pages = {c.document.id: c.pages for c in self._selection.by_stage[stage.inputs[0]]}
        items = []
        for doc, numbers in pages.items():
            self._cancel.check()
            items += [item.lines[0] for item in PEEKS[stage.rule].apply(self._sources, doc, numbers)]
        self.pages[stage.name], self._peeked[stage.name], self.counts[stage.name] = pages, items, len(items)

    def _map(self, stage: Stage, splitting: Stage) -> None:
        plan, request = self._plan, self._plan.request
        selected = self._selection.by_stage[splitting.inputs[0]]
        done = [passage for name in splitting.inputs[1:] for passage in self._peeked[name]]
        if plan.resumes or not request.fresh:
            shelf = Shelf(self._store, self._sources, stage, request, model_key(plan))
            for chosen in selected:
                self._cancel.check()
                reuses = shelf.reusable(
                    chosen.document.id, chosen.pages, plan.resumes if request.fresh else None
                )
                self.reuses += reuses
                done += (reuse.passage for reuse in reuses)
        self.chunk_tokens, before = chunk_size(stage, request, plan.model), len(self.chunks)
        most_rows = (
            max(plan.model.max_output_tokens // splitting.row_tokens, 1) if splitting.row_tokens else None
        )
        for packed in split(
            selected,
            self._sources,
            self.chunk_tokens,
            plan.model,
            _by_page(done),
            most_rows,
            apart=plan.base_url is None,
        ):
            self._cancel.check()
            self.chunks.append(chunk := packed._replace(stage=stage.name))
            shown = show(chunk, stage, request, self._sources)
            prompt, schema = (
                shown.prompt,
                schema_for(stage, shown, self._sources, embedded=plan.base_url is None),
            )
            self.sizes.append(
                PromptSize(tokens.estimate_prompt(prompt, plan.model), tokens.safe_bound(prompt, schema))
            )
        self.counts[splitting.name] = self.counts[stage.name] = len(self.chunks) - before


def _by_page(passages: Sequence[Passage]) -> dict[tuple[str, int], list[Passage]]:
    grouped = defaultdict(list)
    for passage in sorted(passages):
        grouped[passage.doc, passage.page].append(passage)
    return grouped


def _notices(plan: Plan, selection: Selection, habits: Habits) -> Iterator[Message]:
    yield from notices_for(plan, selection, habits)
    if plan.destination.reach is Reach.EMBEDDED and plan.chunks:
        yield message("notice.embedded_slow" if plan.seconds > _SLOW_SECONDS else "notice.embedded")
