"""Finds the days that a clause names, and its lengths of time: deadlines, frequencies and durations."""

import re
from calendar import monthrange
from datetime import date

from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.events import EXPIRY, HAPPENING, LICENCE_RENEWAL, NAME, OF, OTHER_PAPERS
from veredas_desktop.rules.scanner import Scanner
from veredas_desktop.rules.terms import (
    LAST,
    After,
    DayOfMonth,
    Every,
    FromExpiry,
    InNextMonth,
    OnCalendar,
    OnDate,
    OnEvent,
    Span,
    Term,
    TimeUnit,
)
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


_SPAN = (
    r"(?<!\d[.,/-])(?P<count>\d\.\d{3}|\d{1,4})(?:[o°](?= dia\b))? ?"
    r"(?P<unit>horas?|hs?|dias?|semanas?|meses|mes|anos?)"
    r"(?:(?<=ano) e (?P<half>meio)|(?:(?<=ano)|(?<=anos)) e (?P<months>\d\d?) mes(?:es)?|"
    r"(?:(?<=dia)|(?<=dias)) \(?(?:(?P<working>uteis|util)|corridos?|consecutivos?)\)?)?"
)
_UNITS = {"h": TimeUnit.HOURS, "d": TimeUnit.DAYS, "m": TimeUnit.MONTHS, "a": TimeUnit.YEARS}

_PERIODS = {
    "diariamente|diari[ao]s?(?! oficia| de | d[ao] )": ("dia", Span(1, TimeUnit.DAYS)),
    "semana(?:l|is|lmente)": ("semana", Span(7, TimeUnit.DAYS)),
    "quinzena(?:l|is|lmente)": ("quinzena", Span(15, TimeUnit.DAYS)),
    "mensa(?:l|is|lmente)": ("mes", Span(1, TimeUnit.MONTHS)),
    "bimestra(?:l|is|lmente)": ("bimestre", Span(2, TimeUnit.MONTHS)),
    "trimestra(?:l|is|lmente)": ("trimestre", Span(3, TimeUnit.MONTHS)),
    "quadrimestra(?:l|is|lmente)": ("quadrimestre", Span(4, TimeUnit.MONTHS)),
    "semestra(?:l|is|lmente)": ("semestre", Span(6, TimeUnit.MONTHS)),
    "anua(?:l|is|lmente)": ("ano", Span(1, TimeUnit.YEARS)),
    "biena(?:l|is|lmente)": ("bienio", Span(2, TimeUnit.YEARS)),
    "triena(?:l|is|lmente)": ("trienio", Span(3, TimeUnit.YEARS)),
    "quadriena(?:l|is|lmente)": ("quadrienio", Span(4, TimeUnit.YEARS)),
    "quinquena(?:l|is|lmente)": ("quinquenio", Span(5, TimeUnit.YEARS)),
}

_AT_LEAST = r"(?:no minimo|pelo menos|ao menos)"
_WITHIN = (
    r"^|[,;:.(|]|(?<!\d )(?<!\d)[-–—]|\b(?:em|ate|ate o|dentro de|no maximo|maximo de|primeiros|prazo|"
    r"nao superior a|prazo (?:\w+ e )?(?:maximo |improrrogavel |final |limite |total )?(?:e |sera )?de|"
    r"prazo (?:maximo|final|limite))"
)
# A range, or one number that OCR split in two.
_ANOTHER_NUMBER = r"\d(?: ?(?:[-–—/+]|a|e|ou|ate))?"
# Before a length of time, these make it an earliest date, an estimate or an addition.
_NOT_A_LIMIT = (
    rf"\b(?:apos|depois de|partir de|decorrid[ao]s|{_AT_LEAST},?|minimo de|mais|mais de|cerca de|superior a|"
    r"aproximadamente|ultim[ao]s)|" + _ANOTHER_NUMBER
)
_NOTICE = rf"\bantecedencia(?: minima)?(?: de)?,?(?: {_AT_LEAST},?)?"
_BEFORE = r",? (?:antes|anterior(?:es)?|(?:de|com) antecedencia(?: minima)?|que antecedem?)"
_OF_OR_TO = rf" (?:{OF}|(?:em relacao )?ao?|o)"


def take_frequencies(scanner: Scanner) -> list[Every]:
    found = scanner.take(
        rf"(?:(?:1 vez )?a cada|(?:periodicidade|frequencia|intervalos?)(?: minima| maximos?)? de|"
        rf"de (?P<again>\d+) em(?= (?P=again) )) {_SPAN}"
    )
    spans = [_span(match, scanner) for match in found]
    for adverb, (noun, span) in _PERIODS.items():
        each = rf"(?:1 vez (?:por|ao|a cada)|(?:a|em) cada|tod[ao]s?(?: [ao]s)?) {noun}(?:e?s)?"
        # "Todo dia 15" and "todo mês de março" name days, and are neither daily nor monthly.
        each += rf"(?! \d| de (?:{'|'.join(MONTHS)}))"
        if scanner.take(f"{adverb}|{each}"):
            spans.append(span)
    # "Anualmente (a cada 12 meses)" says one thing.
    return [Every(span) for span in {span.months or span: span for span in spans}.values()]


def take_durations(scanner: Scanner) -> list[tuple[Span, str]]:
    """Such as "por 2 anos": how long an obligation lasts, not when it is due."""
    lead = (
        rf"(?:por|durante|ao longo de|pelo|(?:durante os|pelos) primeiros),?(?: {_AT_LEAST},?)?"
        r"(?: (?:um |o )?(?:periodo|prazo)(?: minimo)? de)?"
    )
    return [(_span(match, scanner), scanner.quote(match)) for match in scanner.take(f"{lead} {_SPAN}")]


def take_extensions(scanner: Scanner) -> list[str]:
    """An extension that may be granted moves no date until it is."""
    pattern = rf"(?:prorrogave(?:l|is)|podendo ser prorrogad[ao]s?)(?:,? (?:1 vez|por|uma|ate|em) {NAME})*"
    return [scanner.quote(match) for match in scanner.take(pattern)]


def take_deadlines(scanner: Scanner) -> list[Term]:
    """A length of time whose purpose is unclear is left where it is."""
    terms: list[Term] = []
    for match in scanner.matches(_SPAN):
        if found := _counted_back(match, scanner) or _counted_forward(match, scanner):
            term, end = found
            scanner.remove(match.start(), match.end() + end)
            terms.append(term)
    for match in scanner.take(rf"(?:ate|antes {OF}|n[ao]|ao) {EXPIRY}"):
        terms.append(FromExpiry(None) if _is_the_licences(match, scanner) else OnEvent(scanner.quote(match)))
    return terms


def _is_the_licences(expiry: re.Match[str], scanner: Scanner) -> bool:
    return bool(expiry["licence"]) or not scanner.find(OTHER_PAPERS)


def _counted_back(match: re.Match[str], scanner: Scanner) -> tuple[Term, int] | None:
    """The term, and how many characters after the span belong to it."""
    tail = scanner.rest[match.end() :]
    before, notice = re.match(_BEFORE, tail), scanner.follows(_NOTICE, match.start())
    if not (before or notice) or scanner.follows(_ANOTHER_NUMBER, match.start()):
        return None
    end = before.end() if before else 0
    link = rf",?(?:{_OF_OR_TO}|(?: contados| a contar) {OF}) "
    if (expiry := re.match(link + EXPIRY, tail[end:])) and _is_the_licences(expiry, scanner):
        return FromExpiry(_span(match, scanner)), end + expiry.end()
    if event := re.match(link + NAME, tail[end:]):
        end += event.end()
    elif scanner.find(LICENCE_RENEWAL) and not scanner.find(OTHER_PAPERS):
        return FromExpiry(_span(match, scanner)), end
    return OnEvent(scanner.text[notice.start() if notice else match.start() : match.end() + end]), end


def _counted_forward(match: re.Match[str], scanner: Scanner) -> tuple[Term, int] | None:
    tail = scanner.rest[match.end() :]
    within = scanner.follows(_WITHIN, match.start())
    excluded = scanner.follows(_NOT_A_LIMIT, match.start())
    if excluded and not scanner.follows(r"\bnao superior a", match.start()):
        return None
    link = rf",? (?:apos|(?:depois|a partir|a contar|contados?|contados? a partir) {OF})"
    if (expiry := re.match(rf"{link} {EXPIRY}", tail)) and _is_the_licences(expiry, scanner):
        return FromExpiry(_span(match, scanner), backwards=False), expiry.end()
    # "60 dias do vencimento" does not say on which side, and "6 meses de dados" is no deadline.
    if re.match(rf" {OF} (?!prazo\b|{HAPPENING})| {OF} {EXPIRY}", tail):
        return None
    return (After(_span(match, scanner)), 0) if within or re.match(link, tail) else None


def _span(match: re.Match[str], scanner: Scanner) -> Span:
    count = int(match["count"].replace(".", ""))
    if count == 0:
        raise Doubt("clause.not_understood", words=scanner.quote(match))
    if match["half"] or match["months"]:
        return Span(12 * count + int(match["months"] or 6), TimeUnit.MONTHS)
    if match["unit"].startswith("semana"):
        return Span(7 * count, TimeUnit.DAYS)
    return Span(count, TimeUnit.WORKING_DAYS if match["working"] else _UNITS[match["unit"][0]])
