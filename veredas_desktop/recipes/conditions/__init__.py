"""Each licence's validity, and each of its conditions with its due date and its proof."""

from veredas_desktop.pipeline.casefile import Rule
from veredas_desktop.recipes.conditions.events import find_events
from veredas_desktop.recipes.conditions.obligations import find_obligations
from veredas_desktop.recipes.conditions.rows import condition_rows
from veredas_desktop.recipes.conditions.shortcuts import formalities, plain_stretches

_ITEM = ("site", "item")

RULES = {
    "formalities": Rule(("documents",), "records", formalities, ("site",)),
    "plain_conditions": Rule(("documents",), "records", plain_stretches, ("site",)),
    "obligations": Rule(("records",), "obligations", find_obligations, _ITEM),
    "events": Rule(("records",), "events", find_events, _ITEM),
    "conditions": Rule(("obligations × events",), "findings", condition_rows),
}
