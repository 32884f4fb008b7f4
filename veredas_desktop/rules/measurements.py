"""Parses a laboratory's result ("<0,01 mg/L") and a limit ("6 a 9") into the ranges that they state."""

import re
from dataclasses import dataclass
from functools import lru_cache

from veredas_desktop.domain.messages import Message
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.numbers import NUMBER, DecimalMark, Number, parse_number, plain
from veredas_desktop.rules.units import Unit, parse_unit
from veredas_desktop.text.folding import one_line


@dataclass(frozen=True)
class Bound:
    number: Number
    strict: bool = False


@dataclass(frozen=True)
class Range:
    """The values that a result may have, or that a limit allows. An exact result has equal bounds."""

    low: Bound | None
    high: Bound | None
    unit: Unit
    margin: Number | None = None

    @property
    def numbers(self) -> list[Number]:
        bounds = [bound.number for bound in (self.low, self.high) if bound]
        return [*bounds, self.margin] if self.margin else bounds

    def written_with(self, mark: DecimalMark | None) -> "Range":
        """The same range, with each number that has two readings left with the one for this decimal mark."""
        if mark is None:
            return self
        low, high = (
            end and Bound(end.number.written_with(mark), end.strict) for end in (self.low, self.high)
        )
        return Range(low, high, self.unit, self.margin and self.margin.written_with(mark))


@dataclass(frozen=True)
class Presence:
    """`sample` is the "100 mL" of "ausente em 100 mL". `to_the_senses` is "virtualmente ausente"."""

    present: bool
    sample: str = ""
    to_the_senses: bool = False


@dataclass(frozen=True)
class BelowMethod:
    """Under the method's limit of quantification, or else of detection, whose value is not given."""

    undetected: bool


@dataclass(frozen=True)
class NotMeasured:
    """The cell is empty, or says that no analysis was made."""


@dataclass(frozen=True)
class Unreadable:
    reason: Message


# What a cell holds in place of a result or a limit.
_BLANK = r"[-/_. ]*|n[./]? ?[aermi]\.?|nao (?:se aplica|aplicavel|\w+(?<!detect)(?<!quantific)[ai]d[ao])"

_BELOW = r"<|(?:inferior|menor) (?:a|que|do que)|abaixo de|menos de"
_ABOVE = r">|(?:superior|maior) (?:a|que|do que)|acima de|mais de"
_AT_MOST = r"< ?=|< ou =|(?:(?:inferior|menor) ou igual|igual ou (?:inferior|menor)) (?:a|que)"
_AT_LEAST = r"> ?=|> ou =|(?:(?:superior|maior) ou igual|igual ou (?:superior|maior)) (?:a|que)"


def _presence_in(text: str) -> Presence | None:
    """Reads "ausente em 100 mL" and the like. `text` has been through `numbers.plain`."""
    match = re.fullmatch(
        r"(?P<senses>v(?:irtualmente|isualmente) )?"
        r"(?:(?P<absent>ausentes?|ausencia|aus\.?|negativo|isento)|presentes?|presenca|positivo|detectado)"
        r"(?:(?: em | ?/ ?| )\(?(?P<sample>\d+ ?(?:ml|l|g))\)?)?\.?",
        text,
    )
    if match is None:
        return None
    return Presence(not match["absent"], (match["sample"] or "").replace(" ", ""), bool(match["senses"]))


Result = Range | Presence | BelowMethod | NotMeasured | Unreadable

_QUANTIFICATION = r"l\.? ?q\.?[mpa]?|loq|lmq|limite de quantificacao"
_DETECTION = r"l\.? ?d\.?m?|lod|lmd|limite de deteccao"
_METHOD = rf"(?:{_QUANTIFICATION}|{_DETECTION})(?: do metodo)?"
_UNDER = r"(?:<=?|abaixo(?: do)?|inferior(?: ao?)?|menor(?: (?:do )?que(?: o)?)?) ?"
_UNDETECTED = rf"{_UNDER}(?:{_DETECTION})|n[./]? ?d\.?|nao detect(?:ad[ao]|avel)"
_UNQUANTIFIED = rf"{_UNDER}(?:{_QUANTIFICATION})|n\.?q\.?|nao quantific(?:ad[ao]|avel)"


@lru_cache(maxsize=16_384)
def parse_result(text: str) -> Result:
    words = re.sub(r"^ph ?[:=]? ?(?=[\d<>])", "", plain(text))
    # Databases write "MENOR_LQ", and spreadsheets ",8".
    words = re.sub(r"^([<>]? ?-?)(?=[,.]\d)", r"\g<1>0", re.sub(r"(?<=[a-z])_(?=[a-z])", " ", words))
    if re.fullmatch(_BLANK, words):
        return NotMeasured()
    try:
        if result := _presence_in(words) or _below_method(words) or _measured(words):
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
        rf"(?:(?P<at_most>{_AT_MOST})|(?P<at_least>{_AT_LEAST})|(?P<below>{_BELOW})|(?P<above>{_ABOVE})|=)? ?"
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
    rf"(?:(?P<at_most>{_AT_MOST}|{_MAXIMUM}|ate|vmp|{_NOT}(?:{_ABOVE}|exceder(?: a)?|ultrapassar))|"
    rf"(?P<at_least>{_AT_LEAST}|{_MINIMUM}|pelo menos|{_NOT}(?:{_BELOW}))|"
    rf"(?P<below>{_BELOW})|(?P<above>{_ABOVE}))?"
    rf"(?: de| ?[:=])? ?(?P<number>{NUMBER})(?P<unit>.*?)"
    rf"(?:,? \(?(?:(?P<then_most>{_MAXIMUM})|(?P<then_least>{_MINIMUM}))\)?)?"
)


@lru_cache(maxsize=4096)
def parse_limit(text: str) -> Limit:
    words = re.sub(_SOURCE, "", re.sub(_LABEL, "", plain(text)))
    try:
        if re.fullmatch(rf"{_BLANK}|sem (?:limite|padrao)", words):
            raise Doubt("compare.no_limit")
        presence = _presence_in(words)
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
