"""The warnings and advice that a plan of either mode shows, and the notes that go with it."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import Note, documents_behind
from veredas_desktop.domain.plans import Plan
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.i18n.note_wording import attribution
from veredas_desktop.memory.recall import still_allowed, within
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.questions.phrase import vocabulary
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.runs.selection import Selection
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words


def notices_for(plan: Plan, selection: Selection, habits: Habits) -> Iterator[Message]:
    if plan.files_not_loaded:
        yield message("answer.files_not_loaded", count=plan.files_not_loaded)
    if not plan.documents:
        yield message("notice.nothing_selected")
    # Nobody typed a recipe's own terms, and most folders lack some of them.
    elif selection.terms_without_hits and plan.request.terms != recipe_named(plan.request.recipe).terms:
        yield message("notice.terms_without_hits", terms=", ".join(selection.terms_without_hits))
    if unreadable := plan.coverage.unreadable:
        yield message("notice.unreadable", count=len(unreadable))
    if unfiled := plan.coverage.without_a_site:
        names = [entry.path for entry in unfiled[:3]] + ["…"] * (len(unfiled) > 3)
        yield message("notice.without_a_site", count=len(unfiled), names="; ".join(names))
    if not habits.reports_usage:
        yield message("notice.no_usage")
    if any(place.outside and not (model.input_price or model.output_price) for model, place in plan.models):
        yield message("notice.no_prices")


# In a small window, the documents need the room more.
_SHARE_OF_THE_ROOM = 0.25


def fitting(best_first: Iterable[Note], room: float, model: ModelLimits) -> tuple[Note, ...]:
    """`room` is the tokens that a prompt has left without notes."""
    return within(best_first, room * _SHARE_OF_THE_ROOM, lambda text: estimate_text(text, model))


def notices_on_notes(plan: Plan) -> Iterator[Message]:
    if plan.notes_left_out and plan.request.mode == "fixed":
        yield message("notes.left_out", count=plan.notes_left_out)


def advice_on_notes(plan: Plan) -> Iterator[Message]:
    if given := plan.notes_given:
        yield message("notes.given", count=len(given))
    if plan.notes_left_out and plan.request.mode == "free":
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


_RUNS_REMEMBERED = 10


def mentions(question: str, beginnings: Iterable[str]) -> bool:
    """Whether a word or a phrase of the question begins with one of these."""
    words = " ".join(folded_words(question))
    return any(re.search(rf"\b{' '.join(folded_words(beginning))}", words) for beginning in beginnings)


def advice_on_mode(request: Request) -> Iterator[Message]:
    kinds = vocabulary()["kinds"]
    if mentions(request.question, kinds["crossing"]):
        yield message("advice.crossing_suits" if request.mode == "free" else "advice.crossing")
    elif mentions(request.question, kinds["counting"]):
        yield message("advice.counting" if request.mode == "free" else "advice.counting_suits")


def free_code_costs(store: Store, root: ModelLimits, reader: ModelLimits) -> tuple[Decimal, ...]:
    """What the latest free-code runs with these models cost."""
    return tuple(map(Decimal, store.facts.get(_costs_key(root, reader), [])))


def remember_free_code_cost(store: Store, root: ModelLimits, reader: ModelLimits, usd: Decimal) -> None:
    key = _costs_key(root, reader)
    with store.transaction():
        store.facts.set(key, [*store.facts.get(key, []), str(usd)][-_RUNS_REMEMBERED:])


def _costs_key(root: ModelLimits, reader: ModelLimits) -> str:
    return f"free_code_costs {root.name} {reader.name}"
