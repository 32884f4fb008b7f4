"""Builds a trial's calls, with the prompt that the fixed mode really sends, and marks their replies."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from veredas_desktop.domain.calibrations import Design, Trial
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Request
from veredas_desktop.domain.recipes import GENERIC
from veredas_desktop.domain.stages import Stage
from veredas_desktop.evaluation.calibration.padding import Line, Padding, heading
from veredas_desktop.evaluation.freezing import hashes_of
from veredas_desktop.pipeline.allowances import SUBJECT_CHARS
from veredas_desktop.pipeline.cookbook import recipes
from veredas_desktop.pipeline.prompts import prompt_for
from veredas_desktop.pipeline.records import parse_records, schema
from veredas_desktop.runs.ledger import Call
from veredas_desktop.shipped import resource
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.text.folding import folded_words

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


def _language_of(lines: Sequence[Line]) -> str:
    """A needle in another language than its surroundings would be too easy to spot."""
    words = Counter(folded_words(" ".join(line.text for line in lines[:100])))
    return max(("pt", "en"), key=lambda code: sum(words[word] for word in _COMMON_WORDS[code]))


def _split(lines: Sequence[Line], size: int) -> Iterator[list[Line]]:
    chunk: list[Line] = []
    used = 0.0
    for line in lines:
        if chunk and used + line.tokens > size:
            yield chunk
            chunk, used = [], 0
        chunk.append(line)
        used += line.tokens
    yield chunk


def _probe(
    trial: Trial, design: Design, question: str, lines: list[Line], values: Mapping[str, int]
) -> Probe:
    shown = []
    for at, line in enumerate(lines):
        if not at or line.header != lines[at - 1].header:
            shown.append(heading(line))
        shown.append(f"L{at + 1}: {line.text}")
    stage = reading_stage()
    # As in a run, bounds cut the embedded model's loops short. They leave room to fail by citing too much.
    bounds = (SUBJECT_CHARS, 2 * len(values) + 1) if design.conditions.reader.base_url is None else ()
    call = Call(
        "read",
        message(f"calibration.trial_{trial.sweep}", size=trial.size, number=trial.number + 1),
        prompt_for(stage, Request(question=question), "\n".join(shown).strip()),
        schema(stage, *bounds),
        sorted({line.doc for line in lines if line.doc}),
    )
    return Probe(call, {at: values[line.text] for at, line in enumerate(lines, 1) if line.text in values})
