"""Which events bear on which obligation, and how surely."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.absences import same_site
from veredas_desktop.recipes.conditions.events import Event
from veredas_desktop.recipes.conditions.licences import Licence
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.vocabulary import likeness, says, stems

_RESEMBLES = 0.5


def with_events(pairs: Pairs[Licence | Obligation, Event]) -> Iterator[tuple[Obligation, list[Event]]]:
    """An event is sure for the one obligation with its number, and a doubt for those that it resembles."""
    takers: dict[int, list[Obligation]] = defaultdict(list)
    for left, right in pairs.matches:
        if isinstance(entry := pairs.left[left], Obligation) and _may_concern(pairs.right[right], entry):
            takers[right].append(entry)
    by_site = defaultdict(list)
    for right, event in enumerate(pairs.right):
        if not event.is_of_renewal:
            by_site[event.document.site].append((event, _likeliest(event, takers[right])))
    for obligation in (entry for entry in pairs.left if isinstance(entry, Obligation)):
        events = []
        for event, own in (
            pair for site in by_site if same_site(site, obligation.site) for pair in by_site[site]
        ):
            if any(taker is obligation for taker in own):
                differs = event.kind == "delivery" and _describes_another(event, obligation)
                sure = replace(event, flags=(*event.flags, "delivery_differs")) if differs else event
                events.append(sure if len(own) == 1 else event.in_doubt())
            elif (
                # A receipt may give one item's number, and describe another.
                (not own or (event.kind == "delivery" and all(_describes_another(event, o) for o in own)))
                and _resembles(event, obligation)
                and _may_concern(event, obligation)
            ):
                events.append(event.in_doubt())
        yield obligation, events


def _likeliest(event: Event, takers: Sequence[Obligation]) -> Sequence[Obligation]:
    """Of one licence's items with the same number, in two lists, those that the event describes."""
    if len({taker.licence.id for taker in takers}) > 1:
        return takers
    return [taker for taker in takers if not _describes_another(event, taker)] or takers


def _may_concern(event: Event, obligation: Obligation) -> bool:
    licence = obligation.licence
    if event.document == licence.document:
        in_its_clause = any(
            line.index == own.index for line in event.lines for own in obligation.wording.lines
        )
        if in_its_clause or event.kind not in ("extension", "revocation", "maybe_change"):
            return False
    if event.licences and licence.number:
        return licence.is_among(event.licences)
    issue = licence.dates.get("issue")
    if issue and event.date and event.date < issue.date:
        return False
    # An item of a named licence is not the item of a letter that happens to have the same number.
    return licence.issued or not event.licences or likeness(event.text, obligation.wording.text) >= _RESEMBLES


def _describes_another(event: Event, obligation: Obligation) -> bool:
    return len(stems(event.text)) > 1 and not likeness(event.text, obligation.wording.text)


def _resembles(event: Event, obligation: Obligation) -> bool:
    if event.item and event.item == obligation.wording.item:
        return True
    if event.item is None and event.kind != "claim" and says("all_deadlines", event.text):
        return True
    return likeness(event.text, obligation.wording.text) >= _RESEMBLES
