"""Evaluations as JSON."""

from collections.abc import Mapping
from typing import Any

from veredas_desktop.domain import scores
from veredas_desktop.domain.evaluations import Attempt, Conditions, Evaluation, ModelInUse
from veredas_desktop.domain.scores import Paired
from veredas_desktop.i18n.language import Language

Json = dict[str, Any]


def evaluation(item: Evaluation, paths: Mapping[str, str], words: Language) -> Json:
    """The top level has the figures of the first mode: pooling both would count each question twice."""
    modes = {mode: _by_kind(scores.summaries(item, mode)) for mode in item.protocol.modes}
    compared = scores.between_modes(item)
    return {
        **modes[item.protocol.modes[0]],
        **listed(item),
        "scored": len(item.scores(item.protocol.modes[0])),
        "reason": words.say(item.reason) if item.reason else None,
        "by_mode": modes,
        "comparison": comparison(compared, item.protocol.modes) if compared else None,
        "frozen": conditions(item.protocol.conditions) | {"as_of": item.protocol.as_of.isoformat()},
        "results": [_result(item, attempt, paths) for attempt in item.attempts if attempt.score],
    }


def listed(item: Evaluation) -> Json:
    return {
        "id": item.id,
        "started": item.protocol.started.isoformat(),
        "status": item.status,
        "modes": item.protocol.modes,
        "questions": len(item.questions),
        "runs_left": item.runs_left,
        "cost": float(item.usd),
    }


def comparison(compared: Mapping[str, Paired], names: tuple[str, ...]) -> Json:
    shapes = {
        kind: {
            "result": "tie" if paired.winner is None else names[paired.winner],
            "p_value": paired.p_value,
            **paired._asdict(),
        }
        for kind, paired in compared.items()
    }
    return {"first": names[0], "second": names[1], **shapes.pop(scores.ALL), "by_kind": shapes}


def conditions(item: Conditions) -> Json:
    return {
        "version": item.version,
        "corpus": item.corpus,
        "documents": item.documents,
        "prompts": item.prompts_version,
        "prompt_files": item.prompts,
        "reader": model(item.reader),
        "root": model(item.root) if item.root else None,
        "settings": item.settings,
        "free_code_settings": item.free_code_settings,
    }


def model(item: ModelInUse) -> Json:
    prices = {"input_price": float(item.limits.input_price), "output_price": float(item.limits.output_price)}
    return {"base_url": item.base_url, **item.limits.model_dump(mode="json"), **prices}


def _by_kind(summaries: Mapping[str, scores.Summary]) -> Json:
    shapes = {kind: _summary(summary) for kind, summary in summaries.items()}
    return {**shapes.pop(scores.ALL), "by_kind": shapes}


def _summary(item: scores.Summary) -> Json:
    return {
        "questions": item.right.total,
        "correct": item.right.hits,
        "interval": item.right.interval,
        "precision": item.precision.rate,
        "precision_interval": item.precision.interval,
        "recall": item.recall.rate,
        "recall_interval": item.recall.interval,
        "located": item.located.rate,
        "incomplete": item.incomplete,
        "mean_cost": float(item.mean_cost),
        "worst_cost": float(item.worst_cost),
        "mean_seconds": item.mean_seconds,
        "worst_seconds": item.worst_seconds,
        "time_ratio": item.time_ratio,
    }


def _result(item: Evaluation, attempt: Attempt, paths: Mapping[str, str]) -> Json:
    question, score = item.questions[attempt.question], attempt.score
    assert score is not None
    documents = {"found": score.found, "missed": score.missed, "extra": score.extra}
    return {
        "id": question.id if question else None,
        "kind": item.protocol.questions[attempt.question].kind,
        "mode": attempt.mode,
        "run": attempt.run,
        "status": score.status,
        "correct": score.right,
        "verdict": score.verdict,
        **{name: [paths.get(doc, doc) for doc in docs] for name, docs in documents.items()},
        "cost": float(score.usd),
        "seconds": score.seconds,
    }
