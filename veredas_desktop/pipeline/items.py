"""The records that flow between stages, and Cross, which pairs two lists of them by their keys."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, Protocol, TypeVar

from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.plans import Passage
from veredas_desktop.domain.stages import Stage
from veredas_desktop.text.folding import folded_words

Keys = Mapping[str, str | datetime.date | None]


class Keyed(Protocol):
    """Whatever can be crossed. A key that is None is unknown, and pairs with nothing."""

    @property
    def keys(self) -> Keys: ...


@dataclass(frozen=True)
class Item:
    """A record whose line numbers code has turned into places. Its fields are as yet unchecked."""

    doc: str
    site: str | None
    # By name: "subject", "value", and whatever else the stage asked for.
    fields: Mapping[str, str]
    # The record's own line first. Empty if the model cited only lines that it was not shown.
    lines: tuple[Passage, ...]
    unseen: tuple[int, ...] = ()
    # The model's number was off, and the line that it meant has been put first.
    line_added: bool = False
    # The step that read it or reused it; None for what code read.
    step: int | None = field(default=None, compare=False)
    # Set where it stands for text that a peek took and could not read: why its document is read in part.
    unread: Message | None = None

    @property
    def keys(self) -> Keys:
        return {
            "site": self.site or "",
            **{name: " ".join(folded_words(text)) or None for name, text in self.fields.items()},
        }


Left = TypeVar("Left", bound=Keyed)
Right = TypeVar("Right", bound=Keyed)


@dataclass(frozen=True)
class Pairs(Generic[Left, Right]):
    """Both sides whole, and the positions in them that pair. With `capped`, more pairs exist than these."""

    left: Sequence[Left]
    right: Sequence[Right]
    matches: tuple[tuple[int, int], ...]
    by: tuple[str, ...]
    days: int | None
    capped: bool

    def __len__(self) -> int:
        return len(self.matches)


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
