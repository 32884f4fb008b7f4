"""What a page carries above and below its text."""

from collections.abc import Iterator

from veredas_desktop.exports.typesetting import blocks as page
from veredas_desktop.exports.typesetting.blocks import FillMark, Mark, Rect, Style, TextMark, Watermark, Words
from veredas_desktop.exports.typesetting.lines import shortened, width_of

_MARGINAL = Style(size=7.5, colour=page.GREY)
_STAMP = Style("hebo", 9, page.ALERT)


def margins(heading: str, footing: str, folio: str, stamp: str) -> Iterator[Mark]:
    """A `stamp` goes at the top right, and across the page."""
    left, right, top, foot = page.MARGIN, page.MARGIN + page.WIDTH, page.TOP - 26, page.BOTTOM + 26
    stamp_width, folio_width = width_of(stamp, _STAMP), width_of(folio, _MARGINAL)
    yield TextMark(left, top, Words(shortened(heading, _MARGINAL, page.WIDTH - stamp_width - 16), _MARGINAL))
    yield FillMark((Rect(left, foot - 12, right, foot - 11.5),), page.RULE)
    yield TextMark(left, foot, Words(shortened(footing, _MARGINAL, page.WIDTH - folio_width - 16), _MARGINAL))
    yield TextMark(right - folio_width, foot, Words(folio, _MARGINAL))
    if stamp:
        yield TextMark(right - stamp_width, top, Words(stamp, _STAMP))
        yield Watermark(stamp)
