"""The dates that clauses give, and the words that explain them."""

from datetime import date

import pytest

from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.i18n.language import Language
from veredas_desktop.rules.deadlines import Deadline, deadline

day = date.fromisoformat


def due(clause, start, **options):
    return " ".join(map(str, deadline(clause, day(start), **options).due))


def explained(result, language="en"):
    return " ".join(map(Language(language).say, result.explanation))


@pytest.mark.parametrize(
    ("clause", "start", "expected"),
    [
        ("10 dias", "2025-06-02", "2025-06-12"),
        # Good Friday, the weekend and Tiradentes in a row.
        ("10 dias", "2025-04-08", "2025-04-22"),
        ("3 dias úteis", "2025-04-16", "2025-04-23"),
        ("1 dia útil", "2025-06-07", "2025-06-09"),
        ("1 mês", "2025-01-31", "2025-02-28"),
        ("1 ano", "2024-02-29", "2025-02-28"),
        # 20 November is a national holiday only from 2024.
        ("10 dias", "2023-11-10", "2023-11-20"),
        ("10 dias", "2024-11-10", "2024-11-21"),
        ("48 horas", "2025-06-06", "2025-06-08"),
        ("até 07/09/2026", "2025-06-02", "2026-09-08"),
        ("10 dias a contar de 01/07/2025", "2020-01-01", "2025-07-11"),
        ("até o dia 20 do mês seguinte ao da coleta", "2025-12-03", "2026-01-20"),
    ],
)
def test_one_date(clause, start, expected):
    assert due(clause, start) == expected


@pytest.mark.parametrize(
    ("clause", "start", "until", "expected"),
    [
        ("Mensalmente", "2025-01-31", "2025-04-30", "2025-02-28 2025-03-31 2025-04-30"),
        ("Mensalmente, até o dia 10", "2025-03-05", "2025-05-31", "2025-03-10 2025-04-10 2025-05-12"),
        ("Mensal, até o dia 10 do mês subsequente", "2025-03-05", "2025-04-30", "2025-04-10"),
        ("Todo dia 15", "2025-04-01", "2025-05-31", "2025-04-15 2025-05-15"),
        ("até o 5º dia útil de cada mês", "2025-04-30", "2025-06-30", "2025-05-08 2025-06-06"),
        ("Anualmente, até o último dia útil de março", "2024-01-10", "2025-12-31", "2024-03-28 2025-03-31"),
        ("Anualmente, até 30/04 do ano seguinte", "2024-01-10", "2025-12-31", "2025-04-30"),
        ("todo mês de outubro", "2024-01-10", "2025-12-31", "2024-10-31 2025-10-31"),
        ("Semestral, até 31 de janeiro e 31 de julho", "2024-02-01", "2025-02-01", "2024-07-31 2025-01-31"),
        ("Semestralmente, por 1 ano", "2024-01-10", "2030-01-01", "2024-07-10 2025-01-10"),
        ("Diariamente", "2025-06-06", "2025-06-08", "2025-06-07 2025-06-08"),
        ("Anualmente", "2025-06-02", "2025-12-31", ""),
    ],
)
def test_recurrences(clause, start, until, expected):
    assert due(clause, start, until=day(until)) == expected


def test_a_recurrence_ends_with_the_licence_and_without_an_end_gives_its_first_date():
    ends = {"expires": day("2027-01-01"), "until": day("2030-01-01")}
    assert due("Anual", "2024-06-02", **ends) == "2025-06-02 2026-06-02"
    endless = deadline("Anual", day("2024-06-02"))
    assert endless.due == (day("2025-06-02"),)
    assert "only the first" in explained(endless)


def test_a_date_counted_back_is_never_moved_later():
    result = deadline("30 dias antes do vencimento", None, expires=day("2025-07-08"))
    assert result.due == (day("2025-06-08"),)
    assert "the last working day before it is 06/06/2025" in explained(result)


@pytest.mark.parametrize(
    ("clause", "start", "kind"),
    [
        ("30 dias", None, "undetermined"),
        ("30 dias após a publicação", None, "undetermined"),
        ("30 dias após a ocorrência", None, "on_event"),
        ("Em caso de acidente, comunicar em 24 horas", None, "on_event"),
        ("30 dias antes do vencimento", day("2025-06-02"), "undetermined"),
        ("12 horas", day("2025-06-02"), "undetermined"),
        ("999 anos", day("2025-06-02"), "undetermined"),
    ],
)
def test_a_missing_fact_gives_no_date(clause, start, kind):
    result = deadline(clause, start)
    assert (result.kind, result.due) == (kind, ())


@pytest.mark.parametrize(
    ("settings", "start", "usual", "expected"),
    [
        ({"state": "sp"}, "2025-06-29", "2025-07-09", "2025-07-10"),
        ({"holidays": ["15/8"]}, "2025-08-05", "2025-08-15", "2025-08-18"),
        ({"holidays": [day("2025-08-15")]}, "2025-08-05", "2025-08-15", "2025-08-18"),
        ({"carnival": True}, "2025-02-21", "2025-03-03", "2025-03-05"),
        ({"corpus_christi": True}, "2025-06-09", "2025-06-19", "2025-06-20"),
        ({"roll_forward": False}, "2025-06-04", "2025-06-16", "2025-06-14"),
    ],
)
def test_the_calendar_is_configurable(settings, start, usual, expected):
    assert due("10 dias", start) == usual
    assert due("10 dias", start, calendar=CalendarSettings(**settings)) == expected


def test_an_optional_holiday_that_could_move_the_date_is_pointed_out():
    assert "03/03/2025 (Carnaval) is an optional" in explained(deadline("5 dias úteis", day("2025-02-27")))


def test_the_arithmetic_is_stored_as_codes_and_shown_in_either_language():
    result = deadline("20 dias após a publicação", day("2025-04-11"))
    result = Deadline.model_validate_json(result.model_dump_json())
    assert explained(result) == (
        "11/04/2025 is taken as the date meant by “após a publicação”. "
        "11/04/2025 + 20 days, leaving out the first day, is 01/05/2025. "
        "01/05/2025 is a holiday (Dia do Trabalhador), so the deadline moves to the next working day, "
        "02/05/2025."
    )
    assert "11/04/2025 + 20 dias, excluído o dia do começo, dá 01/05/2025." in explained(result, "pt")
