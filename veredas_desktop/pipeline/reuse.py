"""Keeps whole readings by the stretch of text that they cover, however it was packed into chunks."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from veredas_desktop.domain.notes import Note, documents_behind
from veredas_desktop.domain.plans import Chunk, FixedPlan, Passage, Reuse
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.stages import Stage
from veredas_desktop.memory.recall import as_prompt
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.prompts import prompt_for
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.store.side_tables import KeptReading


class Shelf:
    """The readings of one Map stage, with one prompt and one model. Other notes make another reading."""

    def __init__(self, store: Store, sources: Sources, stage: Stage, request: Request, model: str) -> None:
        self._store = store
        self._sources = sources
        self._stage = stage.name
        asked = [model, prompt_for(stage, request, ""), [field.model_dump() for field in stage.fields]]
        self._form = text_hash(canonical_json(asked))[:32]
        self._key = lru_cache(maxsize=1024)(self._key_of)
        self._has_any = store.readings.any_of(self._form)

    def reusable(
        self, doc: str, pages: Sequence[int], only_run: str | None, notes: tuple[Note, ...]
    ) -> list[Reuse]:
        """Stretches that do not overlap, the newest first, each with what was added to it in its own run."""
        kept = self._store.readings.under(self._key(doc, notes)) if self._has_any else []
        by_page: dict[int, list[KeptReading]] = defaultdict(list)
        for reading in kept:
            if only_run in (None, reading.run):
                by_page[reading.page].append(reading)
        reuses = []
        for number in pages:
            chosen: list[KeptReading] = []
            for reading in by_page[number]:
                if reading.covers and not any(
                    reading.start < c.end and c.start < reading.end for c in chosen
                ):
                    chosen.append(reading)
                    added = (r for r in by_page[number] if not r.covers and r.run == reading.run)
                    own = [reading, *(r for r in added if reading.start <= r.start < reading.end)]
                    blobs = tuple(r.records for r in sorted(own, key=lambda r: r.step))
                    passage = Passage(doc, number, reading.start, reading.end)
                    reuses.append(Reuse(self._stage, passage, reading.run, reading.step, blobs))
        return reuses

    def keep(
        self,
        chunk: Chunk,
        items: Sequence[Item],
        run: str,
        step: int,
        notes: tuple[Note, ...],
        *,
        covers: bool,
    ) -> None:
        """Documents that share a record are not kept: one of them may change or go.

        A record with no line may have come from any document of the chunk.
        """
        sources = ({line.doc for line in item.lines or chunk.passages} for item in items)
        entangled = {doc for docs in sources if len(docs) > 1 for doc in docs}
        homes = defaultdict[Passage, list[Item]](list, {passage: [] for passage in chunk.passages if covers})
        for item in items:
            first = item.lines[0] if item.lines else chunk.passages[0]
            # What does not cover goes by its own line, since its lines may yet be read in smaller chunks.
            holders = (passage for passage in chunk.passages if _holds(passage, first))
            homes[next(holders, chunk.passages[0]) if covers else first].append(item)
        rows = []
        for passage, held in homes.items():
            if passage.doc not in entangled:
                stored = [
                    [item.fields, [line[1:] for line in item.lines], item.unseen, item.line_added]
                    for item in held
                ]
                blob = self._store.blobs.put(
                    json.dumps(stored, ensure_ascii=False),
                    [passage.doc, *documents_behind(notes)] if held else [],
                )
                rows.append(
                    (self._key(passage.doc, notes), KeptReading(*passage[1:], covers, run, step, blob))
                )
        self._store.readings.keep(rows)

    def _key_of(self, doc: str, notes: tuple[Note, ...]) -> str:
        return self._form + content_key(self._store, self._sources, doc, notes)


def content_key(store: Store, sources: Sources, doc: str, notes: tuple[Note, ...] = ()) -> str:
    pages = store.extractions.page_bytes(sources.entries[doc].extraction)
    return text_hash(repr([sources.headers[doc], pages]) + as_prompt(notes))


def model_key(plan: FixedPlan) -> str:
    return f"{plan.base_url} {plan.model.name}"


def items_of(store: Store, sources: Sources, reuse: Reuse, step: int) -> Iterator[Item]:
    doc = reuse.passage.doc
    for blob in reuse.records:
        for fields, lines, unseen, line_added in json.loads(store.blobs.get(blob)):
            places = tuple(Passage(doc, *line) for line in lines)
            yield Item(doc, sources.entries[doc].site, fields, places, tuple(unseen), line_added, step)


def _holds(passage: Passage, line: Passage) -> bool:
    return passage[:2] == line[:2] and passage.start <= line.start < passage.end
