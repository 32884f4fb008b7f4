"""Has the reader propose notes from what a run cited. Nothing is saved until a person accepts it."""

from pydantic import BaseModel, ValidationError

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.notes import LONGEST_NOTE, Proposal
from veredas_desktop.domain.runs import Prompt, Run
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.memory.notes import propose as propose_note
from veredas_desktop.models.prompting import json_part, template, without_control_tokens
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.pipeline.records import json_object
from veredas_desktop.runs.ledger import Call
from veredas_desktop.runs.single_call import SingleCall
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words, one_line

_MOST_NOTES = 3
_MOST_TOKENS = 4000
_LONGEST_QUOTE = 600
_SCHEMA = json_object(
    {
        "notes": {
            "type": "array",
            "items": json_object({"text": {"type": "string"}, "quote": {"type": "integer"}}),
        }
    }
)


class _Note(BaseModel):
    text: str
    quote: int


class _Reply(BaseModel):
    notes: list[_Note]


class Proposing:
    def __init__(self, reader: ReaderModel, run: Run) -> None:
        self._run = run
        self._quotes = _quotes(run, reader.limits)
        if not self._quotes:
            raise VeredasError("notes.nothing_cited")
        text = template("propose-notes.txt").substitute(
            quotes="\n".join(f"{number}. {quote}" for number, (_, quote) in enumerate(self._quotes, 1)),
            question=run.request.question[:_LONGEST_QUOTE],
            most=_MOST_NOTES,
        )
        prompt: Prompt = [{"role": "user", "content": without_control_tokens(text)}]
        call = Call("note", message("notes.proposing", run=run.id), prompt, _SCHEMA, [run.id])
        self.call = SingleCall(reader, call, "notes.not_proposed")

    def keep(self, store: Store, reply: str) -> list[Proposal]:
        """One that names no quote has no source, and is dropped."""
        try:
            notes = _Reply.model_validate_json(json_part(reply)).notes
        except ValidationError as error:
            raise VeredasError("notes.not_proposed", cause=message("call.empty")) from error
        model = self.call.model.limits.name
        made = (
            propose_note(store, note.text, self._quotes[note.quote - 1][0], model, self._run.id)
            for note in notes[:_MOST_NOTES]
            if 1 <= note.quote <= len(self._quotes)
            and folded_words(note.text)
            and len(note.text) <= LONGEST_NOTE
        )
        return list(filter(None, made))


def _quotes(run: Run, model: ModelLimits) -> list[tuple[Covered, str]]:
    entries = {entry.doc: entry for entry in run.coverage.documents}
    cited = (citation for finding in run.standing for citation in finding.citations if citation.located)
    every = dict.fromkeys((c.doc or "", one_line(c.found_text or c.quote)[:_LONGEST_QUOTE]) for c in cited)
    left = min(_MOST_TOKENS, model.chunk_tokens, (model.context_tokens - model.max_output_tokens) / 2)
    quotes: list[tuple[Covered, str]] = []
    for doc, quote in every:
        left -= estimate_text(quote, model)
        if doc in entries and folded_words(quote) and (left >= 0 or not quotes):
            quotes.append((entries[doc], quote))
    return quotes
