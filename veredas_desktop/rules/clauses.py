"""Reads a Portuguese deadline clause into a term. Timing that it cannot account for makes it unclear."""

import re

from veredas_desktop.domain.messages import message
from veredas_desktop.rules import events, periods
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.number_words import with_digits
from veredas_desktop.rules.scanner import TAKEN, Scanner, tidy
from veredas_desktop.rules.terms import (
    After,
    Clause,
    Continuous,
    EventKind,
    Every,
    InNextMonth,
    OnCalendar,
    OnEvent,
    StartEvent,
    Term,
    Unclear,
)
from veredas_desktop.text.numbers import PORTUGUESE_NUMBERS

_LONGEST_CLAUSE = 2000

_IF_NEEDED = r"(?:quando|sempre que|se|caso) (?:for |seja )?(?:necessari[ao]s?|couber|aplicavel|cabivel)"
# Each of these leaves open a date that the rest of the clause seems to fix.
_HEDGES = (
    r"preferencialmente|de preferencia|se possivel|aproximadamente|cerca de|em torno de|estimad[ao] em|"
    r"salvo|exceto|o que (?:ocorrer|vier|acontecer|for) \w+|ou (?:conforme|a criterio|de acordo|outr[ao])|"
    rf"{_IF_NEEDED}|(?:quando|sempre que|assim que|se|caso) (?:for |seja )?possivel|"
    r"(?:prorrogad|suspens|revogad|excluid|cancelad|dispensad)[ao]s?|"
    r"(?:nao|nunca) (?:antes|se aplica|sera|e|ha|precisa)"
)
# Dictionaries give these both as "twice in" and as "once in two".
_TWO_MEANINGS = r"(?:bi|tri)-?(?:anua|mensa)(?:l|is|lmente)"
_ELSEWHERE = (
    r"(?:conforme|segundo|de acordo com|seguir|observar|n[ao]s?) (?:\w+ ){0,3}?(?:cronogramas?|prazos)|"
    r"a (?:ser )?(?:definir|combinar|definid[ao]|estabelecid[ao])|a criterio"
)
_REPORTED_PERIOD = r"(?:d[ao]|ao|no) (?:ano|mes|semestre|trimestre|exercicio)(?: civil)? anterior"
_TIMING = (
    r"\d*(?:horas?|dias?|semanas?|quinzenas?|mes|meses|(?:bi|tri|quadri|se)mestres?|anos?)|uteis|corridos|"
    rf"vezes|vencimento|{'|'.join(periods.MONTHS)}|\d\d?[/.-]\d\d?[/.-]\d+|"
    r"(?:em|ate|desde) 20\d\d|20\d\d [ae] 20\d\d|feiras?|[an]s (?:segunda|terca|quarta|quinta|sexta)s"
)
_SEASON = r"(?:periodos?|estac\w+|epocas?|e) (?:de |das? )?"
_RAINS = rf"chuvos[ao]s?|{_SEASON}(?:chuvas?|(?<=das )aguas)"
_DROUGHT = rf"{_SEASON}sec[ao]s?|estiagem"
_SEVERAL = "|".join(word for word, number in PORTUGUESE_NUMBERS.items() if number > 1)
_SO_MANY_ROUNDS = rf"(?:\d+|{_SEVERAL}) (?:campanhas|coletas|relatorios)"


def parse_clause(text: str) -> Clause:
    try:
        if len(text) > _LONGEST_CLAUSE:
            raise Doubt("clause.too_long")
        return _read(Scanner(with_digits(tidy(text))))
    except Doubt as doubt:
        return Clause(Unclear(doubt.message))


def _read(scanner: Scanner) -> Clause:
    remarks = tuple(message("clause.extensible", words=words) for words in periods.take_extensions(scanner))
    need = scanner.find(rf"^{_IF_NEEDED}(?: {events.NAME})?(?=[.;]?$)")
    if need and not scanner.find(_TIMING):
        return Clause(OnEvent(scanner.quote(need)))
    _refuse(scanner, _TWO_MEANINGS, "clause.two_meanings")
    _refuse(scanner, _HEDGES, "clause.hedged")
    scanner.take(_REPORTED_PERIOD)
    durations = periods.take_durations(scanner)
    terms = _take_terms(scanner)
    # An event's name must not swallow timing, as "após o primeiro semestre" would. It may hold a whole date.
    unread = scanner.find(_TIMING)
    starts = events.take_start_events(scanner)
    if unread and (scanner.find(_TIMING) or not any(event.day for event in starts)):
        raise Doubt("clause.not_understood", words=scanner.around(unread))
    phases, moments = events.take_phases(scanner), events.take_moments(scanner)
    conditions = events.take_conditions(scanner)
    if len(terms) > 1 or len(durations) > 1 or len({(start.kind, start.day) for start in starts}) > 1:
        raise Doubt("clause.several")
    start = _start_event(starts, conditions)
    if not terms:
        # What lasts only if something happens is still waiting for it.
        lasting = [] if conditions else phases + [words for _, words in durations]
        term = _undated(scanner, start, moments, lasting)
        return Clause(term, start, remarks=remarks)
    if isinstance(terms[0], Every | OnCalendar):
        if any(not moment.lower().startswith("at") for moment in moments):
            raise Doubt("clause.several")
        remarks += tuple(message("clause.only_while", words=words) for words in phases + moments)
        return Clause(terms[0], start, durations[0][0] if durations else None, remarks)
    counts_from_start = isinstance(terms[0], After | InNextMonth | OnEvent)
    if moments or phases or durations or (start and not counts_from_start):
        raise Doubt("clause.several")
    return Clause(terms[0], start, remarks=remarks)


def _refuse(scanner: Scanner, pattern: str, code: str) -> None:
    if match := scanner.find(pattern):
        raise Doubt(code, words=scanner.quote(match))


def _check_regular(scanner: Scanner) -> None:
    """A recurrence that keeps to one season, or stops after so many rounds, is not the regular series."""
    _refuse(scanner, _SO_MANY_ROUNDS, "clause.not_understood")
    if not (scanner.find(_RAINS) and scanner.find(_DROUGHT)):
        _refuse(scanner, f"{_RAINS}|{_DROUGHT}", "clause.not_understood")


def _take_terms(scanner: Scanner) -> list[Term]:
    dates = periods.take_dates(scanner)
    frequencies = periods.take_frequencies(scanner)
    days = periods.take_days(scanner, recurs=bool(frequencies))
    recurring: list[Term] = [*frequencies, *days]
    if len(frequencies) == len(days) == 1:
        if not (joined := periods.on_calendar(frequencies[0], days[0])):
            raise Doubt("clause.days_and_frequency")
        recurring = [joined]
    terms = list(dict.fromkeys([*dates, *recurring, *periods.take_deadlines(scanner)]))
    if re.search(f"{TAKEN},? ou ", scanner.rest):
        raise Doubt("clause.several")
    if not terms:
        _refuse(scanner, _ELSEWHERE, "clause.elsewhere")
    elif recurring:
        _check_regular(scanner)
    return terms


def _start_event(starts: list[StartEvent], conditions: list[str]) -> StartEvent | None:
    if not starts:
        return StartEvent(EventKind.OTHER, conditions[0]) if conditions else None
    if len(starts) > 1 and starts[0].kind is EventKind.OTHER:
        raise Doubt("clause.several")
    if conditions and starts[0].kind is not EventKind.OTHER:
        raise Doubt("clause.hedged", words=conditions[0])
    return starts[0]


def _undated(scanner: Scanner, start: StartEvent | None, moments: list[str], phases: list[str]) -> Term:
    """The term of a clause that gives no length of time and no day."""
    if moments and phases:
        raise Doubt("clause.several")
    if moments:
        return OnEvent("; ".join(moments))
    lasting = phases or [scanner.quote(match) for match in scanner.take(events.CONSTANTLY)]
    if lasting:
        return Continuous(lasting[0])
    if start is None:
        raise Doubt("clause.no_deadline")
    if start.kind is not EventKind.OTHER or start.day or "conta" in start.words.lower()[:8]:
        raise Doubt("clause.only_a_start", words=start.words)
    return OnEvent(start.words)
