"""Turns records into judged results, counts each sample once, and adds a row for what went unread."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.exceedances.results import Result, read_result
from veredas_desktop.recipes.exceedances.verdicts import judged, measurement
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts, SourceLine
from veredas_desktop.recipes.vocabulary import column_role, says, serial_in
from veredas_desktop.rules.limits import Verdict, compare

LAB_TYPES = ("lab_report", "lab_sheet")
SET_ASIDE = ("quality_control", "replaced")


def judge_results(case: Casefile, records: Sequence[Item]) -> list[Result]:
    papers, by_doc = DocumentTexts(case), defaultdict(list)
    for record in records:
        by_doc[record.doc].append(record)
    results: list[Result] = []
    numbers: dict[str, str | None] = {}
    replacing: list[tuple[Document, str, SourceLine]] = []
    for entry in case.coverage.selected:
        document = case.documents[entry.doc]
        if by_doc[entry.doc] or (document.type in LAB_TYPES and entry.outcome is Outcome.READ):
            paper = papers.of(entry.doc)
            own = _once_each([read_result(document, paper, record) for record in by_doc[entry.doc]])
            own += _missed(document, paper, own)
            results += (judged(result, case.plan.limits) for result in own)
            numbers[entry.doc] = _number(document, paper)
            replacing += ((document, number, line) for number, line in _replaced_by(paper))
    replaced = {
        doc: (newer, line)
        for newer, number, line in replacing
        for doc in numbers
        if numbers[doc] == number and _supersedes(newer, case.documents[doc], replacing)
    }
    return _merged([_set_aside(result, replaced.get(result.document.id)) for result in results])


def _once_each(results: Sequence[Result]) -> list[Result]:
    """A reply may give one result twice, in other words or once wrongly."""
    kept: dict[object, Result] = {}
    for result in sorted(results, key=lambda result: bool(result.fault)):
        figure = re.sub(r"[^\d,.<>]", "", result.value.split("/")[0])
        repeats = (result.lines, figure) in kept and result.fault
        if not repeats:
            kept.setdefault((result.lines, figure, *result.keys.values()), result)
            kept.setdefault((result.lines, figure), result)
    return sorted(dict.fromkeys(kept.values()), key=lambda result: [line.index for line in result.lines])


def _missed(document: Document, paper: DocumentText, results: Sequence[Result]) -> list[Result]:
    """Rows with figures that gave no result, in a table whose other rows did; or a report that gave none."""
    cited = {line for result in results for line in (*result.lines, *result.context)}
    heads = {result.lines[0].head for result in results if result.lines and result.lines[0].is_row}
    skipped = [
        Result(document, (line,), line.text, fault="result_skipped")
        for line in paper.lines
        if line.is_row and line.head in heads and line.text != line.head and line not in cited
        if any(re.match(r"[<>]? ?\d", cell) for cell in line.cells[1:])
        and not column_role("results", line.first_cell)
    ]
    name = PurePosixPath(document.path).name
    return skipped if results else [Result(document, tuple(paper.lines[:1]), name, fault="no_results")]


def _number(document: Document, paper: DocumentText) -> str | None:
    title = paper.titled("report_title")
    return (serial_in(title.text) if title else None) or serial_in(PurePosixPath(document.path).stem)


def _replaced_by(paper: DocumentText) -> Iterator[tuple[str, SourceLine]]:
    for line in paper.lines:
        found = says("replaces", text := paper.with_next(line))
        if found and found.start() < len(line.text) and (number := serial_in(text[found.end() :][:50])):
            yield number, line


def _supersedes(
    newer: Document, older: Document, replacing: Sequence[tuple[Document, str, SourceLine]]
) -> bool:
    if newer is older or newer.site != older.site:
        return False
    if newer.date and older.date and newer.date != older.date:
        return newer.date > older.date
    # Revisions may share a number. With no dates to order them, neither replaces the other.
    return all(document is not older for document, _, _ in replacing)


def _set_aside(result: Result, replacement: tuple[Document, SourceLine] | None) -> Result:
    if replacement:
        newer, line = replacement
        why = message("measured.replaced", path=newer.path)
        return replace(result, state="replaced", context=(*result.context, line), explanation=(why,))
    if result.is_control:
        return replace(
            result,
            state="quality_control",
            flags=("control_violates",) * (result.state == "violates"),
            explanation=(message("measured.control"), *result.explanation),
        )
    return result


def _merged(results: Sequence[Result]) -> list[Result]:
    samples: dict[object, list[Result]] = defaultdict(list)
    for position, result in enumerate(results):
        key = tuple(result.keys.values())
        apart = None in key or result.fault or result.state in (*SET_ASIDE, "not_measured")
        samples[position if apart else key].append(result)
    return [result for sample in samples.values() for result in _of_one_sample(sample)]


def _of_one_sample(results: Sequence[Result]) -> list[Result]:
    kept: list[Result] = []
    # The laboratory's own report is the original, and a copy with a verdict tells more than one without.
    for result in sorted(results, key=lambda r: (r.state == "inconclusive", r.document.type != "lab_report")):
        at = next((at for at, first in enumerate(kept) if _is_copy(result, first)), None)
        if at is None:
            kept.append(result)
        else:
            note = message("measured.also_in", path=result.document.path)
            first = kept[at]
            kept[at] = replace(
                first, context=first.context + result.lines, explanation=(*first.explanation, note)
            )
    # Within one file, these are samples of different hours or depths.
    if len({result.document.id for result in kept}) < 2:
        return kept
    disagree = len({result.state for result in kept}) > 1
    values = "; ".join(f"{measurement(result)} ({result.document.path})" for result in kept)
    first, others = kept[0], [line for result in kept[1:] for line in result.lines]
    return [
        replace(
            first,
            state="inconclusive" if disagree else first.state,
            context=(*first.context, *others),
            flags=(*first.flags, "conflicting_values"),
            explanation=(*first.explanation, message("measured.conflict", values=values)),
        )
    ]


def _is_copy(result: Result, first: Result) -> bool:
    same_verdict = result.state in (first.state, "inconclusive")
    return result.document is not first.document and same_verdict and same_value(result, first)


def same_value(one: Result, other: Result) -> bool:
    first, second = measurement(one), measurement(other)
    return (one.value == other.value and one.unit == other.unit) or all(
        compare(first, f"{side} {second}").verdict is Verdict.COMPLIES for side in ("≤", "≥")
    )
