import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veredas_desktop.corpus.parsers.markup import one_line, unmarked
from veredas_desktop.corpus.parsers.sheets.number_format import show_number, show_text

ACCOUNTING = r'_-"R$"\ * #,##0.00_-;\-"R$"\ * #,##0.00_-;_-"R$"\ * "-"??_-;_-@_-'


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0, "General", "0"),
        (0.1 + 0.2, "General", "0,3"),
        (0.00000025, "General", "0,00000025"),
        (12345678000190, "General", "12345678000190"),
        (0.005, '"<"0.000', "<0,005"),
        (0.5, r"\<\ 0.0##", "< 0,5"),
        (12, 'General" m³"', "12 m³"),
        (1.5, r"0.0 \m\g", "1,5 mg"),
        (1234567.5, "#,##0.00", "1.234.567,50"),
        (0.125, "0.0%", "12,5%"),
        (0.1234, "0%", "12% [12,34%]"),
        (0.004, "0.00", "0,00 [0,004]"),
        (2.675, "0.00", "2,68 [2,675]"),
        (100.1 - 100, "0.0", "0,1"),
        (0.00012, "0.00E+00", "1,20E-04"),
        (2_000_000, '0.0,," M"', "2,0 M [2000000]"),
        (7, "000", "007"),
        (1234567000190, '00"."000"."000"/"0000"-"00', "01.234.567/0001-90"),
        (-3, "0.0;(0.0)", "(3,0)"),
        (-3, "0.0;[Red]0.0", "-3,0"),
        (-3, ACCOUNTING, "-R$ 3,00"),
        (0, ACCOUNTING, "R$ - [0]"),
        (0.002, '[<0.01]"<0,01";0.00', "<0,01 [0,002]"),
        (0.02, '[<0.01]"<0,01";0.00', "0,02"),
        (5, "[$R$-416] 0.00", "R$ 5,00"),
        (1.5, "# ?/?", "1,5"),
        (45000, "dd/mm/yyyy", "15/03/2023"),
        (45000.5, "dd/mm/yyyy", "15/03/2023 [2023-03-15 12:00]"),
        (45000.75, "d/m/yy h:mm", "15/3/23 18:00"),
        (44989, "mm/dd/yyyy", "03/04/2023 [2023-03-04]"),
        (44986, "mmm/yy", "mar/23"),
        (45000, "mmm/yy", "mar/23 [2023-03-15]"),
        (45000, r'[$-416]d\ "de"\ mmmm\ "de"\ yyyy;@', "15 de março de 2023"),
        (45000, "[$-409]mmmm d, yyyy", "March 15, 2023"),
        (1.5, "[h]:mm", "36:00"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (-2, "dd/mm/yyyy", "-2"),
    ],
)
def test_values_are_shown_as_in_the_sheet(value, code, shown):
    assert one_line(show_number(value, code)) == shown


def test_the_1904_calendar():
    assert show_number(43538, "dd/mm/yyyy", from_1904=True) == "15/03/2023"


def test_a_format_may_wrap_text():
    assert show_text("0,01", '"< "@') == "< 0,01"


@given(
    st.floats(-1e12, 1e12).filter(lambda value: value == 0 or abs(value) > 1e-12),
    st.sampled_from(["General", "0", "0.00", "#,##0.000", "0.0E+00", "#.##", "0.0,", "0;0", ";;;"]),
)
def test_no_format_loses_the_value(value, code):
    last_number = re.findall(r"-?[\d.,]+(?:E[-+]\d+)?", unmarked(show_number(value, code)))[-1]
    assert math.isclose(float(last_number.replace(".", "").replace(",", ".")), value, rel_tol=1e-10)


@given(st.floats(), st.text('0#?.,;%"\\_*[]<=$-Ee+dmyhs/@ ', max_size=12))
def test_no_format_code_costs_the_workbook(value, code):
    assert show_number(value, code)
