"""Reads a run and works out all that its screen shows, off the window's thread."""

from collections import Counter
from dataclasses import dataclass, replace

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.listing import Listing, state_of
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.runs import Run
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.findings import CHECKED, column_names
from veredas_desktop.ui.review.trajectory import funnel

TABS = ("answer", "sample", "others", "documents")


@dataclass(frozen=True)
class RunOnShow:
    run: Run
    listing: Listing
    tab: str
    # How many rows each tab has, before any filter.
    sizes: dict[str, int]
    listed: list[Finding]
    columns: tuple[str, ...]
    by_state: dict[str, int]
    # The findings that this person has checked, if they are the second reviewer.
    checked: frozenset[str] | None
    progress: str
    obstacle_to_signing: Message | None
    funnel: str


def arranged(desk: Desk, run: Run, listing: Listing | None, tab: str, wanted: str | None) -> RunOnShow:
    """With no `listing`, the run is being opened. The tab and the filter give way to a `wanted` finding."""
    words, name, workspace = desk.words, desk.reviewer, desk.workspace
    listing = listing or Listing("rank" if run.ranked else "doubt")
    drawn = {
        id_ for sample in run.rest_samples[-1:] if sample.state in ("open", "clean") for id_ in sample.drawn
    }
    tabs: dict[str, list[Finding]] = {"answer": [], "others": [], "documents": []}
    for finding in run.findings:
        tabs["others" if finding.outside else "answer"].append(finding)
    tabs["sample"] = [finding for finding in run.findings if finding.id in drawn] if drawn else []
    sizes = {name: len(findings) for name, findings in tabs.items()} | {
        "documents": len(run.result.documents)
    }
    if wanted:
        holding = (name for name in ("sample", tab, *TABS) if any(f.id == wanted for f in tabs[name]))
        tab = next(holding, tab)
    tab = tab if sizes[tab] else "answer"
    listed = listing.of(tabs[tab])
    if wanted and listing.kind != "undecided" and all(finding.id != wanted for finding in listed):
        listing = replace(Listing(), order=listing.order)
        listed = listing.of(tabs[tab])
    if listing.order == "doubt":
        # The rows that the answer counts come before those that only may belong to it.
        listed.sort(key=lambda finding: finding.unsure)
    is_second = bool(name) and workspace.review.is_second_reviewer(run, name)
    total = len(under_review := run.under_review)
    done = run.checked_count(name) if is_second else sum(f.decision is not None for f in under_review)
    columns = column_names(run, tabs[tab], to_decide=tab != "others" or any(f.decision for f in listed))
    return RunOnShow(
        run,
        listing,
        tab,
        sizes,
        listed,
        (*columns, *[CHECKED] * (is_second and tab != "others")),
        Counter(map(state_of, tabs[tab])),
        run.second_review.checked_by(name) if is_second else None,
        words("queue.checked" if is_second else "signing.decided", count=done, total=total) if total else "",
        workspace.custody.obstacle_to_signing(run),
        funnel(run, words),
    )
