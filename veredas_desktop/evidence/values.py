"""Checks that a value which a model gave really stands in the lines that it cited."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from veredas_desktop.evidence.tokens import (
    COMPARISON_SIGNS,
    NEGATIONS,
    Kind,
    Range,
    Stream,
    Token,
    tokenize,
    without_accents,
)
from veredas_desktop.text.dates import FoundDate, dates_in

# "no" is left out: in Portuguese it only means "in the".
_PRECEDING_NEGATIONS = NEGATIONS - {"no"}
# 1.234 is left out: it could be a thousand, or one and a bit.
_PLAIN_NUMBER = re.compile(r"-?(\d+|\d{1,3}(\.\d{3})+,\d+|\d+,\d+|0\.\d+|\d+\.(\d{1,2}|\d{4,}))")


def value_flag(value: str, lines: str) -> str | None:
    """None if the value stands in the lines, whole; otherwise the code of what is wrong."""
    cited = Stream(tokenize(lines), accents=False)
    places = list(cited.find(Stream(tokenize(value.strip(" .;")), accents=False)))
    if places:
        return "qualifier_omitted" if all(lacks_qualifier(cited.tokens, place) for place in places) else None
    kind, typed = typed_value(value)
    same_date = kind == "date" and any(found.date.isoformat() == typed for found in dates_in(lines))
    return None if same_date else "value_not_in_lines"


def has_foreign_number(wording: str, lines: str) -> bool:
    """For a model's own words, which may differ from the page in all but their numbers."""
    return not _numbers(wording) <= _numbers(lines)


def foreign_numbers(wording: str, lines: str) -> list[str]:
    """The dates and numbers of a model's own words that the lines lack, as it wrote them.

    A date must be there as the same day, in any form. Its parts do not vouch for other numbers, but its year
    does.
    """
    days = dates_in(lines)
    numbers = _numbers(_without(lines, days)) | {str(day.date.year) for day in days}
    known = {day.date for day in days}
    said = dates_in(wording)
    foreign = [(day.start, wording[day.start : day.end]) for day in said if day.date not in known]
    for token in tokenize(_without(wording, said)):
        if token.kind is Kind.NUMBER and token.key.lstrip("0") not in numbers:
            foreign.append((token.start, wording[token.start : token.end]))
    return list(dict.fromkeys(text for _, text in sorted(foreign)))


def _without(text: str, dates: Sequence[FoundDate]) -> str:
    for day in dates:
        text = text[: day.start] + " " * (day.end - day.start) + text[day.end :]
    return text


@lru_cache(maxsize=4096)
def typed_value(text: str) -> tuple[Literal["text", "date", "number"], str | None]:
    """Only a value that is nothing but a date or a number gets that type."""
    text = text.strip(" .")
    dates = dates_in(text)
    if dates and (dates[0].start, dates[0].end) == (0, len(text)):
        return "date", dates[0].date.isoformat()
    if _PLAIN_NUMBER.fullmatch(text):
        return "number", str(Decimal(text.replace(".", "").replace(",", ".") if "," in text else text))
    return "text", None


def lacks_qualifier(tokens: Sequence[Token], place: Range) -> bool:
    """True where the words are on the page, but cut from a negation, a sign or the rest of their unit."""
    first, last = place
    if _cuts_a_number(tokens, place):
        return True
    if first > 0:
        before, opening = tokens[first - 1], tokens[first]
        if without_accents(before.key) in _PRECEDING_NEGATIONS:
            return True
        if before.key in COMPARISON_SIGNS - {"="} and opening.kind is not Kind.SIGN:
            return True
        if before.key == "=" and first > 1 and tokens[first - 2].key in "<>":
            return True
        stands_apart = first < 2 or not tokens[first - 2].touches(before)
        if before.key == "-" and opening.kind is Kind.NUMBER and before.touches(opening) and stands_apart:
            return True
    if last + 1 < len(tokens) and tokens[last].key == "/" and tokens[last - 1].touches(tokens[last]):
        return any(token.kind is Kind.NUMBER for token in tokens[max(first, last - 2) : last])
    return False


def _cuts_a_number(tokens: Sequence[Token], place: Range) -> bool:
    """As in 500 out of "1 500", 01/2024 out of "10/01/2024", or 90 dias out of "90 dias úteis"."""
    first, last = place
    before, opening = tokens[max(first - 2, 0) : first], tokens[first]
    if before and opening.kind is Kind.NUMBER:
        previous = before[-1]
        is_thousands = previous.key.isdigit() and len(previous.key) <= 3 and re.match(r"\d{3}\b", opening.key)
        if is_thousands and (previous.page, previous.end + 1) == (opening.page, opening.start):
            return True
        if previous.key == "/" and before[0].kind is Kind.NUMBER and previous.touches(opening):
            return True
    return (
        last < len(tokens) and tokens[last - 1].key == "dias" and without_accents(tokens[last].key) == "uteis"
    )


def _numbers(text: str) -> set[str]:
    return {token.key.lstrip("0") for token in tokenize(text) if token.kind is Kind.NUMBER}
