"""Reads a laboratory's result."""

import re

from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.measurements import (
    ABOVE,
    AT_LEAST,
    AT_MOST,
    BELOW,
    BLANK,
    BelowMethod,
    Bound,
    NotMeasured,
    Presence,
    Range,
    Unreadable,
    presence_in,
)
from veredas_desktop.rules.numbers import NUMBER, parse_number, plain
from veredas_desktop.rules.units import parse_unit
from veredas_desktop.text.folding import one_line

Result = Range | Presence | BelowMethod | NotMeasured | Unreadable

_QUANTIFICATION = r"l\.? ?q\.?[mpa]?|loq|lmq|limite de quantificacao"
_DETECTION = r"l\.? ?d\.?m?|lod|lmd|limite de deteccao"
_METHOD = rf"(?:{_QUANTIFICATION}|{_DETECTION})(?: do metodo)?"
_UNDER = r"(?:<=?|abaixo do|inferior ao|menor (?:do )?que(?: o)?) ?"
_UNDETECTED = rf"{_UNDER}(?:{_DETECTION})|n[./]? ?d\.?|nao detect(?:ad[ao]|avel)"
_UNQUANTIFIED = rf"{_UNDER}(?:{_QUANTIFICATION})|n\.?q\.?|nao quantific(?:ad[ao]|avel)"


def parse_result(text: str) -> Result:
    words = re.sub(r"^ph ?[:=]? ?(?=[\d<>])", "", plain(text))
    if re.fullmatch(BLANK, words):
        return NotMeasured()
    try:
        if result := presence_in(words) or _below_method(words) or _measured(words):
            return result
        raise Doubt("compare.bad_result", text=one_line(text))
    except Doubt as doubt:
        return Unreadable(doubt.message)


def _below_method(words: str) -> Range | BelowMethod | None:
    match = re.match(rf"(?:(?P<undetected>{_UNDETECTED})|{_UNQUANTIFIED})(?: do metodo)?(?![a-z])", words)
    if match is None:
        return None
    rest = one_line(re.sub(r"[()]", " ", words[match.end() :]))
    if given := re.fullmatch(rf"[,;]? ?(?:{_METHOD})? ?(?:[=:<]|de)? ?(\d.*)", rest):
        return _measured(f"<{given[1]}")
    return BelowMethod(bool(match["undetected"])) if parse_unit(rest) else None


def _measured(words: str) -> Range | None:
    if words.startswith("<"):
        words = one_line(re.sub(rf"\((?:{_METHOD})\)", " ", words))
    match = re.fullmatch(
        rf"(?:(?P<at_most>{AT_MOST})|(?P<at_least>{AT_LEAST})|(?P<below>{BELOW})|(?P<above>{ABOVE})|=)? ?"
        rf"(?P<number>{NUMBER})\*?(?:(?P<first_unit>[^±]*)± ?(?P<margin>(?![+-]){NUMBER}))?(?P<unit>.*)",
        words,
    )
    if match is None or (unit := parse_unit(match["unit"].strip() or match["first_unit"] or "")) is None:
        return None
    under, over = match["at_most"] or match["below"], match["at_least"] or match["above"]
    if match["margin"]:
        first = match["first_unit"].strip()
        # "5 ± 10%" may be a share of the value, and a margin on "< 5" means nothing.
        if under or over or (first and parse_unit(first) != unit) or (unit.text == "%" and not first):
            return None
    bound = Bound(parse_number(match["number"]), strict=bool(match["below"] or match["above"]))
    margin = parse_number(match["margin"]) if match["margin"] else None
    return Range(None if under else bound, None if over else bound, unit, margin)
