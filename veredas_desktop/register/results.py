"""Keeps the table of results in step with the documents, judging again only those that a change touches."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import SUPPLIED, SuppliedFact
from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.cookbook import stored_limits
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.pipeline.stages import value_of
from veredas_desktop.recipes import all_rules
from veredas_desktop.recipes.exceedances.judging import Judged, judge_documents, reconciled
from veredas_desktop.recipes.exceedances.results import Result
from veredas_desktop.recipes.exceedances.rows import holds_results
from veredas_desktop.recipes.exceedances.verdicts import measurement
from veredas_desktop.recipes.tables.classes import water_classes
from veredas_desktop.recipes.tables.grids import find_grids
from veredas_desktop.recipes.tables.maps import kept_maps, pages_with_rows
from veredas_desktop.register.decisions import result_key
from veredas_desktop.register.sites import RESULTS, Files, Folder
from veredas_desktop.store.blobs import text_hash
from veredas_desktop.store.register import StoredResult

_READ = (Outcome.READ, Outcome.PARTLY_READ)


class Entered(NamedTuple):
    """How one document's results came into the table."""

    stamp: str
    # The column map that each of its tables had, by the id of its head.
    maps: Mapping[str, str | None]
    # The days sampled and the reports' numbers. Documents that share one are reconciled together.
    ties: frozenset[str] = frozenset()


class ResultsKeeper:
    def __init__(self, folder: Folder, facts: Sequence[SuppliedFact]) -> None:
        self._folder, self._facts = folder, [fact for fact in facts if fact.kind == "same_point"]
        self._limits, self._classes = stored_limits(folder.store), water_classes(folder.store)
        self._maps = kept_maps(folder.store)
        self._maps_stamp = text_hash(repr(self._maps))
        self._limits_stamp = text_hash(repr(self._limits))

    def refresh(self, site: str | None) -> str:
        """Returns a stamp that changes whenever the site's results may have."""
        files, cache = self._folder.files(RESULTS, site), self._folder.cache
        facts = [fact for fact in self._facts if fact.site == site]
        classes = [each for each in self._classes if each.site == (site or "")]
        rules = text_hash(repr([self._limits_stamp, classes, [fact.id for fact in facts]]))
        stamp = rules + self._maps_stamp + files.stamp
        # Another process may have changed the table, so what this one remembers is not enough.
        while not cache.get(f"fresh {files.name}", stamp, from_store=True):
            before = cache.get(f"entered {files.name}", rules, from_store=True)
            entered, touched, rows = self._changes(files, facts, before or {})
            with cache.writing():
                if cache.get(f"entered {files.name}", rules, from_store=True) == before:
                    self._folder.store.derived.replace_results(site or "", touched if before else None, rows)
                    cache.put(f"entered {files.name}", rules, entered)
                    cache.put(f"fresh {files.name}", stamp, True)
        return stamp

    def fitting(self, site: str | None, stamp: str) -> set[str]:
        """The ids of the facts that rename the point of some result. `stamp` is what `refresh` gave."""

        def find() -> set[str]:
            stored = self._folder.store.derived.results(date.max.isoformat(), site=[site or ""])
            renamed = [each.details for each in stored if SUPPLIED in each.flags]
            return {key for key in ids if any(key in details for details in renamed)}

        ids = [fact.id for fact in self._facts if fact.site == site]
        return self._folder.cache.value(f"points {site or ''}", stamp, find) if ids else set()

    def _changes(
        self, files: Files, facts: Sequence[SuppliedFact], before: Mapping[str, Entered]
    ) -> tuple[dict[str, Entered], set[str], list[StoredResult]]:
        """What is entered now, the documents whose rows are to be replaced, and their new rows."""
        documents = self._folder.by_id
        entries = {e.doc: e for e in files.entries if e.outcome in (*_READ, Outcome.FILTERED_OUT)}
        entered = {
            doc: was
            for doc, was in before.items()
            if doc in entries
            and was.stamp == files.stamp_of(documents[doc])
            and all(self._maps.get(head) == kept for head, kept in was.maps.items())
        }
        touched = (before.keys() | entries.keys()) - entered.keys()
        ties = {tie for doc in touched if doc in before for tie in before[doc].ties}
        waiting, judged = touched & entries.keys(), list[Judged]()
        while True:
            judged += (found := self._judge(files, facts, [entries[doc] for doc in sorted(waiting)]))
            own = {each.document.id: _ties(each) for each in found}
            for doc in waiting:
                entered[doc] = Entered(
                    files.stamp_of(documents[doc]), self._heads(doc), own.get(doc, frozenset())
                )
            ties.update(*own.values())
            if not (waiting := {doc for doc, e in entered.items() if doc not in touched and e.ties & ties}):
                break
            touched |= waiting
        left_out = (documents[d] for d in touched & entries.keys() if entries[d].outcome not in _READ)
        results = reconciled(sorted(judged, key=lambda each: each.document.path))
        return entered, touched, list(map(_stored, (*results, *self._mistyped(left_out))))

    def _judge(self, files: Files, facts: Sequence[SuppliedFact], entries: Sequence[Covered]) -> list[Judged]:
        read = [entry for entry in entries if entry.outcome in _READ]
        records, model = files.records(read)
        pages = {entry.doc: range(1, self._folder.by_id[entry.doc].pages + 1) for entry in read}
        case = files.case(read, model=model, limits=self._limits, facts=facts, pages={"tabled": pages})
        return list(judge_documents(case, value_of(all_rules(), "records", case, records)))

    def _sources(self, document: Document) -> Sources:
        return Sources.of_documents(self._folder.store, [document], self._folder.cancel)

    def _heads(self, doc: str) -> dict[str, str | None]:
        sources = self._sources(document := self._folder.by_id[doc])
        grids = find_grids(sources, doc, pages_with_rows(sources, doc)) if document.pages else ()
        return {grid.id: self._maps.get(grid.id) for grid in grids}

    def _mistyped(self, left_out: Iterable[Document]) -> Iterator[Result]:
        """One row for each document that was left out for its type, though it holds a table of results."""
        for document in (each for each in left_out if holds_results(self._sources(each), each)):
            why = message("measured.mistyped", path=document.path)
            yield Result(document, (), document.path, fault="unread_document", explanation=(why,))


def _ties(judged: Judged) -> frozenset[str]:
    numbers = (judged.number, *(number for number, _ in judged.replaces))
    days = {result.date for result in judged.results}
    return frozenset((*(f"#{number}" for number in numbers if number), *(str(day) for day in days if day)))


def _stored(result: Result) -> StoredResult:
    document, keys = result.document, result.keys
    page = result.lines[0].place.page if result.lines else None
    sampled = result.date.isoformat() if result.date else ""
    texts = result.parameter, result.point, sampled, result.value, result.unit, result.limit
    details = [
        [line.place for line in (*result.lines, *result.context)],
        measurement(result),
        "".join(result.marks),
        "".join(result.limit_marks),
        result.source,
        # Nearly all results comply, and say only that.
        [note.model_dump() for note in result.explanation]
        if result.state != "complies" or result.flags
        else [],
    ]
    return StoredResult(
        id=result_key(document.site, document.sha256, page, *texts, result.state),
        site=document.site or "",
        point=result.point,
        parameter=result.parameter,
        sampled=sampled,
        result=result.value,
        unit=result.unit,
        limit=result.limit,
        state=result.state,
        flags=" ".join(dict.fromkeys(filter(None, (result.fault, *result.flags)))),
        doc=document.id,
        page=page or 0,
        cell=result.cell,
        point_key=str(keys["point"] or ""),
        parameter_key="" if result.fault else str(keys["parameter"] or ""),
        details=json.dumps(details, ensure_ascii=False, separators=(",", ":")),
    )
