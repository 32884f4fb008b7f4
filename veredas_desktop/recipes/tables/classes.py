"""CONAMA 357's limits for fresh water, and the points that a reviewer has assigned to its classes."""

import csv
from collections import defaultdict
from datetime import UTC, datetime
from functools import cache
from typing import get_args

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.tables import WATER_CLASSES, ClassLimit, Flow, WaterClass
from veredas_desktop.recipes.tables.names import parameter_key, point_key
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line

# The limit is on 80% of at least six samples in a year, so one sample above it is no violation by itself.
ANNUAL = "annual"
_FISHING = "fishing"
_FACT = "water_classes"


def class_table(number: int) -> list[ClassLimit]:
    _check(number)
    text = resource("limits", f"conama-357-class-{number}.csv").read_text("utf-8")
    return list(map(ClassLimit._make, csv.reader(text.splitlines()[1:], delimiter=";")))


@cache
def _by_parameter(number: int) -> dict[str | None, list[ClassLimit]]:
    found = defaultdict(list)
    for row in class_table(number):
        found[parameter_key(row.parameter)].append(row)
    return dict(found)


def limits_of(water: WaterClass, parameter: str) -> list[ClassLimit]:
    """Several, where the limit depends on something that the assignment does not say."""
    rows = _by_parameter(water.number).get(parameter_key(parameter), [])
    if water.fishing and (stricter := [row for row in rows if row.condition == _FISHING]):
        return stricter
    other_flows = set(get_args(Flow)) - {water.flow} if water.flow else ()
    return [row for row in rows if row.condition not in (_FISHING, *other_flows)]


def water_classes(store: Store) -> list[WaterClass]:
    return list(map(WaterClass.model_validate, store.facts.get(_FACT, [])))


def assign_class(
    store: Store, site: str, point: str, number: int | None, by: str, flow: str | None, fishing: bool
) -> None:
    """Replaces what was said of the point before. With no `number`, it is left in no class."""
    if point_key(point := one_line(point)) is None:
        raise VeredasError("error.no_point")
    if flow not in (None, *get_args(Flow)):
        raise VeredasError("error.no_such_flow", flow=flow or "", known=", ".join(get_args(Flow)))
    with store.transaction():
        kept = [w for w in water_classes(store) if (w.site, point_key(w.point)) != (site, point_key(point))]
        if number is not None:
            _check(number)
            said = {"site": site, "point": point, "number": number, "flow": flow, "fishing": fishing}
            kept.append(WaterClass.model_validate(said | {"by": by, "at": datetime.now(UTC)}))
        store.facts.set(_FACT, [each.model_dump(mode="json") for each in kept])


def _check(number: int) -> None:
    if number not in WATER_CLASSES:
        raise VeredasError("error.no_such_class", number=number)
