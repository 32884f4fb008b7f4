"""Realistic text of any length: one site's documents, and fictional minutes once they run out."""

import itertools
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.evaluation.fiction.prose import sentence
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.pipeline.sources import header_of
from veredas_desktop.store import Store

# Short enough that the smallest size is still met closely.
_LONGEST_LINE = 240
_LINES_OF_MINUTES = 40


class Line(NamedTuple):
    """`doc` is empty for fictional text. `tokens` count its number too, and a header that it opens."""

    doc: str
    header: str
    text: str
    tokens: float


class Padding:
    def __init__(self, store: Store, model: ModelLimits, *, own_text: bool) -> None:
        self._store, self._model = store, model
        documents = store.documents.all() if own_text else []
        self._documents = list({d.sha256: d for d in documents if d.status.has_text}.values())
        self._lines_of = lru_cache(maxsize=512)(self._read)

    def lines(self, tokens: float, chance: Random) -> list[Line]:
        lines: list[Line] = []
        for line in itertools.chain(self._own(chance), self._fictional(chance)):
            if not lines or lines[-1].header != line.header:
                line = line._replace(tokens=line.tokens + estimate_text(heading(line), self._model))
            if (tokens := tokens - line.tokens) < 0 and lines:
                break
            lines.append(line)
        return lines

    def line(self, doc: str, header: str, text: str) -> Line:
        return Line(doc, header, text, estimate_text(f"L100: {text}\n", self._model))

    def _own(self, chance: Random) -> Iterator[Line]:
        """From a random place onwards. As in a real chunk, sites are never mixed."""
        if self._documents:
            first = chance.choice(self._documents)
            of_its_site = [document for document in self._documents if document.site == first.site]
            at, lines = of_its_site.index(first), self._lines_of(first)
            yield from lines[chance.randint(0, len(lines) // 2) :]
            for document in of_its_site[at + 1 :] + of_its_site[:at]:
                yield from self._lines_of(document)

    def _fictional(self, chance: Random) -> Iterator[Line]:
        for number in itertools.count(1):
            header = f"Ata fictícia {number}.txt | no site | minutes | no date | text"
            yield from (self.line("", header, sentence(chance)) for _ in range(_LINES_OF_MINUTES))

    def _read(self, document: Document) -> list[Line]:
        header = header_of(document)
        return [
            self.line(document.id, header, piece)
            for page in self._store.extractions.pages(document.extraction)
            for text in page.text.split("\n")
            for piece in (textwrap.wrap(text, _LONGEST_LINE) if len(text) > _LONGEST_LINE else [text])
            if piece.strip()
        ]


def heading(line: Line) -> str:
    return f"\n# Document: {line.header}\n## Page 1"
