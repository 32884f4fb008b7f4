"""The calendar that deadlines are counted on."""

from calendar import monthrange
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cache

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.i18n.language import Language
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.terms import LAST, DayOfMonth, Span, TimeUnit

# The holiday library knows none after 2100, and would call every weekday a working day.
_YEARS = range(1900, 2101)
_DAY = timedelta(days=1)

shown = Language().day


class Workdays:
    def __init__(self, settings: CalendarSettings) -> None:
        self.settings = settings

    def why_closed(self, day: date) -> Message | None:
        """None on a working day."""
        _check_year(day.year)
        if name := self.holiday(day):
            return name
        return {5: message("day.saturday"), 6: message("day.sunday")}.get(day.weekday())

    def holiday(self, day: date) -> Message | None:
        settings = self.settings
        optional = self.optional_holiday(day)
        observed = {"Carnaval": settings.carnival, "Corpus Christi": settings.corpus_christi}
        name = _holidays(day.year, settings.state, "public").get(day)
        if name := name or (optional if optional and observed.get(optional) else None):
            return message("day.holiday", name=name)
        if day in settings.holidays or day.strftime("%d/%m") in settings.holidays:
            return message("day.local_holiday")
        return None

    def optional_holiday(self, day: date) -> str | None:
        """The name of a federal *ponto facultativo*, on which an agency may or may not open."""
        return _holidays(day.year, None, "optional").get(day)

    def next_open(self, day: date, step: int = 1) -> date:
        """`day` itself, if it is a working day."""
        while self.why_closed(day):
            day += step * _DAY
        return day

    def shift(self, day: date, span: Span, times: int = 1) -> date:
        """Leaves out the first day and counts the last. A negative `times` counts back."""
        _check_year(day.year)
        if span.months:
            year, month = divmod(12 * day.year + day.month - 1 + times * span.months, 12)
            return self.day_in(year, month + 1, DayOfMonth(day.day))
        if span.unit is TimeUnit.WORKING_DAYS:
            step = 1 if times > 0 else -1
            for _ in range(span.count * abs(times)):
                day = self.next_open(day + step * _DAY, step)
            return day
        if span.unit is TimeUnit.HOURS:
            if span.count % 24:
                raise Doubt("deadline.needs_the_hour", span=span.words)
            return day + times * span.count // 24 * _DAY
        return day + times * span.count * _DAY

    def day_in(self, year: int, month: int, wanted: DayOfMonth) -> date:
        """A month too short for the day gives its last."""
        _check_year(year)
        days = [date(year, month, number + 1) for number in range(monthrange(year, month)[1])]
        if wanted.working:
            days = [day for day in days if not self.why_closed(day)]
            if len(days) < max(wanted.number, 1):
                raise Doubt("deadline.too_few_working_days", month=f"{month:02}/{year}")
        return days[-1] if wanted.number == LAST else days[min(wanted.number, len(days)) - 1]


def _check_year(year: int) -> None:
    if year not in _YEARS:
        raise Doubt("deadline.beyond_the_calendar", first=_YEARS[0], last=_YEARS[-1])


@cache
def _holidays(year: int, state: str | None, category: str) -> Mapping[date, str]:
    from holidays import country_holidays

    return dict(country_holidays("BR", subdiv=state, years=year, categories=category, language="pt_BR"))
