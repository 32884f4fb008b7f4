"""The register of a workspace as of a date. It calls no model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property

from veredas_desktop.corpus.loader import files_not_loaded
from veredas_desktop.domain.documents import sites_called
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import SuppliedFact, by_subject, fact_message, standing
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.register import LicenceRow, Need, ObligationRow, RegisterView, Unapplied
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.pipeline.keeping import gather_from_earlier_runs
from veredas_desktop.recipes.conditions.facts import Circumstances
from veredas_desktop.recipes.tables.names import point_key
from veredas_desktop.register.cache import Cache
from veredas_desktop.register.decisions import Decisions, Key
from veredas_desktop.register.monitoring import Monitoring
from veredas_desktop.register.obligations import SiteObligations, added_obligations
from veredas_desktop.register.results import ResultsKeeper
from veredas_desktop.register.sites import CONDITIONS, RESULTS, Folder
from veredas_desktop.runs.facts import every_fact, unsigned_facts
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line

MOST_DAYS_AHEAD = 3660
_YEARS = range(1900, 2090)
# Only ids are kept, so they need no erasing.
_DISMISSED = "register dismissed"


class Snapshot:
    """The corpus, the facts and the decisions as they are now, looked at from one date."""

    def __init__(
        self,
        store: Store,
        cache: Cache,
        calendar: CalendarSettings,
        as_of: date,
        on_progress: OnProgress,
        cancel: CancelToken,
    ) -> None:
        if as_of.year not in _YEARS:
            raise VeredasError("error.bad_date", text=as_of.isoformat())
        cache.begin()
        gather_from_earlier_runs(store, cancel)
        self.store, self.as_of, self._on_progress = store, as_of, on_progress
        self.folder = Folder(store, cache, cancel)
        self.facts = standing(every_fact(store))
        self._given = Circumstances(
            as_of, calendar, facts=by_subject(self.facts), files_not_loaded=files_not_loaded(store)
        )

    @cached_property
    def _decisions(self) -> Decisions:
        return Decisions(self.folder)

    @cached_property
    def _facts_at(self) -> Mapping[str | None, list[SuppliedFact]]:
        """Each fact under the name that its site has now."""
        folder, found = self.folder, defaultdict(list)
        for fact in self.facts:
            site = folder.site_now(fact.site, fact.doc)
            if fact.kind == "conclusion" and site not in folder.by_site:
                # It names no document, and a corrected site leaves no trace of its former name.
                site = next((s for s in folder.sites if folder.contents_of(s) == fact.basis), site)
            found[site].append(fact)
        return found

    @cached_property
    def _unsigned_facts(self) -> list[Unapplied]:
        return [
            Unapplied(f.id, self.folder.site_now(f.site, f.doc), f.name, fact_message(f), "unsigned", "", run)
            for run, f in unsigned_facts(self.store)
        ]

    @cached_property
    def keeper(self) -> ResultsKeeper:
        return ResultsKeeper(self.folder, self.facts)

    def sites(self, name: str | None) -> list[str | None]:
        """The one of that name, or with None all of them. "" stands for the documents that have no site."""
        if not name:
            return self.folder.sites if name is None else [None]
        return list(sites_called(name, [site for site in self.folder.sites if site]))

    def unread(self, recipe: str, sites: Sequence[str | None]) -> list[str]:
        return list(dict.fromkeys(doc for site in sites for doc in self.folder.files(recipe, site).unread))

    def view(self, sites: Sequence[str | None], days_ahead: int) -> RegisterView:
        """Recurrences are listed for `days_ahead`, and in any case to their next date."""
        licences: list[LicenceRow] = []
        obligations: list[ObligationRow] = []
        needs: list[Need] = []
        standing_facts: list[SuppliedFact] = []
        rulings, applied = self._decisions.rulings, set[Key]()
        # What is left of a site that is gone with all its files has no place but the view of all sites.
        is_whole = list(sites) == self.folder.sites
        stranded = [f for s, own in self._facts_at.items() if is_whole and s not in sites for f in own]
        for done, site in enumerate(sites):
            self.folder.cancel.check()
            self._on_progress(Progress(message("register.computing"), done, len(sites)))
            own = self._obligations(site, days_ahead)
            rows = own.rows(rulings)
            applied |= own.applied
            licences += rows[0]
            obligations += rows[1]
            needs += rows[2]
            facts = self._facts_at.get(site, [])
            fitting = own.fitting(facts) | self.keeper.fitting(site, self.keeper.refresh(site))
            fitting |= {fact.id for fact in facts if (fact.kind, fact.site) == ("conclusion", site)}
            given_again = {_gist(fact) for fact in facts if fact.id in fitting}
            standing_facts += (fact for fact in facts if fact.id in fitting)
            stranded += (fact for fact in facts if _gist(fact) not in given_again)
        obligations += (row for row in added_obligations(rulings, self.as_of) if row.site in sites)
        # An event that has not happened may never happen, so a row in doubt is the more urgent.
        needs.sort(key=lambda need: (-len(need.rows), need.rows[0].state != "undetermined"))
        folder = self.folder
        documents = [
            document for site in dict.fromkeys((*sites, None)) for document in folder.by_site.get(site, ())
        ]
        unread = {*self.unread(CONDITIONS, sites), *self.unread(RESULTS, sites)}
        unapplied = [*self._unsigned_facts, *self._decisions.unapplied(applied, unread, self.as_of)]
        dismissed = set(self.store.facts.get(_DISMISSED, ()))
        return RegisterView(
            as_of=self.as_of,
            sites=sites,
            licences=licences,
            obligations=obligations,
            violations=Monitoring(folder, rulings, self.as_of).rows(sites, "violates"),
            needs=needs,
            unread=[document for document in documents if document.id in unread],
            unreadable=[d for d in documents if d.unread_pages or not d.status.has_text],
            files_not_loaded=self._given.files_not_loaded,
            facts=sorted(standing_facts, key=lambda fact: fact.at),
            stranded=stranded,
            unapplied=[u for u in unapplied if (is_whole or u.site in sites) and u.id not in dismissed],
            has_been_read=any(folder.kept.values()),
        )

    def monitoring(self, sites: Sequence[str | None]) -> Monitoring:
        for done, site in enumerate(sites):
            self._on_progress(Progress(message("register.computing"), done, len(sites)))
            self.keeper.refresh(site)
        return Monitoring(self.folder, self._decisions.rulings, self.as_of)

    def finding(self, row_id: str, sites: Sequence[str | None], days_ahead: int = 366) -> Finding:
        """A row of these sites as a finding, with its citations and its reasoning."""
        found: Finding | None
        if row_id.startswith("a"):
            added = (ruling.added for ruling in self._decisions.rulings.values())
            found = next((each for each in added if each and each.id == row_id), None)
        elif row_id.startswith("m"):
            found = self.monitoring(sites).finding(row_id)
        else:
            each = (self._obligations(site, days_ahead).finding(row_id, self.facts) for site in sites)
            found = next(filter(None, each), None)
        if found is None:
            raise VeredasError("register.no_such_row", id=one_line(row_id))
        return found

    def _obligations(self, site: str | None, days_ahead: int) -> SiteObligations:
        if not 0 <= days_ahead <= MOST_DAYS_AHEAD:
            raise VeredasError("register.too_far_ahead", limit=MOST_DAYS_AHEAD)
        given = replace(self._given, horizon=self.as_of + timedelta(days_ahead))
        return SiteObligations(self.folder, site, given)


def dismiss(store: Store, notices: Sequence[Unapplied]) -> None:
    with store.transaction():
        store.facts.set(
            _DISMISSED, sorted({*store.facts.get(_DISMISSED, ()), *(each.id for each in notices)})
        )


def _gist(fact: SuppliedFact) -> object:
    """What a fact has in common with one that supplies it again, on a row that has another id."""
    match fact.kind:
        case "conclusion":
            return fact.kind
        case "same_point":
            return fact.kind, point_key(fact.about)
    return fact.kind, fact.name, fact.basis, fact.about.partition("-")[2]
