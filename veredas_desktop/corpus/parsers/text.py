"""Plain text and delimited values. In doubt a file stays plain text, which loses nothing."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions, from_pages
from veredas_desktop.corpus.parsers.markup import clean, unmarked
from veredas_desktop.corpus.parsers.sheets.workbook import Sheet
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.domain.pages import Page
from veredas_desktop.text.decoding import decode_text

# The comma comes last: between semicolons or tabs it is a decimal mark.
_DELIMITERS = ";\t|,"
_DECLARATION = re.compile(r'"?sep=(.)"?[;,\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_JSON_OR_XML = re.compile(r'\s*(?:[{\[]\s*["{\[]|<\?xml)')
_SAMPLE_CHARACTERS = 100_000
_LIST_MARKER = re.compile(r"\(?\w{1,4}[.)]|\d+(\.\d+)+\.|[-–•*]")
_VALUE = re.compile(r"[<>]?[-+]?[\d.,/:-]*\d")
# How exports keep Excel from dropping leading zeros.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_LONGEST_LABEL_WORDS = 8


def parse_text(data: bytes, options: ParseOptions) -> Extraction:
    limits.check_characters(len(data))
    text = unmarked(clean(decode_text(data)))
    warnings = ("undecoded_characters",) if "\ufffd" in text else ()
    if sheet := delimited_sheet(text):
        sheet.warnings.update(warnings)
        return from_pages("csv", [sheet.page(1)])
    pages = text.split("\f")
    # A form feed ends a page, so the last one starts none.
    if len(pages) > 1 and not pages[-1].strip():
        pages.pop()
    return from_pages(
        "text", (Page(number, _lines(page), warnings=warnings) for number, page in enumerate(pages, 1))
    )


def _lines(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def delimited_sheet(text: str) -> Sheet | None:
    csv.field_size_limit(limits.MAX_CHARACTERS)
    if declaration := _DECLARATION.match(text):
        text, delimiter = text[declaration.end() :], declaration[1]
    elif (
        "\f" in text
        or _JSON_OR_XML.match(text)
        or not (delimiter := _find_delimiter(text[:_SAMPLE_CHARACTERS]))
    ):
        return None
    sheet = Sheet("CSV")
    for row, values in enumerate(_records(text, delimiter), 1):
        for column, value in enumerate(values, 1):
            literal = _TEXT_FORMULA.fullmatch(value) if value.startswith("=") else None
            sheet.put(row, column, literal[1] if literal else value)
    return sheet


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    """A stray quotation mark spoils its own line only, where `csv` would let it swallow the rest."""
    lines = io.StringIO(text, newline=None).readlines()
    position = width = 0
    while position < len(lines):
        rest = (lines[index] for index in range(position, len(lines)))
        records = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        start = position
        try:
            for record in records:
                # A second stray mark closes the first. A cell's own lines would not each be a whole row.
                spanned = lines[position : start + records.line_num]
                if (
                    len(spanned) > 1
                    and width > 2
                    and all(line.count(delimiter) == width - 1 for line in spanned)
                ):
                    raise csv.Error
                position, width = start + records.line_num, len(record) or width
                yield record
        except csv.Error:
            yield [_unquoted(value) for value in lines[position].rstrip("\n").split(delimiter)]
            position += 1


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' else value


def _find_delimiter(sample: str) -> str:
    return next((mark for mark in _DELIMITERS if mark in sample and _is_table(sample, mark)), "")


def _is_table(sample: str, delimiter: str) -> bool:
    records = [record for record in _records(sample, delimiter) if any(map(str.strip, record))]
    split = [record for record in records if sum(1 for value in record if value.strip()) > 1]
    if len(split) < 2:
        return False
    width, regular = Counter(map(len, split)).most_common(1)[0]
    head = next(record for record in split if len(record) >= width)
    body = records[records.index(head) :]
    # Titles above and notes below are usual, but most of the file must be the table.
    if len(split) < 0.4 * len(records) or sum(len(record) > 1 for record in body) < 0.6 * len(body):
        return False
    if regular < (0.7 if delimiter == "," else 0.3) * len(split) or not _could_be_head(head, delimiter):
        return False
    return _is_tight(sample, delimiter) or (regular == len(split) > 2 and _has_value_column(split[1:]))


def _could_be_head(record: list[str], delimiter: str) -> bool:
    values = [value.strip() for value in record if value.strip()]
    if len(values) == 2 and _LIST_MARKER.fullmatch(values[0]):
        return False
    if delimiter == "," and all(a[-1].isdigit() and b[0].isdigit() for a, b in pairwise(values)):
        return False
    sentences = sum(len(value.split()) > _LONGEST_LABEL_WORDS for value in values)
    return sentences < len(values) / 2


def _is_tight(sample: str, delimiter: str) -> bool:
    """Prose puts a space or a line break after its punctuation; programs do not."""
    unquoted = re.sub(r'"[^"]*"', '""', sample)
    mark = re.escape(delimiter)
    return len(re.findall(mark + r"\S", unquoted)) > len(re.findall(mark + " ", unquoted))


def _has_value_column(records: list[list[str]]) -> bool:
    return any(
        all(_VALUE.fullmatch(value.strip()) for value in column) for column in zip(*records, strict=True)
    )
