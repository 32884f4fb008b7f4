"""The facts of an invented site. Its papers and its questions are both written from them."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

NAMES = tuple(
    f"Fictícia {name}" for name in "Araçá Baru Cagaita Gabiroba Ingá Jatobá Mangaba Murici Pequi Umbu".split()
)
# Results and limits are in hundredths of a mg/L.
PARAMETERS = ("ferro", "manganês", "zinco", "alumínio")
POINTS = ("PM-01", "PM-02", "PM-03")
_DUTIES = (
    "o plano de gerenciamento de resíduos",
    "o projeto de drenagem do pátio",
    "o inventário da fauna",
    "o relatório de ruído",
    "o plano de recuperação da área degradada",
    "o estudo de estabilidade dos taludes",
    "o programa de educação ambiental",
    "o mapa de uso do solo",
)
_DAYS = (30, 45, 60, 90, 120, 150, 180)
_REPORTS, _MEETINGS, _NOTICES, _DELIVERIES = 8, 6, 3, 4


class Condition(NamedTuple):
    duty: str
    days: int


class Report(NamedTuple):
    number: str
    day: date
    point: str
    results: dict[str, int]


class Delivery(NamedTuple):
    number: str
    day: date
    condition: Condition


class Notice(NamedTuple):
    number: str
    day: date
    reply: str
    replied: date


class Meeting(NamedTuple):
    day: date
    spills: int
    complaints: int


@dataclass(frozen=True)
class Site:
    """Exactly one report passes the limit for `exceeded`, and exactly one delivery is late."""

    name: str
    licence: str
    issued: date
    expires: date
    limits: dict[str, int]
    exceeded: str
    conditions: list[Condition]
    reports: list[Report]
    deliveries: list[Delivery]
    notices: list[Notice]
    meetings: list[Meeting]


def invent(name: str, chance: Random, *, has_complaints: bool) -> Site:
    issued = date(2025, 1, 6) + timedelta(chance.randrange(50))
    # No two papers of a site share a number, so a number names one paper.
    numbers = (f"{number}/2025" for number in chance.sample(range(1000, 9999), 40))
    limits = {parameter: chance.randrange(30, 95, 5) for parameter in PARAMETERS}
    count = chance.randint(5, 7)
    conditions = list(map(Condition, chance.sample(_DUTIES, count), chance.sample(_DAYS, count)))
    reports = [
        Report(
            next(numbers),
            issued + timedelta(20 + 30 * month + chance.randrange(10)),
            POINTS[month] if month < len(POINTS) else chance.choice(POINTS),
            {parameter: chance.randint(2, limit) for parameter, limit in limits.items()},
        )
        for month in range(_REPORTS)
    ]
    exceeded = chance.choice(PARAMETERS)
    chance.choice(reports).results[exceeded] = limits[exceeded] + chance.randint(1, 30)
    # Far enough from the due date that no rule on weekends or holidays changes who is late.
    delays = [chance.randint(10, 40), *(-chance.randint(3, 20) for _ in range(_DELIVERIES - 1))]
    deliveries = [
        Delivery(next(numbers), issued + timedelta(condition.days + delay), condition)
        for condition, delay in zip(chance.sample(conditions, _DELIVERIES), delays, strict=True)
    ]
    notified = [issued + timedelta(days) for days in sorted(chance.sample(range(30, 230), _NOTICES))]
    notices = [
        Notice(next(numbers), d, next(numbers), d + timedelta(chance.randint(5, 50))) for d in notified
    ]
    meetings = [
        Meeting(issued + timedelta(15 + 40 * at + chance.randrange(10)), spills, complaints * has_complaints)
        for at, (spills, complaints) in enumerate(zip(_scattered(chance), _scattered(chance), strict=True))
    ]
    expires = issued.replace(year=issued.year + chance.randint(4, 8)) - timedelta(1)
    return Site(
        name,
        next(numbers),
        issued,
        expires,
        limits,
        exceeded,
        conditions,
        reports,
        deliveries,
        notices,
        meetings,
    )


def _scattered(chance: Random) -> list[int]:
    """How often something happened at each meeting: never at some, and at least once in all."""
    counts = [0, 1, *(chance.choice((0, 0, 1, 1, 2)) for _ in range(_MEETINGS - 2))]
    return chance.sample(counts, len(counts))
