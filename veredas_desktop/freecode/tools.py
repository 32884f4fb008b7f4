"""The functions that the model's code may call which need no model: search, calculators and notes."""

import datetime
import re

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import Note, documents_behind
from veredas_desktop.domain.plans import FreePlan
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.freecode.answers import as_text
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.sandbox.protocol import HostError, HostFunction, Json
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.note_wording import attribution
from veredas_desktop.memory import notes as keeping
from veredas_desktop.memory.notes import ranked, relevance
from veredas_desktop.memory.recall import allowed, as_data, still_allowed
from veredas_desktop.rules import deadlines, limits
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words

_OR = re.compile(r" OR |\|")
_UNKNOWN_SYNTAX = re.compile(r"[*\\\[\]^]|\bNOT\b|(^|\s)-\w")
_english = Language().say


def tools_for(context: Context, calendar: CalendarSettings) -> dict[str, HostFunction]:
    def search(words: Json) -> Json:
        queries = map(as_text, words if isinstance(words, list) else [words])
        alternatives = [part.replace(" AND ", " ") for query in queries for part in _OR.split(query)]
        # An empty result must mean that the words are absent, never that the query was not understood.
        if not alternatives or any(
            not folded_words(part) or _UNKNOWN_SYNTAX.search(part) for part in alternatives
        ):
            raise HostError(
                'search takes whole words, "phrases" and OR. For anything else, use re on context.'
            )
        return context.search(alternatives)

    def deadline(clause: Json, start: Json = None, expires: Json = None, until: Json = None) -> Json:
        first, last, end = map(_date, (start, expires, until))
        try:
            result = deadlines.deadline(as_text(clause), first, expires=last, until=end, calendar=calendar)
        except VeredasError as error:
            raise HostError(str(error)) from None
        due = [day.isoformat() for day in result.due]
        return {
            "kind": str(result.kind),
            "due": due,
            "explanation": " ".join(map(_english, result.explanation)),
        }

    def compare(result: Json, limit: Json) -> Json:
        if not isinstance(result, str) or not isinstance(limit, str):
            raise HostError("Give the result and the limit as they are printed, with their units.")
        comparison = limits.compare(result, limit)
        return {
            "verdict": str(comparison.verdict),
            "explanation": " ".join(map(_english, comparison.explanation)),
        }

    return {"search": search, "deadline": deadline, "compare": compare}


def _date(given: Json) -> datetime.date | None:
    try:
        return None if given is None else datetime.date.fromisoformat(given)
    except (TypeError, ValueError):
        raise HostError(f"{given!r:.40} is not a date such as '2024-01-31'.") from None


_MOST_HITS, _MOST_PROPOSALS = 20, 5


class NoteTools:
    def __init__(
        self, store: Store, plan: FreePlan, context: Context, recorder: Recorder, model: str
    ) -> None:
        self._store, self._plan, self._context, self._recorder = store, plan, context, recorder
        self._model = model
        self._sites = {entry.site for entry in context.entries.values()}
        self._recorded = set(plan.notes_given)
        self._proposed = 0
        recorder.may_also_quote(documents_behind(plan.notes_given))

    @property
    def functions(self) -> dict[str, HostFunction]:
        return {"search_notes": self._search, "propose_note": self._propose}

    def given(self) -> tuple[Note, ...]:
        """Asked at each turn, so that a note withdrawn meanwhile is left out of the next."""
        return still_allowed(self._store, self._plan.request, self._plan.notes_given)

    def _search(self, words: Json) -> Json:
        notes, wanted = allowed(self._store, self._plan.request, self._sites), as_text(words)
        scores = relevance(notes, wanted)
        hits = [note for note in ranked(notes, wanted) if scores[note.id]][:_MOST_HITS]
        self._recorder.may_also_quote(documents_behind(hits))
        for note in (note for note in hits if note not in self._recorded):
            self._recorded.add(note)
            self._step(message("notes.found", note=attribution(note)))
        return list(map(as_data, hits))

    def _propose(self, text: Json, doc: Json) -> None:
        """Proposes a note for the site of the document that it cites; the model cannot choose the site."""
        if not self._plan.request.notes:
            raise HostError("Notes are off in this run.")
        if not (source := self._context.resolve(as_text(doc))):
            raise HostError("Give the id in context of the document that the note comes from.")
        if self._proposed >= _MOST_PROPOSALS:
            raise HostError(f"A run may propose at most {_MOST_PROPOSALS} notes.")
        try:
            proposal = keeping.propose(
                self._store, as_text(text), self._context.entries[source], self._model, self._recorder.run_id
            )
        except VeredasError as error:
            raise HostError(str(error)) from None
        if proposal:
            self._proposed += 1
            self._step(message("notes.proposal_made", text=proposal.text))

    def _step(self, summary: Message) -> None:
        self._recorder.step("note", summary, documents=self._recorder.whole_scope)
