"""Parses a PDF, deciding for each page whether to use its text layer, OCR, or both region by region."""

import re
from contextlib import closing
from dataclasses import replace
from functools import partial
from operator import attrgetter

import pymupdf

from veredas_desktop.corpus.layout.lines import arrange, insert_in_order
from veredas_desktop.corpus.layout.pages import Draft
from veredas_desktop.corpus.layout.shapes import (
    Affine,
    Fragment,
    Passage,
    PlacedLine,
    Token,
    area,
    clean,
    holds,
)
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable
from veredas_desktop.corpus.parsers.pdf import sei
from veredas_desktop.corpus.parsers.pdf.annotations import Markup, take_markup
from veredas_desktop.corpus.parsers.pdf.content import Content, page_content
from veredas_desktop.corpus.parsers.pdf.garbling import garbled_runs, is_nonsense, is_sliced, mended
from veredas_desktop.corpus.parsers.pdf.opening import open_pdf
from veredas_desktop.corpus.parsers.pdf.regions import (
    Region,
    RegionScanner,
    outline_regions,
    picture_regions,
    regions_around,
)
from veredas_desktop.corpus.parsers.pdf.rules import mark_drawn_lines, ruled_grids
from veredas_desktop.corpus.parsers.pdf.structure import Structure
from veredas_desktop.corpus.parsers.pdf.visibility import flag_unseen
from veredas_desktop.corpus.parsers.pdf.words import Run, text_runs
from veredas_desktop.corpus.parsers.scanning import (
    OcrQueue,
    PendingPage,
    check_page_count,
    collect,
    damaged_page,
)
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import WordFlag

_UNKNOWN_IN_WORD = re.compile(r"\ufffd(?:\S|(?<=\S.))")
_UNCHECKED = 50
_SCAN_SHARE = 0.6
_MARGIN = 0.12
# With more, the whole page goes to OCR, so that its tables and its order are read as one.
_GARBLED_SHARE = 0.15


def parse_pdf(data: bytes, options: ParseOptions) -> Extraction:
    with open_pdf(data, options.password) as document, closing(OcrQueue(options)) as queue:
        total = document.page_count
        check_page_count(total)
        if document.xref_get_key(document.pdf_catalog(), "NeedsRendering")[1] == "true":
            # Its pages only ask for Adobe's viewer, which builds the real ones from XML.
            raise Unreadable(DocumentStatus.UNSUPPORTED, message("reason.pdf_dynamic_form"))
        scanner, structure = RegionScanner(queue), Structure(document)
        pending = (_start_or_report(document, index, scanner, structure) for index in range(total))
        parsed = collect("pdf", pending, total, options, structure.attachments())
        return replace(parsed, pages=sei.marked(parsed.pages, structure.outline())) if total > 1 else parsed


def _start_or_report(
    document: pymupdf.Document, index: int, scanner: RegionScanner, structure: Structure
) -> PendingPage:
    try:
        page = start_page(document[index], scanner)
    except Exception:
        # Whatever is wrong with one page, the others are still worth reading.
        page = damaged_page(index + 1)
    if {"garbled_text_layer", "damaged_page"} & set(page.draft.warnings):
        page.second_try = partial(_second_try, structure, index)
    return page


def _second_try(structure: Structure, index: int) -> Passage | None:
    """pypdf's text of the page, if it makes sense. Nothing ties it to the drawing, so it is unsure."""
    text = structure.page_text(index)
    if not text.strip() or is_nonsense(" ".join(text.split()), alone=True):
        return None
    lines = (
        [Token(word, 0, 0, 1, 1, _UNCHECKED, WordFlag.OCR) for word in map(clean, line.split()) if word]
        for line in text.splitlines()
    )
    return Passage([PlacedLine([line]) for line in lines if line], Affine())


def start_page(page: pymupdf.Page, scanner: RegionScanner) -> PendingPage:
    content = page_content(page)
    draft = Draft(page.number + 1, *content.displayed, turn=content.turn)
    is_empty = not (content.words or content.pictures or content.vectors or content.bars)
    # In a file that was cut short, an empty page is far more likely lost than blank.
    if content.incomplete or (is_empty and page.parent.is_repaired):
        draft.unread = True
        draft.warnings.append("damaged_page")
    runs, garbled = _sound_runs(content)
    markup = (
        take_markup(content, runs) if page.first_annot or page.first_widget else Markup([], [], [], False)
    )
    typed = [token for run in runs for token in run.tokens if not token.flags]
    typed += (token for lines in markup.fields for line in lines for token in line if not token.flags)
    regions = picture_regions(content, typed)
    whole = Region(content.rect, () if garbled else tuple(content.pictures))
    is_scan = (bool(garbled) and not typed) or _is_scan(content, regions, typed)
    layer = _take_layer(runs, [whole] if is_scan else regions) if content.pictures else []
    _set_text(draft, content, runs, markup)
    if garbled:
        draft.warnings.append("garbled_text_layer")
    if is_scan:
        scans = [scanner.scan(content, whole, typed)]
    else:
        regions += outline_regions(content) + [Region(rect) for rect in markup.stamps]
        scans = [scanner.figure(content, region, typed) for region in regions]
        scans += (scanner.scan(content, region, typed) for region in regions_around(garbled, content))
    return PendingPage(draft, scans, Passage(arrange(layer), content.to_page) if layer else None)


def _sound_runs(content: Content) -> tuple[list[Run], list[Run]]:
    """The runs that can be believed, and those whose part of the page needs OCR instead."""
    runs = text_runs(content)
    if is_sliced(runs):
        if (whole := mended(runs)) is None:
            return [], runs
        runs = whole
    flag_unseen(content, runs)
    garbled = garbled_runs([run for run in runs if not (run.tokens[0].flags and run.tokens[-1].flags)])
    if not garbled:
        return runs, []
    if sum(len(run.tokens) for run in garbled) > _GARBLED_SHARE * len(content.words):
        return [], runs
    return [run for run in runs if run not in garbled], garbled


def _is_scan(content: Content, regions: list[Region], typed: list[Token]) -> bool:
    """Whether the page is all picture, but for a stamp, a header or a footer in text."""
    if not typed:
        return bool(content.pictures or content.vectors or content.bars)
    width, height = content.rect[2:]
    body = (_MARGIN * width, _MARGIN * height, (1 - _MARGIN) * width, (1 - _MARGIN) * height)
    covered = sum(area(region.rect) for region in regions) > _SCAN_SHARE * width * height
    return covered and not any(holds(body, token) for token in typed)


def _take_layer(runs: list[Run], regions: list[Region]) -> list[Fragment]:
    """Takes an earlier OCR's words out of `runs`.

    The picture is read afresh: such a layer has no table rules and no confidences, and nothing
    vouches that it says what the picture shows. Over a picture that is not read, it is hidden text.
    """
    layer = []
    for run in runs:
        if any(token.flags == WordFlag.OCR for token in run.tokens):
            over = [
                t for t in run.tokens if t.flags == WordFlag.OCR and any(holds(r.rect, t) for r in regions)
            ]
            rest = (token for token in run.tokens if token not in over)
            run.tokens[:] = [
                t._replace(confidence=100, flags=WordFlag.HIDDEN) if t.flags else t for t in rest
            ]
            layer.append(over)
    runs[:] = [run for run in runs if run.tokens]
    return list(filter(None, layer))


def _set_text(draft: Draft, content: Content, runs: list[Run], markup: Markup) -> None:
    fragments = [run.tokens for run in runs if not run.slanted]
    for field in markup.fields:
        insert_in_order(fragments, field)
    lines = arrange(fragments, ruled_grids(content)) if fragments else []
    is_struck = mark_drawn_lines(content, runs, lines)
    # A watermark that crosses a table belongs to none of its cells.
    lines += (PlacedLine([run.tokens]) for run in runs if run.slanted)
    tokens = [token for line in lines for cell in line.cells for token in cell]
    if any(map(attrgetter("flags"), tokens)):
        draft.warnings.append("hidden_text")
    if _UNKNOWN_IN_WORD.search(" ".join(map(attrgetter("text"), tokens))):
        draft.warnings.append("unknown_characters")
    if markup.comments:
        lines += (PlacedLine([comment]) for comment in markup.comments)
        draft.warnings.append("comments")
    if is_struck or markup.strikes:
        draft.warnings.append("struck_text")
    draft.passages = [Passage(lines, content.to_page)]
