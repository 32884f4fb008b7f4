"""What a reviewer knows and no document says, such as the day on which a kiln was started."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.findings import Citation, Excerpt, Finding
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message

FactKind = Literal[
    "start",
    "delivered",
    "deadline",
    "not_applicable",
    "owner",
    "action",
    "issue",
    "publication",
    "receipt",
    "expiry",
    "renewal_requested",
    "same_point",
    "conclusion",
]
# The flag on a finding that rests on a fact.
SUPPLIED = "supplied_fact"
LICENCE_DATES: tuple[FactKind, ...] = ("issue", "publication", "receipt", "expiry")
# The field of a finding that names what each kind of fact is about. A conclusion is about a site.
ABOUT: Mapping[FactKind, str] = {
    "start": "obligation",
    "delivered": "occurrence",
    "deadline": "obligation",
    "not_applicable": "obligation",
    "owner": "obligation",
    "action": "obligation",
    **dict.fromkeys((*LICENCE_DATES, "renewal_requested"), "licence_id"),
    "same_point": "point",
}
DATED: tuple[FactKind, ...] = ("start", "delivered", *LICENCE_DATES, "renewal_requested")
# These change no state and no date.
REMARKS: tuple[FactKind, ...] = ("owner", "action", "conclusion")


class SuppliedFact(Frozen):
    """It replaces any earlier fact of its kind about the same thing. An empty `value` only withdraws that."""

    id: str
    kind: FactKind
    site: str | None
    about: str
    # An ISO date, words, or "yes".
    value: str
    # How the thing was named when the fact was given, and the document that states it.
    name: str
    doc: str | None
    by: str
    reason: str
    at: datetime
    citation: Citation | None = None
    # What it was said of: a condition's wording or, for a conclusion, a hash of the site's documents.
    basis: str = ""

    @property
    def day(self) -> date:
        return date.fromisoformat(self.value)

    @property
    def is_erased(self) -> bool:
        return self.name == GAP

    @property
    def documents(self) -> set[str]:
        return set(filter(None, (self.doc, self.citation.doc if self.citation else None)))


@dataclass(frozen=True)
class Statement:
    """A fact as a person gives it, before it is checked."""

    kind: FactKind
    value: str
    by: str
    reason: str
    excerpt: Excerpt | None = None


FactsAbout = Mapping[str, Mapping[FactKind, SuppliedFact]]


def standing(facts: Iterable[SuppliedFact]) -> tuple[SuppliedFact, ...]:
    """The latest of each kind about each thing, less those withdrawn or erased."""
    latest = {(fact.site, fact.about, fact.kind): fact for fact in sorted(facts, key=lambda fact: fact.at)}
    return tuple(fact for fact in latest.values() if fact.value)


def by_subject(facts: Iterable[SuppliedFact]) -> FactsAbout:
    found: dict[str, dict[FactKind, SuppliedFact]] = defaultdict(dict)
    for fact in facts:
        found[fact.about][fact.kind] = fact
    return dict(found)


def subjects_of(finding: Finding) -> dict[FactKind, str]:
    """The kinds of fact that a finding takes, each with what it would be about."""
    texts = {field.name: field.text for field in (finding.original or finding).fields}
    return {kind: texts[name] for kind, name in ABOUT.items() if texts.get(name)}


def rests_on(finding: Finding, fact: SuppliedFact) -> bool:
    """Whether the finding's explanation gives this fact."""
    return SUPPLIED in finding.flags and any(
        note.params.get("fact") == fact.id for note in finding.explanation
    )


def fact_message(fact: SuppliedFact) -> Message:
    """Who supplied what, and why."""
    value = f"{fact.day:%d/%m/%Y}" if fact.kind in DATED and fact.value else fact.value
    what = message(f"fact_said.{fact.kind}", value=value, name=fact.name)
    if not value:
        code = "fact_said.erased" if fact.is_erased else "fact_said.withdrawn"
        what = message(code, kind=message(f"fact_kind.{fact.kind}"))
    return message(
        "fact.supplied" if fact.reason else "fact.written",
        fact=fact.id,
        by=fact.by,
        what=what,
        reason=fact.reason,
    )
