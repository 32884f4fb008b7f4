"""Finds the period that a question asks about, in Portuguese or English."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from veredas_desktop.questions.phrase import Phrase, vocabulary, whole_words
from veredas_desktop.text.dates import MONTHS, dates_in
from veredas_desktop.text.numbers import NUMBER_WORDS, ORDINAL_WORDS, spelled_number

_DAY = timedelta(days=1)
# In months, or in days if negative.
_UNITS = {
    "dias?|days?": -1,
    "semanas?|weeks?": -7,
    "quinzenas?|fortnights?": -15,
    "mes|meses|months?": 1,
    "bimestres?": 2,
    "trimestres?|quarters?": 3,
    "semestres?|semesters?|half": 6,
    "anos?|years?": 12,
}
_UNIT = f"(?P<unit>{'|'.join(_UNITS)})"
_SPELLED = "(?:" + "|".join(NUMBER_WORDS) + ")"
_AMOUNT = rf"(?P<count>\d{{1,4}}|{_SPELLED}(?: e {_SPELLED})*)(?: \(\w[\w ]*\))? {_UNIT}"
_ORDINALS = ORDINAL_WORDS | {"first": 1, "second": 2, "third": 3, "fourth": 4}
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![/-]\d|[.,]\d)"
_OF_YEAR = rf"(?:(?: de | of |/| ){_YEAR}| (?:deste|desse|of this) (?:ano|year))?"
_ARTICLE = r"(?: (?:o|a|the))?(?: dia)?"
_END_OF = r"(?: (?:fim|final|end) (?:de|do|da|of(?: the)?))?"
_UNTIL = re.compile(rf"\b(?:ate|until|till|by|through|up to){_ARTICLE}{_END_OF} $")
_BEFORE = re.compile(rf"\b(?:antes d[eoa]|before|prior to){_ARTICLE}(?P<end>{_END_OF}) $")
_SINCE = re.compile(
    rf"\b(?:desde|a partir d[eoa]|since|from){_ARTICLE}(?: (?:inicio|comeco|start) (?:d[eoa]|of))? $"
)
_AFTER = re.compile(rf"\b(?:apos|depois d[eoa]|after){_ARTICLE} $")
_JOINS = re.compile(r" (?:e|a|ate|and|to|through|until)(?: o| the)? | ?[-–] ?")
# What shows four digits to be a quantity or a number, and no year.
_COMPARES = re.compile(
    r"(?:\b(?:acima|abaixo|mais|menos|cerca) de|\b(?:above|below|over|under|than|n[o.°]+)|\$) ?$"
)
_MEASURES = re.compile(
    r" ?(?:[kmu]?[gml][23]?|t|ha|nmp|ufc|ppm|reais|%|"
    r"(?:litr|liter|metr|meter|ton|quilo|hectare|unidade|unit|muda)\w*)(?!\w)"
)
_RANGE_OPENS = re.compile(r"\b(?:entre|between) $")
_END_OF_THIS = rf"(?:fim|final|end) (?:d[oa]|of the) {_UNIT}(?! (?:de|of) \d| que vem| passad)"


class Period(NamedTuple):
    """Both days are included. `words` are the question's own."""

    since: date | None = None
    until: date | None = None
    words: str = ""
    # "Em 30 dias" is a period only in a question about due dates. Elsewhere it may be a length of time.
    is_a_duration: bool = False


class _Stretch(NamedTuple):
    start: int
    end: int
    first: date
    last: date


def take_period(phrase: Phrase, today: date) -> tuple[Period, list[str]]:
    """Takes the period out of a question. Also gives the words of any further one, which is not applied."""
    periods = [*_rolling(phrase, today), *_named(phrase, today)]
    since, until = [p for p in periods if p.since], [p for p in periods if p.until]
    if len(periods) == 2 and len(since) == len(until) == 1:
        return Period(since[0].since, until[0].until, " ".join(period.words for period in periods)), []
    return (periods[0], [period.words for period in periods[1:]]) if periods else (Period(), [])


def _rolling(phrase: Phrase, today: date) -> Iterator[Period]:
    """Periods that are counted from today, such as "the next 90 days"."""
    # Each form, with the sides of today that its two ends lie on, and whether it may be a mere duration.
    forms = (
        (
            rf"(?:ha (?:mais de|more than)|(?:more than|over)(?= \w+ \w+ ago)) {_AMOUNT}(?: ago)?",
            None,
            -1,
            False,
        ),
        (rf"(?:em|in|daqui a) (?:mais de|more than|over) {_AMOUNT}", 1, None, True),
        (rf"(?:por |for |by )?(?:mais de|more than|over) {_AMOUNT}", None, -1, True),
        (rf"(?:ultim[oa]s|last|past|ha menos de) {_AMOUNT}", -1, 0, False),
        (rf"(?:proxim[oa]s|next|coming|daqui a) {_AMOUNT}", 0, 1, False),
        (rf"(?:dentro de|within|em ate|em|in) {_AMOUNT}", 0, 1, True),
        (rf"(?:ultim[oa]|the (?:last|past)) {_UNIT}", -1, 0, False),
    )
    for pattern, start, end, is_a_duration in forms:
        for match in phrase.take(pattern):
            text = match.groupdict().get("count") or "1"
            count = (
                int(text) if text.isdigit() else NUMBER_WORDS.get(text) or spelled_number(text.split()) or 1
            )
            since, until = (
                None if side is None else _shifted(today, side * count, _size(match)) for side in (start, end)
            )
            if not (since and until):
                # "More than" leaves the day itself out.
                since, until = since and since + _DAY, until and until - _DAY
            yield Period(since, until, phrase.typed(match), is_a_duration)


def _named(phrase: Phrase, today: date) -> Iterator[Period]:
    """Periods of the calendar, with the words before them that say which side of one is meant."""
    stretches = sorted(_stretches(phrase, today))
    while stretches:
        start, end, first, last = stretches.pop(0)
        before = phrase.folded[:start]
        since: date | None = first
        until: date | None = last
        joint = _JOINS.fullmatch(phrase.folded[end : stretches[0].start]) if stretches else None
        # "Em 2024 e 2026" is not "entre 2024 e 2026".
        skips = joint and joint[0].split()[0] in ("e", "and") and stretches[0].first != last + _DAY
        if joint and (not skips or _RANGE_OPENS.search(before)):
            _, joined, _, until = stretches.pop(0)
            if not re.search(r"\d{4}", phrase.folded[start:end]) and phrase.folded[start:end] in MONTHS:
                # In "de janeiro a março de 2025" the year belongs to both months.
                since = first.replace(year=until.year - (first.month > until.month))
            lead, end = _RANGE_OPENS.search(before), joined
        elif lead := _UNTIL.search(before):
            since = None
        elif lead := _BEFORE.search(before):
            since, until = (
                None,
                last if lead["end"] or re.match("fi|end", phrase.folded[start:]) else first - _DAY,
            )
        elif lead := _SINCE.search(before):
            until = None
        elif lead := _AFTER.search(before):
            since, until = last + _DAY, None
        start = lead.start() if lead else start
        phrase.remove(start, end)
        yield Period(since, until, phrase.text[start:end])


def _stretches(phrase: Phrase, today: date) -> Iterator[_Stretch]:
    for start, end, day in dates_in(phrase.left):
        phrase.remove(start, end)
        yield _Stretch(start, end, day, day)
    for pattern, days in (("hoje|today", 0), ("amanha|tomorrow", 1), ("ontem|yesterday", -1)):
        # "O que está vencido hoje?" gives the day of the question, and no period.
        if days or phrase.has(r"(?:vencem?|due|ate|until|by|de|from) (?:hoje|today)"):
            for match in phrase.take(pattern):
                yield _Stretch(*match.span(), today + days * _DAY, today + days * _DAY)
    for match in phrase.take("year[ -]to[ -]date|ytd|no ano ate (?:agora|hoje)"):
        yield _Stretch(*match.span(), today.replace(month=1, day=1), today)
    ordinal = rf"(?P<nth>[1-6](?:o|st|nd|rd|th|°)?|{'|'.join(_ORDINALS)}) "
    ordinal += "(?P<unit>bimestre|trimestre|semestre|quarter|half)"
    for match in [*phrase.take(ordinal + _OF_YEAR), *phrase.take(rf"q(?P<nth>[1-4]){_OF_YEAR}")]:
        size, nth = _size(match) if "unit" in match.groupdict() else 3, match["nth"]
        start_of_year = date(int(match["year"] or today.year), 1, 1)
        yield _whole(match, _shifted(start_of_year, (_ORDINALS.get(nth) or int(nth[0])) - 1, size), size)
    # "May" and "12/2019" may be a verb and a licence's number, unless a preposition leads.
    led = r"(?:(?<=in |by |em |de |of | e | a )|(?<=ate |and ))"
    month = rf"(?:(?!may [a-z]|marco (?:legal|regulat|zero))|{led})(?P<month>{'|'.join(MONTHS)}){_OF_YEAR}"
    for match in [*phrase.take(month), *phrase.take(rf"{led}(?P<month>0[1-9]|1[0-2])/(?P<year>20\d\d)")]:
        number = MONTHS.get(match["month"]) or int(match["month"])
        is_next_year = number < today.month and phrase.has(vocabulary()["patterns"]["looks_ahead"])
        yield _whole(match, date(int(match["year"] or today.year + bool(is_next_year)), number, 1), 1)
    for pattern, step in (
        (rf"(?:proxim[oa]|next) {_UNIT}", 1),
        (rf"{_UNIT} (?:que vem|seguinte)", 1),
        (rf"last {_UNIT}", -1),
        (rf"{_UNIT} (?:passad[oa]|anterior)", -1),
        (_END_OF_THIS, 0),
        (rf"(?:[nd]?es[st][ea]|this|current|corrente) {_UNIT}", 0),
    ):
        for match in phrase.take(pattern):
            yield _whole(match, _shifted(today, step, _size(match)), _size(match))
    for match in list(whole_words(rf"(?:(?:ano|year) (?:de )?)?(?<![/.,-]){_YEAR}").finditer(phrase.left)):
        if not _COMPARES.search(phrase.folded[: match.start()]) and not _MEASURES.match(
            phrase.folded, match.end()
        ):
            phrase.remove(*match.span())
            yield _whole(match, date(int(match["year"]), 1, 1), 12)


def _size(match: re.Match[str]) -> int:
    return next(size for pattern, size in _UNITS.items() if whole_words(pattern).fullmatch(match["unit"]))


def _shifted(day: date, count: int, size: int) -> date:
    if size < 0:
        return day + count * -size * _DAY
    year, month = divmod(day.year * 12 + day.month - 1 + count * size, 12)
    year = min(max(year, 2), 9998)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _whole(match: re.Match[str], day: date, size: int) -> _Stretch:
    """The week, month, quarter, half or year of the calendar that holds a day."""
    if size < 0:
        first = day - (day.weekday() if size < -1 else 0) * _DAY
    else:
        first = date(day.year, (day.month - 1) // size * size + 1, 1)
    return _Stretch(*match.span(), first, _shifted(first, 1, size) - _DAY)
