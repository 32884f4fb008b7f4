"""What later documents say of a condition: that it was delivered, extended or revoked, or only perhaps."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from veredas_desktop.domain.documents import Document
from veredas_desktop.evidence.values import value_flag
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item, Keys
from veredas_desktop.recipes.conditions.clauses import is_condition_row, item_number, items_named, roles_of
from veredas_desktop.recipes.conditions.licences import DATE_KINDS, is_licence, licences_named
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts, SourceLine, text_of
from veredas_desktop.recipes.vocabulary import plain, says
from veredas_desktop.text.dates import dates_in

# The first three count. The next two leave a row undetermined. The rest are only mentioned.
Kind = Literal[
    "delivery", "extension", "revocation", "maybe_delivery", "maybe_change", "claim", "request", "denial"
]
# These tell of what the agency did, and are not the agency doing it.
HEARSAY = ("minutes", "report", "lab_report", "lab_sheet", "contract", "receipt", "regulation")


@dataclass(frozen=True)
class Event:
    kind: Kind
    document: Document = field(hash=False)
    lines: tuple[SourceLine, ...]
    date: datetime.date | None
    licences: frozenset[str]
    item: str | None = None
    date_line: SourceLine | None = None
    # An extension's new last day, or else the length of time that it adds.
    until: datetime.date | None = None
    further: str = ""
    flags: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return text_of(self.lines)

    @property
    def keys(self) -> Keys:
        return {"site": self.document.site or "", "item": self.item}


def find_events(case: Casefile, records: Sequence[Item]) -> list[Event]:
    papers, by_doc = DocumentTexts(case), defaultdict(list)
    for record in records:
        if record.fields["kind"] not in DATE_KINDS:
            by_doc[record.doc].append(record)
    events = (
        event
        for entry in case.coverage.selected
        for event in _EventFinder(case.documents[entry.doc], papers.of(entry.doc)).events(by_doc[entry.doc])
    )
    return list(dict.fromkeys(events))


class _EventFinder:
    def __init__(self, document: Document, paper: DocumentText) -> None:
        self._document, self._paper = document, paper
        self._titled = bool(paper.titled("receipt_title"))
        self._is_receipt = self._titled or document.type == "receipt"
        self._is_licence = is_licence(document, paper)
        self._licences = licences_named(text_of(paper.lines))

    def events(self, records: Sequence[Item]) -> list[Event]:
        """Goes through what the reader found and then what it may have missed: each mention of an item."""
        paper = self._paper
        read: dict[tuple[SourceLine, ...], list[Item]] = defaultdict(list)
        for record in records:
            for line in paper.at(record.lines[:1]):
                read[tuple(paper.sentence(line))].append(record)
        for line in paper.lines:
            names_item = re.search(r"\b(?:cond|ite[mn]|exig)", plain(line.text))
            changes = says("all_deadlines", line.text) or says("change", line.text)
            if names_item or changes or (self._is_receipt and line.is_row):
                read.setdefault(tuple(paper.sentence(line)), [])
        events = [
            event
            for lines, given in read.items()
            if not is_condition_row(lines[0]) and not lines[0].is_head
            for event in self._in_sentence(lines, given)
        ]
        if self._is_receipt and not events:
            # A receipt is for something, and any of its sentences may say what.
            sentences = dict.fromkeys(tuple(paper.sentence(line)) for line in paper.lines)
            return [self._delivery(self._event(lines), read=False, listed=False) for lines in sentences]
        return events

    def _event(self, lines: tuple[SourceLine, ...]) -> Event:
        licences = licences_named(text_of(lines)) or self._licences
        return Event("claim", self._document, lines, self._document.date, licences)

    def _in_sentence(self, lines: tuple[SourceLine, ...], given: Sequence[Item]) -> Iterator[Event]:
        text, kinds = text_of(lines), {record.fields["kind"] for record in given}
        items = items_named(text) or self._items_elsewhere(given)
        event = self._event(lines)
        if self._is_licence and not (says("change", text) and (items or says("granted", text))):
            return
        read_as_change = kinds & {"extension", "revocation"} and self._document.type not in HEARSAY
        if read_as_change or says("change", text):
            if given or items or says("all_deadlines", text) or says("granted", text):
                for item in items or [""]:
                    yield as_change(replace(event, item=item or None), given, several=len(items) > 1)
        elif self._is_receipt:
            listed = lines[0].is_row and "delivered" in roles_of(lines[0])
            if given or items or listed:
                event = self._delivery(event, read="delivery" in kinds, listed=listed)
                yield from (replace(event, item=item or None) for item in items or [""])
        elif "delivery" in kinds or items:
            # A stamp on a report or a covering letter may be the agency's, which only a person can tell.
            stamps = [d for d in self._paper.dates("protocol") if len(d.line.text) < 50]
            if stamps and self._document.type not in ("minutes", "opinion"):
                event = replace(event, kind="maybe_delivery", date=min(stamp.date for stamp in stamps))
            elif self._document.type == "notice" and self._sets_a_deadline(given):
                event = replace(event, kind="maybe_change")
            yield from (replace(event, item=item or None) for item in items or [""])

    def _items_elsewhere(self, given: Sequence[Item]) -> list[str]:
        """The reader's number stands if it is the only item that the document names, as in a subject line."""
        claimed = {item_number(record.fields["item"]) for record in given}
        named = items_named(text_of(self._paper.lines)) if claimed - {None} else []
        return named if set(named) == claimed else []

    @staticmethod
    def _sets_a_deadline(given: Sequence[Item]) -> bool:
        return any(r.fields["kind"] == "obligation" and re.search(r"\d", r.fields["value"]) for r in given)

    def _delivery(self, event: Event, *, read: bool, listed: bool) -> Event:
        paper, line = self._paper, event.lines[0]
        dated = paper.date("protocol", line)
        if self._titled and not paper.dates("protocol"):
            dated = paper.date("plain", line)
        # A receipt for a request to extend names the condition, and delivers nothing.
        asks = any(not (other.is_row and line.is_row) for other in paper.saying("change"))
        sure = dated and (read or listed) and not asks and not says("incomplete", event.text)
        return replace(
            event,
            kind="delivery" if sure else "maybe_delivery",
            date=dated.date if dated else None,
            date_line=dated.line if dated else None,
            flags=() if read else ("row_skipped",),
        )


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
