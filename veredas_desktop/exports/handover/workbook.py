"""The register as an XLSX workbook: a summary, and a table each for licences, obligations and results."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from pathlib import Path

from veredas_desktop.domain.findings import FieldValue
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.register import ResultRow, Row
from veredas_desktop.evidence.values import typed_value
from veredas_desktop.exports.account import FACT_COLUMNS, fact_texts
from veredas_desktop.exports.cells import Value, typed, written_book
from veredas_desktop.exports.handover.contents import Handover, cautions
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.register_wording import LICENCE_COLUMNS, RESULT_COLUMNS, cell, heading
from veredas_desktop.i18n.wording import state_name

_LICENCES = (*LICENCE_COLUMNS, "flags", "path", "page")
_OBLIGATIONS = (
    *("site", "licence", "item", "text", "deadline", "state", "due", "delivered", "owner", "action"),
    *("verdict", "flags", "path", "page", "proof"),
)
_RESULTS = (*RESULT_COLUMNS, "flags", "path", "page", "cell")
_DECIMAL_POINT, _THOUSANDS = re.compile(r"\b0\.\d|\d\.(?!\d{3}\b)\d"), re.compile(r"-?[1-9]\d{0,2},\d{3}")
# The greatest widths in characters, where they are not the usual one.
_WIDTHS, _USUAL_WIDTH = {"text": 70, "flags": 50, "path": 50, "proof": 50, "action": 45}, 32


def write_workbook(
    handover: Handover, file: Path, words: Language, on_progress: OnProgress, cancel: CancelToken
) -> None:
    def titled(names: Sequence[str]) -> list[tuple[str, int]]:
        return [(heading(name, words), _WIDTHS.get(name, _USUAL_WIDTH)) for name in names]

    def values(row: Row, names: Sequence[str]) -> list[Value]:
        return [_value(row, name, words) for name in names]

    parts, title = handover.parts, handover.title("handover.workbook", words)
    banner = " · ".join(filter(None, (handover.stamp(words), title)))
    with written_book(file, words, banner, cancel, on_progress) as book:
        book.facts(words("workbook.summary"), _summary(handover, words))
        licences = (values(row, _LICENCES) for part in parts for row in part.view.licences)
        book.table(words("handover.licences"), titled(_LICENCES), licences)
        book.table(
            words("handover.obligations"),
            [*titled(_OBLIGATIONS), (words("handover.proof_page"), 8), (words("column.id"), _USUAL_WIDTH)],
            (
                [*values(row, _OBLIGATIONS), row.proof_page, row.id]
                for part in parts
                for row in part.view.obligations
            ),
        )
        results = (row for part in parts for row in _results(part.results, words, cancel))
        book.table(words("handover.results"), titled(_RESULTS), results)
        if facts := [fact for part in parts for fact in part.view.facts if fact.kind != "conclusion"]:
            widths = {"register_column.site": _USUAL_WIDTH, **FACT_COLUMNS, "column.when": 19}
            rows = ((fact.site, *fact_texts(fact, words), fact.at) for fact in facts)
            book.table(words("handover.facts"), [(words(code), most) for code, most in widths.items()], rows)
        if gaps := {doc: gap for part in parts for doc, gap in part.gaps(words).items()}:
            book.table(
                words("handover.gaps"), [*titled(["path"]), (words("column.reason"), 90)], gaps.values()
            )


def _summary(handover: Handover, words: Language) -> Iterator[tuple[str, Value]]:
    yield words("handover.workbook"), handover.scope(words)
    if handover.firm:
        yield words("handover.firm"), handover.firm
    yield words("paper.as_of"), handover.as_of
    yield words("paper.made"), handover.made
    yield from ((words("workbook.caution"), text) for text in cautions(handover.parts, words))
    for part in handover.parts:
        if written := part.view.conclusion(part.site):
            name = " · ".join(filter(None, (words("handover.conclusion"), part.site)))
            yield name, f"{written.value}\n{written.by}, {words.moment(written.at)}"


def _results(rows: Sequence[ResultRow], words: Language, cancel: CancelToken) -> Iterator[list[Value]]:
    """In a document that uses decimal points, "1,234" may be over a thousand, and so stays text."""
    pointed = {row.path for row in rows if _DECIMAL_POINT.search(f"{row.result} {row.limit}")}
    for row in rows:
        cancel.check()
        in_doubt = row.path in pointed or "notation_in_doubt" in row.flags
        yield [
            _figure(getattr(row, name), in_doubt) if name in ("result", "limit") else _value(row, name, words)
            for name in _RESULTS
        ]


def _value(row: Row, name: str, words: Language) -> Value:
    value = getattr(row, name)
    if isinstance(value, date | int):
        return value
    # The bare state can be filtered on. A supplied fact shows among the warnings.
    return state_name(value, words) if name == "state" else cell(row, name, words)


@lru_cache(maxsize=20_000)
def _figure(text: str, comma_in_doubt: bool) -> Value:
    if comma_in_doubt and _THOUSANDS.fullmatch(text):
        return text
    kind, value = typed_value(text)
    return typed(FieldValue(name="", kind=kind, text=text, value=value)) if kind == "number" else text
