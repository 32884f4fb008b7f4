"""What a reviewer should know of a plan before accepting it, in either mode."""

from collections.abc import Iterator

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Plan
from veredas_desktop.models.habits import Habits
from veredas_desktop.runs.selection import Selection


def notices_for(plan: Plan, selection: Selection, habits: Habits) -> Iterator[Message]:
    if plan.files_not_loaded:
        yield message("answer.files_not_loaded", count=plan.files_not_loaded)
    if not plan.documents:
        yield message("notice.nothing_selected")
    elif selection.terms_without_hits:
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
