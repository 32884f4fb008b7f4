"""The ceilings of narrower and wider readings of one question, to set side by side."""

from collections.abc import Iterator

from veredas_desktop.domain.plans import Outline, Plan
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.planning import outline_plan
from veredas_desktop.store import Store


def alternatives(
    store: Store, reader: ReaderModel, plan: Plan, cancel: CancelToken
) -> Iterator[tuple[str, Outline]]:
    """Each is summed over its real chunks. The widest, which takes longest, comes last."""
    request = plan.request
    ways: dict[str, dict[str, object]] = {"everything": {"terms": (), "regex": None, "near": None}}
    if request.terms or request.regex:
        ways = {"near_hits": {"near": request.near or 0}, "terms": {"near": None}, **ways}
    for name, changes in ways.items():
        other = request.model_copy(update=changes)
        yield name, plan.outline if other == request else outline_plan(store, reader, other, cancel)
