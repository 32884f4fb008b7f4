"""The chosen finding beside its cited page, with the buttons that decide it."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QSizePolicy, QTabBar, QWidget

from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.wording import decision_text, differences, place_of, reasoning_of, state_name
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.viewer.viewer import PageViewer, Place
from veredas_desktop.ui.widgets import Banner, ElidedLabel, button, column, row, side_by_side

_CROP_HEIGHT = 54


def _place(citation: Citation) -> Place | None:
    if citation.path and citation.extraction and citation.page:
        return Place(citation.path, citation.extraction, citation.page, citation.spans)
    return None


class EvidencePanel(QWidget):
    def __init__(self, desk: Desk, confirm: Callable[[], None], reject: Callable[[], None]) -> None:
        super().__init__()
        self._words = words = desk.words
        self.finding: Finding | None = None
        self.statement = ElidedLabel(bold=True)
        self.flags = Banner()
        self.citations = QTabBar(expanding=False, drawBase=False)
        self.citations.setAccessibleName(words("review.citations"))
        self.viewer = PageViewer(desk)
        self.beside = PageViewer(desk, with_keys=False)
        self.beside.hide()
        pages = side_by_side(self.viewer, self.beside, (1, 1))
        self.reasoning = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.reasoning.setAccessibleName(words("review.reasoning"))
        self.reasoning.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 12)
        self.reasoning.hide()
        self.crop = QLabel()
        self.crop.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.verdict = ElidedLabel()
        self.confirm_button = button(words("review.confirm"), confirm, "C")
        self.reject_button = button(words("review.reject"), reject, "R")
        decide = row(self.verdict, self.confirm_button, self.reject_button)
        top = row(self.statement, self.citations)
        self.setLayout(column(top, self.flags, self.reasoning, pages, self.crop, decide, grow=pages))
        self.citations.currentChanged.connect(lambda _: self._show_citation())
        self.viewer.page_shown.connect(self._show_crop)
        QShortcut(QKeySequence("N"), self, self._next_citation)

    @property
    def citation(self) -> Citation | None:
        position = self.citations.currentIndex()
        return self.finding.citations[position] if self.finding and position >= 0 else None

    def show_finding(self, finding: Finding | None, *, can_decide: bool, when_none: str) -> None:
        same = finding is not None and self.finding is not None and finding.id == self.finding.id
        self.finding = finding
        for control in (self.confirm_button, self.reject_button):
            control.setVisible(finding is not None)
            control.setEnabled(can_decide)
        if not same:
            self._list_citations()
            self._show_reasoning(finding)
            self.flags.warn(*self._warnings(finding) if finding else ())
            self._show_citation()
        if finding is None:
            self.viewer.show_message(when_none)
        self._show_verdict()

    def _show_reasoning(self, finding: Finding | None) -> None:
        words = self._words
        title = (state_name(finding.state, words), finding.statement) if finding else ()
        self.statement.setText(" — ".join(filter(None, title)))
        self.reasoning.setPlainText(" ".join(reasoning_of(finding, words)) if finding else "")
        self.reasoning.setVisible(bool(self.reasoning.toPlainText()))
        citations = finding.citations if finding and finding.state == "paired" else ()
        other = next((place for c in citations if c.doc != citations[0].doc and (place := _place(c))), None)
        self.beside.setVisible(other is not None)
        if other:
            self.beside.show_place(other)

    def _warnings(self, finding: Finding) -> Iterator[str]:
        yield from (self._words(f"warning.{flag}") for flag in finding.flags if flag != "approximate")
        for changed in filter(None, map(differences, finding.citations)):
            yield self._words("citation.differs", differences=changed)

    def _list_citations(self) -> None:
        citations = self.finding.citations if self.finding else ()
        self.citations.blockSignals(True)
        while self.citations.count():
            self.citations.removeTab(0)
        for number, citation in enumerate(citations, 1):
            self.citations.addTab(f"[{number}] {place_of(citation, self._words)}".replace("&", "&&"))
        self.citations.blockSignals(False)
        self.citations.setVisible(len(citations) > 1)

    def _next_citation(self) -> None:
        if count := self.citations.count():
            self.citations.setCurrentIndex((self.citations.currentIndex() + 1) % count)

    def _show_citation(self) -> None:
        citation = self.citation
        if citation and (place := _place(citation)):
            self.viewer.show_place(place)
        else:
            quoted = f"\n\n{citation.path or ''}\n“{citation.quote[:600]}”" if citation else ""
            self.viewer.show_message(self._words("review.no_page") + quoted)
        self._show_verdict()

    def _show_verdict(self) -> None:
        """Located is the machine's word, and has no tick: the tick is the reviewer's."""
        words, citation = self._words, self.citation
        parts = [decision_text(self.finding.decision, words)] if self.finding else []
        if citation:
            parts.append(f"{'◎' if citation.located else '?'} {words(f'citation.{citation.status}')}")
            if citation.confidence is not None:
                parts.append(words("citation.confidence", confidence=citation.confidence))
        self.verdict.setText(" · ".join(parts))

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
