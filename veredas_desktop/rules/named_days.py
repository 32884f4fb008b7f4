"""Finds the days that a clause names: a date, a day of each month, or days of each year."""

import re
from calendar import monthrange
from datetime import date

from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.scanner import Scanner
from veredas_desktop.rules.terms import LAST, DayOfMonth, Every, InNextMonth, OnCalendar, OnDate, Term
from veredas_desktop.text.dates import dates_in

MONTHS = "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro".split()
_ORDINALS = {"primeiro": 1, "segundo": 2, "terceiro": 3, "quinto": 5, "decimo": 10, "decimo quinto": 15}
_ORDINALS |= {"vigesimo": 20, "ultimo": LAST, "final": LAST, "fim": LAST}

_MONTH = f"(?:{'|'.join(MONTHS)})"
_DAY = rf"(?:(?:dia )?\d\d?[o°]?|{'|'.join(sorted(_ORDINALS, reverse=True))})(?: dia)?(?: util)?"
_BY = r"(?:ate|em|n[ao]s?|todo)(?: [ao]s?)?(?: dias| meses de)?"
_DAY_OF_YEAR = rf"(?:(?:{_DAY} d[eo] )?(?:mes de )?{_MONTH}|(?:dia )?\d\d?/\d\d?(?![/\d]))"
_NEXT = r"(?:subsequente|seguinte)"
_DUE_ON = r"^(?:em|dia)?|(?:prazo|limite):|\b(?:ate(?: [ao])?(?: dia| data de)?|no dia|limite(?: de)?)"
_LEAP_YEAR = 2000


def take_dates(scanner: Scanner) -> list[Term]:
    """The date of a cited act is dropped. A date whose purpose is unclear is left where it is."""
    terms: list[Term] = []
    for start, end, day in dates_in(scanner.rest):
        if lead := scanner.follows(_DUE_ON, start):
            terms.append(OnDate(day))
            scanner.remove(lead.start(), end)
        elif scanner.follows(r"\d,? de|\bdatad[ao] de", start):
            scanner.remove(start, end)
    month_of_year = rf"(?:^|ate (?:o (?:final|fim) d[eo] )?(?:o )?(?:mes de )?)({_MONTH})(?: de |/)(20\d\d)"
    for match in scanner.take(month_of_year):
        year, month = int(match[2]), MONTHS.index(match[1]) + 1
        terms.append(OnDate(date(year, month, monthrange(year, month)[1])))
    return terms


def take_days(scanner: Scanner, *, recurs: bool) -> list[Term]:
    """`recurs` says that the clause gives a frequency, without which "até 31 de março" has no year."""
    terms: list[Term] = []
    yearly = (
        rf"(?:{_BY} |^|(?<=, )|(?<=\())(?P<days>{_DAY_OF_YEAR}(?:(?:,| e) (?:ate )?(?:o )?{_DAY_OF_YEAR})*)"
        rf"(?!(?: de |/)\d)(?P<each> de cada ano| de todos os anos)?(?P<next> do (?:ano|exercicio) {_NEXT})?"
    )
    for match in scanner.take(yearly):
        days = {_day_of_year(text, scanner.quote(match)) for text in re.findall(_DAY_OF_YEAR, match["days"])}
        in_order = tuple(sorted(days, key=lambda pair: (pair[0], pair[1].number)))
        if not (match["each"] or match[0].startswith("todo") or recurs):
            raise Doubt("clause.no_year", words=scanner.quote(match))
        terms.append(OnCalendar(in_order, skips_first_year=bool(match["next"])))
    monthly = (
        rf"{_BY} (?P<day>{_DAY})(?:(?P<each> de cada mes| de todos os meses)| do mes(?= {_NEXT}))"
        rf"(?P<next> {_NEXT}(?: ao(?: mes)?(?: vencido| de referencia)?)?)?|"
        r"(?:ate o|no|(?P<all>todo)) (?P<bare>dia \d\d?)(?![/.-]\d| d[eo] )"
    )
    for match in scanner.take(monthly):
        day = _day_of_month(match["day"] or match["bare"], scanner.quote(match))
        if match["next"] and not match["each"]:
            terms.append(InNextMonth(day))
        elif match["each"] or match["all"] or recurs:
            terms.append(_each_month(day, skips_first_month=bool(match["next"])))
        else:
            raise Doubt("clause.no_year", words=scanner.quote(match))
    return terms


def on_calendar(frequency: Every, days: Term) -> OnCalendar | None:
    """Joins "anualmente" to "até 31 de março", if the days come as often as the frequency says."""
    if isinstance(days, InNextMonth):
        days = _each_month(days.day, skips_first_month=True)
    return days if isinstance(days, OnCalendar) and len(days.days) * frequency.span.months == 12 else None


def _each_month(day: DayOfMonth, *, skips_first_month: bool) -> OnCalendar:
    return OnCalendar(tuple((month, day) for month in range(1, 13)), skips_first_month=skips_first_month)


def _day_of_year(text: str, quote: str) -> tuple[int, DayOfMonth]:
    if "/" in text:
        number, _, digits = text.partition("/")
        month, day = int(digits), _day_of_month(number, quote)
    else:
        month = MONTHS.index(text.rpartition(" ")[2]) + 1
        named = re.match(_DAY, text)
        day = _day_of_month(named[0], quote) if named else DayOfMonth(LAST)
    if not 1 <= month <= 12 or day.number > monthrange(_LEAP_YEAR, month)[1]:
        raise Doubt("clause.no_such_day", words=quote)
    return month, day


def _day_of_month(text: str, quote: str) -> DayOfMonth:
    digits = re.search(r"\d+", text)
    number = int(digits[0]) if digits else _ORDINALS[text.removesuffix(" util").removesuffix(" dia")]
    if number == 0 or number > 31:
        raise Doubt("clause.no_such_day", words=quote)
    return DayOfMonth(number, working=text.endswith("util"))
