"""Each site's documents, and which of them have been read for a recipe."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.recipes import recipes
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.keeping import case_without_a_model, records_of
from veredas_desktop.pipeline.stages import ByStage
from veredas_desktop.register.cache import Cache
from veredas_desktop.runs.selection import select
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import text_hash
from veredas_desktop.text.folding import fold

CONDITIONS, RESULTS = "conditions", "exceedances"


class Folder:
    """The corpus at one moment. A folder that is common to all sites has no licences of its own."""

    def __init__(self, store: Store, cache: Cache, cancel: CancelToken) -> None:
        self.store, self.cache, self.cancel = store, cache, cancel
        common = store.documents.common_sites()
        self.with_common = store.documents.all()
        self.documents = [document for document in self.with_common if document.site not in common]
        self.by_site: dict[str | None, list[Document]] = defaultdict(list)
        for document in self.documents:
            self.by_site[document.site].append(document)
        self.sites = sorted(self.by_site, key=lambda site: (site is None, fold(site or "")))
        self.kept = {recipe: store.records.latest(recipe) for recipe in (CONDITIONS, RESULTS)}

    @cached_property
    def by_id(self) -> Mapping[str, Document]:
        return {document.id: document for document in self.documents}

    def site_now(self, site: str | None, doc: str | None) -> str | None:
        """What a site is called now. One that is gone is known by its files, and first by the file of `doc`.

        It keeps its name if none of them is left.
        """
        if site in self.by_site:
            return site
        if doc and doc in self.by_id:
            return self.by_id[doc].site
        shared, holders = self._heirs["site", site], self._heirs["doc", doc]
        return max(holders or shared, key=shared.__getitem__, default=site)

    @cached_property
    def _heirs(self) -> Mapping[tuple[str, str | None], Counter[str | None]]:
        """For each site and each document that there has been, how many of its files each site has now."""
        sites = defaultdict(list)
        for document in self.documents:
            sites[document.sha256].append(document.site)
        heirs: dict[tuple[str, str | None], Counter[str | None]] = defaultdict(Counter)
        for held in (held for held in self.store.documents.holdings() if held.sha256):
            heirs["site", held.site].update(sites[held.sha256])
            heirs["doc", held.doc].update(sites[held.sha256])
        return heirs

    def contents_of(self, site: str | None) -> str:
        """A hash of the site's files, whatever their names."""
        return text_hash(repr(sorted({document.sha256 for document in self.by_site.get(site, ())})))

    def files(self, recipe: str, site: str | None) -> "Files":
        """A document with no site may be any site's proof, but its results are nobody's."""
        unfiled = self.by_site.get(None, []) if site and recipe == CONDITIONS else []
        return Files(self, recipe, site or "", [*self.by_site.get(site, []), *unfiled])


class Files:
    """Some documents, as one recipe sees them."""

    def __init__(self, folder: Folder, recipe: str, name: str, documents: Sequence[Document]) -> None:
        self.folder, self.documents, self.name = folder, documents, f"{recipe} {name}"
        self._recipe, self.kept = recipes()[recipe], folder.kept[recipe]
        self.stamp = text_hash("".join(map(self.stamp_of, documents)))

    def stamp_of(self, d: Document) -> str:
        return f"{d.id}{d.site}{d.extraction}{d.type}{d.date}{self.kept.get(d.extraction)} "

    def request(self, as_of: date | None = None) -> Request:
        recipe = self._recipe
        return Request(question="", recipe=recipe.name, terms=recipe.terms, stages=recipe.stages, as_of=as_of)

    @property
    def unread(self) -> list[str]:
        """The ids of those that the recipe selects, and that no run has read in full."""
        return self.folder.cache.value(
            f"unread {self.name}",
            self.stamp,
            lambda: [e.doc for e in self.entries if e.outcome is Outcome.NOT_READ],
        )

    @cached_property
    def entries(self) -> list[Covered]:
        """What some run has read counts as read, even if the recipe's own filter would leave it out."""
        selection = select(self.folder.store, self.documents, self.request(), self.folder.cancel)
        entries, seen = [], set()
        for entry in selection.coverage.documents:
            is_left_out = entry.outcome is Outcome.FILTERED_OUT and bool(self._recipe.terms)
            if entry.extraction in self.kept and (entry.outcome is Outcome.NOT_READ or is_left_out):
                outcome = Outcome.PARTLY_READ if entry.unread_pages else Outcome.READ
                entry = entry._replace(outcome=Outcome.DUPLICATE if entry.extraction in seen else outcome)
                seen.add(entry.extraction)
            entries.append(entry)
        return entries

    def case(self, entries: Sequence[Covered], as_of: date | None = None, **planned: object) -> Casefile:
        folder = self.folder
        case = case_without_a_model(
            folder.store, "", entries, folder.by_id, request=self.request(as_of), **planned
        )
        case.sources.cancel = folder.cancel
        return case

    def records(self, entries: Sequence[Covered]) -> tuple[ByStage, ModelLimits]:
        """With the class of the weakest model that gave any of them."""
        read = [entry for entry in entries if entry.outcome in (Outcome.READ, Outcome.PARTLY_READ)]
        rows = self.folder.store.records.numbered([self.kept[entry.extraction] for entry in read])
        judges = all(row.judges for row in rows)
        return records_of(read, rows), ModelLimits(name="—", profile="capable" if judges else "small")
