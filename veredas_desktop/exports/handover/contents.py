"""What an export tells of the register, read at one moment, and the cautions that every format opens with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import REMARKS, FactKind
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import OnProgress, Progress
from veredas_desktop.domain.register import (
    DUE_SOON_DAYS,
    RegisterView,
    ResultRow,
    Row,
    count_by_site,
    is_confirmed,
)
from veredas_desktop.exports.handover.isolation import Isolation
from veredas_desktop.i18n.language import Language
from veredas_desktop.register.view import Snapshot

_YEAR = 366
_UNJUDGED = ("inconclusive", "not_measured")


@dataclass(frozen=True)
class SitePart:
    view: RegisterView
    results: Sequence[ResultRow]
    # The kind of fact that would settle a row, by its id.
    missing: Mapping[str, FactKind]
    documents: int
    # Whether any of the site's own documents has been read.
    is_read: bool
    # The site's documents or facts have changed since its conclusion was written.
    is_conclusion_old: bool

    @property
    def site(self) -> str | None:
        return self.view.sites[0]

    @property
    def unjudged(self) -> list[ResultRow]:
        return [row for row in self.results if row.state in _UNJUDGED]

    @property
    def listed(self) -> list[Row]:
        """The rows that the report states as findings."""
        return [*self.view.licences, *self.view.obligations, *self.view.violations]

    @property
    def unconfirmed(self) -> int:
        return sum(not is_confirmed(row) for row in self.listed)

    def gaps(self, words: Language) -> dict[str, tuple[str, str]]:
        """The path of each document that was not wholly read, and why, by its id."""
        unread = {d.id: (d.path, words("handover.awaits_update")) for d in self.view.unread}
        return unread | {d.id: (d.path, _why_unreadable(d, words)) for d in self.view.unreadable}


@dataclass(frozen=True)
class Handover:
    as_of: date
    made: datetime
    firm: str
    parts: Sequence[SitePart]
    # One site was asked for, so nothing of any other is here.
    is_of_one_site: bool

    @property
    def is_incomplete(self) -> bool:
        """Whether loading the folder or updating the register could change it."""
        behind = (not p.is_read or p.view.unread or p.view.files_not_loaded for p in self.parts)
        return not self.parts or any(behind)

    def stamp(self, words: Language) -> str:
        return words("handover.incomplete") if self.is_incomplete else ""

    def scope(self, words: Language) -> str:
        """Empty where the folder has no sites."""
        sites = [part.site for part in self.parts if part.site]
        if not sites:
            return words("register.no_site") * self.is_of_one_site
        return sites[0] if len(sites) == 1 else words("handover.sites", count=len(sites))

    def title(self, code: str, words: Language) -> str:
        return " · ".join(filter(None, (words(code), self.scope(words))))


def gather(
    now: Snapshot,
    site: str | None,
    firm: str,
    words: Language,
    on_progress: OnProgress,
    news: int,
    *,
    dates_only: bool,
) -> Handover:
    """With `dates_only`, for a calendar, it looks a year ahead and leaves out results.

    `news` is how many of the folder's files differ from what was loaded.
    """
    sites, parts = now.sites(site), []
    isolation = None if site is None else Isolation(now.folder, sites, words)
    for done, name in enumerate(sites):
        on_progress(Progress(message("register.computing"), done, len(sites)))
        view = now.view([name], _YEAR if dates_only else DUE_SOON_DAYS)
        view = replace(view, files_not_loaded=view.files_not_loaded or news)
        results = [] if dates_only else now.monitoring([name]).rows([name], None)
        missing = {row.id: need.kind for need in view.needs for row in need.rows}
        if isolation:
            view, results = isolation.view(view), list(map(isolation.row, results))
        own = now.folder.by_site.get(name, [])
        is_read = any(d.extraction in kept for kept in now.folder.kept.values() for d in own)
        # A site with nothing worth reading is up to date as soon as the register is.
        is_read |= view.has_been_read and not view.unread
        part = SitePart(view, results, missing, len(own), is_read, _is_conclusion_old(now, name))
        # Stray files beside the sites' folders make no site of their own.
        if name or len(sites) == 1 or part.listed or results or view.unread:
            parts.append(part)
    return Handover(now.as_of, datetime.now(UTC), firm, parts, site is not None)


def _is_conclusion_old(now: Snapshot, site: str | None) -> bool:
    facts = [fact for fact in now.facts if fact.site == site]
    if (written := next((fact for fact in facts if fact.kind == "conclusion"), None)) is None:
        return False
    later = (fact.at > written.at and fact.kind not in REMARKS for fact in facts)
    return written.basis != now.folder.contents_of(site) or any(later)


def _why_unreadable(document: Document, words: Language) -> str:
    reason = words.say(document.reason) if document.reason else words(f"status.{document.status}")
    pages = ", ".join(map(str, document.unread_pages))
    return f"{reason} {words('paper.unread_pages', pages=pages)}" if pages else reason


def distinct(rows: Sequence[Row]) -> int:
    """A condition counts once, however many of its occurrences are among the rows."""
    return sum(count_by_site(rows).values())


def cautions(parts: Sequence[SitePart], words: Language) -> list[str]:
    """Every reason why the absence of a fault among these sites' rows may mean nothing."""
    if not any(part.is_read for part in parts):
        return [words("handover.nothing_read"), *_unseen(parts, words)]
    lacking = {
        "handover.sites_not_read": [p for p in parts if not p.is_read],
        "handover.no_licence_at": [p for p in parts if p.is_read and not p.view.licences],
        "handover.no_condition_at": [p for p in parts if p.view.licences and not p.view.obligations],
        "handover.old_conclusion_at": [p for p in parts if p.is_conclusion_old],
    }
    named = (
        words(code, sites="; ".join(part.site or words("register.no_site") for part in found))
        for code, found in lacking.items()
        if found
    )
    counts = {
        "handover.undetermined": sum(distinct(part.view.rows_of("undetermined")) for part in parts),
        "handover.unjudged": sum(len(part.unjudged) for part in parts),
        "register.stranded": len({fact.id for part in parts for fact in part.view.stranded}),
        "register.unapplied": sum(len(part.view.unapplied) for part in parts),
    }
    counted = (words(code, count=count) for code, count in counts.items() if count)
    return [*named, *_unseen(parts, words), *counted]


def _unseen(parts: Sequence[SitePart], words: Language) -> Iterator[str]:
    if any(part.view.files_not_loaded for part in parts):
        yield words("handover.not_loaded")
    if unread := {document.id for part in parts for document in part.view.unread}:
        yield words("handover.unread", count=len(unread))
    if unreadable := {document.id for part in parts for document in part.view.unreadable}:
        yield words("handover.unreadable", count=len(unreadable))
