"""Turns the `answer` variable into findings, locating every quote as it goes."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import lru_cache

from veredas_desktop.domain.findings import Citation, CitationStatus, Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.evidence.locator import Locator
from veredas_desktop.evidence.values import foreign_numbers, value_flag
from veredas_desktop.freecode.context import PAGE_MARK, Context
from veredas_desktop.freecode.sandbox.protocol import Json
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line, storable

# The document, the words and, if given, the page.
Quote = tuple[str, str, int | None]
_SHORTEST_QUOTE = 7


@dataclass(frozen=True)
class Claim:
    statement: str
    quotes: tuple[Quote, ...] = ()
    # The model took it out when it was asked to repair the answer.
    dropped: bool = False
    # What the reader says that it copied from the quote, in a finding that came from `read`.
    value: str = ""


@dataclass(frozen=True)
class Draft:
    """Whatever the code put in `answer`, read leniently: a finding of the wrong shape is kept, uncited."""

    text: str = ""
    claims: tuple[Claim, ...] = ()
    ready: bool = False
    # From 0 to 1, if the model stated one.
    confidence: float | None = None

    @classmethod
    def of(cls, answer: Json) -> "Draft":
        if not isinstance(answer, dict):
            return cls()
        claims = tuple(dict.fromkeys(map(_claim, _as_list(answer.get("findings")))))
        ready = answer.get("ready") in (True, "True", "true")
        return cls(as_text(answer.get("content")).strip(), claims, ready, _chance(answer.get("confidence")))

    def __bool__(self) -> bool:
        return bool(self.text or self.claims)


def as_text(value: Json) -> str:
    return storable("" if value is None else value if isinstance(value, str) else _json(value))


def _chance(stated: Json) -> float | None:
    """Reads a confidence from 0 to 1. Models also write 85, "85%" and "0,85"."""
    text = as_text(stated).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        return None
    chance = number / 100 if number > 1 or text.endswith("%") else number
    return chance if 0 <= chance <= 1 else None


def _json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value] if value else []


def _claim(item: Json) -> Claim:
    if not isinstance(item, dict):
        return Claim(one_line(as_text(item)))
    quotes = []
    for citation in _as_list(item.get("citations")):
        given = citation if isinstance(citation, dict) else {"quote": citation}
        page = given.get("page")
        quotes.append(
            (as_text(given.get("doc")), as_text(given.get("quote")), page if type(page) is int else None)
        )
    value = as_text(item["value"]) if isinstance(item.get("value"), str) else ""
    rest = {name: value for name, value in item.items() if name != "citations"}
    return Claim(one_line(as_text(item.get("statement") or rest)), tuple(quotes), value=value)


class Checker:
    def __init__(self, store: Store, context: Context, run_id: str) -> None:
        self._store = store
        self._context = context
        self._run_id = run_id
        self._locator = lru_cache(maxsize=1)(self._make_locator)
        self._citations: dict[Quote, Citation] = {}

    def locate_all(self, draft: Draft, cancel: CancelToken) -> None:
        """Locates quotes document by document, since opening one costs more than searching it."""
        quotes = {quote for claim in draft.claims for quote in claim.quotes} - set(self._citations)
        for quote in sorted(quotes, key=lambda quote: self._context.resolve(quote[0]) or ""):
            cancel.check()
            self._citations[quote] = self._locate(*quote)

    def problems(self, draft: Draft, cancel: CancelToken) -> list[str]:
        """What the model is asked to repair, in words for it."""
        self.locate_all(draft, cancel)
        problems = []
        for number, claim in enumerate(draft.claims):
            if not claim.quotes:
                problems.append(f"findings[{number}] has no citation.")
            for doc, quote, page in claim.quotes:
                if not self._context.resolve(doc):
                    problems.append(f"findings[{number}]: {doc[:80]!r} is not an id in context.")
                elif not self._citations[doc, quote, page].located:
                    problems.append(f"findings[{number}]: {quote[:200]!r} is not in {doc}.")
        return problems

    def with_what_was_dropped(self, first: Draft, repaired: Draft) -> Draft:
        """Puts back, flagged, findings that were deleted and not repaired: the text may count them."""
        kept = {claim.statement for claim in repaired.claims}
        gone = [replace(claim, dropped=True) for claim in first.claims if claim.statement not in kept]
        dropped = gone if len(repaired.claims) < len(first.claims) else []
        return replace(repaired, text=repaired.text or first.text, claims=(*repaired.claims, *dropped))

    def findings(self, draft: Draft, step: int | None) -> list[Finding]:
        """Two claims that differ only in which of two identical files they cite are one."""
        found = (self._finding(claim, step) for claim in draft.claims)
        return list({finding.id: finding for finding in found}.values())

    def _finding(self, claim: Claim, step: int | None) -> Finding:
        citations = [
            self._citations.get(quote) or Citation(status=CitationStatus.NOT_FOUND, quote=quote[1])
            for quote in claim.quotes
        ]
        citations.sort(key=lambda citation: not citation.located)
        located = [citation for citation in citations if citation.located]
        flags = [] if located else ["unsupported"]
        if any(quote not in self._citations for quote in claim.quotes):
            flags.append("unchecked")
        elif len(located) < len(citations):
            flags.append("quote_not_found")
        flags += ["dropped"] * claim.dropped
        flags += ["short_quote"] * bool(located and all(len(c.quote) < _SHORTEST_QUOTE for c in located))
        quoted = "\n".join(citation.found_text or citation.quote for citation in located)
        headers = "\n".join(self._context.header(c.doc or "").partition(" | ")[2] for c in located)
        foreign = foreign_numbers(claim.statement, f"{quoted}\n{headers}") if located else []
        flags += ["number_not_in_quotes"] * bool(foreign)
        flags += filter(None, [value_flag(claim.value, quoted)]) if claim.value and located else []
        naming = message("citation.foreign_numbers", numbers="; ".join(foreign))
        flags += [warning for citation in located for warning in citation.warnings]
        flags += ["approximate"] * any(c.status is CitationStatus.APPROXIMATE for c in located)
        identity = repr((self._run_id, claim.statement, [(c.doc, c.quote, c.spans) for c in citations]))
        return Finding(
            id=f"f{hashlib.sha256(identity.encode()).hexdigest()[:16]}",
            statement=claim.statement,
            state="flagged" if flags else "found",
            site=self._context.entries[located[0].doc or ""].site if located else None,
            citations=tuple(citations),
            flags=tuple(dict.fromkeys(flags)),
            explanation=(naming,) if foreign else (),
            step=step,
        )

    def _locate(self, name: str, quote: str, page: int | None) -> Citation:
        """A document outside the scope is never opened."""
        doc = self._context.resolve(name)
        if doc is None:
            return Citation(status=CitationStatus.NOT_FOUND, quote=quote)
        return self._locator(doc).locate(PAGE_MARK.sub("", quote).strip(), page)

    def _make_locator(self, doc: str) -> Locator:
        entry = self._context.entries[doc]
        return Locator(doc, entry, self._store.extractions.pages(entry.extraction, geometry=True))
