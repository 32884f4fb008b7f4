"""The chosen finding beside its cited page, with the buttons that decide it."""

from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QCompleter, QLabel, QLineEdit, QPlainTextEdit, QSizePolicy, QTabBar, QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.review_wording import review_lines, title_of
from veredas_desktop.i18n.wording import decision_text, differences, place_of, reasoning_of
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.acting import Actor, add_selected
from veredas_desktop.ui.review.deciding import DecisionBar
from veredas_desktop.ui.viewer.place import Place, cited_place
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import (
    Banner,
    ElidedLabel,
    column,
    keyed_tool,
    panel,
    row,
    side_by_side,
    tooltip,
)


class BesidePanel(QWidget):
    """Follows the finding's other citations, until a document is picked by name: that one stays."""

    def __init__(self, desk: Desk, picked: Callable[[], object]) -> None:
        super().__init__()
        self._words = desk.words
        self._run: Run | None = None
        self._documents: dict[str, Covered] = {}
        self._followed: Place | None = None
        self.viewer = PageViewer(desk, with_keys=False)
        self.name = QLineEdit(placeholderText=desk.words("viewer.other"), clearButtonEnabled=True)
        self.name.setAccessibleName(desk.words("viewer.other"))
        self._paths = QStringListModel(self)
        completer = QCompleter(self._paths, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.name.setCompleter(completer)
        self.setLayout(column(self.viewer, self.name, grow=self.viewer))
        self.name.textChanged.connect(lambda _: self._show())
        completer.activated.connect(lambda _: picked())

    def show_run(self, run: Run | None) -> None:
        earlier, self._run = self._run, run
        if run and earlier and (earlier.id, earlier.status) == (run.id, run.status):
            return
        entries = run.coverage.documents if run else ()
        self._documents = {
            entry.path: entry for entry in entries if entry.outcome is not Outcome.OUT_OF_SCOPE
        }
        self._paths.setStringList(list(self._documents))
        self.name.clear()

    def follow(self, finding: Finding | None, shown: Citation | None) -> None:
        """Another document if the finding cites one, and failing that another citation."""
        others = [c for c in (finding.citations if finding else ()) if c is not shown and c.spans]
        other = next((c for c in others if shown and c.doc != shown.doc), next(iter(others), None))
        self._followed = cited_place(other) if other else None
        self._show()

    def _show(self) -> None:
        entry = self._documents.get(self.name.text())
        place = Place(entry.path, entry.extraction) if entry else self._followed
        if place is None:
            self.viewer.show_message(self._words("viewer.pick_other"))
        elif not (entry and self.viewer.place and self.viewer.place.path == entry.path):
            self.viewer.show_place(place)


_CROP_HEIGHT = 54


class EvidencePanel(QWidget):
    def __init__(
        self,
        actor: Actor,
        decisions: DecisionBar,
        open_step: Callable[[int], None],
        to_list: Callable[[], object],
    ) -> None:
        super().__init__()
        self._actor, self._decisions, self._words = actor, decisions, actor.desk.words
        words = self._words
        self.finding: Finding | None = None
        self._coming: Sequence[Finding] = ()
        # Whether the reviewer wants two pages. Until they say, only a pair of documents gets them.
        self._two_pages: bool | None = None
        self.confirm_button, self.reject_button = decisions.confirm_button, decisions.reject_button
        self.statement, self.flags, self.verdict = ElidedLabel(bold=True), Banner(), ElidedLabel()
        self.citations = QTabBar(expanding=False, drawBase=False)
        self.citations.setAccessibleName(words("review.citations"))
        self.citations.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewer, self.beside = PageViewer(actor.desk, find_key="Ctrl+F"), BesidePanel(actor.desk, to_list)
        self.beside.hide()
        self.beside_button = keyed_tool(
            words("viewer.beside"), words("viewer.beside_tip"), self._toggle_beside, "S"
        )
        self.beside_button.setCheckable(True)
        self.add_button = keyed_tool(words("viewer.add"), words("viewer.add_tip"), self._add, "A")
        self.viewer.finder.closed.connect(to_list)
        self.step_button = keyed_tool(
            "", words("key.step"), lambda: open_step(self.finding.step or 0) if self.finding else None, "T"
        )
        pages = side_by_side(self.viewer, self.beside, (1, 1))
        self.reasoning = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.reasoning.setAccessibleName(words("review.reasoning"))
        self.reasoning.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 12)
        self.reasoning.hide()
        self.crop = QLabel()
        self.crop.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.located = ElidedLabel()
        tools = (self.step_button, self.beside_button, self.add_button)
        self._tools = panel(row(self.citations, self.located, *tools, grow=self.located))
        top, foot = (self.statement, self.flags, self.reasoning, self._tools), row(self.verdict, decisions)
        self.setLayout(column(*top, pages, self.crop, foot, grow=pages))
        self._resting = QTimer(self, singleShot=True, interval=60)
        self._resting.timeout.connect(self._prepare)
        self.citations.currentChanged.connect(lambda _: self._show_citation())
        self.viewer.page_shown.connect(self._show_crop)
        self.viewer.page_shown.connect(self._resting.start)
        actor.run_changed.connect(lambda: self.beside.show_run(actor.run))
        QShortcut(QKeySequence("N"), self, lambda: self._step_citation(1))
        QShortcut(QKeySequence("Shift+N"), self, lambda: self._step_citation(-1))

    @property
    def citation(self) -> Citation | None:
        position = self.citations.currentIndex()
        return self.finding.citations[position] if self.finding and position >= 0 else None

    def show_finding(self, finding: Finding | None, coming: Sequence[Finding], when_none: str) -> None:
        """`coming` are the findings that the reviewer is likely to go to next."""
        before, self.finding, self._coming = self.finding, finding, coming
        self._decisions.show_finding(finding)
        if finding is not before or finding is None:
            self._describe(finding)
        if not (finding and before and (finding.id, finding.citations) == (before.id, before.citations)):
            self._list_citations()
            self._show_citation()
        if finding is None:
            self.viewer.show_message(when_none)
        self._show_verdict()

    def _describe(self, finding: Finding | None) -> None:
        words = self._words
        self.statement.setText(title_of(finding, words) if finding else "")
        lines = [*review_lines(finding, words), " ".join(reasoning_of(finding, words))] if finding else []
        self.reasoning.setPlainText("\n".join(filter(None, lines)))
        self.reasoning.setVisible(any(lines))
        self.flags.warn(*self._warnings(finding) if finding else ())
        self._tools.setVisible(finding is not None)
        self.step_button.setText(words("listing.step", step=finding.step) if finding else "")
        self.step_button.setVisible(bool(finding and finding.step))

    def _toggle_beside(self) -> None:
        self._two_pages = self.beside.isHidden()
        self._show_beside()

    def _show_beside(self) -> None:
        is_pair = self.finding is not None and self.finding.state == "paired"
        shown = self.finding is not None and (is_pair if self._two_pages is None else self._two_pages)
        self.beside.setVisible(shown)
        self.beside_button.setChecked(shown)
        if shown:
            self.beside.follow(self.finding, self.citation)

    def _add(self) -> None:
        other = self.beside.viewer.selection if self.beside.isVisible() else None
        add_selected(self._actor, self, self.viewer.selection, other)

    def _prepare(self) -> None:
        at = self.citations.currentIndex()
        citations = self.finding.citations[at + 1 : at + 2] if self.finding else ()
        firsts = (citation for finding in self._coming for citation in finding.citations[:1])
        self.viewer.prepare(filter(None, map(cited_place, (*citations, *firsts))))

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
            self.citations.setTabToolTip(
                number - 1, tooltip(f"{citation.path or ''}\n{citation.quote[:300]}")
            )
        self.citations.blockSignals(False)
        self.citations.setVisible(len(citations) > 1)

    def _step_citation(self, by: int) -> None:
        if count := self.citations.count():
            self.citations.setCurrentIndex((self.citations.currentIndex() + by) % count)

    def _show_citation(self) -> None:
        citation = self.citation
        self._show_beside()
        if citation and (place := cited_place(citation)):
            self.viewer.show_place(place)
        else:
            quoted = f"\n\n{citation.path or ''}\n“{citation.quote[:600]}”" if citation else ""
            self.viewer.show_message(self._words("review.no_page") + quoted)
        self._show_verdict()

    def _show_verdict(self) -> None:
        """Located is the machine's word, and has no tick: the tick is the reviewer's."""
        words, citation = self._words, self.citation
        self.verdict.setText(decision_text(self.finding.decision, words) if self.finding else "")
        parts = []
        if citation:
            parts.append(f"{'◎' if citation.located else '?'} {words(f'citation.{citation.status}')}")
            if citation.confidence is not None:
                parts.append(words("citation.confidence", confidence=citation.confidence))
        self.located.setText(" · ".join(parts))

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
