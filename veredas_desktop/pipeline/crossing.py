"""Cross: pairs two lists by keys that code knows, and never more pairs than its cap."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from veredas_desktop.domain.stages import Stage
from veredas_desktop.pipeline.items import Keyed, Left, Pairs, Right


def cross(stage: Stage, left: Sequence[Left], right: Sequence[Right]) -> Pairs[Left, Right]:
    assert stage.cap is not None
    found = tuple(islice(_matches(stage, left, right), stage.cap + 1))
    return Pairs(left, right, found[: stage.cap], stage.values, stage.days, len(found) > stage.cap)


def _matches(stage: Stage, left: Sequence[Keyed], right: Sequence[Keyed]) -> Iterator[tuple[int, int]]:
    by_key = defaultdict(list)
    for position, entry in enumerate(right):
        keys = entry.keys
        by_key[tuple(map(keys.get, stage.values))].append((position, keys.get("date")))
    for position, entry in enumerate(left):
        keys = entry.keys
        if None not in (key := tuple(map(keys.get, stage.values))):
            for other, date in by_key.get(key, ()):
                if stage.days is None or _within(keys.get("date"), date, stage.days):
                    yield position, other


def _within(first: object, second: object, days: int) -> bool:
    if not isinstance(first, datetime.date) or not isinstance(second, datetime.date):
        return False
    return 0 <= (second - first).days <= days
