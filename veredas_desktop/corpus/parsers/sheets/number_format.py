"""Shows a cell's value through its format code, as a spreadsheet set to Brazil does.

Where the format rounds the value or leaves part of it out, the whole of it follows in brackets.
"""

import math
import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.corpus.parsers.markup import hidden

# The codes that files name by number only. Those for dates and money follow the regional settings.
_BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: '"R$" #,##0', 6: '"R$" #,##0',
    7: '"R$" #,##0.00', 8: '"R$" #,##0.00', 9: "0%", 10: "0.00%", 11: "0.00E+00",
    14: "dd/mm/yyyy", 15: "dd/mmm/yy", 16: "dd/mmm", 17: "mmm/yy", 18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM", 20: "hh:mm", 21: "hh:mm:ss", 22: "dd/mm/yyyy hh:mm",
    37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 41: "#,##0", 42: '"R$" #,##0',
    43: "#,##0.00", 44: '"R$" #,##0.00', 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
}  # fmt: skip
_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+(?:[eE][-+]?\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_DIGITS = ("0", "#", "?")
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)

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


class _Section(NamedTuple):
    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    is_date: bool


def format_code(identifier: int, custom: dict[int, str]) -> str:
    return custom.get(identifier) or _BUILT_IN.get(identifier, "General")


def show_boolean(value: bool) -> str:
    return "VERDADEIRO" if value else "FALSO"


def show_text(text: str, code: str) -> str:
    sections = _sections(code)
    tokens = sections[min(3, len(sections) - 1)].tokens
    if "@" in tokens:
        return "".join(text if token == "@" else _literal(token) for token in tokens)
    return hidden(text) if len(sections) > 3 and not tokens else text


def show_number(value: float, code: str = "General", *, from_1904: bool = False) -> str:
    if code == "General" or not math.isfinite(value):
        return show_general(value)
    section, signed = _section_for(value, _sections(code))
    if section.is_date:
        return show_date(value, section.tokens, _literal, from_1904=from_1904) or show_general(value)
    text, shown = _fill(abs(value), section.tokens)
    if not text.strip():
        return hidden(show_general(value))
    if shown is None:
        return f"{text.rstrip()} [{show_general(value)}]"
    # A minus that only a colour shows would be lost in plain text.
    if value < 0 and (signed or not re.search(r"[-−(]", text)):
        text = "-" + text.lstrip()
    if math.isclose(shown, abs(value), rel_tol=1e-11):
        return text
    percent = "%" in section.tokens
    return f"{text.rstrip()} [{show_general(value * 100) + '%' if percent else show_general(value)}]"


def show_general(value: float) -> str:
    # Fifteen digits are all that a spreadsheet keeps; the rest is binary noise.
    text = str(int(value)) if value % 1 == 0 and abs(value) < 2**53 else f"{value:.15g}"
    if "e" in text and 1e-10 <= abs(value) < 1e21:
        text = f"{Decimal(text):f}"
    return text.replace(".", ",").upper()


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    sections = []
    for tokens in groups:
        match = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        condition = (match[1], float(match[2])) if match else None
        sections.append(_Section(tuple(tokens), condition, any(map(is_date_token, tokens))))
    return tuple(sections)


def _section_for(value: float, sections: tuple[_Section, ...]) -> tuple[_Section, bool]:
    """The section that applies, and whether it leaves the minus sign to be added."""
    numeric = [section for section in sections[:3] if "@" not in section.tokens]
    if any(section.condition for section in numeric):
        for section in numeric:
            if not section.condition or _COMPARISONS[section.condition[0]](value, section.condition[1]):
                return section, "-" not in section.tokens
    elif numeric:
        index = 1 if value < 0 else 2 if value == 0 else 0
        return (numeric[index], False) if index < len(numeric) else (numeric[0], True)
    return _sections("General")[0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token.strip('"'), "\\": token[1], "_": " ", "*": " ", "[": ""}.get(token[0], token)


def _fill(value: float, tokens: tuple[str, ...]) -> tuple[str, float | None]:
    """The text for a value that is not negative, and the number that this text shows, if any."""
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    # Accounting formats show zero as a dash, padded with empty places.
    if not places or (not value and "0" not in tokens and "#" not in tokens):
        tokens = tuple(token for token in tokens if token != "?")
        pieces = [show_general(value) if token.lower() == "general" else _literal(token) for token in tokens]
        return "".join(pieces), value if "general" in map(str.lower, tokens) else None
    if "/" in tokens and "?" in tokens:
        # A decimal says the same as a fraction, and can be compared with a limit.
        return show_general(value), value
    scale = Decimal(100) ** tokens.count("%")
    after = places[-1] + 1
    while tokens[after : after + 1] == (",",):
        scale, after = scale / 1000, after + 1
    number = Decimal(f"{value:.15g}") * scale
    mark = next((index for index, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    if mark is None:
        text, rounded = _fixed(number, tokens)
        # Thousands that the format drops are lost digits too.
        return text, float(rounded / max(scale, Decimal(1)))
    exponent = number.adjusted() if number else 0
    mantissa, rounded = _fixed(number.scaleb(-exponent), tokens[:mark])
    sign = "-" if exponent < 0 else "+" if tokens[mark].endswith("+") else ""
    power, _ = _fixed(Decimal(abs(exponent)), tokens[mark + 1 :])
    return f"{mantissa}E{sign}{power}", float(rounded.scaleb(exponent) / scale)


def _fixed(number: Decimal, tokens: tuple[str, ...]) -> tuple[str, Decimal]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = [token for token in tokens[point:] if token in _DIGITS]
    rounded = number.quantize(Decimal(1).scaleb(-len(decimals)), context=_WIDE)
    whole, _, fraction = f"{rounded:f}".partition(".")
    required = max((place for place, token in enumerate(decimals, 1) if token == "0"), default=0)
    fraction = fraction.rstrip("0").ljust(required, "0")
    digits = iter(fraction)
    tail = "".join(
        next(digits, "") if token in _DIGITS else _literal(token)
        for token in tokens[point + 1 :]
        if token != ","
    )
    return _whole(whole, tokens[:point]) + ("," if fraction else "") + tail, rounded


def _whole(digits: str, tokens: tuple[str, ...]) -> str:
    """Fills the places from the right, so that masks such as a CNPJ's keep their punctuation."""
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(map(_literal, tokens)) + digits
    digits = digits.zfill(tokens.count("0"))
    pieces = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    if "," in tokens[places[0] : places[-1]]:
        pieces[places[0]] = re.sub(r"(?<=\d)(?=(\d{3})+$)", ".", digits)
        return "".join(pieces)
    for index in reversed(places[1:]):
        digits, pieces[index] = digits[:-1], digits[-1:]
    pieces[places[0]] = digits
    return "".join(pieces)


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
