"""An evaluation in words, alike in the window and the commands."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from veredas_desktop.domain import scores as report
from veredas_desktop.domain.contrasts import BothPlans
from veredas_desktop.domain.evaluations import (
    Conditions,
    Evaluation,
    EvaluationPlan,
    Score,
    Written,
    changes,
    listed,
)
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.scores import Paired, Share
from veredas_desktop.i18n import wording
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import state_name

MEASURES = ("right", "precision", "recall", "located", "cost", "time", "ratio")
_SHORT_HASH = 12
_OF_ONE_QUESTION = ("notice.nothing_selected", "notice.terms_without_hits")


def share_text(share: Share, words: Language, *, interval: bool = True) -> str:
    if share.rate is None:
        return "—"
    low, high = (round(100 * end) for end in share.interval)
    text = f"{words.number(share.hits)}/{words.number(share.total)} · {round(100 * share.rate)}%"
    return f"{text} ({low}–{high})" if interval else text


def summary_cells(summary: report.Summary, words: Language) -> tuple[str, ...]:
    """In the order of `MEASURES`."""
    worst_cost = words.money(summary.worst_cost).removeprefix("US$ ")
    return (
        *(share_text(share, words) for share in (summary.right, summary.precision, summary.recall)),
        share_text(summary.located, words, interval=False),
        f"{words.money(summary.mean_cost)} / {worst_cost}",
        f"{words.duration(summary.mean_seconds)} / {words.duration(summary.worst_seconds)}",
        f"{words.number(summary.time_ratio, 1)}×" if summary.time_ratio else "—",
    )


def plan_lines(plan: EvaluationPlan, words: Language) -> list[str]:
    limit, plans = plan.ceiling, plan.plans
    lines = [words("evaluation.ceiling", usd=words.money(limit.usd), calls=limit.calls, runs=len(plans))]
    if fixed := [planned for planned in plans if planned.request.mode == "fixed"]:
        usd = words.money(sum((planned.ceiling.limit.usd for planned in fixed), Decimal(0)))
        time = words.duration(round(sum(planned.seconds for planned in fixed)))
        calls = sum(planned.calls for planned in fixed)
        lines.append(words("evaluation.fixed_part", runs=len(fixed), usd=usd, calls=calls, time=time))
    if free := [planned for planned in plans if planned.request.mode == "free"]:
        each = wording.plan_headline(free[0], words)
        lines.append(words("evaluation.free_part", runs=len(free), each=each))
    for planned in (free or fixed)[:1]:
        lines += wording.plan_models(planned, words)
    notices = dict.fromkeys(words.say(n) for p in plans for n in p.notices if n.code not in _OF_ONE_QUESTION)
    if empty := sum(not planned.documents for planned in plans):
        notices[words("evaluation.nothing_selected", count=empty)] = None
    return [*lines, *map(words.say, plan.notices), *notices]


def conditions_lines(conditions: Conditions, words: Language) -> list[str]:
    prompts = conditions.prompts_version[:_SHORT_HASH]
    corpus = conditions.corpus[:_SHORT_HASH]
    models = dict.fromkeys(model.limits for model in (conditions.reader, conditions.root) if model)
    return [
        words("evaluation.frozen", count=conditions.documents, corpus=corpus, prompts=prompts),
        *(
            words(
                "evaluation.model",
                name=model.name,
                input=words.money(model.input_price),
                output=words.money(model.output_price),
            )
            for model in models
        ),
    ]


def warnings(evaluation: Evaluation, words: Language) -> Iterator[str]:
    if evaluation.reason:
        yield words.say(evaluation.reason)
    if evaluation.runs_left:
        yield words("evaluation.runs_left", count=evaluation.runs_left)
    scores = [attempt.score for attempt in evaluation.attempts if attempt.score]
    if incomplete := sum(score.status is not RunStatus.COMPLETE for score in scores):
        yield words("evaluation.incomplete", count=incomplete)


def comparison_lines(compared: Mapping[str, Paired], names: tuple[str, str], words: Language) -> list[str]:
    return [
        words(
            "evaluation.paired",
            kind=words(f"question_kind.{kind}"),
            result=words("evaluation.tie")
            if paired.winner is None
            else words("evaluation.better", name=names[paired.winner]),
            first=paired.both + paired.only_first,
            second=paired.both + paired.only_second,
            total=sum(paired),
            differing=paired.only_first + paired.only_second,
            p=f"= {words.number(paired.p_value, 3)}"
            if paired.p_value >= 0.001
            else f"< {words.number(0.001, 3)}",
        )
        for kind, paired in compared.items()
        if sum(paired)
    ]


def between_modes(evaluation: Evaluation, words: Language) -> list[str]:
    names = (words("mode.fixed"), words("mode.free"))
    lines = comparison_lines(report.between_modes(evaluation), names, words)
    return [words("evaluation.against", first=names[0], second=names[1]), *lines] if lines else []


def between_evaluations(first: Evaluation, second: Evaluation, words: Language) -> list[str]:
    changed = changes(first.protocol.conditions, second.protocol.conditions)
    lines = [
        words("evaluation.differences", changed=listed(changed))
        if changed
        else words("evaluation.no_differences")
    ]
    for one, other, compared in report.between_evaluations(first, second):
        lines += ["", f"A: {_side_name(one, words)}", f"B: {_side_name(other, words)}"]
        lines += comparison_lines(compared, ("A", "B"), words)
    return lines


def _side_name(side: report.Side, words: Language) -> str:
    protocol = side.evaluation.protocol
    model = protocol.conditions.reader.limits.name
    return f"{words.moment(protocol.started)} · {model} · {words(f'mode.{side.mode}')} · {side.evaluation.id}"


def documents_text(score: Score, paths: Mapping[str, str], words: Language) -> str:
    """`paths` are by id. A document that has since left the corpus is shown by its id."""
    lists = {"missed": score.missed, "extra": score.extra}
    return " · ".join(
        words(f"evaluation.{name}", paths=", ".join(paths.get(doc, doc) for doc in docs))
        for name, docs in lists.items()
        if docs
    )


def right(evaluation: Evaluation, words: Language) -> str:
    scores = {mode: evaluation.scores(mode).values() for mode in evaluation.protocol.modes}
    return " · ".join(
        f"{words(f'mode.{mode}')} {sum(score.right for score in given)}/{len(given)}"
        for mode, given in scores.items()
    )


def written_lines(written: Written, words: Language) -> list[str]:
    skipped = (words("evaluation.skipped", run=run, cause=cause) for run, cause in written.skipped.items())
    return [words("evaluation.added", count=len(written.questions)), *skipped]


def side_text(finding: Finding | None, words: Language) -> str:
    return " — ".join(filter(None, (state_name(finding.state, words), finding.statement))) if finding else "—"


def both_headline(plans: BothPlans, words: Language) -> str:
    return words("contrast.total", ceiling=words.money(plans.limit.usd), calls=plans.limit.calls)
