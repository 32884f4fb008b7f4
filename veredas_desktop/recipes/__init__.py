"""The code that the recipes' stages name."""

from veredas_desktop.pipeline.casefile import Rule
from veredas_desktop.recipes.conditions.mentions import find_events
from veredas_desktop.recipes.conditions.obligations import find_obligations
from veredas_desktop.recipes.conditions.rows import condition_rows
from veredas_desktop.recipes.results.exceedances import exceedance_rows
from veredas_desktop.recipes.results.judging import judge_results
from veredas_desktop.recipes.results.notices import find_allegations
from veredas_desktop.recipes.results.pairing import pairing_rows
from veredas_desktop.recipes.results.tables import FIELDS, read_tables

_ITEM = ("site", "item")
_SAMPLE = ("site", "point", "parameter", "date")

PEEKS: dict[str, Rule] = {"result_tables": Rule(("documents",), "records", read_tables, ("site", *FIELDS))}
REDUCES: dict[str, Rule] = {
    "obligations": Rule(("records",), "obligations", find_obligations, _ITEM),
    "events": Rule(("records",), "events", find_events, _ITEM),
    "conditions": Rule(("obligations × events",), "findings", condition_rows),
    "results": Rule(("records",), "results", judge_results, _SAMPLE),
    "exceedances": Rule(("results",), "findings", exceedance_rows),
    "allegations": Rule(("records",), "allegations", find_allegations, _SAMPLE),
    "pairings": Rule(("results × allegations",), "findings", pairing_rows),
}
