"""Describes the code's values, and turns them into JSON of a bounded size."""

import datetime
import math
from typing import Any

_MAX_DEPTH = 40
_LIST_LIKE = ("dict_keys", "dict_values", "dict_items", "range", "deque")
# A value weighs its characters plus this, so that a million empty lists are not free.
_ITEM_WEIGHT = 16


class Allowance:
    """Stops the walk over a value that is too large, or that holds itself."""

    def __init__(self, characters: int, item_weight: int = _ITEM_WEIGHT) -> None:
        self._characters = characters
        self._item_weight = item_weight
        self.left = characters

    def spend(self, value: Any, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise ValueError(f"it holds itself, or is nested more than {_MAX_DEPTH} deep")
        cost = self._item_weight + (len(value) if isinstance(value, (str, bytes)) else 0)
        if cost > self.left:
            raise ValueError(f"it is too large; the limit is about {self._characters:,} characters")
        self.left -= cost


def json_safe(value: Any, allowance: Allowance, depth: int = 0) -> Any:
    """What JSON has no form for becomes text, which for a `Decimal` keeps every digit."""
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=_set_order)
    if isinstance(value, dict):
        allowance.spend(value, depth)
        return {
            str(json_safe(key, allowance, depth + 1)): json_safe(item, allowance, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)) or type(value).__name__ in _LIST_LIKE:
        allowance.spend(value, depth)
        return [json_safe(item, allowance, depth + 1) for item in value]
    scalar = _json_scalar(value)
    allowance.spend(scalar, depth)
    return scalar


def _set_order(item: Any) -> tuple[bool, Any]:
    return (False, item) if isinstance(item, (int, float)) else (True, str(item))


def _json_scalar(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int) and abs(value) < 2**64:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, (datetime.date, datetime.datetime, datetime.time)):
        return value.isoformat()
    return str(value)


def describe(value: Any) -> str:
    """Calls none of the code's own methods, and quotes no text, which could be a document's."""
    kind = type(value).__name__
    if value is None:
        return "None"
    if type(value) in (bool, float) or (type(value) is int and abs(value) < 10**15):
        return f"{kind} {value}"
    if type(value) is str:
        return f"str of {len(value)} characters"
    if type(value) in (list, tuple, set, frozenset, dict) or kind in ("Counter", "defaultdict", "deque"):
        return f"{kind} of {len(value)}"
    return "class" if kind == "type" else kind


def is_module(value: Any) -> bool:
    return type(value).__name__ == "module"
