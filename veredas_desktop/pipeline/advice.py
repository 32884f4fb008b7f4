"""What is worth weighing before a fixed plan is run: another recipe, or the other mode."""

from collections.abc import Iterator
from decimal import Decimal
from statistics import mean

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan
from veredas_desktop.domain.recipes import GENERIC, recipes
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.runs.notices import advice_on_mode, free_code_costs, mentions
from veredas_desktop.store import Store

_TOO_DEAR = 3


def advice_for(store: Store, plan: FixedPlan, root: ModelLimits) -> Iterator[Message]:
    request = plan.request
    if request.recipe == GENERIC and request.kind is None:
        for name, recipe in recipes().items():
            if mentions(request.question, recipe.signs):
                yield message("advice.recipe", name=message(f"recipe.{name}"), code=name)
        yield from advice_on_mode(request)
    # The comparison is between the modes. Against past fixed runs, it would warn of every wide question.
    costs = free_code_costs(store, root, plan.model)
    if costs and plan.ceiling.limit.usd > _TOO_DEAR * (usual := mean(costs)) > 0:
        yield message(
            "advice.free_code_cheaper",
            times=int(plan.ceiling.limit.usd / usual),
            mean=f"{usual.quantize(Decimal('0.0001'))}",
        )
