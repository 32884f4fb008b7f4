"""Rewrites the counts in a clause as digits, and checks "30 (trinta)" against itself."""

import re

from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.scanner import Scanner
from veredas_desktop.text.numbers import PORTUGUESE_NUMBERS, spelled_number

_WORD = rf"(?:{'|'.join(word for word, number in PORTUGUESE_NUMBERS.items() if number)})\b"
_WORDS = rf"(?P<words>{_WORD}(?: (?:e )?{_WORD})*)"
_DIGITS = r"(?P<digits>\d\.\d{3}|\d{1,5})"
_UNIT = r"(?:horas?|dias?|semanas?|mes|meses|anos?|vez(?! \w+[ai]d[ao]s?\b)|vezes)\b"

_FORMS = (
    rf"\b{_DIGITS}(?P<unit> {_UNIT}(?: uteis| corridos)?) ?\( ?{_WORDS} ?\)",
    rf"(?:\b|\((?=\d+\))){_DIGITS}\)? ?[(\[]? ?{_WORDS} ?[)\]]? ?(?P<unit>{_UNIT})\)?",
    rf"\b{_WORDS} ?\( ?{_DIGITS} ?\) ?(?P<unit>{_UNIT})",
    rf"\b{_WORDS} (?P<unit>{_UNIT}|em\b(?= {_WORD}| \d))",
    rf"(?<=\bdia )(?:{_DIGITS} ?\()?{_WORDS}\)?(?P<unit>)",
)


def with_digits(text: str) -> str:
    """`text` is tidy. Only numbers that count time are touched."""
    if misread := re.search(r"\b\d+O\b", text):
        # OCR's "3O" is more likely thirty than an ordinal.
        raise Doubt("clause.not_understood", words=misread[0])
    for form in _FORMS:
        for match in reversed(list(re.finditer(form, Scanner(text).folded))):
            text = text[: match.start()] + _as_digits(match, text) + text[match.end() :]
    return text


def _as_digits(match: re.Match[str], text: str) -> str:
    quote = text[match.start() : match.end()]
    value = spelled_number(match["words"].split())
    if value is None:
        raise Doubt("clause.not_understood", words=quote)
    digits = match.groupdict().get("digits")
    if digits and (stated := int(digits.replace(".", ""))) != value:
        raise Doubt("clause.numbers_disagree", words=quote, digits=stated, spelled=value)
    return f"{value} {text[match.start('unit') : match.end('unit')].strip()}".strip()
