"""How a run of either mode takes in notes: what its plan says of them, and what its trajectory shows."""

from collections.abc import Iterable, Iterator

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import Note, documents_behind
from veredas_desktop.domain.plans import Plan
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.i18n.note_wording import attribution
from veredas_desktop.memory.recalling import still_allowed, within
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store

# In a small window, the documents need the room more.
_SHARE_OF_THE_ROOM = 0.25


def fitting(best_first: Iterable[Note], room: float, model: ModelLimits) -> tuple[Note, ...]:
    """`room` is the tokens that a prompt has left without notes."""
    return within(best_first, room * _SHARE_OF_THE_ROOM, lambda text: estimate_text(text, model))


def notices_on_notes(plan: Plan) -> Iterator[Message]:
    if plan.notes_left_out and not plan.free:
        yield message("notes.left_out", count=plan.notes_left_out)


def advice_on_notes(plan: Plan) -> Iterator[Message]:
    if given := plan.notes_given:
        yield message("notes.given", count=len(given))
    if plan.notes_left_out and plan.free:
        yield message("notes.searchable", count=plan.notes_left_out)


def check_notes_unchanged(store: Store, plan: Plan) -> None:
    """The ceiling was summed with these notes, and the readings to be reused were made with them."""
    if still_allowed(store, plan.request, plan.notes_given) != plan.notes_given:
        raise VeredasError("notes.changed")


def record_notes(recorder: Recorder, plan: Plan) -> None:
    for note in plan.notes_given:
        # The run stands for the note's site, with which the step must be erased.
        sources = [*([recorder.run_id] if note.site else []), *documents_behind([note])]
        recorder.step("note", attribution(note), documents=sources)
