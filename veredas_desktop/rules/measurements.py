"""What a result or a limit says, and the words that the two have in common."""

import re
from dataclasses import dataclass

from veredas_desktop.domain.messages import Message
from veredas_desktop.rules.numbers import Number
from veredas_desktop.rules.units import Unit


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
BLANK = r"[-/_. ]*|n[./]? ?[aermi]\.?|nao (?:se aplica|aplicavel|\w+(?<!detect)(?<!quantific)[ai]d[ao])"

BELOW = r"<|(?:inferior|menor) (?:a|que|do que)|abaixo de|menos de"
ABOVE = r">|(?:superior|maior) (?:a|que|do que)|acima de|mais de"
AT_MOST = r"< ?=|< ou =|(?:(?:inferior|menor) ou igual|igual ou (?:inferior|menor)) (?:a|que)"
AT_LEAST = r"> ?=|> ou =|(?:(?:superior|maior) ou igual|igual ou (?:superior|maior)) (?:a|que)"


def presence_in(text: str) -> Presence | None:
    """`text` is plain."""
    match = re.fullmatch(
        r"(?P<senses>v(?:irtualmente|isualmente) )?"
        r"(?:(?P<absent>ausentes?|ausencia|aus\.?|negativo|isento)|presentes?|presenca|positivo|detectado)"
        r"(?:(?: em | ?/ ?| )\(?(?P<sample>\d+ ?(?:ml|l|g))\)?)?\.?",
        text,
    )
    if match is None:
        return None
    return Presence(not match["absent"], (match["sample"] or "").replace(" ", ""), bool(match["senses"]))
