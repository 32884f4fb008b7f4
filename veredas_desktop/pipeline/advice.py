"""What is worth weighing before a fixed plan is run: another recipe, the other mode, or its cost."""

from collections.abc import Iterator
from decimal import Decimal
from statistics import mean

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan
from veredas_desktop.domain.recipes import GENERIC
from veredas_desktop.pipeline.cookbook import recipes
from veredas_desktop.runs.notices import advice_on_mode, mentions, past_costs
from veredas_desktop.store import Store

_TOO_DEAR = 3


def advice_for(store: Store, plan: FixedPlan) -> Iterator[Message]:
    request = plan.request
    if request.recipe == GENERIC:
        for name, recipe in recipes().items():
            if mentions(request.question, recipe.signs):
                yield message("advice.recipe", name=message(f"recipe.{name}"), code=name)
        yield from advice_on_mode(request)
    costs = past_costs(store)
    if costs and plan.ceiling.limit.usd > _TOO_DEAR * (usual := mean(costs)) > 0:
        yield message(
            "advice.dear",
            times=int(plan.ceiling.limit.usd / usual),
            mean=f"{usual.quantize(Decimal('0.0001'))}",
        )
