"""Marks each page of a merged SEI process with the document that it belongs to.

SEI stamps a footer on every page, such as "Ofício 12 (1234567)  SEI 02001.000123/2025-11 / pg. 2", and
gives each document a bookmark. A document without a number of its own has no brackets: "Despacho 1234567".
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from veredas_desktop.corpus.parsers.pdf.structure import Bookmark
from veredas_desktop.domain.pages import BundleMark, Page
from veredas_desktop.text.folding import one_line

# The form of the process number varies by state, and some begin with a second "SEI".
_FOOTER = re.compile(
    r"(?<![\d./-])\(?(?P<sei>\d{5,12})\)?[\s|]+SEI[\s|-]*(?P<process>[^|\n/]{1,40}(?:/[^|\n/]{1,20}){0,3}?)"
    r"[\s|]*/\s*pg\.\s*(?P<page>\d{1,6})"
)
_BOOKMARK = re.compile(r"(?P<title>.*?\S)\s*(?:\((?P<sei>\d{6,12})\)|\s(?P<bare>\d{6,12}))")
_LONGEST_TITLE = 100


class _Footer(NamedTuple):
    title: str
    sei: str
    process: str


def marked(pages: Sequence[Page], outline: Sequence[Bookmark]) -> tuple[Page, ...]:
    """The pages, each with its mark if they hold two SEI documents or more, or else as they were."""
    found = [_footers(page.text) for page in pages]
    # An annex that was itself printed from SEI keeps its old footer beside the new one.
    seen = Counter(process for footers in found for process in {footer.process for footer in footers})
    main = max(seen, key=seen.__getitem__, default="")
    listed = _from_outline(outline, len(pages), has_footers=bool(main))
    labels: list[tuple[str, str] | None] = []
    for footers, bookmark in zip(found, listed, strict=True):
        own = [footer[:2] for footer in footers if footer.process == main]
        if bookmark and (not own or bookmark[1] in {footer.sei for footer in footers}):
            labels.append(bookmark)
        else:
            labels.append(own[-1] if own else footers[-1][:2] if footers else None)
    if len({label[1] for label in labels if label}) < 2:
        return tuple(pages)
    return tuple(
        replace(page, in_bundle=BundleMark(page.number, *label))
        for page, label in zip(pages, _gaps_filled(labels), strict=True)
    )


def _footers(text: str) -> list[_Footer]:
    footers = []
    for match in _FOOTER.finditer(text) if "pg." in text else ():
        before = text[max(match.start() - 3 * _LONGEST_TITLE, 0) : match.start()].rstrip(" |")
        title = re.split(r"\n| \| |/ ?pg\. ?\d+", before)[-1]
        footers.append(
            _Footer(one_line(title)[:_LONGEST_TITLE], match["sei"], "".join(match["process"].split()))
        )
    return footers


def _from_outline(
    outline: Sequence[Bookmark], pages: int, *, has_footers: bool
) -> list[tuple[str, str] | None]:
    """Each page's title and SEI number. A report's chapters have no such numbers, and so split nothing."""
    numbered = [(mark, match) for mark in outline if (match := _BOOKMARK.fullmatch(one_line(mark.title)))]
    level = min((mark.level for mark, _ in numbered), default=0)
    starts = {
        mark.page: (match["title"][:_LONGEST_TITLE], match["sei"] or match["bare"])
        for mark, match in numbered
        if mark.level == level
    }
    siblings = {mark.page for mark in outline if mark.level == level}
    bracketed = sum(mark.level == level and bool(match["sei"]) for mark, match in numbered)
    if not has_footers and (not bracketed or 2 * len(starts) <= len(siblings)):
        return [None] * pages
    labels, current = [], None
    for number in range(1, pages + 1):
        current = starts.get(number) if number in siblings else current
        labels.append(current)
    return labels


def _gaps_filled(labels: Sequence[tuple[str, str] | None]) -> list[tuple[str, str]]:
    """Pages whose footer is missing or misread join the document that stands on both sides of them.

    Guessing further could make a licence of a letter, so other unlabelled pages get no number.
    """
    runs = [(label, len(list(run))) for label, run in groupby(labels)]
    filled = []
    for at, (label, length) in enumerate(runs):
        before, after = runs[at - 1][0] if at else None, runs[at + 1][0] if at + 1 < len(runs) else None
        inside = before if before and after and before[1] == after[1] else None
        filled += [inside or label or ("", "")] * length
    return filled
