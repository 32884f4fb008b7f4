"""`find` and `read`: the model's code ranks passages, and has the reader turn them into cited findings.

The reader names lines by number and the app copies the quotes, so a citation is always the page's own text.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import ModelLimits, Settings
from veredas_desktop.evidence.values import value_flag
from veredas_desktop.freecode.answers import as_text
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.exposure import Stretches, failed_for_its_size
from veredas_desktop.freecode.sandbox.protocol import HostError, Json
from veredas_desktop.freecode.subcalls import Form, NoAnswer, SubCalls, chars_in_a_call
from veredas_desktop.models.prompting import json_part, template
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.search.ranking import rank_passages
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line

# How many passages `find` gives by default. A small reader takes seconds over each.
_FOUND = {"capable": 10, "small": 4}
_MOST_FOUND = 500
# A longer line is shown in pieces, so that any line fits a call and a quote stays readable.
_LONGEST_LINE = 1400
# What a line's number adds to a prompt, roughly.
_CHARS_PER_LINE = 8


class _ShownLine(NamedTuple):
    doc: str
    page: int
    # Where it starts in the document's string in `context`.
    start: int
    text: str
    # The names of its table's columns, if the passage begins below them.
    head: str


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    subject: str = ""
    value: str | None = ""
    line: int


class _Records(BaseModel):
    records: list[_Record]


class Passages:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        context: Context,
        subcalls: SubCalls,
        model: ModelLimits,
        recorder: Recorder,
    ) -> None:
        self._store, self._settings, self._recorder = store, settings, recorder
        self._context, self._subcalls, self._model = context, subcalls, model
        self._room = max(chars_in_a_call(model) - len(template("read-all.txt").template), _LONGEST_LINE)
        # What each prompt shows and asks, since a batch of sub-calls passes on only the prompt.
        self._asked: dict[str, tuple[Sequence[_ShownLine], str, bool]] = {}

    def find(self, words: Json, limit: Json, docs: Json, cancel: CancelToken) -> list[Json]:
        """The best passages for some words, among the documents in context or those of `docs`."""
        context, limit = self._context, _FOUND[self._model.profile] if limit is None else limit
        if not isinstance(words, str) or not words.strip():
            raise HostError("find takes a question, or some words, as one string.")
        if type(limit) is not int or not 1 <= limit <= _MOST_FOUND:
            raise HostError(
                f"limit is from 1 to {_MOST_FOUND}. To go through everything, use search or read."
            )
        among = list(context) if docs is None else [_document(context, name) for name in _listed(docs)]
        ranking = rank_passages(
            self._store, self._settings, as_text(words), documents=among, limit=limit, cancel=cancel
        )
        if ranking.trouble and not context.ranked:
            self._recorder.step("filter", message("index.words_only", cause=ranking.trouble))
        context.ranked.update(among)
        found = []
        for passage in ranking.passages:
            doc = _document(context, passage.doc)
            if passage.score and (page := context.pages(doc).get(passage.page)):
                place = {"doc": doc, "page": passage.page, "start": passage.start, "end": passage.end}
                text = page.text[passage.start : passage.end]
                found.append(place | {"path": context.entries[doc].path, "head": passage.head, "text": text})
        return found

    def read(self, passages: Json, question: Json, first: Json, cancel: CancelToken) -> list[Json]:
        """Reads all the passages or, with `first`, one by one until a value stands in its line.

        A reader that cannot judge finds an answer in any passage, so in a ranking it stops at the first.
        """
        if first is None:
            is_ranking = all(isinstance(each, dict) and "start" in each for each in _listed(passages))
            first = is_ranking and not self._model.traits.judges
        if not isinstance(question, str) or not question.strip():
            raise HostError("read takes the passages and then a question, as a string.")
        question = one_line(as_text(question))
        places = [list(self._lines(passage)) for passage in _listed(passages)]
        if first:
            for lines in (chunk for place in places for chunk in self._chunks(place)):
                prompt = self._prompt(lines, question, True)
                for finding in json.loads(self._subcalls.one(self._findings, prompt, cancel)):
                    if _stands(finding["value"], finding["citations"]):
                        return [finding]
            return []
        once = {(line.doc, line.start): line for place in places for line in place}
        prompts = [self._prompt(chunk, question, False) for chunk in self._chunks(list(once.values()))]
        return [
            each
            for reply in self._subcalls.batch(self._findings, prompts, cancel)
            for each in json.loads(reply)
        ]

    def _lines(self, passage: Json) -> Iterator[_ShownLine]:
        """The lines of a passage from `find`, of a page from `search`, or of a whole document."""
        given = passage if isinstance(passage, dict) else {"doc": passage}
        doc = _document(self._context, given.get("doc"))
        pages, number = self._context.pages(doc), given.get("page")
        if number is not None and (type(number) is not int or number not in pages):
            raise HostError(f"{doc} has no readable page {number!r:.20}.")
        start, end = given.get("start", 0), given.get("end")
        if type(start) is not int or start < 0 or type(end) not in (int, type(None)):
            raise HostError("Give read the passages as find or search returned them.")
        head = one_line(as_text(given.get("head")))[:_LONGEST_LINE]
        for each in pages if number is None else [number]:
            at = pages[each].start + start
            for line in pages[each].text[start:end].split("\n"):
                for piece in _pieces(line):
                    if piece.strip():
                        yield _ShownLine(doc, each, at, piece, head)
                    at += len(piece)
                at += 1

    def _chunks(self, lines: Sequence[_ShownLine]) -> Iterator[list[_ShownLine]]:
        chunk: list[_ShownLine] = []
        size = 0
        for line in lines:
            is_another = bool(chunk) and chunk[-1].doc != line.doc
            needs = len(line.text) + _CHARS_PER_LINE + is_another * len(self._heading(line))
            if chunk and (size + needs > self._room or (is_another and self._model.traits.mixes_documents)):
                yield chunk
                chunk, size = [], 0
            chunk.append(line)
            size += needs
        if chunk:
            yield chunk

    def _heading(self, line: _ShownLine) -> str:
        return f"# Document: {one_line(self._context.entries[line.doc].path)}"

    def _prompt(self, lines: Sequence[_ShownLine], question: str, first: bool) -> str:
        shown = []
        for number, (before, line) in enumerate(zip([None, *lines], lines, strict=False), 1):
            if before is None or before.doc != line.doc:
                shown.append(self._heading(line))
            elif line.start > before.start + len(before.text) + 2:
                shown.append("[…]")
            if line.head and (before is None or (before.doc, before.head) != (line.doc, line.head)):
                shown.append(f"Columns: {line.head}")
            shown.append(f"L{number}: {line.text}")
        name = "read-first.txt" if first else "read-all.txt"
        prompt = template(name).substitute(lines="\n".join(shown), question=question)
        asked = lines, question, first
        # Two places of a document may have the same text, and each needs its own citations.
        while self._asked.setdefault(prompt, asked) != asked:
            prompt += "\n"
        return prompt

    def _findings(self, prompt: str, cancel: CancelToken) -> str:
        """The findings for one prompt, as JSON. A call that is too large is made again in halves."""
        lines, question, first = self._asked[prompt]
        form = Form(self._schema(len(lines), first), _records, _stretches(lines))
        try:
            records = _records(self._subcalls.plain(prompt, cancel, form))
        except NoAnswer as failure:
            if len(lines) < 2 or not failed_for_its_size(failure.reason):
                raise
            halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
            parts = (self._findings(self._prompt(half, question, first), cancel) for half in halves)
            return json.dumps([finding for part in parts for finding in json.loads(part)])
        findings = {json.dumps(_finding(record, lines)): None for record in records}
        return f"[{','.join(findings)}]"

    def _schema(self, lines: int, first: bool) -> dict[str, object]:
        """For a model that rambles, the bounds cut a loop short."""
        rambles = self._model.traits.rambles
        text = {"type": "string", **({"maxLength": 100} if rambles else {})}
        record = _object({**({} if first else {"subject": text}), "value": text, "line": {"type": "integer"}})
        bound = {"maxItems": 1 if first else lines} if rambles else {}
        return _object({"records": {"type": "array", "items": record, **bound}})


def _object(properties: dict[str, object]) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _document(context: Context, name: Json) -> str:
    if doc := context.resolve(as_text(name)):
        return doc
    raise HostError(f"{name!r:.80} is not a passage, nor an id in context.")


def _pieces(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > _LONGEST_LINE:
        end = line.rfind(" ", start + 1, start + _LONGEST_LINE) + 1 or start + _LONGEST_LINE
        yield line[start:end]
        start = end
    yield line[start:]


def _stretches(lines: Sequence[_ShownLine]) -> Stretches:
    found: Stretches = defaultdict(list)
    for line in lines:
        sent = found[line.doc]
        start = sent.pop()[0] if sent and 0 <= line.start - sent[-1][1] <= 1 else line.start
        sent.append((start, line.start + len(line.text)))
    return found


def _records(reply: str) -> list[_Record]:
    """Servers that ignore a schema wrap the JSON in prose or a fence."""
    try:
        return _Records.model_validate_json(json_part(reply)).records
    except ValueError:
        raise NoAnswer(message("call.not_records")) from None


def _finding(record: _Record, lines: Sequence[_ShownLine]) -> dict[str, Json]:
    """A record whose line does not exist has no citation, and is flagged as any such finding is."""
    value = one_line(record.value or "")
    statement = ": ".join(dict.fromkeys(filter(None, (one_line(record.subject), value))))
    return {
        "statement": statement,
        "value": value,
        "citations": _citations(value, record.line - 1, lines),
    }


def _citations(value: str, at: int, lines: Sequence[_ShownLine]) -> list[Json]:
    """The line that the reader named, with a neighbour if the value runs on.

    If the value is not there but on one other line of that document, the reader miscounted.
    """

    def cited(start: int, end: int) -> list[Json]:
        first, *rest = lines[start:end]
        if any(
            (line.doc, line.page) != first[:2] or line.start > first.start + len(first.text) + 1
            for line in rest
        ):
            return []
        return [
            {"doc": first.doc, "page": first.page, "quote": "\n".join(line.text for line in (first, *rest))}
        ]

    exists = 0 <= at < len(lines)
    near = [cited(at, at + 1), cited(at, at + 2), cited(max(at - 1, 0), at + 1)] if exists else []
    if held := next((citations for citations in near if _stands(value, citations)), None):
        return held
    others = (cited(n, n + 1) for n, line in enumerate(lines) if not exists or line.doc == lines[at].doc)
    homes = [citations for citations in others if _stands(value, citations)] if value else []
    return homes[0] if len(homes) == 1 else near[0] if near else []


def _stands(value: str, citations: Sequence[Json]) -> bool:
    """Whether the value is in the quote. One cut from its sign or negation counts, and is flagged later."""
    return bool(value and citations) and value_flag(value, citations[0]["quote"]) != "value_not_in_lines"
