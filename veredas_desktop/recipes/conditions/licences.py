"""A licence as the recipe knows it, and how licences are named and recognised."""

import datetime
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from veredas_desktop.corpus.metadata import type_by_act
from veredas_desktop.domain.documents import Document
from veredas_desktop.pipeline.items import Keys
from veredas_desktop.recipes.texts import DocumentText, SourceLine, text_of
from veredas_desktop.recipes.vocabulary import plain, serial_in, vocabulary
from veredas_desktop.rules.terms import Span, StartEvent

# The reader's word for each of a licence's dates, and the vocabulary's.
DATE_KINDS = {"issued": "issue", "published": "publication", "received": "receipt", "expires": "expiry"}

_ABBREVIATION = r"(?:l[oipus]|loc|la[cesuoip]|r(?:ev)?l[oi])"
NAMED_LICENCE = re.compile(
    r"(?:\b(?:licenca|outorga|autorizacao)\b"
    r"(?:(?!\b(?:lei|decreto|resolucao|processo|parecer|protocolo|oficio|condicionante))[^\d,;]){0,50}"
    rf"|\b{_ABBREVIATION}\b(?:[-/][a-z]{{3,9}}\b)?[^\d,;]{{0,6}})"
    r"(\d[\d.]* ?[/-] ?\d{4}|(?:(?<=\bn[o°] )|(?<=numero )|(?<=\bl[oip] ))\d[\d.]{3,}\d(?![\d/-]|\.\d))"
)
_LONGEST_COVERED_LICENCE = 10


class Day(NamedTuple):
    """A date and the lines that give it. A date that a reviewer supplied has none."""

    date: datetime.date
    lines: tuple[SourceLine, ...] = ()


class Term(NamedTuple):
    """A length of time that a licence states, such as its validity, and the event that it counts from."""

    span: Span
    lines: tuple[SourceLine, ...]
    event: StartEvent | None = None


@dataclass(frozen=True)
class Footnote:
    event: StartEvent
    lines: tuple[SourceLine, ...]

    @property
    def starred(self) -> bool:
        return self.lines[0].text.lstrip("( ").startswith("*")


@dataclass(frozen=True)
class Licence:
    """Or an opinion or a letter with conditions of its own, which is not `issued`."""

    # The same in every run, and for every copy of one licence at one site.
    id: str
    document: Document
    issued: bool
    title: tuple[SourceLine, ...] = ()
    # Its abbreviation, such as "LO", if the type is known.
    kind: str | None = None
    number: str | None = None
    # By label: "issue", "publication", "receipt" and "expiry".
    dates: Mapping[str, Day] = field(default_factory=dict)
    # The flag that goes with each date that is in some doubt, by label.
    doubts: Mapping[str, str] = field(default_factory=dict)
    footnotes: tuple[Footnote, ...] = ()
    # Whether it says that it takes effect when it is published.
    effective_on_publication: bool = False
    term: Term | None = None
    # How long before the expiry its renewal must be requested, if it says.
    notice: Term | None = None
    # The numbers of the licences that it says it renews or replaces.
    replaces: frozenset[str] = frozenset()
    activity: str = ""

    @property
    def site(self) -> str | None:
        return self.document.site

    @property
    def keys(self) -> Keys:
        return {"site": self.site or "", "item": None}

    @property
    def name(self) -> str:
        return PurePosixPath(self.document.path).stem

    @property
    def label(self) -> str:
        """Such as "LO 412/2025"."""
        return f"{self.kind} {self.number}" if self.kind and self.number else self.name

    def is_among(self, numbers: frozenset[str]) -> bool:
        """One side may leave the year out."""
        own = (self.number or "").split("/")
        return any(all(a == b for a, b in zip(own, number.split("/"), strict=False)) for number in numbers)

    def footnote_for(self, line: SourceLine) -> Footnote | None:
        """The first one below the line, as each table may have its own; or else the last."""
        below = (note for note in self.footnotes if note.lines[0].index > line.index)
        return next(below, self.footnotes[-1] if self.footnotes else None)


def stable_id(prefix: str, *identity: str | int | None) -> str:
    return prefix + hashlib.sha256(repr(identity).encode()).hexdigest()[:12]


def licences_named(text: str) -> frozenset[str]:
    return frozenset(map(licence_number, NAMED_LICENCE.findall(plain(text))))


def licence_number(printed: str) -> str:
    return serial_in(printed) or printed.replace(".", "").replace(" ", "").lstrip("0")


def kind_named(text: str) -> str | None:
    """The first type of licence that the text names."""
    kinds: dict[str, str] = vocabulary()["licence_kinds"]
    found = [(re.search(rf"\b(?:{pattern})\b", plain(text)), kind) for kind, pattern in kinds.items()]
    return min(((m.start(), -m.end(), kind) for m, kind in found if m), default=(None,))[-1]


def is_licence(document: Document, text: DocumentText) -> bool:
    if text.titled("receipt_title") or document.type == "opinion":
        return False
    title = text.titled("licence_title")
    if document.type == "licence" or (title and title.text.isupper() and document.type != "notice"):
        return True
    # It may come behind a covering letter, or have been loaded before its type could be told.
    covered = document.type in ("notice", "regulation") and document.pages <= _LONGEST_COVERED_LICENCE
    pages = (text_of(line for line in text.lines if line.place.page == page) for page in (1, 2))
    return (covered or document.type == "other") and "licence" in map(type_by_act, pages)
