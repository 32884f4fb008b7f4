"""One parameter at one point over time, against its limit. Results differ in shape as well as colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import nan
from typing import Any

import pyqtgraph
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.register import Plot, PlottedResult, ResultRow
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.register_wording import row_line
from veredas_desktop.ui.theme import colour
from veredas_desktop.ui.widgets import (
    ElidedLabel,
    column,
    label,
    padded,
    say,
    tooltip,
)

_INKS = {"violates": "grave", "inconclusive": "doubt"}
# A bound is no measurement, so it is drawn hollow, pointing to where the true value lies.
_SYMBOLS = {"<": "t", ">": "t1"}
_LEGEND = {
    "measured": ("●", "accent"),
    "violates": ("■", "grave"),
    "inconclusive": ("◆", "doubt"),
    "below": ("▽", "muted"),
    "above": ("△", "muted"),
    "limit": ("—", "grave"),
}
_MOST_DATES = 4


def _kind(result: PlottedResult) -> str:
    if result.sign:
        return "below" if result.sign == "<" else "above"
    return result.row.state if result.row.state in _INKS else "measured"


class _Figures(pyqtgraph.AxisItem):  # type: ignore[misc]
    decimal_mark = "."

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [text.replace(".", self.decimal_mark) for text in super().tickStrings(values, scale, spacing)]


class ResultsPlot(QWidget):
    """`picked` carries the row of a result that was clicked. The table beside it serves the keyboard."""

    picked = Signal(object)

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self.plot: Plot | None = None
        self._chosen: ResultRow | None = None
        self.title, self.remark, figures = (
            ElidedLabel("heading"),
            label("", "small", wrap=True),
            _Figures("left"),
        )
        figures.decimal_mark = "," if words.code == "pt" else "."
        self.canvas = pyqtgraph.PlotWidget(axisItems={"left": figures})
        self.canvas.setAccessibleName(words("plot.name"))
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setAntialiasing(True)
        self.canvas.setMenuEnabled(False)
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()
        self.canvas.setMinimumHeight(140)
        self.limits = pyqtgraph.PlotCurveItem(connect="pairs", antialias=True)
        self._line, self._ring = (
            pyqtgraph.PlotCurveItem(antialias=True),
            pyqtgraph.ScatterPlotItem(antialias=True),
        )
        self.marks = pyqtgraph.ScatterPlotItem(
            hoverable=True, antialias=True, tip=lambda x, y, data: tooltip(row_line(data.row, words))
        )
        for item in (self.limits, self._line, self._ring, self.marks):
            self.canvas.addItem(item)
        self.marks.sigClicked.connect(lambda _, spots, __: self.picked.emit(spots[0].data().row))
        self.legend = label("", "small", wrap=True)
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        parts = (self.title, self.canvas, self.legend, self.remark)
        self.setLayout(padded(column(*parts, grow=self.canvas, spacing=4), 12, 10))
        self.hide()

    def show_plot(self, plot: Plot | None, chosen: ResultRow | None) -> None:
        self.plot, self._chosen = plot, chosen
        self.setVisible(plot is not None)
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _draw(self) -> None:
        if (plot := self.plot) is None:
            return
        words, drawn, chosen = self._words, plot.drawn, self._chosen
        names = (chosen.site, chosen.point, chosen.parameter) if chosen else ()
        self.title.setText(" · ".join(filter(None, (*names, plot.unit))))
        self.canvas.setBackground(colour("page"))
        for side in ("left", "bottom"):
            self.canvas.getAxis(side).setPen(colour("edge"))
            self.canvas.getAxis(side).setTextPen(colour("muted"))
        has_limits = bool(drawn) and self._draw_results(drawn)
        self.canvas.setVisible(bool(drawn))
        kinds = {*map(_kind, drawn), *["limit"] * has_limits}
        entries = (
            f"<span style='color:{colour(ink).name()}'>{mark}</span>&nbsp;{words(f'plot.{name}')}"
            for name, (mark, ink) in _LEGEND.items()
            if name in kinds
        )
        self.legend.setText(" &nbsp; ".join(entries))
        remarks = [words("plot.not_drawn", count=len(plot.not_drawn))] * bool(plot.not_drawn)
        remarks += [words("plot.at_zero")] * any(each.value is None for each in drawn)
        say(self.remark, " ".join(remarks + [words("plot.no_limit")] * bool(drawn and not has_limits)))

    def _draw_results(self, drawn: Sequence[PlottedResult]) -> bool:
        """Returns whether any has a limit."""
        days, chosen = [each.day.toordinal() for each in drawn], self._chosen
        margin = max((days[-1] - days[0]) / 7, 15)
        # Each result's own limit holds from halfway to the one before to halfway to the next.
        edges = [days[0] - margin, *((a + b) / 2 for a, b in pairwise(days)), days[-1] + margin]
        ends = [
            (edge, bound)
            for each, span in zip(drawn, pairwise(edges), strict=True)
            for bound in (each.minimum, each.maximum)
            if bound is not None
            for edge in span
        ]
        self.limits.setData([x for x, _ in ends], [y for _, y in ends], connect="pairs")
        self.limits.setPen(colour("grave"), width=1.5)
        # The line breaks at a bound, which is no point on it.
        self._line.setData(
            days, [nan if e.sign else e.value for e in drawn], pen=colour("faint"), connect="finite"
        )
        self.marks.setData([self._spot(each) for each in drawn])
        ring = {"symbol": "o", "size": 20, "brush": None, "pen": pyqtgraph.mkPen(colour("text"), width=1.5)}
        self._ring.setData([self._spot(e) | ring for e in drawn if chosen and e.row.id == chosen.id])
        heights = [0, *(each.value or 0 for each in drawn), *(y for _, y in ends)]
        self.canvas.setXRange(edges[0], edges[-1], padding=0)
        self.canvas.setYRange(min(heights), max(heights) or 1, padding=0.1)
        named = days[:1]
        for day in days:
            named += [day] * (day - named[-1] >= (edges[-1] - edges[0]) / (_MOST_DATES + 0.5))
        ticks = [(day, self._words.day(date.fromordinal(day))) for day in named]
        self.canvas.getAxis("bottom").setTicks([ticks, [(day, "") for day in days]])
        return bool(ends)

    def _spot(self, result: PlottedResult) -> dict[str, Any]:
        ink = colour(_INKS.get(result.row.state, "muted" if result.sign else "accent"))
        return {
            "pos": (result.day.toordinal(), result.value or 0),
            "symbol": _SYMBOLS.get(result.sign)
            or {"violates": "s", "inconclusive": "d"}.get(_kind(result), "o"),
            "size": 11 if result.sign else 9,
            "pen": pyqtgraph.mkPen(ink, width=1.5),
            "brush": colour("page") if result.sign else ink,
            "data": _Held(result.row),
        }


@dataclass(frozen=True)
class _Held:
    """pyqtgraph would take a bare row, which is a tuple, for several values."""

    row: ResultRow
