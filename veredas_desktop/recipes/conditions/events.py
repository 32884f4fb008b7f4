"""What later documents say: that a condition was delivered, extended or revoked, or a renewal requested."""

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
from veredas_desktop.recipes.conditions.licences import DATE_KINDS, is_licence, licences_named
from veredas_desktop.recipes.conditions.numbering import item_number, items_named
from veredas_desktop.recipes.conditions.outline import is_condition_row, roles_of
from veredas_desktop.recipes.texts import Dated, DocumentText, DocumentTexts, SourceLine, text_of
from veredas_desktop.recipes.vocabulary import plain, says
from veredas_desktop.text.dates import dates_in

Kind = Literal[
    # These count.
    "delivery",
    "extension",
    "revocation",
    "renewal_request",
    "renewal_denial",
    # These leave a row undetermined.
    "maybe_delivery",
    "maybe_change",
    "maybe_renewal",
    # These are only mentioned.
    "claim",
    "request",
    "denial",
]
_IN_DOUBT: dict[Kind, Kind] = {
    "delivery": "maybe_delivery",
    "extension": "maybe_change",
    "revocation": "maybe_change",
    "renewal_request": "maybe_renewal",
    "renewal_denial": "maybe_change",
}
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
    def cited(self) -> tuple[SourceLine, ...]:
        return (*self.lines, *filter(None, [self.date_line]))

    @property
    def is_of_renewal(self) -> bool:
        return "renewal" in self.kind

    @property
    def is_unsure(self) -> bool:
        return self.kind.startswith("maybe")

    def in_doubt(self) -> "Event":
        return replace(self, kind=_IN_DOUBT.get(self.kind, self.kind))

    @property
    def keys(self) -> Keys:
        return {"site": self.document.site or "", "item": self.item}


def find_events(case: Casefile, records: Sequence[Item]) -> list[Event]:
    texts, by_doc = DocumentTexts(case), defaultdict(list)
    for record in records:
        if record.fields["kind"] not in DATE_KINDS:
            by_doc[record.doc].append(record)
    events = (
        event
        for entry in case.coverage.selected
        for event in _EventFinder(case.documents[entry.doc], texts.of(entry.doc)).events(by_doc[entry.doc])
    )
    return list(dict.fromkeys(events))


class _EventFinder:
    def __init__(self, document: Document, source: DocumentText) -> None:
        self._document, self._source = document, source
        self._titled = bool(source.titled("receipt_title"))
        self._is_receipt = self._titled or document.type == "receipt"
        self._is_licence = is_licence(document, source)
        self._licences = licences_named(text_of(source.lines))

    def events(self, records: Sequence[Item]) -> list[Event]:
        """Goes through what the reader found and then what it may have missed: each mention of an item."""
        source = self._source
        read: dict[tuple[SourceLine, ...], list[Item]] = defaultdict(list)
        for record in records:
            for line in source.at(record.lines[:1]):
                read[tuple(source.sentence(line))].append(record)
        for line in source.lines:
            names_item = re.search(r"\b(?:cond|ite[mn]|exig)", plain(line.text))
            changes = any(says(pattern, line.text) for pattern in ("all_deadlines", "change", "renewal"))
            if names_item or changes or (self._is_receipt and line.is_row):
                read.setdefault(tuple(source.sentence(line)), [])
        events = [
            event
            for lines, given in read.items()
            if not is_condition_row(lines[0]) and not lines[0].is_head
            for event in self._in_sentence(lines, given)
        ]
        if self._is_receipt and not events:
            # A receipt is for something, and any of its sentences may say what.
            sentences = dict.fromkeys(tuple(source.sentence(line)) for line in source.lines)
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
        if not self._is_licence and (renewal := self._renewal(event, kinds)):
            yield renewal
            if not items and not says("granted", text):
                return
            kinds = {"delivery" if kind == "renewal_request" else kind for kind in kinds}
        read_as_change = kinds & {"extension", "revocation"} and self._document.type not in HEARSAY
        if read_as_change or says("change", text):
            if (
                given
                or items
                or stops_a_licence(text)
                or says("all_deadlines", text)
                or says("granted", text)
            ):
                for item in items or [""]:
                    yield as_change(replace(event, item=item or None), given, several=len(items) > 1)
        elif self._is_receipt:
            listed = lines[0].is_row and "delivered" in roles_of(lines[0])
            if given or items or listed:
                event = self._delivery(event, read="delivery" in kinds, listed=listed)
                yield from (replace(event, item=item or None) for item in items or [""])
        elif "delivery" in kinds or items:
            # A stamp on a report or a covering letter may be the agency's, which only a person can tell.
            stamps = [d for d in self._source.dates("protocol") if len(d.line.text) < 50]
            if stamps and self._document.type not in ("minutes", "opinion"):
                event = replace(event, kind="maybe_delivery", date=min(stamp.date for stamp in stamps))
            elif self._document.type == "notice" and self._sets_a_deadline(given):
                event = replace(event, kind="maybe_change")
            yield from (replace(event, item=item or None) for item in items or [""])

    def _renewal(self, event: Event, kinds: set[str]) -> Event | None:
        """Only a dated receipt proves a request. Any other paper that tells of one leaves it in doubt."""
        text, is_the_agencys = event.text, self._document.type in ("notice", "opinion")
        if is_the_agencys and says("renewal_denied", text):
            decided = event.date and self._document.type == "notice" and not says("tentative", text)
            return replace(event, kind="renewal_denial" if decided else "maybe_renewal")
        was_read = "renewal_request" in kinds and (says("renewal", text) or says("validity", text))
        if not was_read and not says("asks_renewal", text):
            return None
        if not self._is_receipt:
            tells_of_one = was_read or (not says("demands", text) and self._document.type != "regulation")
            return replace(event, kind="maybe_renewal") if tells_of_one else None
        dated = self._protocol_date(event.lines[0])
        sure = dated and kinds and not says("incomplete", text)
        return replace(
            event,
            kind="renewal_request" if sure else "maybe_renewal",
            date=dated.date if dated else None,
            date_line=dated.line if dated else None,
        )

    def _protocol_date(self, line: SourceLine) -> Dated | None:
        if self._titled and not self._source.dates("protocol"):
            return self._source.date("plain", line)
        return self._source.date("protocol", line)

    def _items_elsewhere(self, given: Sequence[Item]) -> list[str]:
        """The reader's number stands if it is the only item that the document names, as in a subject line."""
        claimed = {item_number(record.fields["item"]) for record in given}
        named = items_named(text_of(self._source.lines)) if claimed - {None} else []
        return named if set(named) == claimed else []

    @staticmethod
    def _sets_a_deadline(given: Sequence[Item]) -> bool:
        return any(r.fields["kind"] == "obligation" and re.search(r"\d", r.fields["value"]) for r in given)

    def _delivery(self, event: Event, *, read: bool, listed: bool) -> Event:
        source, line = self._source, event.lines[0]
        dated = self._protocol_date(line)
        # A receipt for a request to extend names the condition, and delivers nothing.
        asks = any(not (other.is_row and line.is_row) for other in source.saying("change"))
        sure = dated and (read or listed) and not asks and not says("incomplete", event.text)
        return replace(
            event,
            kind="delivery" if sure else "maybe_delivery",
            date=dated.date if dated else None,
            date_line=dated.line if dated else None,
            flags=() if read else ("row_skipped",),
        )


def stops_a_licence(text: str) -> bool:
    """Whether a sentence suspends or cancels a licence, and not only its deadlines."""
    return bool(says("stops_it", text) and says("licence_word", text) and not says("all_deadlines", text))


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
