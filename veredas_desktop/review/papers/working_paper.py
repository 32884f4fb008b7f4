"""Puts the working paper's sections in order, and its title, stamp and number on every page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.i18n.language import Language
from veredas_desktop.review.papers import account
from veredas_desktop.review.papers.exhibits.pictures import Exhibits
from veredas_desktop.review.papers.paper import Paper
from veredas_desktop.review.papers.sections import coverage, findings, front, method
from veredas_desktop.review.papers.typesetting import blocks as page
from veredas_desktop.review.papers.typesetting import parts
from veredas_desktop.review.papers.typesetting.blocks import (
    Block,
    FillMark,
    Mark,
    Rect,
    Style,
    TextMark,
    Watermark,
    Words,
)
from veredas_desktop.review.papers.typesetting.layout import Layout
from veredas_desktop.review.papers.typesetting.lines import shortened, width_of
from veredas_desktop.review.papers.typesetting.painting import pdf_of
from veredas_desktop.store import Store

_MARGINAL = Style(size=7.5, colour=page.GREY)
_STAMP = Style("hebo", 9, page.ALERT)
# The share of the time that goes on the pictures, rather than on writing the pages.
_SETTING = 0.8


def write_working_paper(
    store: Store, paper: Paper, file: Path, words: Language, on_progress: OnProgress, cancel: CancelToken
) -> None:
    pages = findings.FindingPages(paper, words, Exhibits(store, paper.confidential))
    total, done = len(paper.numbered), 0

    def in_full(chosen: Sequence[tuple[int, Finding]]) -> Iterator[Block]:
        nonlocal done
        for number, finding in chosen:
            done += 1
            on_progress(
                Progress(message("paper.setting", done=done, total=total), _SETTING * done / total, 1)
            )
            yield from pages.blocks(number, finding)

    def writing(number: int) -> None:
        cancel.check()
        count = len(layout.pages)
        share = _SETTING + (1 - _SETTING) * number / count
        on_progress(Progress(message("paper.writing", done=number + 1, total=count), share, 1))

    standing = [pair for pair in paper.numbered if pair[1].stands]
    rejected = [pair for pair in paper.numbered if not pair[1].stands]
    sections = {
        "paper.listing": findings.listing(paper, words) if total else None,
        "paper.method": method.method(paper, words),
        "paper.coverage": coverage.coverage(paper, words),
        "paper.findings": in_full(standing) if standing else None,
        "paper.rejected": in_full(rejected) if rejected else None,
        "reviewed.superseded": findings.superseded(paper, words) if paper.run.superseded else None,
        "paper.addenda": coverage.addenda(paper, words) if paper.run.addenda else None,
        "paper.performing_again": method.performing_again(paper, words),
        "paper.documents": coverage.documents(paper, words),
    }
    titles = [(code, f"{n}  {words(code)}") for n, code in enumerate(filter(sections.get, sections), 1)]
    layout = Layout()
    layout.add(_unless_cancelled(_in_order(paper, words, titles, sections), cancel))
    for number, marks in enumerate(layout.pages, 1):
        marks += _margins(paper, words, number, len(layout.pages))
    title = " · ".join(filter(None, (account.stamp(paper, words), account.title(paper, words), paper.run.id)))
    metadata = {"title": title, "creator": account.product(), "creationDate": f"D:{paper.made:%Y%m%d%H%M%S}Z"}
    file.write_bytes(pdf_of(layout, metadata, "pt-BR" if words.code == "pt" else "en", writing))


def _in_order(
    paper: Paper, words: Language, titles: list[tuple[str, str]], sections: dict[str, Iterator[Block] | None]
) -> Iterator[Block]:
    yield from front.front(paper, words)
    yield from front.contents(titles, words)
    for index, (code, title) in enumerate(titles):
        yield parts.section(title, code, new_page=index == 0)
        yield from sections[code] or ()


def _unless_cancelled(blocks: Iterator[Block], cancel: CancelToken) -> Iterator[Block]:
    for block in blocks:
        cancel.check()
        yield block


def _margins(paper: Paper, words: Language, number: int, count: int) -> Iterator[Mark]:
    left, right, top, foot = page.MARGIN, page.MARGIN + page.WIDTH, page.TOP - 26, page.BOTTOM + 26
    stamp = account.stamp(paper, words)
    stamp_width = width_of(stamp, _STAMP)
    running = (
        f"{account.title(paper, words)} · {paper.run.request.question}" if number > 1 else "Veredas Desktop"
    )
    yield TextMark(left, top, Words(shortened(running, _MARGINAL, page.WIDTH - stamp_width - 16), _MARGINAL))
    yield FillMark(Rect(left, foot - 12, right, foot - 11.5), page.RULE)
    yield TextMark(left, foot, Words(f"{paper.run.id} · {words('paper.head')} {paper.head[:16]}…", _MARGINAL))
    folio = words("paper.page_of", page=number, count=count)
    yield TextMark(right - width_of(folio, _MARGINAL), foot, Words(folio, _MARGINAL))
    if stamp:
        yield TextMark(right - stamp_width, top, Words(stamp, _STAMP))
        yield Watermark(stamp)
