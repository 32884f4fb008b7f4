"""Rewrites the counts in a clause as digits, and checks "30 (trinta)" against itself."""

import re
from functools import cache

from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.scanner import Scanner

_SMALL = (
    "um dois tres quatro cinco seis sete oito nove dez onze doze treze quatorze quinze dezesseis dezessete "
    "dezoito dezenove"
).split()
_TENS = "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa".split()
_HUNDREDS = (
    "cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos novecentos".split()
)
_SPELLINGS = {"uma": "um", "hum": "um", "duas": "dois", "catorze": "quatorze", "cincoenta": "cinquenta"}
_SPELLINGS |= {"cem": "cento"}

_WORD = rf"(?:{'|'.join([*_SMALL, *_TENS, *_HUNDREDS, *_SPELLINGS, 'mil'])})\b"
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
    value = _numbers().get(
        tuple(_SPELLINGS.get(word, word) for word in match["words"].split() if word != "e")
    )
    if value is None:
        raise Doubt("clause.not_understood", words=quote)
    digits = match.groupdict().get("digits")
    if digits and (stated := int(digits.replace(".", ""))) != value:
        raise Doubt("clause.numbers_disagree", words=quote, digits=stated, spelled=value)
    return f"{value} {text[match.start('unit') : match.end('unit')].strip()}".strip()


@cache
def _numbers() -> dict[tuple[str, ...], int]:
    # Looking a phrase up among the well-formed ones refuses "trinta e sessenta", which a sum would accept.
    return {_spelled(number): number for number in range(1, 2000)}


def _spelled(number: int) -> tuple[str, ...]:
    if number >= 1000:
        return ("mil", *_spelled(number - 1000))
    if number >= 100:
        return (_HUNDREDS[number // 100 - 1], *_spelled(number % 100))
    if number >= 20:
        return (_TENS[number // 10 - 2], *_spelled(number % 10))
    return (_SMALL[number - 1],) if number else ()
