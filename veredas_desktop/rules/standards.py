"""Reads the limit that a result is held to."""

import re

from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.measurements import (
    ABOVE,
    AT_LEAST,
    AT_MOST,
    BELOW,
    BLANK,
    Bound,
    Presence,
    Range,
    Unreadable,
    presence_in,
)
from veredas_desktop.rules.numbers import NUMBER, parse_number, plain
from veredas_desktop.rules.units import Unit, parse_unit
from veredas_desktop.text.folding import one_line

Limit = Range | Presence | Unreadable

_LABEL = (
    r"^(?:(?:ph|valor|limite|faixa|padrao)\b ?(?:de )?[:=]? ?)*"
    # More of these is better, so they are dropped only where the limit goes on to say which side it is.
    r"(?:(?:od|(?:eficiencia de )?remocao|eficiencia):? (?=[a-z<>])(?!de ))?"
)
_SOURCE = r" ?\((?:res\w*\.? )?(?:conama|copam|portaria|dn|decreto|art|nbr|classe)\b[^()]*\)$"
_NOT = r"nao (?:deve(?:ra)? |pode(?:ra)? )?(?:ser )?"
_MAXIMUM = r"(?:no )?max(?:im[ao])?\.?(?: permitid[ao])?"
_MINIMUM = r"(?:no )?min(?:im[ao])?\.?(?: permitid[ao])?"
_SIDE = (
    r"(?:vmp ?:? ?(?=[<a]))?"
    rf"(?:(?P<at_most>{AT_MOST}|{_MAXIMUM}|ate|vmp|{_NOT}(?:{ABOVE}|exceder(?: a)?|ultrapassar))|"
    rf"(?P<at_least>{AT_LEAST}|{_MINIMUM}|pelo menos|{_NOT}(?:{BELOW}))|"
    rf"(?P<below>{BELOW})|(?P<above>{ABOVE}))?"
    rf"(?: de| ?[:=])? ?(?P<number>{NUMBER})(?P<unit>.*?)"
    rf"(?:,? \(?(?:(?P<then_most>{_MAXIMUM})|(?P<then_least>{_MINIMUM}))\)?)?"
)


def parse_limit(text: str) -> Limit:
    words = re.sub(_SOURCE, "", re.sub(_LABEL, "", plain(text)))
    try:
        if re.fullmatch(rf"{BLANK}|sem (?:limite|padrao)", words):
            raise Doubt("compare.no_limit")
        presence = presence_in(words)
        if presence and not presence.present:
            return presence
        if limit := _one_sided(words) or _two_sided(words):
            return limit
        raise Doubt("compare.bad_limit", text=one_line(text))
    except Doubt as doubt:
        return Unreadable(doubt.message)


def _one_sided(words: str) -> Range | None:
    """A bare number is a maximum."""
    match = re.fullmatch(_SIDE, words)
    if match is None or (unit := parse_unit(match["unit"])) is None:
        return None
    minimum = match["at_least"] or match["above"] or match["then_least"]
    if minimum and (match["at_most"] or match["below"] or match["then_most"]):
        return None
    bound = Bound(parse_number(match["number"]), strict=bool(match["below"] or match["above"]))
    return Range(bound, None, unit) if minimum else Range(None, bound, unit)


def _two_sided(words: str) -> Range | None:
    for first, second in _halves(words):
        one, other = _one_sided(first), _one_sided(second)
        if one and other and (low := one.low or other.low) and (high := one.high or other.high):
            units = {one.unit, other.unit} - {Unit()}
            if len(units) <= 1:
                return Range(low, high, units.pop() if units else Unit())
    return None


def _halves(words: str) -> list[tuple[str, str]]:
    """Each way to restate the words as a minimum and a maximum."""
    if chain := re.fullmatch(r"(.+?) ?<(=?) ?[a-z]+ ?(<.+)", words):
        return [(f">{chain[2]} {chain[1]}", chain[3])]
    opened = re.match(r"entre |de |", words)
    body = words[opened.end() :] if opened else words
    joints = r" (?:a|ate|e) | ?- ?" if words.startswith("entre ") else r" (?:a|ate) | ?- ?"
    halves = [(f">= {body[: m.start()]}", f"<= {body[m.end() :]}") for m in re.finditer(joints, body)]
    # Only where both halves say which side they are: "5 e 9" alone could be two limits.
    worded = [(words[: m.start()], words[m.end() :]) for m in re.finditer(r" e |[;,] | / ", words)]
    return halves + [pair for pair in worded if not any(half[:1].isdigit() for half in pair)]
