"""Shows a spreadsheet's day count as the date or time that its format code asks for."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

_MONTHS = {
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "en": "January February March April May June July August September October November December",
}
_WEEKDAYS = {
    "pt": "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo",
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
}
_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_ENGLISH = re.compile(r"\[\$-(?:[0-9a-f]*09|en.*)\]", re.IGNORECASE)
# These tags stand for the system's own long date and time, whatever code follows them.
_SYSTEM_FORMATS = {
    "[$-f800]": ("dddd", ", ", "d", " de ", "mmmm", " de ", "yyyy"),
    "[$-f400]": ("hh", ":", "mm", ":", "ss"),
}
_SECONDS = {"h": 3600, "n": 60, "s": 1}
_LAST_DAY = 2_957_000


def is_date_token(token: str) -> bool:
    return bool(_FIELD.fullmatch(token))


def day_count(moment: datetime, *, from_1904: bool = False) -> float:
    return (moment - _epoch(from_1904)) / timedelta(days=1)


def show_date(days: float, tokens: tuple[str, ...], literal: Callable[[str], str], *, from_1904: bool) -> str:
    """Empty for a number that is no date."""
    if not 0 <= days < _LAST_DAY:
        return ""
    tokens = _SYSTEM_FORMATS.get(tokens[0].lower(), tokens)
    fields = _fields(tokens)
    precise = "0" in tokens
    elapsed = timedelta(seconds=round(days * 86_400, 3 if precise else 0))
    # Spreadsheets count a 29 February 1900 that never was.
    moment = _epoch(from_1904) + elapsed + timedelta(days=not from_1904 and days < 60)
    language = "en" if any(map(_ENGLISH.fullmatch, tokens)) else "pt"
    twelve_hours = any(token.lower() in ("am/pm", "a/p") for token in tokens)
    decimals = iter(f"{moment.microsecond:06}")
    pieces = []
    for index, token in enumerate(tokens):
        if index in fields:
            pieces.append(_show_field(fields[index], moment, elapsed, language, twelve_hours))
        elif token.lower() in ("am/pm", "a/p"):
            pieces.append("AM" if moment.hour < 12 else "PM")
        else:
            pieces.append(next(decimals, "0") if token == "0" else literal(token))
    text = "".join(pieces)
    if not _misleads(list(fields.values()), moment, days):
        return text
    return f"{text} [{moment.isoformat(' ', 'seconds').removesuffix(':00').removesuffix(' 00:00')}]"


def _epoch(from_1904: bool) -> datetime:
    return datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)


def _fields(tokens: tuple[str, ...]) -> dict[int, str]:
    """The date and time tokens by position, with "n" for the "m" that means minutes."""
    found = [(index, token.lower()) for index, token in enumerate(tokens) if is_date_token(token)]
    kinds = ["", *(token.strip("[")[0] for _, token in found), ""]
    fields = {}
    for order, (index, token) in enumerate(found):
        beside_time = len(token) < 3 and (kinds[order] == "h" or kinds[order + 2] == "s")
        fields[index] = token.replace("m", "n") if beside_time or token.startswith("[") else token
    return fields


def _show_field(field: str, moment: datetime, elapsed: timedelta, language: str, twelve_hours: bool) -> str:
    kind, size = field[0], len(field)
    if kind == "[":
        return str(int(elapsed.total_seconds() // _SECONDS[field[1]])).zfill(size - 2)
    if kind == "y":
        return str(moment.year)[-2 if size < 3 else 0 :]
    if kind in "md" and size > 2:
        names, index = (_MONTHS, moment.month - 1) if kind == "m" else (_WEEKDAYS, moment.weekday())
        return names[language].split()[index][: 3 if size == 3 else None]
    hour = (moment.hour % 12 or 12) if twelve_hours else moment.hour
    value = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}[kind]
    return str(value).zfill(min(size, 2))


def _misleads(fields: list[str], moment: datetime, days: float) -> bool:
    """Whether the format leaves part of the moment out, or puts the month where the day is expected."""
    if any(field.startswith("[") for field in fields):
        return False
    kinds = "".join(field[0] for field in fields if not field.startswith("ddd"))
    if not set(kinds) & set("ymd"):
        return days >= 1
    month_first = kinds.startswith("md") and not any(field.startswith("mmm") for field in fields)
    drops_day = "d" not in kinds and moment.day != 1
    drops_time = "h" not in kinds and bool(moment.hour or moment.minute)
    return month_first or drops_day or drops_time or "y" not in kinds or "m" not in kinds
