"""Puts the working paper's sections in order, and its title, stamp and number on every page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.exports import account, finding_pages, sections
from veredas_desktop.exports.account import Snapshot
from veredas_desktop.exports.pictures import Exhibits
from veredas_desktop.exports.typesetting import parts
from veredas_desktop.exports.typesetting.blocks import (
    Block,
    Mark,
)
from veredas_desktop.exports.typesetting.layout import Layout
from veredas_desktop.exports.typesetting.margins import margins
from veredas_desktop.exports.typesetting.painting import pdf_of
from veredas_desktop.i18n.language import Language
from veredas_desktop.store import Store

# The share of the time that goes on the pictures, rather than on writing the pages.
_SETTING = 0.65


def write_working_paper(
    store: Store,
    snapshot: Snapshot,
    file: Path,
    words: Language,
    on_progress: OnProgress,
    cancel: CancelToken,
) -> None:
    pages = finding_pages.FindingPages(snapshot, words, Exhibits(store, snapshot.confidential))
    run, second = snapshot.run, snapshot.run.second_review
    # A row outside the question is only listed, unless someone has dealt with it or the answer speaks of it.
    leading = recipe_named(run.request.recipe).asking.leading_states
    apart = [(n, f) for n, f in snapshot.outside if f.decision or f.notes or f.state in leading]
    detailed = {finding.id for _, finding in (*snapshot.inside, *apart)}
    total, done = len(detailed), 0

    def in_full(chosen: Sequence[tuple[int, Finding]]) -> Iterator[Block]:
        nonlocal done
        for number, finding in chosen:
            done += 1
            on_progress(
                Progress(message("paper.setting", done=done, total=total), _SETTING * done / total, 1)
            )
            yield from pages.blocks(number, finding)

    def outside() -> Iterator[Block]:
        yield parts.paragraph(words("paper.outside_intro"), before=6, with_next=True)
        yield from finding_pages.listing(snapshot.outside, detailed, words)
        yield from in_full(apart)

    def writing(number: int) -> None:
        cancel.check()
        count = len(layout.pages)
        share = _SETTING + (1 - _SETTING) * number / count
        on_progress(Progress(message("paper.writing", done=number + 1, total=count), share, 1))

    standing = [pair for pair in snapshot.inside if pair[1].stands]
    rejected = [pair for pair in snapshot.numbered if not pair[1].stands]
    contents = {
        "paper.breakdown": sections.breakdown(snapshot, words)
        if run.result.documents or run.result.groups[1:]
        else None,
        "paper.listing": finding_pages.listing(snapshot.inside, detailed, words) if snapshot.inside else None,
        "handover.facts": sections.supplied_facts(snapshot, words) if run.facts else None,
        "paper.method": sections.method(snapshot, words),
        "paper.coverage": sections.coverage(snapshot, words),
        "paper.findings": in_full(standing) if standing else None,
        "paper.rejected": in_full(rejected) if rejected else None,
        "paper.outside": outside() if snapshot.outside else None,
        "second.title": sections.second_review(snapshot, words) if second.points or second.returned else None,
        "reviewed.superseded": finding_pages.superseded(snapshot, words) if snapshot.run.superseded else None,
        "paper.addenda": sections.addenda(snapshot, words) if snapshot.run.addenda else None,
        "paper.performing_again": sections.performing_again(snapshot, words),
        "paper.documents": sections.documents(snapshot, words),
    }
    titles = [(code, f"{n}  {words(code)}") for n, code in enumerate(filter(contents.get, contents), 1)]
    layout = Layout()
    layout.add(_in_order(snapshot, words, titles, contents), cancel.check)
    for number, marks in enumerate(layout.pages, 1):
        marks += _margins(snapshot, words, number, len(layout.pages))
    title = " · ".join(
        filter(None, (account.stamp(snapshot, words), account.title(snapshot, words), snapshot.run.id))
    )
    metadata = {
        "title": title,
        "creator": account.product(),
        "creationDate": f"D:{snapshot.made:%Y%m%d%H%M%S}Z",
    }
    file.write_bytes(pdf_of(layout, metadata, "pt-BR" if words.code == "pt" else "en", writing))


def _in_order(
    snapshot: Snapshot,
    words: Language,
    titles: list[tuple[str, str]],
    contents: dict[str, Iterator[Block] | None],
) -> Iterator[Block]:
    yield from sections.front(snapshot, words)
    yield from sections.contents(titles, words)
    for index, (code, title) in enumerate(titles):
        yield parts.section(title, code, new_page=index == 0)
        yield from contents[code] or ()


def _margins(snapshot: Snapshot, words: Language, number: int, count: int) -> Iterator[Mark]:
    running = f"{account.title(snapshot, words)} · {snapshot.run.request.question}"
    return margins(
        running if number > 1 else "Veredas Desktop",
        f"{snapshot.run.id} · {words('paper.head')} {snapshot.head[:16]}…",
        words("paper.page_of", page=number, count=count),
        account.stamp(snapshot, words),
    )
