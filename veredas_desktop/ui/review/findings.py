"""The list of findings: three lines each, with the reviewer's mark and the machine's warnings kept apart."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter, QPalette
from PySide6.QtWidgets import QComboBox, QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.listing import DOUBTS, KINDS, ORDERS, Listing, doubts
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import field_text, place_of, state_name
from veredas_desktop.ui.tables import Column, Index, Table
from veredas_desktop.ui.widgets import WARNING_MARK, ElidedLabel, column, panel, row, tool

_VERDICT_MARKS = {None: "○", "confirm": "✓", "reject": "✗"}
_PADDING = 5
_GUTTER = 26


class FindingList(Table[Finding]):
    wants_scrolling = Signal(int)

    def __init__(self, words: Language) -> None:
        def spoken(finding: Finding) -> str:
            return "\n".join(
                filter(
                    None,
                    (
                        state_name(finding.state, words),
                        finding.statement,
                        source_of(finding, words),
                        *_marks(finding, words),
                    ),
                )
            )

        super().__init__(words("review.findings"), [Column("", spoken)], lambda finding: finding.id)
        self.setHeaderHidden(True)
        self.setItemDelegate(_FindingPainter(self, words))
        # Decided, though the rows do not show it yet.
        self.just_decided: set[str] = set()

    def show_findings(self, findings: Sequence[Finding]) -> None:
        if self.just_decided:
            self.just_decided &= {finding.id for finding in findings if finding.awaits_decision}
        self.show_rows(findings)

    def is_open(self, finding: Finding) -> bool:
        return finding.awaits_decision and finding.id not in self.just_decided

    def coming(self) -> list[Finding]:
        """Where a decision would lead, and where the down arrow would."""
        positions = dict.fromkeys((self.next_position(self.is_open), self.currentIndex().row() + 1))
        return [self.rows[at] for at in positions if at is not None and at < len(self.rows)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.wants_scrolling.emit(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, and must not also jump to another finding."""


def source_of(finding: Finding, words: Language) -> str:
    first = finding.citations[0] if finding.citations else None
    parts = [PurePosixPath(first.path or "").name, place_of(first, words)] if first else []
    confidences = [citation.confidence for citation in finding.citations if citation.confidence is not None]
    parts += [words("review.ocr", confidence=min(confidences))] if confidences else []
    return " · ".join(filter(None, parts))


def _marks(finding: Finding, words: Language) -> list[str]:
    marks = [f"{WARNING_MARK} {words(f'doubt.{doubt}')}" for doubt in doubts(finding)[:1]]
    if agreement := finding.agreement:
        marks.append(words("attempts.agree", count=agreement.count, attempts=agreement.attempts))
    if decision := finding.decision:
        kind = (
            "add"
            if finding.added_by and finding.stands
            else "correct"
            if finding.original
            else decision.verdict
        )
        marks.append(words(f"decision.{kind}"))
    return marks + [words("listing.notes", count=len(finding.notes))] * bool(finding.notes)


class _FindingPainter(QStyledItemDelegate):
    def __init__(self, findings: FindingList, words: Language) -> None:
        super().__init__(findings)
        self._findings = findings
        self._words = words

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 3 * option.fontMetrics.height() + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        finding, words = self._findings.rows[index.row()], self._words
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if selected:
            painter.fillRect(option.rect, option.palette.highlight())
        ink = option.palette.color(
            QPalette.ColorRole.HighlightedText if selected else QPalette.ColorRole.Text
        )
        verdict = finding.decision.verdict if finding.decision else None
        height = option.fontMetrics.height()
        line = QRect(
            option.rect.left() + _GUTTER,
            option.rect.top() + _PADDING,
            option.rect.width() - _GUTTER - 8,
            height,
        )
        texts = [field_text(field, words) for field in finding.fields if field.text] or [finding.statement]
        if state := state_name(finding.state, words):
            texts.insert(1, state.upper())
        strong = QFont(option.font)
        strong.setBold(verdict is None)
        strong.setStrikeOut(verdict == "reject")

        painter.save()
        painter.setPen(ink)
        painter.drawText(
            QRect(option.rect.left(), line.top(), _GUTTER, height),
            Qt.AlignmentFlag.AlignCenter,
            _VERDICT_MARKS[verdict],
        )
        if finding.fields:
            _draw(painter, strong, line, texts[0])
            _draw(
                painter,
                option.font,
                line.translated(0, height),
                " · ".join(texts[1:]) or words("review.no_value"),
            )
        else:
            for number, part in enumerate(_in_two_lines(finding.statement, strong, line.width())):
                _draw(painter, strong, line.translated(0, number * height), part)
        notes = _marks(finding, words)
        note, last = " · ".join(notes), line.translated(0, 2 * height)
        painter.drawText(last, Qt.AlignmentFlag.AlignRight, note)
        painter.setOpacity(0.85 if selected else 0.65)
        last.setWidth(last.width() - option.fontMetrics.horizontalAdvance(note) - 8)
        _draw(painter, option.font, last, source_of(finding, words))
        painter.restore()


def _in_two_lines(text: str, font: QFont, width: int) -> tuple[str, str]:
    fits = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, width)
    first = text if fits == text else fits[:-1].rpartition(" ")[0] or fits[:-1]
    return first, text[len(first) :].lstrip()


def _draw(painter: QPainter, font: QFont, area: QRect, text: str) -> None:
    painter.setFont(font)
    painter.drawText(
        area,
        Qt.AlignmentFlag.AlignLeft,
        QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, area.width()),
    )


class FilterBar(QWidget):
    """`finished` says that the keyboard may go back to the list."""

    changed = Signal()
    finished = Signal()

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self.listing = Listing()
        self.text = QLineEdit(placeholderText=words("listing.filter"), clearButtonEnabled=True)
        self.text.setAccessibleName(words("listing.filter"))
        self.kind = self._choice("only", [*KINDS, *DOUBTS])
        self.kind.insertSeparator(len(KINDS))
        self.order = self._choice("order", list(ORDERS))
        self.narrowed = ElidedLabel(bold=True)
        self.clear_button = tool(words("listing.clear"), words("listing.clear"), self.clear)
        self._notice = panel(row(self.narrowed, self.clear_button))
        self._notice.hide()
        self.setLayout(column(row(self.text, self.kind, self.order, grow=self.text), self._notice))
        self.text.textEdited.connect(lambda _: self._read())

    def show_listing(self, listing: Listing) -> None:
        self.listing = listing
        self.text.setText(listing.text)
        self.kind.setCurrentIndex(self.kind.findData(listing.kind))
        self.changed.emit()

    def narrow(self, *, site: str | None = None, state: str | None = None, step: int | None = None) -> None:
        self.show_listing(Listing(self.listing.order, site=site, state=state, step=step))

    def clear(self) -> None:
        self.narrow()

    def show_count(self, shown: int, total: int) -> None:
        """A list that leaves findings out always says so."""
        words, listing = self._words, self.listing
        parts = [words("listing.shown", count=shown, total=total)]
        parts += [listing.site or words("listing.no_site")] if listing.site is not None else []
        parts += [state_name(listing.state, words) or words("listing.no_state")] if listing.state else []
        parts += [words("listing.step", step=listing.step)] if listing.step else []
        self.narrowed.setText(" · ".join(parts))
        self._notice.setVisible(listing != Listing(listing.order))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def _choice(self, section: str, codes: list[str]) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(self._words(f"listing.{section}"))
        box.setToolTip(box.accessibleName())
        for code in codes:
            box.addItem(self._words(f"findings_{section}.{code}"), code)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(11)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)
        box.activated.connect(lambda _: self._read())
        return box

    def _read(self) -> None:
        chosen = {"order": self.order.currentData(), "kind": self.kind.currentData()}
        self.listing = replace(self.listing, text=self.text.text(), **chosen)
        self.changed.emit()
