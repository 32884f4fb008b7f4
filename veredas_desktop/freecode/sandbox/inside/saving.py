"""Writes plain variables as source, which the app keeps unread and hands back if the interpreter is lost."""

from typing import Any

from veredas_desktop.freecode.sandbox.inside.values import Allowance, is_module

# This is done after every step, so it is bounded: 8 million characters, or 100,000 small values.
_SAVED_CHARACTERS = 8 * 10**6
_SAVED_ITEM_WEIGHT = 80
# The walks over variables that turn out not to fit are bounded too.
_WASTED_CHARACTERS = 8 * _SAVED_CHARACTERS
_OWN_SOURCE = ("NoneType", "bool", "int", "float", "str", "bytes", "date", "datetime", "timedelta", "Decimal")
_FACTORIES = (list, set, dict, int, float)
_NAMES_IN_SOURCE = """
import datetime
from collections import Counter, defaultdict
from decimal import Decimal
from math import inf, nan
"""


def save_variables(variables: dict[str, Any]) -> dict[str, str]:
    """A statement for each variable that fits. Short ones go first, so a huge one does not crowd them out."""
    left, wasted = _SAVED_CHARACTERS, 0
    saved = {}
    for name in sorted(variables, key=lambda name: _length(variables[name])):
        value = variables[name]
        if wasted > _WASTED_CHARACTERS or _length(value) * _SAVED_ITEM_WEIGHT > left:
            break
        allowance = Allowance(left, _SAVED_ITEM_WEIGHT)
        try:
            if is_module(value):
                saved[name] = "import " + repr(value).split("'")[1] + " as value"
            else:
                saved[name] = "value = " + _source(value, allowance, 0)
            left = allowance.left
        except Exception:
            wasted += left - allowance.left
    return saved


def restore_variables(saved: dict[str, str]) -> dict[str, Any]:
    scratch: dict[str, Any] = {}
    exec(_NAMES_IN_SOURCE, scratch)
    restored = {}
    for name, statement in saved.items():
        try:
            exec(statement, scratch)
        except Exception:
            continue
        restored[name] = scratch["value"]
    return restored


def _length(value: Any) -> int:
    if type(value) is str:
        return len(value) // _SAVED_ITEM_WEIGHT
    return len(value) if isinstance(value, (list, tuple, set, dict)) else 0


def _source(value: Any, allowance: Allowance, depth: int) -> str:
    """Refuses what would not come back as the same type: to be told of a loss is better than a surprise."""
    allowance.spend(value, depth)
    kind = type(value).__name__
    if kind in _OWN_SOURCE:
        return repr(value)
    if kind in ("list", "tuple", "set", "frozenset"):
        return kind + "([" + ",".join([_source(item, allowance, depth + 1) for item in value]) + "])"
    if kind in ("dict", "Counter"):
        return kind + "(" + _mapping_source(value, allowance, depth + 1) + ")"
    if kind == "defaultdict" and value.default_factory in _FACTORIES:
        factory = value.default_factory.__name__
        return f"defaultdict({factory}," + _mapping_source(value, allowance, depth + 1) + ")"
    raise ValueError("not plain data")


def _mapping_source(mapping: Any, allowance: Allowance, depth: int) -> str:
    pairs = [
        _source(key, allowance, depth) + ":" + _source(item, allowance, depth)
        for key, item in mapping.items()
    ]
    return "{" + ",".join(pairs) + "}"
