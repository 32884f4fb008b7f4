"""Which events bear on which obligation, and how surely."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.absences import same_site
from veredas_desktop.recipes.conditions.events import Event, Kind
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.vocabulary import likeness, says, stems

_RESEMBLES = 0.5
_UNSURE: dict[Kind, Kind] = {
    "delivery": "maybe_delivery",
    "extension": "maybe_change",
    "revocation": "maybe_change",
}


def with_events(pairs: Pairs[Obligation, Event]) -> Iterator[tuple[Obligation, list[Event]]]:
    paired: dict[int, set[int]] = defaultdict(set)
    takers: Counter[int] = Counter()
    for left, right in pairs.matches:
        if _may_concern(pairs.right[right], pairs.left[left]):
            paired[left].add(right)
            takers[right] += 1
    for left, obligation in enumerate(pairs.left):
        events = []
        for right, event in enumerate(pairs.right):
            if right in paired[left]:
                events.append(_paired(event, obligation, alone=takers[right] == 1))
            elif (
                _may_concern(event, obligation)
                and _resembles(event, obligation)
                and (not takers[right] or _misnumbered(event, pairs))
            ):
                events.append(_unsure(event))
        yield obligation, events


def _may_concern(event: Event, obligation: Obligation) -> bool:
    licence = obligation.licence
    if not same_site(event.document.site, obligation.site) or event.lines[0] in obligation.wording.lines:
        return False
    if event.licences and licence.number:
        return licence.number in event.licences
    issue = licence.dates.get("issue")
    if issue and event.date and event.date < issue.date:
        return False
    # An item of a named licence is not the item of a letter that happens to have the same number.
    return licence.issued or not event.licences or likeness(event.text, obligation.wording.text) >= _RESEMBLES


def _paired(event: Event, obligation: Obligation, *, alone: bool) -> Event:
    if not alone:
        return _unsure(event)
    if event.kind == "delivery" and _describes_another(event, obligation):
        return replace(event, flags=(*event.flags, "delivery_differs"))
    return event


def _describes_another(event: Event, obligation: Obligation) -> bool:
    return len(stems(event.text)) > 1 and not likeness(event.text, obligation.wording.text)


def _misnumbered(event: Event, pairs: Pairs[Obligation, Event]) -> bool:
    """A receipt that gives one item's number, and describes another."""
    numbered = (other for other in pairs.left if other.keys == event.keys and _may_concern(event, other))
    return event.kind == "delivery" and all(_describes_another(event, other) for other in numbered)


def _resembles(event: Event, obligation: Obligation) -> bool:
    if event.item and event.item == obligation.wording.item:
        return True
    if event.item is None and event.kind != "claim" and says("all_deadlines", event.text):
        return True
    return likeness(event.text, obligation.wording.text) >= _RESEMBLES


def _unsure(event: Event) -> Event:
    return replace(event, kind=_UNSURE.get(event.kind, event.kind))
