"""Plans, runs and steps as text for people."""

from collections.abc import Iterator, Mapping

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.plans import Outline, Plan
from veredas_desktop.domain.runs import Exchange, Run, Step
from veredas_desktop.i18n import review_wording, wording
from veredas_desktop.i18n.custody_wording import signature_line
from veredas_desktop.i18n.language import Language


def plan_lines(plan: Plan, words: Language) -> list[str]:
    request = plan.request
    terms = [*(request.terms or ()), *([f"/{request.regex}/"] if request.regex else [])]
    parts = wording.understood_parts(request, words)
    return [
        *(
            f"{label}: {text}"
            for name, (label, text) in parts.items()
            if name not in ("sites", "not_applied")
        ),
        f"{words('ask.sites')}: {words.say(request.scope) if request.scope else words('ask.all_sites')}",
        f"{words('ask.terms')}: {', '.join(terms) or words('ask.no_filter')}",
        words("plan.selected", count=plan.documents, total=plan.coverage.in_scope),
        *(f"  {line}" for line in wording.stage_lines(plan, words)),
        wording.plan_headline(plan, words),
        *(f"  {line}" for line in wording.plan_reasoning(plan, words)),
        *wording.plan_models(plan, words),
        *map(words.say, (*plan.notices, *plan.advice)),
    ]


def alternative_lines(plans: Mapping[str, Outline], words: Language) -> list[str]:
    head = tuple(words(f"alternative.{name}") for name in ("title", "documents", "calls", "time", "ceiling"))
    rows = [head, *(wording.alternative_cells(name, plan, words) for name, plan in plans.items())]
    return (
        [f"{name:<30}" + "".join(f"{cell:>13}" for cell in cells) for name, *cells in rows] if plans else []
    )


def run_lines(run: Run, words: Language) -> Iterator[str]:
    yield f"{run.id} · {words(f'run_status.{run.status}')} · {run.request.question}"
    yield from map(words.say, run.answer)
    yield from review_wording.conclusion_lines(run, words)
    if run.stale:
        yield words("run.stale")
        yield from (f"  {review_wording.change_text(change, words)}" for change in run.changes)
    yield from _findings_asked_about(run, words)
    yield ""
    for entry in run.coverage.having(Outcome.UNREADABLE, Outcome.PARTLY_READ, Outcome.NOT_READ):
        reason = f" — {words.say(entry.reason)}" if entry.reason else ""
        yield f"{words(f'outcome.{entry.outcome}')}: {entry.path}{reason}"
    for sample in run.samples:
        yield from review_wording.sample_lines(sample, words)
    for rest in run.rest_samples:
        yield from review_wording.rest_sample_lines(rest, words)
    yield words("run.cost", spent=wording.spent(run.spend, words), ceiling=words.money(run.ceiling.limit.usd))
    if len(run.spend_by_model) > 1:
        yield from (f"  {name}: {wording.spent(spend, words)}" for name, spend in run.spend_by_model.items())
    for signature in run.signatures:
        yield signature_line(signature, words)
        if signature.reservation:
            yield words("signing.with_reservation", text=signature.reservation)
    for point in run.second_review.points:
        yield from review_wording.point_lines(point, words)
    if returned := run.second_review.returned:
        yield review_wording.act_line(returned, words)
    if addenda := run.addenda:
        yield words("reviewed.addenda", count=len(addenda))
        yield from (f"  {review_wording.act_line(act, words)}" for act in addenda)


def _findings_asked_about(run: Run, words: Language) -> Iterator[str]:
    """Those behind the answer come first."""
    if run.ranked and not run.ranked.is_whole:
        yield words("result.read_further", depth=run.request.further_depth)
    first = {key: place for place, key in enumerate(run.result.findings)}
    for finding in sorted(run.findings, key=lambda finding: first.get(finding.id, len(first))):
        if not finding.outside:
            yield ""
            yield from finding_lines(finding, words)


def finding_lines(finding: Finding, words: Language) -> Iterator[str]:
    title = review_wording.title_of(finding, words)
    yield f"{finding.id}  {title}  [{wording.decision_text(finding.decision, words)}]"
    lines = (*review_wording.review_lines(finding, words), *wording.reasoning_of(finding, words))
    yield from (f"    {line}" for line in lines)
    if agreement := finding.agreement:
        yield f"    {words('attempts.agree', count=agreement.count, attempts=agreement.attempts)}"
    for flag in finding.flags:
        yield f"    ! {words(f'warning.{flag}')}"
    for citation in finding.citations:
        place = ", ".join(filter(None, (citation.path, wording.place_of(citation, words))))
        yield f"    {place}: {' '.join(citation.quote.split())}"
        if changed := wording.differences(citation):
            yield f"      {words('citation.differs', differences=changed)}"


def step_lines(step: Step, exchange: Exchange | None, words: Language) -> Iterator[str]:
    yield f"{step.number}. {words(f'step_kind.{step.kind}')}: {words.say(step.summary)}"
    if step.model:
        outcome = words.say(step.outcome) if step.outcome else words("call.open")
        facts = (step.model, outcome, wording.spent(step.spend, words), words.duration(step.seconds))
        yield "   " + " · ".join(facts)
    if exchange and (work := step.work):
        yield f"── {words('trajectory.code')}\n{work.code}"
        yield f"── {words('trajectory.output')}\n{work.output}{work.error or ''}"
        yield f"── {words('state.title')}\n{wording.state_text(work.state, words) or words('state.empty')}"
    if exchange:
        for turn in exchange.prompt or ():
            yield f"── {turn['role']}\n{turn['content']}"
        if exchange.reply is not None:
            yield f"── {words('trajectory.reply')}\n{exchange.reply}"
