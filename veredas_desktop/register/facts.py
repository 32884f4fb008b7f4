"""Facts that are supplied in the register, outside any run. They have a chain of their own."""

from collections.abc import Sequence

from veredas_desktop.corpus.intake import Barred
from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import FactSupplied
from veredas_desktop.domain.facts import Statement, SuppliedFact
from veredas_desktop.domain.findings import Citation, Excerpt, Finding
from veredas_desktop.register.view import Snapshot
from veredas_desktop.review.excerpts import cite_excerpt
from veredas_desktop.review.facts import checked_fact, fact_about
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line, storable

REGISTER_CHAIN = "register"


def supply(store: Store, finding: Finding, statements: Sequence[Statement]) -> list[SuppliedFact]:
    """Records all of them about the finding's subject, or none."""
    facts = [fact_about(finding, said, _cited(store, said.excerpt, finding.site)) for said in statements]
    with store.transaction():
        return [_recorded(store, fact) for fact in facts]


def conclude(now: Snapshot, site: str | None, text: str, by: str) -> SuppliedFact:
    said = Statement("conclusion", text, by, "")
    fact = checked_fact(said, site=site, about="site", name=site or "", doc=None, citation=None)
    fact = fact.model_copy(update={"basis": now.folder.contents_of(site)})
    # It may speak of any of the site's documents, so it goes with the erasure of any.
    return _recorded(now.store, fact, [document.id for document in now.folder.by_site.get(site, ())])


def withdraw(now: Snapshot, fact_id: str, by: str, reason: str) -> SuppliedFact:
    if (old := next((fact for fact in now.facts if fact.id == fact_id), None)) is None:
        raise VeredasError("fact.no_such", id=one_line(fact_id))
    said = Statement(old.kind, "", by, reason)
    fact = checked_fact(said, site=old.site, about=old.about, name=old.name, doc=old.doc, citation=None)
    return _recorded(now.store, fact)


def _cited(store: Store, excerpt: Excerpt | None, site: str | None) -> Citation | None:
    if excerpt is None:
        return None
    if (found := store.documents.find(storable(excerpt.doc))) is None:
        raise VeredasError("error.no_such_document", document=storable(excerpt.doc))
    if site and found.site not in (site, None):
        # It would travel in this site's dossiers and reports.
        raise VeredasError("fact.other_site", path=found.path, site=site)
    entry = Covered(found.id, found.path, found.site, found.sha256, found.extraction, Outcome.READ)
    return cite_excerpt(store, entry, excerpt)


def _recorded(store: Store, fact: SuppliedFact, also: Sequence[str] = ()) -> SuppliedFact:
    with store.transaction():
        if not Barred(store).documents.isdisjoint(fact.documents):
            raise VeredasError("erasing.meanwhile")
        store.journal.append_and_anchor(REGISTER_CHAIN, FactSupplied(fact=fact), [*fact.documents, *also])
    return fact
