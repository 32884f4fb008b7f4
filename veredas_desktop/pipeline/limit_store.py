"""Keeps the firm's table of limits, for results whose report prints none."""

from collections.abc import Sequence

from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.store import Store


def stored_limits(store: Store) -> tuple[LimitRow, ...]:
    return tuple(map(LimitRow.model_validate, store.facts.get("limits", [])))


def replace_limits(store: Store, rows: Sequence[LimitRow]) -> None:
    with store.transaction():
        store.facts.set("limits", [row.model_dump(mode="json") for row in rows])
