"""Which notes a prompt may hold, which of those fit, and how they are put to a model."""

import datetime
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from veredas_desktop.domain.notes import Note, NoteStatus
from veredas_desktop.domain.requests import Request
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store

MOST_TOKENS = 2000
# Neither a control token nor a tag, with which a note could pass for another part of the prompt.
_MARKUP = re.compile(r"<(?=\||/?(?:notes|text)\b)", re.IGNORECASE)


def allowed(store: Store, request: Request, sites: Collection[str | None]) -> list[Note]:
    """The notes that a prompt may hold: those in force today, and on the reference date if it is later."""
    day = max(datetime.date.today(), request.as_of or datetime.date.min)
    return [
        note
        for note in (store.notes.all() if request.notes else ())
        if note.status(day) is NoteStatus.CURRENT and (note.site is None or note.site in sites)
    ]


def still_allowed(store: Store, request: Request, notes: Sequence[Note]) -> tuple[Note, ...]:
    """Those that have not expired, or been edited, superseded or deleted, since they were chosen."""
    if not notes:
        return ()
    now = set(allowed(store, request, {note.site for note in notes}))
    return tuple(note for note in notes if note in now)


def within(best_first: Iterable[Note], budget: float, tokens: Callable[[str], float]) -> tuple[Note, ...]:
    """Whole notes only. Their order does not follow the question, so that a recipe's readings are reused."""
    chosen, left = [], min(budget, MOST_TOKENS) - tokens(_framed(""))
    for note in best_first:
        if (size := tokens(_line(note))) <= left:
            chosen.append(note)
            left -= size
    return tuple(sorted(chosen, key=lambda note: (note.date, note.id)))


def as_prompt(notes: Sequence[Note]) -> str:
    """The notes as part of a prompt, or "" for none. Their lines are unnumbered, so cannot be cited."""
    return _framed("".join(map(_line, notes))) if notes else ""


def as_data(note: Note) -> dict[str, str | None]:
    return {
        "text": note.text,
        "by": note.by,
        "date": note.date.isoformat(),
        "site": note.site,
        "source": _source(note),
    }


@cache
def _preamble() -> str:
    return resource("prompts", "saved-notes.txt").read_text("utf-8").strip()


def _framed(lines: str) -> str:
    return f"<notes>\n{_preamble()}\n{lines}</notes>\n\n"


def _line(note: Note) -> str:
    scope = f"only for {note.site}" if note.site else "for any site"
    return _MARKUP.sub("< ", f"- {note.by}, {note.date}, {scope} (source: {_source(note)}): {note.text}\n")


def _source(note: Note) -> str:
    return (note.source or "the author") + (", first proposed by a model" if note.proposed_by else "")
