"""What must hold of both calculators, whatever the figures and the wording."""

from datetime import date, timedelta
from decimal import Decimal

import holidays
import numpy
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.i18n.language import Language, catalogue
from veredas_desktop.rules.deadlines import deadline
from veredas_desktop.rules.limits import compare

pytestmark = pytest.mark.slow

HOLIDAYS = list(holidays.country_holidays("BR", years=range(2000, 2060)))
SPELLED = {5: "cinco", 15: "quinze", 21: "vinte e um", 100: "cem", 365: "trezentos e sessenta e cinco"}
CLAUSE_WORDS = (
    "30|0|9999|trinta|e|(dez)|dias|úteis|meses|ano|horas|semanas|antes do|vencimento|após|a emissão|até|"
    "o dia|31|de março|31/02|05/06/2025|de cada mês|do mês seguinte|último dia útil|anualmente|a cada|por|"
    "durante|com antecedência de|todo|,|ﬁm|½|\0|\u0301|\ud800"
)
MEASURE_WORDS = (
    "1|0|0,5|1.000|1,000|-|<|>=|±|x 10|³|e99|LQ|ND|(|)|mg/L|µg|/|NMP/100 mL|%|°C|a|e|entre|mín.|ausente|٣"
)

days = st.dates(date(2001, 1, 1), date(2040, 12, 31))
counts = st.integers(1, 400)
amounts = st.decimals(Decimal("0.0001"), 10**6, places=4)


def jumbles(words, most):
    return st.lists(st.sampled_from(words.split("|")), max_size=most).map(" ".join) | st.text(max_size=20)


def brazilian(amount):
    return Language("pt").number(amount, 4)


def is_worded(explanation):
    return explanation and all(
        step.code in catalogue() and Language(code).say(step) for step in explanation for code in ("en", "pt")
    )


@given(days, counts)
def test_days_and_working_days_agree_with_numpy(start, count):
    rolled = numpy.busday_offset(start + timedelta(count), 0, roll="forward", holidays=HOLIDAYS)
    assert deadline(f"{count} dias", start).due == (rolled.item(),)
    worked = numpy.busday_offset(start, count, roll="backward", holidays=HOLIDAYS)
    assert deadline(f"{count} dias úteis", start).due == (worked.item(),)


@given(days, st.integers(1, 120))
def test_months_run_date_to_date(start, count):
    (due,) = deadline(f"{count} meses", start, calendar=CalendarSettings(roll_forward=False)).due
    assert 12 * (due.year - start.year) + due.month - start.month == count
    assert due.day == start.day or (due.day < start.day and (due + timedelta(1)).day == 1)


@given(days, counts)
def test_counting_back_gives_exactly_the_notice_demanded(expires, count):
    assert deadline(f"{count} dias antes do vencimento", None, expires=expires).due == (
        expires - timedelta(count),
    )


@given(days, st.integers(1, 12), st.integers(0, 1500))
def test_each_occurrence_is_the_deadline_of_that_many_periods(start, months, length):
    due = deadline(f"a cada {months} meses", start, until=start + timedelta(length)).due
    assert list(due) == sorted(set(due))
    assert abs(len(due) - length // (30.44 * months)) <= 1
    for times, day in enumerate(due[:4], 1):
        assert deadline(f"{times * months} meses", start).due == (day,)


@given(days, st.sampled_from(sorted(SPELLED)), st.sampled_from(sorted(SPELLED)))
def test_digits_and_words_decide_only_when_they_agree(start, digits, spelled):
    expected = deadline(f"{digits} dias", start).due if digits == spelled else ()
    assert deadline(f"{digits} ({SPELLED[spelled]}) dias", start).due == expected


@settings(max_examples=400)
@given(jumbles(CLAUSE_WORDS, 6), st.none() | days, st.none() | days)
def test_any_clause_gets_an_explained_answer(clause, start, expires):
    result = deadline(clause, start, expires=expires)
    assert is_worded(result.explanation)
    assert len(result.due) == (result.kind == "once") or result.kind == "recurring"


@given(amounts, amounts, st.booleans())
def test_a_verdict_follows_the_figures_in_any_unit(value, limit, equal):
    limit = value if equal else limit
    bound = f"{brazilian(limit)} mg/L"
    for result in (f"{brazilian(value)} mg/L", f"{brazilian(value * 1000)} µg/L", f"{value:.10E} g/m³"):
        for side, holds in {"": value <= limit, "<": value < limit, "mín.": value >= limit}.items():
            assert compare(result, f"{side} {bound}").verdict == ("complies" if holds else "violates")


@given(amounts, amounts)
def test_a_result_below_a_figure_never_violates_a_maximum(bound, limit):
    verdict = compare(f"< {brazilian(bound)} mg/L", f"{brazilian(limit)} mg/L").verdict
    assert verdict == ("complies" if bound <= limit else "inconclusive")


@given(st.integers(1000, 999_999), st.integers(1, 999))
def test_a_number_with_two_readings_decides_only_if_they_agree(thousands, limit):
    assume(thousands % 1000)
    verdict = compare(f"{Language('pt').number(thousands)} mg/L", f"{limit} mg/L").verdict
    assert verdict == ("violates" if thousands > 1000 * limit else "inconclusive")


@settings(max_examples=400)
@given(jumbles(MEASURE_WORDS, 4), jumbles(MEASURE_WORDS, 4))
def test_any_pair_gets_an_explained_answer(result, limit):
    assert is_worded(compare(result, limit).explanation)
