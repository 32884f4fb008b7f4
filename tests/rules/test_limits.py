"""Results against limits, as laboratories and standards print them."""

import pytest

from veredas_desktop.i18n.language import Language
from veredas_desktop.rules.limits import compare

COMPLIES = """
0,005mg/L | 0,005mg/L Sb
10 µg/L | 0,01 mg/L
5 x 10-3 mg/L | VMP: 0,01 mg/L (CONAMA 357/2005)
10 L/s | 36 m³/h
6 mg O2/L | ≥ 5 mg/L
5 mg/L | igual ou superior a 5 mg/L
9,0 | 5 – 9
7 | 6 ≤ pH ≤ 9
1 mg/L | mín. 0,2 mg/L; máx. 2 mg/L
-2 ºC | < 40°C
< 0,02 mg/L | inferior a 0,02 mg/L
<LQ (0,002 mg/L) | 0,03 mg/L
<=230 NMP/100ml | 800 NMP/100 mL
900 NMP/100 mL | 2.500 NMP/100 mL
845 mg/L | 1.000 mg/L
1,234 mg/L | 2 mg/L
1.500 mg/L | 2 g/L
Ausente | Ausência em 100 mL
Ausente | 200 NMP/100 mL
< 1 UFC/100 mL | Ausência em 100 mL
N.D. | ausente
"""
VIOLATES = """
11 mg N/L | 10,0 mg/L N
0.012 mg/L | 0,01 mg/L
5×10⁻³ mg L⁻¹ | 4 µg.L-1
2,4E+03 NMP/100mL | 1000 NMP/100mL
1,2 x 103 NMP/100 mL | 1000 NMP/100 mL
>2.419,6 NMP/100mL | 1.000 NMP/100mL
12 UFC/mL | 1000 UFC/100 mL
1 200 mg/L | 500 mg/L
1.250 mg/L | 500,0 mg/L
132,5 NTU | 100 UNT
1,2 mS/cm | 1000 µS/cm
5,2 mg/L | não inferior a 6 mg/L O2
5 mg/L | > 5 mg/L
4 mg/L | 5 mg/L (mínimo)
< 2 mg/L | no mínimo 5 mg/L
55 % | remoção mínima de 60%
pH 5,9 | 6-9
0,02 ± 0,002 mg/L | 0,01 mg/L
Presente | ausente
3 UFC/100 mL | Ausência em 100 mL
"""
INCONCLUSIVE = """
< L.Q. (LQ = 0,05) mg/L | 0,03 mg/L | compare.inconclusive
< 0,5 mg/L | 0,2 a 2 mg/L | compare.inconclusive
> 1600 NMP/100 mL | 2.500 NMP/100 mL | compare.inconclusive
0,011 ± 0,002 mg/L | 0,01 mg/L | compare.inconclusive
ND | 0,03 mg/L | compare.below_method
<LQ mg/L | 1000 mg/L | compare.below_method
<LQ | ausente | compare.absence_unproved
< 1 UFC/mL | Ausência em 100 mL | compare.other_samples
Ausente em 1 mL | 10 UFC/100 mL | compare.other_samples
Ausente | 0,03 mg/L | compare.no_figure
4 mg/L | virtualmente ausentes | compare.to_the_senses
1.234 mg/L | 500 mg/L | notation.unsettled
1.234 mg/L | 2.5 mg/L | notation.unsettled
1,000 NMP/100 mL | 800 NMP/100 mL | notation.unsettled
1,2,3 mg/L | 5 mg/L | compare.bad_number
O,O5 mg/L | 1 mg/L | compare.bad_result
0,004 J mg/L | 1 mg/L | compare.bad_result
-0,002 mg/L | 1 mg/L | compare.negative
- | 1 mg/L | compare.not_measured
não analisado | 1 mg/L | compare.not_measured
3 mg/L | - | compare.no_limit
7 | 9 a 6 | compare.bad_limit
3 mg/L | OD 5 mg/L | compare.bad_limit
130 mg/L | 120 mg/L ou 60% de remoção | compare.bad_limit
0,05 | 0,03 mg/L | compare.one_unit
5 ppm | 10 mg/L | compare.other_units
900 UFC/100 mL | 1000 NMP/100 mL | compare.other_units
160 mg/Nm³ | 150 mg/m³ | compare.other_units
45 mg/L NO3 | 10 mg/L N | compare.other_substances
45 mg/L NO3 | 10 mg/L | compare.other_substances
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("result", "limit"), rows(COMPLIES))
def test_complies(result, limit):
    assert compare(result, limit).verdict == "complies"


@pytest.mark.parametrize(("result", "limit"), rows(VIOLATES))
def test_violates(result, limit):
    assert compare(result, limit).verdict == "violates"


@pytest.mark.parametrize(("result", "limit", "reason"), rows(INCONCLUSIVE))
def test_inconclusive_with_the_reason(result, limit, reason):
    comparison = compare(result, limit)
    assert (comparison.verdict, comparison.explanation[-1].code) == ("inconclusive", reason)


def test_the_documents_decimal_mark_settles_a_number():
    assert compare("1.234 mg/L", "500 mg/L", decimal_mark=",").verdict == "violates"
    assert compare("1.234 mg/L", "500 mg/L", decimal_mark=".").verdict == "complies"


def test_the_conversion_is_shown_in_the_readers_notation():
    step = compare("35 µg/L", "0,03 mg/L").explanation[0]
    assert "“35 µg/L” is 0.035. The limit, “0,03 mg/L”, asks for at most 0.03." in Language("en").say(step)
    assert "“35 µg/L” é 0,035. O limite, “0,03 mg/L”, exige no máximo 0,03." in Language("pt").say(step)
