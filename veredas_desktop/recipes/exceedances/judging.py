"""Turns records into judged results, counts each sample once, and adds a row for what went unread."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.exceedances.results import PointNames, Result, ResultMaker
from veredas_desktop.recipes.exceedances.verdicts import Limits, measurement
from veredas_desktop.recipes.tables.classes import water_classes
from veredas_desktop.recipes.tables.names import named, parameter_key
from veredas_desktop.recipes.tables.reading import TableItem
from veredas_desktop.recipes.tables.table import Marks
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts, SourceLine
from veredas_desktop.recipes.vocabulary import says, serial_in
from veredas_desktop.rules.limits import Verdict, compare
from veredas_desktop.rules.numbers import DecimalMark

LAB_TYPES = ("lab_report", "lab_sheet")
_FEW = 20
SET_ASIDE = ("quality_control", "replaced")


class Judged(NamedTuple):
    """One document's results, each judged by itself."""

    document: Document
    results: list[Result]
    # Its number as a report, and the numbers of the reports that it says it replaces.
    number: str | None
    replaces: list[tuple[str, SourceLine]]


def judge_results(case: Casefile, records: Sequence[Item]) -> list[Result]:
    return reconciled(list(judge_documents(case, records)))


def judge_documents(case: Casefile, records: Sequence[Item]) -> Iterator[Judged]:
    texts, by_doc = DocumentTexts(case), defaultdict(list)
    for record in records:
        by_doc[record.doc].append(record)
    limits = Limits(case.plan.limits, water_classes(case.store))
    for entry in case.coverage.selected:
        document = case.documents[entry.doc]
        if by_doc[entry.doc] or (document.type in LAB_TYPES and entry.outcome is Outcome.READ):
            text = texts.of(entry.doc)
            results = list(_results_of(case, document, text, by_doc[entry.doc], limits))
            yield Judged(document, results, _number(document, text), list(_replaced_by(text)))


def reconciled(judged: Sequence[Judged]) -> list[Result]:
    """Sets aside the reports that others replace, and counts each sample once."""
    replacing = [(each.document, number, line) for each in judged for number, line in each.replaces]
    replaced = {
        older.document.id: (newer, line)
        for newer, number, line in replacing
        for older in judged
        if older.number == number and _supersedes(newer, older.document, replacing)
    }
    return _merged([_set_aside(r, replaced.get(each.document.id)) for each in judged for r in each.results])


def _results_of(
    case: Casefile, document: Document, text: DocumentText, records: Sequence[Item], limits: Limits
) -> Iterator[Result]:
    cancel, names = case.sources.cancel, PointNames(case.plan.facts)
    maker, in_tables, by_model = ResultMaker(document, text), [], []
    for record in records:
        cancel.check()
        if isinstance(record, TableItem):
            in_tables.append(names.applied_to(maker.of_table(record)))
        else:
            by_model.append(names.applied_to(maker.of_record(record)))
    # A column map that was confirmed after the model read the page gives its rows to code.
    taken = {result.lines[0].place for result in in_tables}
    by_model = [result for result in by_model if not (result.lines and result.lines[0].place in taken)]
    own = sorted(
        [*in_tables, *_once_each(by_model)], key=lambda result: [line.place for line in result.lines]
    )
    ph: dict[object, list[Result]] = defaultdict(list)
    for result in own:
        if parameter_key(result.parameter) == "ph" and result.date and not result.fault:
            ph[result.point, result.date].append(result)
    for result in (*own, *_missed(document, text, own)):
        cancel.check()
        yield limits.judged(result, ph.get((result.point, result.date), ()))


def _once_each(results: Sequence[Result]) -> list[Result]:
    """A reply may give one result twice, in other words or once wrongly."""
    kept: dict[object, Result] = {}
    for result in sorted(results, key=lambda result: bool(result.fault)):
        figure = re.sub(r"[^\d,.<>]", "", result.value.split("/")[0])
        repeats = (result.lines, figure) in kept and result.fault
        if not repeats:
            kept.setdefault((result.lines, figure, *result.keys.values()), result)
            kept.setdefault((result.lines, figure), result)
    return list(dict.fromkeys(kept.values()))


def _missed(document: Document, paper: DocumentText, results: Sequence[Result]) -> list[Result]:
    """Rows with figures that gave no result, in a table whose other rows did; or a report that gave none."""
    cited = {line.place for result in results for line in (*result.lines, *result.context)}
    rows = [
        (result.lines[0].head, result.step) for result in results if result.lines and result.lines[0].is_row
    ]
    # Code accounts for every cell of the tables that it reads.
    heads = {head for head, step in rows if step} - {head for head, step in rows if not step}
    skipped = [
        Result(document, (line,), line.text, fault="result_skipped")
        for line in (paper.lines if heads else ())
        if line.is_row and line.head in heads and line.text != line.head and line.place not in cited
        if any(re.match(r"[<>]? ?\d", cell) for cell in line.cells[1:])
        and not named("results", line.first_cell)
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
    if len({result.document.id for result in results}) < 2:
        return list(results)
    kept: list[Result] = []
    # By value, so that hundreds of readings in a day are not each compared with all the others.
    alike: dict[object, list[int]] = defaultdict(list)
    # The laboratory's own report is the original, and a copy with a verdict tells more than one without.
    for result in sorted(results, key=lambda r: (r.state == "inconclusive", r.document.type != "lab_report")):
        candidates = range(len(kept)) if len(kept) < _FEW else alike[result.value][-_FEW:]
        at = next((at for at in candidates if _is_copy(result, kept[at])), None)
        if at is None:
            alike[result.value].append(len(kept))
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


def _only(marks: Marks) -> DecimalMark | None:
    return marks[0] if len(marks) == 1 else None


def same_value(one: Result, other: Result) -> bool:
    first, second = measurement(one), measurement(other)
    marks = (_only(one.marks), _only(other.marks))
    return ((one.value, one.unit, one.figure) == (other.value, other.unit, other.figure)) or all(
        compare(first, f"{side} {second}", own_marks=marks).verdict is Verdict.COMPLIES for side in ("≤", "≥")
    )
