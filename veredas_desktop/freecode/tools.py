"""The functions that the model's code may call which need no model."""

import datetime
import re

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.freecode.answers import as_text
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.sandbox.protocol import HostError, HostFunction, Json
from veredas_desktop.i18n.language import Language
from veredas_desktop.rules import deadlines, limits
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
