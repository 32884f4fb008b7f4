"""What the words in a table name: a column's role, a unit, a parameter or a point."""

import re
import tomllib
from functools import cache, lru_cache
from typing import Any, NamedTuple

from veredas_desktop.rules.measurements import Unreadable, parse_limit
from veredas_desktop.rules.numbers import plain
from veredas_desktop.rules.units import is_known_unit
from veredas_desktop.shipped import resource
from veredas_desktop.text.folding import folded_words, one_line

_CODE = re.compile(r"\b([a-z]{1,4}) ?0*(\d+)([a-z]?)\b")
_POINT_FILLERS = {"ponto", "poco", "de", "do", "da", "no", "n", "monitoramento", "coleta", "amostragem"}
_TITLE_FILLERS = {"de", "do", "da", "dos", "das"}
_ENGLISH = {"date", "result", "results", "parameter", "point", "value", "limit", "analyte", "well", "sample"}
_LONGEST_TITLE = 200

_BRACKET = re.compile(r"[(\[]\s*((?:[^()\[\]]|\(\w\))*?)\s*[)\]]")
_UNIT_IN_SNAKE_CASE = re.compile(
    r"(?i)_(?:([munµμ]?g|ml|nmp|ufc|[umµμ]s)_?(l|kg|100_?ml|cm|n?m3)(_[a-z][a-z0-9]{0,4})?|(ntu|unt|celsius))$"
)
_SCALE = re.compile(
    r"(?i)(?:(?<![^\W\d])[x×*] ?)?(?<![\d/])10 ?(?P<power>\^ ?-?\d|⁻?[¹²³⁴-⁹])"
    r"|(?<![^\W\d])[x×] ?(?:10(?P<flat>[1-9])|1(?P<zeros>[0.]*0))(?![\d,])"
    r"|(?:(?<=\()|\bem )(?:(?P<thousands>mil|milhares)|(?P<millions>milh[õo]es))\b"
)
_LIMIT_AFTER_NAME = re.compile(
    r"(?i)[-–,;(\[ ]+(?:(?:v\.?m\.?p|limite?|padr[ãa]o)\b\.?(?: ?[:=]| [-–] )?"
    r"|(?=m[áaíi][xn]\w*\.?:? ?\d|[≤≥]))"
    r" ?([^()\[\]]+)[)\]]?"
)


class Title(NamedTuple):
    """A column's title or a parameter's cell, taken apart. `scale` is a power of ten, as in "x10^3"."""

    name: str
    unit: str = ""
    limit: str = ""
    scale: str = ""


class Named(NamedTuple):
    """The role that a title suggests. Among columns of one role, the lowest `rank` wins."""

    role: str
    rank: int = 0
    is_guess: bool = False


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(resource("vocabulary", "tables.toml").read_text("utf-8"))


@lru_cache(maxsize=8192)
def parse_title(text: str) -> Title:
    """Reads "Zinco (mg/L)", "zinco_mg_L", "Resultado (x10³)" and "Zinco - VMP: 5 mg/L"."""
    unit = limit = scale = ""
    if len(text) > _LONGEST_TITLE:
        return Title(text)
    if "_" in text and " " not in text:
        if found := _UNIT_IN_SNAKE_CASE.search(text):
            unit = found[4] or f"{found[1]}/{found[2].replace('_', '')}{(found[3] or '').replace('_', ' ')}"
            text, unit = (text[: found.start()], unit) if is_known_unit(plain(unit)) else (text, "")
        text = text.replace("_", " ")
    found = _LIMIT_AFTER_NAME.search(text)
    if found and found.start() and not isinstance(parse_limit(found[1]), Unreadable):
        # In "Ferro (mg/L, máx. 0,3)" the closing bracket is the unit's too.
        closing = ")" * (text.count("(", 0, found.start()) > text.count(")", 0, found.start()))
        text, limit = text[: found.start()] + closing + text[found.end() :], found[1].strip()
    if found := _SCALE.search(text):
        text, scale = re.sub(r"[(\[] *[)\]]", "", text.replace(found[0], "")), _power_of_ten(found)
    for bracket in reversed(list(_BRACKET.finditer(text))):
        if not unit and _is_unit(inside := re.sub(r"(?i)^(?:em|in) ", "", bracket[1]), bracketed=True):
            text, unit = text[: bracket.start()] + text[bracket.end() :], inside
    for gap in () if unit else re.finditer(r"(?<!\d)(?:[,:]| [-–]| em| in)? ", text):
        if _is_unit(text[gap.end() :].strip(), bracketed=False):
            text, unit = text[: gap.start()], text[gap.end() :].strip()
            break
    return Title(one_line(text), unit, limit, scale)


def _power_of_ten(found: re.Match[str]) -> str:
    if found["power"]:
        return f"x10{found['power']}"
    zeros = found["zeros"].count("0") if found["zeros"] else 3 if found["thousands"] else 6
    return f"x10^{found['flat'] or zeros}"


def _is_unit(text: str, *, bracketed: bool) -> bool:
    words = plain(text)
    if not bracketed:
        return is_known_unit(words) and bool(re.search(r"[/%°]|-1|^(?:unt|ntu|ut|uh|oc|pp[mb])$|^db", words))
    # "Vanádio (V)" and "Enxofre (S)" are not volts and seconds.
    is_known = is_known_unit(words) and words not in ("v", "s", "d")
    return is_known or bool(re.fullmatch(r"[a-z°%][^,+]{0,14}/[^,+]{1,12}|[%°‰].{0,12}", words))


@lru_cache(maxsize=8192)
def named(table: str, title: str) -> Named | None:
    """What a title says that its column holds, in a table of "results" or of "limits"."""
    if "$" in title:
        return Named("context") if table == "results" else None
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|\(.*?\)|\[.*?\]|[¹²³]", " ", parse_title(title).name)
    words = " ".join(word for word in folded_words(name[:_LONGEST_TITLE]) if word not in _TITLE_FILLERS)
    for key, pattern in _vocabulary()[table].items():
        if re.fullmatch(pattern, words):
            role, _, rank = key.rstrip("?").partition(" ")
            return Named(role, int(rank or 0), key.endswith("?"))
    return None


@lru_cache(maxsize=8192)
def is_a(kind: str, text: str) -> bool:
    """Whether the text reads as a "parameter", a "point_name", a "period", a "fraction" or a "statistic"."""
    words = " ".join(folded_words(text[:_LONGEST_TITLE]))
    if kind == "parameter" and words.partition(" ")[0] in _vocabulary()["symbols"]:
        return len(words) < 3 or is_a("fraction", words.partition(" ")[2])
    return bool(re.fullmatch(_vocabulary()["patterns"][kind], words))


def is_english(title: str) -> bool:
    """A table with such a title may have its dates month first, and points for decimal marks."""
    return not _ENGLISH.isdisjoint(folded_words(title))


@lru_cache(maxsize=8192)
def point_key(name: str) -> str | None:
    """The same for "poço PM-02" and "PM2", but not for "PM-02 raso"."""
    words = " ".join(word for word in folded_words(name) if word not in _POINT_FILLERS)
    return re.sub(r"\b0+(?=\d)", "", _CODE.sub(r"\1\2\3", words)) or None


@lru_cache(maxsize=8192)
def parameter_key(name: str) -> str | None:
    """The same for "Zinco" and "Zn total", but not for "Zinco dissolvido"."""
    words = _usual_name(name)
    for bracket in re.findall(r"\((.*?)\)", name):
        # "Chumbo (Pb)" says one thing twice.
        if _usual_name(bracket) == (outside := _usual_name(name.replace(f"({bracket})", " "))):
            words = outside
    return words or None


def _usual_name(name: str) -> str:
    words = _bare(name)
    return _other_names().get(words, words)


def _bare(name: str) -> str:
    words = re.sub(_vocabulary()["patterns"]["same_parameter"], "", " ".join(folded_words(name))).split()
    words[:1] = [_vocabulary()["symbols"].get(word, word) for word in words[:1]]
    return " ".join(word.removesuffix("s") if len(word) > 4 else word for word in words)


@cache
def _other_names() -> dict[str, str]:
    names = _vocabulary()["parameters"].items()
    return {_bare(other): _bare(usual) for usual, others in names for other in others}
