"""Works out the scope and the spending limit of a free-code run. It calls no model."""

from dataclasses import replace
from decimal import ROUND_DOWN, ROUND_UP, Decimal

from veredas_desktop.corpus.loader import files_not_loaded
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FreeCode, FreePlan
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.requests import DEFAULT_SECONDS, DEFAULT_USD, Request
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend
from veredas_desktop.freecode.context import IN_CONTEXT, header_of, overview
from veredas_desktop.freecode.prompts import first_state, prompt_budget, prompt_for, rules_for, task_for
from veredas_desktop.freecode.sandbox.session import choose_kind
from veredas_desktop.memory.notes import ranked
from veredas_desktop.memory.recall import allowed, as_prompt
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.tokens import estimate_prompt, safe_bound
from veredas_desktop.questions.understanding import understood
from veredas_desktop.runs.history import load_run
from veredas_desktop.runs.ledger import even_share
from veredas_desktop.runs.notices import (
    advice_on_mode,
    advice_on_notes,
    fitting,
    free_code_costs,
    notices_for,
)
from veredas_desktop.runs.selection import select
from veredas_desktop.store import Store

# A prompt that fills a window has at most about this many bytes a token, and a call is admitted by its bytes.
_BYTES_PER_TOKEN = 5


def make_plan(store: Store, reader: ReaderModel, request: Request, cancel: CancelToken) -> FreePlan:
    documents = store.documents.all()
    request = understood(store, _with_defaults(store, request), documents)
    settings, root = reader.settings, reader.root
    free = FreeCode(
        root=root.limits,
        base_url=root.base_url,
        destination=root.destination(),
        sandbox=choose_kind(settings.sandbox.kind),
        step_seconds=settings.sandbox.step_seconds,
        calendar=settings.calendar,
        **settings.free_code.model_dump(exclude={"max_calls"}),
    )
    selection = select(store, documents, request, cancel)
    wanted = {entry.doc for entry in selection.coverage.having(*IN_CONTEXT)}
    in_context = [document for document in documents if document.id in wanted]
    plan = FreePlan.model_construct(
        request=request,
        model=reader.limits,
        base_url=reader.base_url,
        destination=reader.destination(),
        coverage=selection.coverage,
        headers={document.id: header_of(document) for document in in_context},
        gaps={chosen.document.id: chosen.gap for chosen in selection.selected if chosen.gap},
        ceiling=_limit(request, settings.free_code.max_calls, (root.limits, reader.limits)),
        seconds=request.max_seconds or 0,
        files_not_loaded=files_not_loaded(store),
        free=free,
        overview=overview(in_context),
        characters=sum(document.chars for document in in_context),
        similar_costs=free_code_costs(store, free.root, reader.limits),
    )
    plan = _with_notes(store, plan, free, {document.site for document in in_context})
    advice = (*advice_on_mode(request), *advice_on_notes(plan), *_advice_on_attempts(plan, free))
    notices = list(notices_for(plan, selection, Habits(store, reader.base_url, reader.limits)))
    if free.root.traits.rambles:
        notices.insert(0, message("notice.small_free_code"))
    return plan.model_copy(update={"notices": tuple(notices), "advice": advice})


def _with_notes(store: Store, plan: FreePlan, free: FreeCode, sites: set[str | None]) -> FreePlan:
    if not (notes := allowed(store, plan.request, sites)):
        return plan
    bare = _first_prompt(plan.model_copy(update={"notes_left_out": len(notes)}), free)
    room = prompt_budget(free) - estimate_prompt(bare, free.root)
    given = fitting(ranked(notes, plan.request.question), room, free.root)
    return plan.model_copy(update={"notes": {None: given}, "notes_left_out": len(notes) - len(given)})


def _advice_on_attempts(plan: FreePlan, free: FreeCode) -> list[Message]:
    """Refuses a limit that, once shared out, would not let an attempt look and then answer."""
    if (count := plan.request.attempts) == 1:
        return []
    share = even_share(plan.ceiling.limit, Spend(), count)
    turn = Spend.priced(free.root, safe_bound(_first_prompt(plan, free), None), free.root.max_output_tokens)
    if not (turn + turn).within(share):
        least = (2 * count * turn.usd).quantize(Decimal("0.01"), ROUND_UP)
        raise VeredasError("attempts.limit_too_low", count=count, usd=f"{least:f}", calls=2 * count)
    return [message("attempts.shared", count=count, calls=share.calls)]


def _first_prompt(plan: FreePlan, free: FreeCode) -> Prompt:
    rules, notes = rules_for(free, plan.model), as_prompt(plan.notes_given)
    return prompt_for(replace(first_state(free, rules, task_for(plan, 1)), notes=notes))


def _with_defaults(store: Store, request: Request) -> Request:
    defaults: dict[str, object] = {"max_cost": DEFAULT_USD, "max_seconds": DEFAULT_SECONDS}
    if request.after:
        load_run(store, request.after)
    missing = {name: value for name, value in defaults.items() if getattr(request, name) is None}
    return request.model_copy(update=missing)


def _limit(request: Request, calls: int, models: tuple[ModelLimits, ...]) -> Ceiling:
    """Nothing can be estimated before the model has written its program, so all of it is reserve."""
    assert request.max_cost is not None
    # Rounded down to what is displayed, so that neither the figure shown nor the one asked for is passed.
    usd = min(request.max_cost, Decimal(10**9)).quantize(Decimal("0.0001"), ROUND_DOWN)
    widest = max(model.context_tokens for model in models)
    return Ceiling(reserve=Spend(usd=usd, calls=calls, input_tokens=calls * widest * _BYTES_PER_TOKEN))
