"""Sorts, filters and counts findings for display, the most doubtful first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.findings import UNJUDGED, CitationStatus, Finding
from veredas_desktop.domain.recipes import states
from veredas_desktop.text.folding import fold

# Gravest first, each with the flags that raise it.
DOUBTS: dict[str, tuple[str, ...]] = {
    "not_located": ("not_found", "unsupported", "quote_not_found", "unchecked"),
    "broken_signature": ("broken_signature",),
    "approximate": ("approximate",),
    "low_confidence": ("low_confidence",),
    "hidden_text": ("hidden_text",),
    "value_not_in_quote": (
        *("value_not_in_lines", "number_not_in_lines", "number_not_in_quotes", "qualifier_omitted"),
        *("unit_not_in_lines", "limit_not_in_lines", "point_not_in_lines", "subject_not_in_lines"),
        "value_misplaced",
    ),
    "other": ("struck_text",),
}
_RANKS = {doubt: rank for rank, doubt in enumerate(DOUBTS)}
_DOUBT_OF = {flag: doubt for doubt, flags in DOUBTS.items() for flag in flags}
_DOUBT_OF_STATUS = {CitationStatus.NOT_FOUND: "not_located", CitationStatus.APPROXIMATE: "approximate"}


def doubts(finding: Finding) -> list[str]:
    found = {_DOUBT_OF.get(flag, "other") for flag in finding.flags}
    for citation in finding.citations:
        if citation.status in _DOUBT_OF_STATUS:
            found.add(_DOUBT_OF_STATUS[citation.status])
        found.update(_DOUBT_OF[warning] for warning in citation.warnings if warning in _DOUBT_OF)
    if not finding.citations:
        found.add("not_located")
    if finding.agreement and finding.agreement.count < finding.agreement.attempts:
        found.add("other")
    return sorted(found, key=_RANKS.__getitem__)


def state_of(finding: Finding) -> str:
    """A flag is a doubt, and no state of its own."""
    return UNJUDGED[0] if finding.state in UNJUDGED else finding.state


@cache
def gravity(state: str) -> int:
    states = judged_states()
    return states.index(state) if state in states else len(states)


ORDERS: dict[str, Callable[[Finding], Any]] = {
    "doubt": lambda f: (
        _RANKS[found[0]] if (found := doubts(f)) else len(_RANKS),
        gravity((f.original or f).state),
    ),
    "rank": lambda f: (f.rank is None, f.rank or 0),
    "document": lambda f: 0,
    "state": lambda f: gravity(f.state),
    "site": lambda f: fold(f.site or ""),
    "date": lambda f: next((x.value for x in reversed(f.fields) if x.kind == "date" and x.value), "~"),
}
KINDS: dict[str, Callable[[Finding], bool]] = {
    "all": lambda f: True,
    "undecided": lambda f: f.awaits_decision,
    "doubtful": lambda f: bool(doubts(f)),
    "confirmed": lambda f: f.decision is not None and f.stands,
    "rejected": lambda f: not f.stands,
    "corrected": lambda f: f.original is not None,
    "added": lambda f: f.added_by is not None,
    "noted": lambda f: bool(f.notes),
}


@dataclass(frozen=True)
class Listing:
    """`kind` is one of `KINDS` or of `DOUBTS`. The `site` of findings that have none is ""."""

    order: str = "doubt"
    kind: str = "all"
    text: str = ""
    site: str | None = None
    state: str | None = None
    step: int | None = None

    def of(self, findings: Iterable[Finding]) -> list[Finding]:
        """Findings that rank alike stay in the order of their documents."""
        is_of_kind = KINDS.get(self.kind) or (lambda finding: self.kind in doubts(finding))
        kept = [f for f in findings if is_of_kind(f)]
        if (self.site, self.state, self.step) != (None, None, None):
            kept = [f for f in kept if self.site in (None, f.site or "") and self.step in (None, f.step)]
            kept = [f for f in kept if self.state in (None, f.state, state_of(f))]
        if wanted := fold(self.text).split():
            kept = [f for f in kept if all(map(fold(_all_text(f)).__contains__, wanted))]
        return sorted(kept, key=ORDERS[self.order])


def _all_text(finding: Finding) -> str:
    parts = [finding.statement, finding.site or "", *(field.text for field in finding.fields)]
    parts += [f"{citation.path or ''} {citation.quote}" for citation in finding.citations]
    return " ".join([*parts, *(note.text for note in finding.notes)])


def totals(findings: Iterable[Finding]) -> dict[str, dict[str, int]]:
    """The findings that stand, by site and then by state, gravest first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for finding in findings:
        if finding.stands:
            counts[finding.site or ""][state_of(finding)] += 1
    return {
        site: {state: counts[site][state] for state in sorted(counts[site], key=gravity)}
        for site in sorted(counts, key=fold)
    }


def judged_states() -> tuple[str, ...]:
    """Every state that code can give a finding, the gravest first."""
    return (ERASED_STATE, *states())


def states_to_choose() -> tuple[str, ...]:
    return (UNJUDGED[0], *(state for state in judged_states() if state != ERASED_STATE))
