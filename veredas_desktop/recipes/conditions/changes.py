"""Tells a granted extension or revocation from one that is asked for, denied or in doubt."""

import re
from collections.abc import Sequence
from dataclasses import replace

from veredas_desktop.evidence.values import value_flag
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.conditions.clauses import item_number
from veredas_desktop.recipes.conditions.events import HEARSAY, Event
from veredas_desktop.recipes.vocabulary import plain, says
from veredas_desktop.text.dates import dates_in


def as_change(event: Event, given: Sequence[Item], *, several: bool) -> Event:
    """`several` says that the sentence names other items too."""
    text = event.text
    denied = says("denied", text)
    granted = says("granted", plain(text).replace(denied[0], "") if denied else text)
    if denied and not granted:
        return replace(event, kind="denial")
    if not granted and says("requested", text) and not says("all_deadlines", text):
        return replace(event, kind="request")
    own = [r for r in given if not several or item_number(r.fields["item"]) == event.item]
    kinds = {record.fields["kind"] for record in own}
    doubtful = replace(event, kind="maybe_change")
    if denied or not granted or says("tentative", text) or event.document.type in HEARSAY:
        return doubtful
    if event.date is None:
        return doubtful
    if says("ends_it", text):
        return replace(event, kind="revocation") if kinds == {"revocation"} else doubtful
    values = [record.fields["value"] for record in own if record.fields["kind"] == "extension"]
    return _extension(event, values) or doubtful


def _extension(event: Event, values: Sequence[str]) -> Event | None:
    text = event.text
    ends = {
        d.date for d in dates_in(text) if re.search(r"\b(?:ate|para)(?: o dia)? $", plain(text[: d.start]))
    }
    if len(stated := {d.date for value in values for d in dates_in(value)} & ends) == 1:
        flags = ("several_dates",) * (len(ends) > 1)
        return replace(event, kind="extension", until=stated.pop(), flags=flags)
    spans = re.findall(
        r"\b(?:por|em)(?: mais)? (\d+ (?:\([a-z ]+\) )?(?:dias(?: uteis)?|mes(?:es)?|anos?))", plain(text)
    )
    # A length of time counted from anything but the old deadline is left to a person.
    counted_otherwise = re.search(r"a partir|a contar|contad|apos", plain(text))
    if (
        len(spans) == 1
        and not ends
        and not counted_otherwise
        and any(v and not value_flag(v, text) for v in values)
    ):
        return replace(event, kind="extension", further=spans[0], flags=("extension_assumed",))
    return None
