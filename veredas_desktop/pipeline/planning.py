"""Works out what a question would read and cost, and what other filters would. It calls no model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import add

from veredas_desktop.corpus.loader import files_not_loaded
from veredas_desktop.domain.documents import Document, site_names
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import Note
from veredas_desktop.domain.plans import Chunk, FixedPlan, Inquiry, Outline, Passage, Reach, Reuse
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.recipes import recipes
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend
from veredas_desktop.domain.stages import Stage
from veredas_desktop.memory.notes import ranked
from veredas_desktop.memory.recall import allowed
from veredas_desktop.models import tokens
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline import best_passages
from veredas_desktop.pipeline.advice import advice_for
from veredas_desktop.pipeline.allowances import longest_schema
from veredas_desktop.pipeline.casefile import Rules, Survey
from veredas_desktop.pipeline.checking import check_stages
from veredas_desktop.pipeline.cookbook import stored_limits, with_recipe
from veredas_desktop.pipeline.inquiries import size_of
from veredas_desktop.pipeline.prompts import prompt_for, prompt_size
from veredas_desktop.pipeline.reuse import Shelf, model_key
from veredas_desktop.pipeline.sources import Sources, header_of
from veredas_desktop.pipeline.splitting import estimated_chunks, split
from veredas_desktop.questions.scope import propose_terms, recognise_sites
from veredas_desktop.questions.understanding import understood
from veredas_desktop.runs.ceilings import PromptSize, ceiling_for
from veredas_desktop.runs.facts import facts_for
from veredas_desktop.runs.notices import advice_on_notes, fitting, notices_for, notices_on_notes
from veredas_desktop.runs.selection import Selection, gives_documents, select
from veredas_desktop.store import Store

# Only this share of the window is planned for, since the token count is an estimate.
_WINDOW_SHARE = 0.8
_SMALLEST_CHUNK_TOKENS = 50
# Once a call's fixed cost is this small a share of its reading, a larger chunk only risks accuracy.
_NEGLIGIBLE = 0.01
_SLOW_SECONDS = 600
_BRIEF_TOKENS = 100
# A filter may drop the one document that matters, so it must at least halve the text.
_WORTH_A_WHOLE_READING = 2
# Splitting more text than this only to show an alternative would keep the reviewer waiting.
_SPLIT_TO_COMPARE_CHARS = 2_000_000


def make_plan(
    rules: Rules,
    store: Store,
    reader: ReaderModel,
    request: Request,
    cancel: CancelToken,
    resumes: str | None = None,
) -> FixedPlan:
    plan = _plan(rules, store, reader, request, cancel, resumes, to_run=True)
    terms = recipes()[plan.request.recipe].terms
    if plan.calls and plan.reuses and terms and request.terms is None and plan.request.terms == ():
        # Where the register has read all that the recipe's filter selects, the answer must cost nothing.
        narrower = request.model_copy(update={"terms": terms})
        if not (filtered := _plan(rules, store, reader, narrower, cancel, resumes, to_run=True)).calls:
            return filtered
    return plan


def outline_plan(
    rules: Rules, store: Store, reader: ReaderModel, request: Request, cancel: CancelToken
) -> Outline:
    """The same figures, without holding where each chunk lies, which for a whole corpus is much."""
    return _plan(rules, store, reader, request, cancel, None, to_run=False).outline


def _plan(
    rules: Rules,
    store: Store,
    reader: ReaderModel,
    request: Request,
    cancel: CancelToken,
    resumes: str | None,
    *,
    to_run: bool,
) -> FixedPlan:
    documents = store.documents.with_ids(request.updates) if request.updates else store.documents.all()
    model, given = reader.limits, request
    request = with_recipe(understood(store, request, documents), model)
    if resumes:
        request = request.model_copy(update={"common_sites": given.common_sites})
    check_stages(request.stages or (), rules)
    request, selection = _selected(store, documents, request, model, cancel)
    gaps, best = {chosen.document.id: chosen.gap for chosen in selection.selected if chosen.gap}, None
    if best_passages.reads_by_rank(request, model):
        depth = request.depth or best_passages.default_depth(request, model, selection)
        request = request.model_copy(update={"depth": depth})
        best = best_passages.rank(store, reader.settings, request, selection, cancel)
        selection, gaps = best_passages.narrowed(store, selection, best)
    elif given.depth:
        raise VeredasError("understood.reads_everything")
    headers = {chosen.document.id: header_of(chosen.document) for chosen in selection.selected}
    plan = FixedPlan.model_construct(
        request=request,
        model=model,
        base_url=reader.base_url,
        destination=reader.destination(),
        coverage=selection.coverage,
        headers=headers,
        gaps=gaps,
        ranked=best,
        files_not_loaded=files_not_loaded(store),
        corpus={document.id: document for document in documents},
        calendar=reader.settings.calendar,
        limits=stored_limits(store),
        facts=facts_for(store, request),
        resumes=resumes,
        ceiling=Ceiling(),
        seconds=0,
    )
    leaves = _Leaves(rules, store, plan, selection, cancel, to_run)
    habits = Habits(store, reader.base_url, model)
    if best and best.awaits_words:
        call = best_passages.search_words_call(request, model)
        leaves.sizes.append(
            PromptSize(
                tokens.estimate_prompt(call.prompt, model), tokens.safe_bound(call.prompt, call.schema)
            )
        )
    likely = ceiling_for(leaves.sizes, model, reports_usage=True)
    ceiling = likely if habits.reports_usage else ceiling_for(leaves.sizes, model, reports_usage=False)
    if best and best.awaits_words:
        # The model's words may bring up longer passages, or ones that no earlier run has read.
        ceiling = ceiling.model_copy(update={"reserve": ceiling.reserve + ceiling.limit})
    plan = plan.model_copy(
        update={
            "chunks": tuple(leaves.chunks),
            "inquiries": tuple(leaves.inquiries.values()),
            "reuses": tuple(leaves.reuses),
            "pages": leaves.pages,
            "counts": leaves.counts,
            "is_estimate": leaves.is_estimate,
            "chunk_tokens": leaves.chunk_tokens,
            "notes": {site: notes for site, notes in leaves.notes.items() if site in leaves.sites_read},
            "notes_left_out": len({key for site in leaves.sites_read for key in leaves.left_out[site]}),
            "ceiling": ceiling,
            "seconds": habits.expected_seconds(_likely_spend(likely, request)),
        }
    )
    advice = (*advice_for(store, plan, reader.root.limits), *advice_on_notes(plan))
    return plan.model_copy(update={"notices": tuple(_notices(plan, selection, habits)), "advice": advice})


def _selected(
    store: Store, documents: Sequence[Document], request: Request, model: ModelLimits, cancel: CancelToken
) -> tuple[Request, Selection]:
    """Proposes terms where the request has none. A direct answer does without them if that costs little."""

    def with_terms(terms: tuple[str, ...]) -> tuple[Request, Selection]:
        filled = request.model_copy(update={"terms": terms})
        return filled, select(store, documents, filled, cancel)

    if request.terms is not None or request.regex or best_passages.reads_by_rank(request, model):
        return with_terms(request.terms or ())
    terms = recipes()[request.recipe].terms
    if terms is None:
        terms = propose_terms(request.question, recognise_sites(request.question, site_names(documents)))
    filtered = with_terms(terms)
    if request.kind and terms and request.near is None:
        whole = with_terms(())
        some, everything = (sum(c.document.chars for c in way[1].selected) for way in (filtered, whole))
        if not some or everything <= _WORTH_A_WHOLE_READING * some:
            return whole
    return filtered


def _likely_spend(ceiling: Ceiling, request: Request) -> Spend:
    """What the time is estimated from. A brief reply comes nowhere near the cap that it is priced at."""
    spend = ceiling.estimate
    if any(stage.brief for stage in request.stages or ()):
        return spend.model_copy(
            update={"output_tokens": min(spend.output_tokens, spend.calls * _BRIEF_TOKENS)}
        )
    return spend


def chunk_size(stage: Stage, request: Request, model: ModelLimits, notes: tuple[Note, ...] = ()) -> int:
    """k*: the working budget, unless the window holds less or the prices make more pointless."""
    overhead = tokens.estimate_prompt(prompt_for(stage, request, "", notes), model)
    room = _window(model) - overhead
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


def _window(model: ModelLimits) -> float:
    return (model.context_tokens - model.max_output_tokens) * _WINDOW_SHARE


class _Leaves:
    """Runs the stages up to the model: what code reads, what was read before, and the chunks that remain."""

    def __init__(
        self,
        rules: Rules,
        store: Store,
        plan: FixedPlan,
        selection: Selection,
        cancel: CancelToken,
        to_run: bool,
    ) -> None:
        self._rules, self._to_run = rules, to_run
        self._store, self._plan, self._selection, self._cancel = store, plan, selection, cancel
        self._sources = Sources(store, plan.coverage, plan.headers)
        self._stages = {stage.name: stage for stage in plan.request.stages or ()}
        self._peeked: dict[str, list[Passage]] = {}
        self._sources.cancel = cancel
        self.chunks: list[Chunk] = []
        self.inquiries: dict[str, Inquiry] = {}
        self.sizes: list[PromptSize] = []
        self.reuses: list[Reuse] = []
        self.pages: dict[str, Mapping[str, tuple[int, ...]]] = {}
        self.counts = {name: len(chosen) for name, chosen in selection.by_stage.items()}
        self.chunk_tokens = 0
        self.is_estimate = False
        self.notes: dict[str | None, tuple[Note, ...]] = {}
        self.left_out: dict[str | None, set[str]] = {}
        self.sites_read: set[str | None] = set()
        self._choose_notes()
        for stage in self._stages.values():
            if stage.op == "peek" and not gives_documents(stage):
                self._peek(stage)
            elif stage.op == "map":
                self._map(stage, self._stages[stage.inputs[0]])

    def _choose_notes(self) -> None:
        """For each site apart, since a chunk is of one site."""
        request, model = self._plan.request, self._plan.model
        sites = dict.fromkeys(chosen.document.site for chosen in self._selection.selected)
        best_first = ranked(allowed(self._store, request, sites), request.question)
        prompts = (prompt_for(stage, request, "") for stage in self._stages.values() if stage.op == "map")
        room = _window(model) - max((tokens.estimate_prompt(prompt, model) for prompt in prompts), default=0)
        if model.profile == "small":
            # A small model's chunks are far smaller than its window, and notes must not outweigh them.
            room = min(room, 2 * model.chunk_tokens)
        for site in sites:
            own = [note for note in best_first if note.site in (None, site)]
            self.notes[site] = fitting(own, room, model)
            self.left_out[site] = {note.id for note in own} - {note.id for note in self.notes[site]}

    def _peek(self, stage: Stage) -> None:
        pages = {c.document.id: c.pages for c in self._selection.by_stage[stage.inputs[0]]}
        rule, request = self._rules[stage.rule], self._plan.request
        self.pages[stage.name], self._peeked[stage.name], self.counts[stage.name] = pages, [], 0
        for doc, numbers in pages.items():
            self._cancel.check()
            if rule.survey:
                survey = rule.survey(self._sources, doc, numbers, request.fresh and not self._plan.resumes)
            else:
                lines = [item.lines[0] for item in rule.apply(self._sources, doc, numbers)]
                survey = Survey(lines, len(lines))
            self._peeked[stage.name] += survey.taken
            self.counts[stage.name] += survey.records
            for inquiry in survey.inquiries:
                if inquiry.key not in self.inquiries:
                    self.inquiries[inquiry.key] = inquiry.model_copy(update={"rule": stage.rule})
                    self.sizes.append(size_of(inquiry, self._plan.model))

    def _map(self, stage: Stage, splitting: Stage) -> None:
        plan, request = self._plan, self._plan.request
        selected = self._selection.by_stage[splitting.inputs[0]]
        done = [passage for name in splitting.inputs[1:] for passage in self._peeked[name]]
        if plan.resumes or not request.fresh:
            shelf = Shelf(self._store, self._sources, stage, request, model_key(plan))
            for chosen in selected:
                self._cancel.check()
                document, only_run = chosen.document, plan.resumes if request.fresh else None
                reuses = shelf.reusable(document.id, chosen.pages, only_run, self.notes[document.site])
                if plan.ranked:
                    reuses = [reuse for reuse in reuses if reuse.passage in plan.ranked.passages]
                self.reuses += reuses
                self.sites_read.update([document.site] if reuses else [])
                done += (reuse.passage for reuse in reuses)
        sizes = (chunk_size(stage, request, plan.model, notes) for notes in {*self.notes.values()} or [()])
        self.chunk_tokens, before = min(sizes), len(self.chunks)
        most_rows = (
            max(plan.model.max_output_tokens // splitting.row_tokens, 1) if splitting.row_tokens else None
        )
        schema = longest_schema(stage, plan.model.traits)
        if plan.ranked:
            unread = [passage for passage in plan.ranked.passages if passage not in done]
            chunks = best_passages.packed(unread, request, self._sources, self.chunk_tokens, plan.model)
        else:
            apart = plan.model.traits.mixes_documents
            packing = selected, self._sources, self.chunk_tokens, plan.model, _by_page(done), most_rows
            if self._to_run or sum(chosen.document.chars for chosen in selected) <= _SPLIT_TO_COMPARE_CHARS:
                chunks = split(*packing, apart=apart)
            else:
                chunks = iter(())
                self._estimate(stage, schema, estimated_chunks(*packing, apart=apart))
        for packed in chunks:
            self._cancel.check()
            self.chunks.append(Chunk(packed.passages if self._to_run else (), stage.name))
            self.sites_read.add(site := self._sources.entries[packed.passages[0].doc].site)
            self.sizes.append(
                prompt_size(packed, stage, request, self._sources, self.notes[site], plan.model, schema)
            )
        self.counts[splitting.name] = self.counts[stage.name] = len(self.chunks) - before

    def _estimate(
        self, stage: Stage, schema: Mapping[str, object], groups: Iterable[tuple[str | None, int, PromptSize]]
    ) -> None:
        """Counts in chunks of a mean size, which hold no passages."""
        self.is_estimate, request, model = True, self._plan.request, self._plan.model

        @cache
        def without_text(site: str | None) -> PromptSize:
            return prompt_size(Chunk(()), stage, request, self._sources, self.notes[site], model, schema)

        for site, count, text in groups:
            self._cancel.check()
            self.chunks += [Chunk((), stage.name)] * count
            self.sizes += [PromptSize(*map(add, text, without_text(site)))] * count


def _by_page(passages: Sequence[Passage]) -> dict[tuple[str, int], list[Passage]]:
    grouped = defaultdict(list)
    for passage in sorted(passages):
        grouped[passage.doc, passage.page].append(passage)
    return grouped


def _notices(plan: FixedPlan, selection: Selection, habits: Habits) -> Iterator[Message]:
    yield from notices_for(plan, selection, habits)
    yield from notices_on_notes(plan)
    if plan.request.not_applied:
        yield message("result.not_applied", words="”, “".join(plan.request.not_applied))
    if plan.ranked and not plan.ranked.is_whole and plan.ranked.by_meaning < 1:
        yield message("understood.by_words_only", percent=int(100 * plan.ranked.by_meaning))
    if plan.ranked and plan.request.kind == "documents" and not plan.model.traits.judges:
        yield message("result.cannot_judge")
    if plan.destination.reach is Reach.EMBEDDED and plan.chunks and not plan.ranked:
        yield message("notice.embedded_slow" if plan.seconds > _SLOW_SECONDS else "notice.embedded")


def alternatives(
    rules: Rules, store: Store, reader: ReaderModel, plan: FixedPlan, cancel: CancelToken
) -> Iterator[tuple[str, Outline]]:
    """The figures of other filters, the widest last. A large one is estimated. A ranked plan has none."""
    if plan.ranked:
        return
    request = plan.request
    ways: dict[str, dict[str, object]] = {"everything": {"terms": (), "regex": None, "near": None}}
    if request.terms or request.regex:
        ways = {"near_hits": {"near": request.near or 0}, "terms": {"near": None}, **ways}
    for name, changes in ways.items():
        other = request.model_copy(update=changes)
        yield name, plan.outline if other == request else outline_plan(rules, store, reader, other, cancel)
