"""Decides whether "1.234" is a thousand and more, or one and a little."""

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.rules.measurements import Range
from veredas_desktop.rules.numbers import DecimalMark

_BOTH: tuple[DecimalMark, ...] = (",", ".")


def decimal_marks(
    result: Range, limit: Range, known: DecimalMark | None
) -> tuple[tuple[DecimalMark, ...], list[Message]]:
    """The marks that the pair may have been written with, and the grounds if one was ruled out."""
    numbers = result.numbers + limit.numbers
    doubtful = [number for number in numbers if number.ambiguous]
    if not doubtful:
        return (",",), []
    text = doubtful[0].text
    if known:
        return (known,), [message("notation.given", mark=known)]
    shown = {number.shows for number in numbers if number.shows}
    has_comma = any("," in number.text for number in doubtful)
    if result.unit.counts_organisms:
        # Nobody counts organisms to three decimal places, so "1,000" may well be an English thousand.
        return (_BOTH, []) if has_comma else ((",",), [message("notation.count", text=text)])
    if "." in shown:
        # One side may come from a spreadsheet and the other from a Brazilian standard.
        return _BOTH, []
    if has_comma:
        return (",",), []
    if shown:
        return (",",), [message("notation.comma_beside", text=text)]
    if not any(number.ambiguous for number in result.numbers) and all(
        n.text.endswith("00") for n in doubtful
    ):
        return (",",), [message("notation.round_limit", text=text)]
    return _BOTH, []
