"""The ways in which lists are numbered: digits, letters, Roman numerals and ordinals in words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from veredas_desktop.recipes.vocabulary import plain
from veredas_desktop.text.numbers import ORDINAL_WORDS

_DIGITS = r"\d{1,3}(?:\.\d{1,2})*"
_ORDINALS = ORDINAL_WORDS | {"vigesimo": 20, "vigesima": 20, "trigesimo": 30, "trigesima": 30}
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)})(?: (?:{'|'.join(ORDINAL_WORDS)}))?"
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN_TENS = ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX")
_ROMANS = [tens + units for tens in _ROMAN_TENS for units in _ROMAN_UNITS]
_NOUN = r"(?:condicionante|item|exigencia|clausula|condicao)"

# These run on folded text. In a run-on paragraph a marker follows the punctuation that ends an item.
_MARKER = re.compile(
    r"(?:(?P<line>^)[ \t~|]*?|(?<=[;:.])(?<!\d\.)(?<!\bart\.)(?<!\bn\.)(?:(?<!\.)| ) ?(?:e )?)"
    rf"(?P<whole>(?:(?P<noun>{_NOUN}|art\.?|artigo) (?:n[o°.]* ?)?)?\(?"
    rf"(?P<label>{_DIGITS}|{_ORDINAL}|[ivxl|]{{1,7}}|[a-z])(?:(?<=\d)[oa°])?(?: {_NOUN})?"
    r"(?P<mark> ?[-–—.):]+(?: [-–—|])?| \||(?= ))\s+(?:0?(?P=label)\. )?)(?=[^\W\d]|[\"“(~])",
    re.MULTILINE,
)
_REFERENCE = re.compile(
    r"\b(?:condicionantes?|cond\.|ite(?:m|ns)|exigencias?)(?: de)?[ :|]*(?:n[o°.]*s?\.? ?)?"
    rf"((?:{_DIGITS}|[ivxl]+\b|{_ORDINAL})(?:(?:, ?| e | a )(?:n[o°.]* ?)?(?:{_DIGITS}|[ivxl]+\b))*)"
    r"(?![\d/]| (?:dias|meses|anos))"
)
# OCR may give a list's margin first, and its text afterwards. The last number is not the first item's.
_COLUMN_OF_NUMBERS = re.compile(r"(?:\n\w{1,4}[ .)-]*){2}\s+$")
_LETTER_REFERENCE = re.compile(rf"\b(?:{_NOUN}|alinea) (?:[\"“'(]([a-z])\b|([a-z])\)|([b-df-np-z])\b)")


class Marker(NamedTuple):
    """The number that opens an item, at `text[start:end]`. "I" has two `values`, as numeral and as letter."""

    start: int
    end: int
    values: dict[str, tuple[int, ...]]
    mark: str
    opens_line: bool

    def label(self, style: str | None = None) -> str:
        style = style or next(iter(self.values))
        first = self.values[style][0]
        if style.endswith("roman"):
            return _ROMANS[first]
        return (
            chr(ord("a") + first - 1) if style.endswith("letter") else ".".join(map(str, self.values[style]))
        )

    @property
    def labels(self) -> set[str]:
        return {self.label(style).lower() for style in self.values}


def markers_in(text: str) -> Iterator[Marker]:
    for match in _MARKER.finditer(plain(text)):
        printed, mark, opens_line = (
            text[slice(*match.span("label"))],
            match["mark"],
            match["line"] is not None,
        )
        before_capital = text[match.end()].isupper()
        # With no punctuation, "2 poços" and "A empresa" would pass for markers.
        bare = printed[0].isdigit() and opens_line and (before_capital or "." in printed)
        if "|" in printed and (match["noun"] or mark.strip()[:1] not in tuple(".)-–")):
            continue
        if _COLUMN_OF_NUMBERS.search(text, max(match.start() - 10, 0), match.end()):
            continue
        if (mark or match["noun"] or bare) and (values := _values(printed, match["noun"] or "")):
            yield Marker(*match.span("whole"), values, mark.strip()[:1], opens_line)


def _values(printed: str, noun: str) -> dict[str, tuple[int, ...]]:
    if printed[0].isdigit():
        return {"article" if noun.startswith("art") else "digits": tuple(map(int, printed.split(".")))}
    if (words := plain(printed).split())[0] in _ORDINALS:
        return {"ordinal": (sum(map(_ORDINALS.__getitem__, words)),)}
    values: dict[str, tuple[int, ...]] = {}
    # OCR reads a capital I as "l" or "|".
    if (numeral := re.sub("[l|]", "I", printed)) in _ROMANS:
        values["roman"] = (_ROMANS.index(numeral),)
    elif printed.upper() in _ROMANS:
        values["small roman"] = (_ROMANS.index(printed.upper()),)
    if len(printed) == 1 and printed.isascii() and printed.isalpha():
        values["letter" if printed.isupper() else "small letter"] = (ord(printed.lower()) - ord("a") + 1,)
    return values


def item_number(text: str) -> str | None:
    """One spelling for each number: "2" for "nº 02" and "segunda", "IV" for "iv.", "b" for "B)"."""
    found = re.fullmatch(
        rf"(?:{_NOUN} |art\w*\.? )?(?:n[o°.]* ?)?\(?(?:({_DIGITS})[o°]?|({_ORDINAL})|([ivxl]+)|([a-z]))"
        r"(?:[. -]+([a-z]))?[-–—.): ]*",
        plain(text).strip(),
    )
    if not found:
        return None
    digits, ordinal, numeral, letter, part = found.groups()
    if digits or ordinal:
        number = ".".join(map(str, *_values(digits or ordinal, "").values()))
    else:
        number = numeral.upper() if numeral else letter
    return f"{number}.{part}" if part else number


def item_order(item: str) -> list[int]:
    """Puts 2 before 10, and IX after V."""
    return [
        int(part) if part.isdigit() else _ROMANS.index(part) if part in _ROMANS else ord(part[0])
        for part in item.split(".")
    ]


def items_named(text: str) -> list[str]:
    """Such as 2, 4, 5 and 6 for "condicionantes 02 e 04 a 06"."""
    items: list[str | None] = []
    for listed in _REFERENCE.findall(plain(text)):
        items += map(item_number, re.findall(rf"{_DIGITS}|{_ORDINAL}|\b[ivxl]+\b", listed))
        for first, last in re.findall(r"(?<![\d.])(\d+) a (\d+)(?!\.\d)", listed):
            items += map(str, range(int(first), int(last)))
    items += (item_number("".join(groups)) for groups in _LETTER_REFERENCE.findall(plain(text)))
    return list(dict.fromkeys(filter(None, items)))


def items_before(item: str) -> list[str]:
    """The numbers that should precede this one in its list, the nearest first."""
    section, dot, last = item.rpartition(".")
    if last.isdigit():
        return [f"{section}{dot}{number}" for number in range(int(last) - 1, 0, -1)]
    return _ROMANS[_ROMANS.index(item) - 1 : 0 : -1] if item in _ROMANS and item != "L" else []
