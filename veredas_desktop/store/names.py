"""Keeps other sites' names out of a run's plan, so that its dossier cannot give them away.

A plan lists the whole corpus. Those out of its scope are stored by id, and named again when it is read here.
"""

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.events import Planned
from veredas_desktop.store.blobs import text_hash
from veredas_desktop.store.connections import Connections

_SITES = "SELECT site FROM holdings UNION SELECT value FROM corrections WHERE field = 'site'"


def without_other_names(planned: Planned) -> Planned:
    return _with(
        planned,
        [
            entry._replace(path=GAP, site=entry.site and _token(entry.site))
            if entry.outcome is Outcome.OUT_OF_SCOPE
            else entry
            for entry in planned.coverage.documents
        ],
    )


def with_names(planned: Planned, connections: Connections) -> Planned:
    """Also names the documents that an erasure spared. One that is not known here stays unnamed."""
    if all(entry.path != GAP for entry in planned.coverage.documents):
        return planned
    with connections.reading() as db:
        paths = dict(db.execute("SELECT doc, path FROM holdings").fetchall())
        sites = {_token(site): site for (site,) in db.execute(_SITES) if site}

    def named(entry: Covered) -> Covered:
        is_hidden = entry.site and entry.outcome is Outcome.OUT_OF_SCOPE
        site = sites.get(entry.site or "", GAP) if is_hidden else entry.site
        return Covered(entry.doc, paths.get(entry.doc, GAP), site, *entry[3:])

    return _with(planned, [named(e) if e.path == GAP else e for e in planned.coverage.documents])


def _token(site: str) -> str:
    return text_hash(site)[:12]


def _with(planned: Planned, entries: list[Covered]) -> Planned:
    return planned.model_copy(update={"coverage": Coverage.model_construct(documents=tuple(entries))})
