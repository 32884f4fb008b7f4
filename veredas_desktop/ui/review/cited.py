"""The page that a finding cites, with a tab for each of its citations."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.reasoning import citation_roles
from veredas_desktop.ui.viewer.place import cited_place
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    Icon,
    column,
    literal,
    padded,
    panel,
    row,
    tab_bar,
    tooltip,
)

_CROP_HEIGHT = 54


class CitedPage(QWidget):
    """A subclass may add controls to `top_row` and `foot_row`."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._words = desk.words
        self.finding: Finding | None = None
        self.citations = tab_bar(desk.words("review.citations"))
        self.citations.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewer = PageViewer(desk, find_key="Ctrl+F")
        self.crop = QLabel(margin=4)
        self.crop.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.crop.hide()
        self.located, self._located_icon = ElidedLabel("muted"), Icon("crosshair")
        self.top_row = padded(row(self.citations, STRETCH, spacing=2), 10, 0)
        self.foot_row = padded(row(self._located_icon, self.located), 14, 7)
        self._top, self._foot = panel(self.top_row), panel(self.foot_row, "footer")
        self._top.setContentsMargins(0, 8, 0, 0)
        pages = self._pages(desk)
        self.setLayout(column(self._top, pages, self.crop, self._foot, grow=pages, spacing=0))
        self.citations.currentChanged.connect(lambda _: self._show_citation())
        self.viewer.page_shown.connect(self._show_crop)
        QShortcut(QKeySequence("N"), self, lambda: self._step_citation(1))
        QShortcut(QKeySequence("Shift+N"), self, lambda: self._step_citation(-1))

    @property
    def citation(self) -> Citation | None:
        position = self.citations.currentIndex()
        return self.finding.citations[position] if self.finding and position >= 0 else None

    def show_finding(self, finding: Finding | None, when_none: str) -> None:
        before, self.finding = self.finding, finding
        for bar in (self._top, self._foot):
            bar.setVisible(finding is not None)
        if not (finding and before and (finding.id, finding.citations) == (before.id, before.citations)):
            self._list_citations()
            self._show_citation()
        if finding is None:
            self.viewer.show_message(when_none)

    def _pages(self, desk: Desk) -> QWidget:
        return self.viewer

    def _list_citations(self) -> None:
        finding = self.finding
        self.citations.blockSignals(True)
        while self.citations.count():
            self.citations.removeTab(0)
        for role, citation in (
            zip(citation_roles(finding, self._words), finding.citations, strict=True) if finding else ()
        ):
            self.citations.setTabToolTip(self.citations.addTab(literal(role)), tooltip(citation.quote[:300]))
        self.citations.blockSignals(False)

    def _step_citation(self, by: int) -> None:
        if count := self.citations.count():
            self.citations.setCurrentIndex((self.citations.currentIndex() + by) % count)

    def _show_citation(self) -> None:
        citation = self.citation
        if citation and (place := cited_place(citation)):
            self.viewer.show_place(place)
        else:
            quoted = f"\n\n{citation.path or ''}\n“{citation.quote[:600]}”" if citation else ""
            self.viewer.show_message(self._words("review.no_page") + quoted)
        self._show_located()

    def _show_located(self) -> None:
        """Located is the machine's word, and has no tick: the tick is the reviewer's."""
        words, citation = self._words, self.citation
        self._located_icon.change(
            *(("crosshair",) if citation and citation.located else ("warning-fill", "doubt"))
        )
        parts = []
        if citation:
            parts.append(words(f"citation.{citation.status}"))
            if citation.confidence is not None:
                parts.append(words("citation.confidence", confidence=citation.confidence))
        self.located.setText(" · ".join(parts) or words("citation.not_found"))

    def _show_crop(self) -> None:
        """What OCR read is shown from the picture itself, even when the page is scrolled away."""
        citation, picture = self.citation, self.viewer.picture
        from_ocr = citation is not None and citation.confidence is not None
        crop = picture.crop() if from_ocr and self.viewer.stack.currentWidget() is picture else QImage()
        self.crop.setVisible(not crop.isNull())
        if not crop.isNull():
            crop.setDevicePixelRatio(self.devicePixelRatioF())
            tallest = round(_CROP_HEIGHT * self.devicePixelRatioF())
            if crop.height() > tallest:
                crop = crop.scaledToHeight(tallest, Qt.TransformationMode.SmoothTransformation)
            self.crop.setPixmap(QPixmap.fromImage(crop))
