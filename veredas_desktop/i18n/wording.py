"""Sentences that the window and the commands must word alike."""

from collections.abc import Iterable
from datetime import date
from difflib import SequenceMatcher
from statistics import mean

from veredas_desktop.domain.findings import Citation, Decision, FieldValue, Finding
from veredas_desktop.domain.plans import FixedPlan, FreePlan, Offer, Outline, Plan
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Step, WorkingState
from veredas_desktop.domain.search import IndexStatus
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend
from veredas_desktop.domain.stages import FieldSpec
from veredas_desktop.i18n.language import Language, catalogue


def plan_headline(plan: Plan, words: Language) -> str:
    """Where prices are zero, calls and time are what the question costs, so they come first."""
    limit = plan.ceiling.limit
    if isinstance(plan, FreePlan):
        time = words.duration(round(plan.seconds))
        return words("plan.headline_limit", ceiling=words.money(limit.usd), calls=limit.calls, time=time)
    return words(
        "plan.headline_priced" if limit.usd else "plan.headline_free",
        ceiling=words.money(limit.usd),
        calls=plan.calls,
        most_calls=limit.calls,
        tokens=plan.ceiling.estimate.tokens,
        time=words.duration(round(plan.seconds)),
    )


def plan_reasoning(plan: Plan, words: Language) -> list[str]:
    """How the ceiling adds up or, in free-code mode, what the limit means."""
    if isinstance(plan, FixedPlan):
        lines = _ceiling_arithmetic(plan.ceiling, plan.model, words)
        if plan.ranked:
            lines.append(words("understood.depth", count=len(plan.ranked.passages), total=plan.ranked.total))
        if reused := len({reuse.passage.doc for reuse in plan.reuses}):
            lines.append(words("plan.reused", count=reused))
        if not plan.ranked and (more := plan.one_more_document):
            lines.append(words("plan.one_more", usd=words.money(more.usd), tokens=more.tokens))
        return lines
    assert isinstance(plan, FreePlan)
    limit, costs = plan.ceiling.limit, plan.similar_costs
    time = words.duration(round(plan.seconds))
    return [
        words(
            "plan.limit_parts",
            usd=words.money(limit.usd),
            calls=limit.calls,
            turns=plan.free.max_turns,
            time=time,
        ),
        words("plan.limit_is_no_estimate"),
        words("plan.similar", count=len(costs), mean=words.money(mean(costs)), most=words.money(max(costs)))
        if costs
        else words("plan.no_similar"),
        words(f"plan.sandbox_{plan.free.sandbox}"),
        *([words("plan.follows", run=plan.request.after)] if plan.request.after else []),
    ]


def understood_parts(request: Request, words: Language) -> dict[str, tuple[str, str]]:
    """The label and the wording of each part of a request that is set, by the name of its field."""
    if request.kind is None:
        return {}
    since, until = (words.day(day) if day else "" for day in (request.since, request.until))
    span = "between" if since and until else "since" if since else "until"
    parts = {
        "kind": words(f"kind.{request.kind}"),
        "recipe": words(f"recipe.{request.recipe}") if request.mode == "fixed" else "",
        "sites": words.say(request.scope) if request.scope else words("ask.all_sites"),
        "documents": ", ".join(path.rpartition("/")[2] for path in request.documents or ()),
        "types": ", ".join(type_name(code, words) for code in request.types or ()),
        "states": ", ".join(state_name(state, words) for state in request.states or ()),
        "items": ", ".join(request.items or ()),
        "parameters": ", ".join(request.parameters or ()),
        "period": words(f"result.{span}", since=since, until=until).strip(", ") if since or until else "",
        "not_applied": ", ".join(f"“{text}”" for text in request.not_applied),
    }
    return {name: (words(f"understood.{name}"), text) for name, text in parts.items() if text}


def plan_models(plan: Plan, words: Language) -> list[str]:
    lines = [f"{model.name} · {words.say(place.summary)}" for model, place in plan.models]
    roles = ("plan.writes_code", "plan.reads")
    return (
        [words(role, model=line) for role, line in zip(roles, lines, strict=True)]
        if len(lines) > 1
        else lines
    )


def offer_text(offer: Offer, words: Language) -> str:
    usd = words.money(offer.ceiling.usd)
    text = words("plan.single_call", model=offer.model, usd=usd, destination=offer.destination.summary)
    if not offer.download:
        return text
    download, kept = map(words.size, offer.download)
    return f"{text} {words('model.download_needed', model=offer.model, download=download, kept=kept)}"


def stage_lines(plan: Plan, words: Language) -> list[str]:
    """Each stage, with what it gives where that is known before any call."""
    if not isinstance(plan, FixedPlan):
        return []
    lines = []
    for stage in plan.request.stages or ():
        unit = {"split": "chunks", "map": "calls"}.get(
            stage.op, "records" if stage.name in plan.pages else "documents"
        )
        if stage.op == "cross":
            count = words("stage_count.pairs", keys=", ".join(stage.values), cap=stage.cap)
        elif stage.name in plan.counts:
            count = words(f"stage_count.{unit}", count=plan.counts[stage.name], size=plan.chunk_tokens)
        else:
            count = words("stage_count.in_code")
        lines.append(f"{words(f'step_kind.{stage.op}')} ({stage.name}): {count}")
    return lines


def alternative_cells(name: str, plan: Outline, words: Language) -> tuple[str, ...]:
    about = "≈ " if plan.is_estimate else ""
    return (
        words(f"alternative.{name}"),
        words.number(plan.documents),
        about + words.number(plan.calls),
        words.duration(round(plan.seconds)),
        about + words.money(plan.ceiling.limit.usd),
    )


def fields_text(fields: Iterable[FieldSpec]) -> str:
    return "; ".join(str(field).replace(";", ",") for field in fields)


def parse_fields(texts: Iterable[str]) -> tuple[FieldSpec, ...]:
    return tuple(FieldSpec.parse(text) for text in texts if text.strip())


def state_name(state: str, words: Language) -> str:
    """Empty for a finding that code has not judged."""
    return words(f"state_name.{state}") if f"state_name.{state}" in catalogue() else ""


def field_name(name: str, words: Language) -> str:
    codes = (f"field_name.{name}", f"own_field.{name}")
    return next((words(code) for code in codes if code in catalogue()), name)


def field_value(field: FieldValue, words: Language) -> str:
    return words.day(date.fromisoformat(field.value)) if field.kind == "date" and field.value else field.text


def field_text(field: FieldValue, words: Language) -> str:
    text = field_value(field, words)
    return text if field.name in ("subject", "value") else f"{field_name(field.name, words)} {text}"


def reasoning_of(finding: Finding, words: Language) -> list[str]:
    lines = [words.say(part) for part in (*finding.explanation, finding.searched) if part]
    return [words("reviewed.before_correction"), *lines] if lines and finding.original else lines


def _ceiling_arithmetic(ceiling: Ceiling, model: ModelLimits, words: Language) -> list[str]:
    def line(code: str, spend: Spend, **params: object) -> str:
        return words(f"plan.{code}", tokens=spend.tokens, usd=words.money(spend.usd), **params)

    return [
        line("input", ceiling.input, price=words.money(model.input_price)),
        line(
            "output",
            ceiling.output,
            price=words.money(model.output_price),
            calls=ceiling.input.calls,
            cap=model.max_output_tokens,
        ),
        line("reserve", ceiling.reserve, calls=ceiling.reserve.calls),
        line("limit", ceiling.limit, calls=ceiling.limit.calls),
    ]


def spent(spend: Spend, words: Language, *, tokens: bool = True) -> str:
    return words(
        "run.spent" if tokens else "run.spent_briefly",
        usd=words.money(spend.usd),
        calls=spend.calls,
        tokens=spend.tokens,
    )


def step_account(step: Step, words: Language) -> str:
    outcome = "" if not step.model else words.say(step.outcome) if step.outcome else words("call.open")
    return " — ".join(filter(None, (words.say(step.summary), outcome)))


def state_text(state: WorkingState, words: Language) -> str:
    sections = state.sections()
    if state.plan:
        sections["plan"] = [f"{item.step} ({words(f'state.{item.status}')})" for item in state.plan]
    return "\n".join(
        words(f"state.{name}") + "".join(f"\n  • {line}" for line in lines)
        for name, lines in sections.items()
    )


def differences(citation: Citation) -> str:
    """Each place where an approximate quote departs from the page, as quote → page."""
    quoted, printed = citation.quote.split(), (citation.found_text or citation.quote).split()
    ours, theirs = ([word.casefold() for word in side] for side in (quoted, printed))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    return "; ".join(
        f"“{' '.join(quoted[i1:i2])}” → “{' '.join(printed[j1:j2])}”"
        for change, i1, i2, j1, j2 in matcher.get_opcodes()
        if change != "equal"
    )


def place_of(citation: Citation, words: Language) -> str:
    if not citation.located:
        return words("citation.not_found")
    parts = [citation.cell or words("citation.page", page=citation.page)]
    if citation.sei:
        parts.append(f"SEI {citation.sei}")
    if citation.bundle_page:
        parts.append(words("citation.bundle_page", page=citation.bundle_page))
    return " · ".join(parts)


def decision_text(decision: Decision | None, words: Language) -> str:
    if decision is None:
        return words("decision.undecided")
    if decision.by_sample:
        return words("decision.by_sample_by", by=decision.by, number=decision.by_sample)
    if decision.correction:
        text = words("decision.correct_by", by=decision.by)
        return f"{text}: {decision.reason}" if decision.reason else text
    return words(f"decision.{decision.verdict}_by", by=decision.by, reason=decision.reason or "")


def type_name(code: str, words: Language) -> str:
    """A type of the firm's own is shown as it was typed."""
    return words(f"type.{code}") if f"type.{code}" in catalogue() else code


def index_notice(status: IndexStatus, words: Language) -> str:
    """What a person must accept before the index is built: a download, text sent to a server, or nothing."""
    if status.download_bytes:
        sizes = {"download": words.size(status.download_bytes), "kept": words.size(status.kept_bytes)}
        return words("index.download_needed", model=status.model, **sizes)
    if status.host and status.chars_left:
        amounts = {"documents": status.documents_left, "chars": status.chars_left}
        return words("index.will_send", host=status.host, model=status.model, **amounts)
    return ""
