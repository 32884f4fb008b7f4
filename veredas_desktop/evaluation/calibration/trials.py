"""Builds a trial's calls by planting facts in realistic text, and marks the replies.

The calls use the prompt that the fixed mode really sends.
"""

import itertools
import re
import textwrap
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random
from typing import Any, NamedTuple

from veredas_desktop.domain.calibrations import Design, Trial
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.recipes import GENERIC, recipes
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.stages import Stage
from veredas_desktop.evaluation.fiction import sentence
from veredas_desktop.evaluation.planning import hashes_of
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.pipeline.allowances import SUBJECT_CHARS
from veredas_desktop.pipeline.prompts import prompt_for
from veredas_desktop.pipeline.records import parse_records, schema
from veredas_desktop.pipeline.sources import header_of
from veredas_desktop.runs.ledger import Call
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.text.folding import folded_words

# Short enough that the smallest size is still met closely.
_LONGEST_LINE = 240
_LINES_OF_MINUTES = 40


class PaddingLine(NamedTuple):
    """`doc` is empty for fictional text. `tokens` count its number too, and a header that it opens."""

    doc: str
    header: str
    text: str
    tokens: float


class Padding:
    def __init__(self, store: Store, model: ModelLimits, *, own_text: bool) -> None:
        self._store, self._model = store, model
        documents = store.documents.all() if own_text else []
        self._documents = list({d.extraction: d for d in documents if d.status.has_text}.values())
        self._lines_of = lru_cache(maxsize=512)(self._read)

    def lines(self, tokens: float, chance: Random) -> list[PaddingLine]:
        lines: list[PaddingLine] = []
        for line in itertools.chain(self._own(chance), self._fictional(chance)):
            if not lines or lines[-1].header != line.header:
                line = line._replace(tokens=line.tokens + estimate_text(heading(line), self._model))
            if (tokens := tokens - line.tokens) < 0 and lines:
                break
            lines.append(line)
        return lines

    def line(self, doc: str, header: str, text: str) -> PaddingLine:
        return PaddingLine(doc, header, text, estimate_text(f"L100: {text}\n", self._model))

    def _own(self, chance: Random) -> Iterator[PaddingLine]:
        """Yields one site's lines from a random place onwards, since a real chunk never mixes sites."""
        if self._documents:
            first = chance.choice(self._documents)
            of_its_site = [document for document in self._documents if document.site == first.site]
            at, lines = of_its_site.index(first), self._lines_of(first)
            yield from lines[chance.randint(0, len(lines) // 2) :]
            for document in of_its_site[at + 1 :] + of_its_site[:at]:
                yield from self._lines_of(document)

    def _fictional(self, chance: Random) -> Iterator[PaddingLine]:
        for number in itertools.count(1):
            header = f"Ata fictícia {number}.txt | no site | minutes | no date | text"
            yield from (self.line("", header, sentence(chance)) for _ in range(_LINES_OF_MINUTES))

    def _read(self, document: Document) -> list[PaddingLine]:
        header = header_of(document)
        return [
            self.line(document.id, header, piece)
            for page in self._store.extractions.pages(document.extraction)
            for text in page.text.split("\n")
            for piece in (textwrap.wrap(text, _LONGEST_LINE) if len(text) > _LONGEST_LINE else [text])
            if piece.strip()
        ]


def heading(line: PaddingLine) -> str:
    return f"\n# Document: {line.header}\n## Page 1"


_PLANTED = {"length": 1, "chunk": 3}
_NEEDLE_TOKENS = 25
_COMMON_WORDS = {"en": ("the", "of", "and"), "pt": ("de", "que", "e")}


@dataclass(frozen=True)
class Probe:
    """One call. `planted` has the value that each needle holds, by its line's number."""

    call: Call
    planted: Mapping[int, int]

    def mark(self, reply: str) -> tuple[int, int]:
        """The needles that it cites with their value, and the other lines that it cites."""
        found: set[int] = set()
        cited: set[int] = set()
        for record in parse_records(reply).records:
            cited |= (lines := {record.line, *record.also})
            said = re.findall(r"\d+", f"{record.subject} {record.value}")
            found |= {line for line in lines if line in self.planted and str(self.planted[line]) in said}
        return len(found), len(cited - self.planted.keys())


@cache
def needles() -> dict[str, list[dict[str, Any]]]:
    """By language."""
    return tomllib.loads(resource("evaluation", "needles.toml").read_text("utf-8"))


def reading_stage() -> Stage:
    return next(stage for stage in recipes()[GENERIC].stages if stage.op == "map")


def task_version() -> str:
    return text_hash(canonical_json(hashes_of("prompts/reader-*", "evaluation/*")))


def probes_for(trial: Trial, design: Design, padding: Padding) -> list[Probe]:
    """A round has the same question, depths and start of the text at every size and for either needle."""
    count = _PLANTED[trial.sweep]
    length = trial.size if trial.sweep == "length" else max(design.chunks)
    seed = f"{trial.sweep} {trial.number}"
    lines = padding.lines(length - count * _NEEDLE_TOKENS, Random(seed))
    topics = needles()[_language_of(lines)]
    topic = topics[trial.number % len(topics)]
    chance, values = Random(seed), {}
    forms = chance.sample(topic["indirect"], count)
    for place, value in enumerate(chance.sample(range(301, 700), count)):
        # The rounds take the needles evenly from the start of the text to its end.
        at = int(len(lines) * (place + (trial.number + 0.5) / design.trials) / count)
        text = (topic["literal"] if trial.needle == "literal" else forms[place]).format(n=value)
        lines.insert(at, padding.line(lines[at].doc, lines[at].header, text))
        values[text] = value
    chunks = _split(lines, trial.size) if trial.size < length else [lines]
    return [_probe(trial, design, topic["question"], chunk, values) for chunk in chunks]


def _language_of(lines: Sequence[PaddingLine]) -> str:
    """A needle in another language than its surroundings would be too easy to spot."""
    words = Counter(folded_words(" ".join(line.text for line in lines[:100])))
    return max(("pt", "en"), key=lambda code: sum(words[word] for word in _COMMON_WORDS[code]))


def _split(lines: Sequence[PaddingLine], size: int) -> Iterator[list[PaddingLine]]:
    chunk: list[PaddingLine] = []
    used = 0.0
    for line in lines:
        if chunk and used + line.tokens > size:
            yield chunk
            chunk, used = [], 0
        chunk.append(line)
        used += line.tokens
    yield chunk


def _probe(
    trial: Trial, design: Design, question: str, lines: list[PaddingLine], values: Mapping[str, int]
) -> Probe:
    shown = []
    for at, line in enumerate(lines):
        if not at or line.header != lines[at - 1].header:
            shown.append(heading(line))
        shown.append(f"L{at + 1}: {line.text}")
    stage = reading_stage()
    # As in a run, bounds cut a small model's loops short. They leave room to fail by citing too much.
    bounds = (SUBJECT_CHARS, 2 * len(values) + 1) if design.conditions.reader.limits.traits.rambles else ()
    call = Call(
        "read",
        message(f"calibration.trial_{trial.sweep}", size=trial.size, number=trial.number + 1),
        prompt_for(stage, Request(question=question), "\n".join(shown).strip()),
        schema(stage, *bounds),
        sorted({line.doc for line in lines if line.doc}),
    )
    return Probe(call, {at: values[line.text] for at, line in enumerate(lines, 1) if line.text in values})
