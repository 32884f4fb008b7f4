"""The findings that stand, as a bar for each site and state. A bar opens its findings."""

from collections import Counter

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from veredas_desktop.domain.listing import gravity, totals
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.wording import state_name
from veredas_desktop.ui.review.acting import Actor, Inspection
from veredas_desktop.ui.review.findings import tone_of
from veredas_desktop.ui.tables import Index
from veredas_desktop.ui.theme import colour
from veredas_desktop.ui.widgets import label

_SHARES, _INK = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if shares := index.data(_SHARES):
            room = option.rect.adjusted(option.fontMetrics.horizontalAdvance("00.000") + 4, 8, -8, -8)
            confirmed, whole = (max(round(share * room.width()), 3 * bool(share)) for share in shares)
            ink = colour(index.data(_INK))
            bar = QRect(room.left(), room.top(), whole, room.height())
            painter.save()
            painter.setPen(ink)
            painter.setBrush(QBrush(ink, Qt.BrushStyle.BDiagPattern))
            painter.drawRect(bar.adjusted(0, 0, -1, -1))
            painter.fillRect(QRect(bar.left(), bar.top(), confirmed, bar.height()), ink)
            painter.restore()


class ChartDialog(Inspection):
    picked = Signal(str, str)

    def __init__(self, actor: Actor, parent: QWidget) -> None:
        super().__init__(actor, parent, "chart.title", QSize(1200, 420))
        self._sites: list[str] = []
        self._states: list[str] = []
        self.legend = label(wrap=True)
        self.bars = QTableWidget()
        self.bars.setShowGrid(False)
        self.bars.setTabKeyNavigation(False)
        self.bars.setAccessibleName(self.words("chart.title"))
        self.bars.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.bars.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.bars.setItemDelegate(_Bars(self.bars))
        across, down = self.bars.horizontalHeader(), self.bars.verticalHeader()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        across.setMinimumSectionSize(110)
        down.setDefaultSectionSize(self.fontMetrics().height() + 22)
        down.setMaximumWidth(260)
        self.lay_out(self.legend, self.bars, grow=self.bars)
        for signal in (self.bars.cellClicked, self.bars.cellActivated):
            signal.connect(self._pick)

    def show_run(self, run: Run) -> None:
        words, bars = self.words, self.bars
        standing, confirmed = totals(run.findings), totals(f for f in run.findings if f.decision)
        by_state = sum(map(Counter, standing.values()), Counter[str]())
        self._sites, self._states = list(standing), sorted(by_state, key=gravity)
        self.legend.setText(words("chart.legend" if standing else "chart.empty"))
        bars.clear()
        bars.setRowCount(len(self._sites))
        bars.setColumnCount(len(self._states))
        bars.setVerticalHeaderLabels([site or words("listing.no_site") for site in self._sites])
        names = (state_name(state, words) or words("review.findings") for state in self._states)
        counts = (words.number(by_state[state]) for state in self._states)
        bars.setHorizontalHeaderLabels(
            [f"{name}\n{count}" for name, count in zip(names, counts, strict=True)]
        )
        longest = max((count for counts in standing.values() for count in counts.values()), default=1)
        for line, site in enumerate(self._sites):
            for state, count in standing[site].items():
                decided = confirmed.get(site, {}).get(state, 0)
                item = QTableWidgetItem(words.number(count))
                item.setData(_SHARES, (decided / longest, count / longest))
                item.setData(_INK, tone_of(state))
                item.setToolTip(words("chart.tip", confirmed=decided, count=count))
                bars.setItem(line, self._states.index(state), item)

    def _pick(self, line: int, position: int) -> None:
        if self.bars.item(line, position) and self.isVisible():
            self.accept()
            self.picked.emit(self._sites[line], self._states[position])
