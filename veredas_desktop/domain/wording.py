"""Sentences that the window and the commands must word alike."""

from veredas_desktop.domain.findings import Citation, Decision
from veredas_desktop.domain.language import Language, catalogue
from veredas_desktop.domain.plans import Plan
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend


def plan_headline(plan: Plan, words: Language) -> str:
    """Where prices are zero, calls and time are what the question costs, so they come first."""
    limit = plan.ceiling.limit
    return words(
        "plan.headline_priced" if limit.usd else "plan.headline_free",
        ceiling=words.money(limit.usd),
        calls=plan.calls,
        most_calls=limit.calls,
        tokens=plan.ceiling.estimate.tokens,
        time=words.duration(round(plan.seconds)),
    )


def ceiling_arithmetic(ceiling: Ceiling, model: ModelLimits, words: Language) -> list[str]:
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


def spent(spend: Spend, words: Language) -> str:
    return words("run.spent", usd=words.money(spend.usd), calls=spend.calls, tokens=spend.tokens)


def place_of(citation: Citation, words: Language) -> str:
    if not citation.located:
        return words("citation.not_found")
    return citation.cell or words("citation.page", page=citation.page)


def decision_text(decision: Decision | None, words: Language) -> str:
    if decision is None:
        return words("decision.undecided")
    return words(f"decision.{decision.verdict}_by", by=decision.by, reason=decision.reason or "")


def type_name(code: str, words: Language) -> str:
    """A type of the firm's own is shown as it was typed."""
    return words(f"type.{code}") if f"type.{code}" in catalogue() else code
