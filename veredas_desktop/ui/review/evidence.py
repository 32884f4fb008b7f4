"""The page that the chosen finding cites, with a tab for each citation and room for a second document."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QCompleter, QLabel, QSizePolicy, QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.runs import Run
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.acting import Actor, add_selected
from veredas_desktop.ui.review.reasoning import citation_roles
from veredas_desktop.ui.viewer.place import Place, cited_place
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    Icon,
    button,
    column,
    literal,
    padded,
    panel,
    row,
    search_box,
    side_by_side,
    tab_bar,
    tool,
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
        self.name = search_box(desk.words("viewer.other"))
        self._paths = QStringListModel(self)
        completer = QCompleter(self._paths, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.name.setCompleter(completer)
        self.setLayout(column(self.viewer, padded(row(self.name), 8, 6), grow=self.viewer, spacing=0))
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
        self, actor: Actor, open_step: Callable[[int], None], to_table: Callable[[], object]
    ) -> None:
        super().__init__()
        self._actor, self._words, words = actor, actor.desk.words, actor.desk.words
        self.finding: Finding | None = None
        self._coming: Sequence[Finding] = ()
        # Whether the reviewer wants two pages. Until they say, only a pair of documents gets them.
        self._two_pages: bool | None = None
        self.citations = tab_bar(words("review.citations"))
        self.citations.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewer, self.beside = (
            PageViewer(actor.desk, find_key="Ctrl+F"),
            BesidePanel(actor.desk, to_table),
        )
        self.beside.hide()
        self.beside_button = tool("columns", words("viewer.beside_tip"), self._toggle_beside, "S")
        self.beside_button.setCheckable(True)
        self.add_button = tool("selection-plus", words("viewer.add_tip"), self._add, "A")
        self.step_button = button(
            "", lambda: open_step(self.finding.step or 0) if self.finding else None, "T", kind="link"
        )
        self.crop = QLabel(margin=4)
        self.crop.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.located, self._located_icon = ElidedLabel("muted"), Icon("crosshair")
        self._top = panel(
            padded(row(self.citations, STRETCH, self.beside_button, self.add_button, spacing=2), 10, 0)
        )
        self._top.setContentsMargins(0, 8, 0, 0)
        self._foot = panel(padded(row(self._located_icon, self.located, self.step_button), 14, 7), "footer")
        pages = side_by_side(self.viewer, self.beside, (1, 1))
        self.setLayout(column(self._top, pages, self.crop, self._foot, grow=pages, spacing=0))
        self._resting = QTimer(self, singleShot=True, interval=60)
        self._resting.timeout.connect(self._prepare)
        self.viewer.finder.closed.connect(to_table)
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
        for bar in (self._top, self._foot):
            bar.setVisible(finding is not None)
        self.step_button.setText(self._words("review.from_step", step=finding.step) if finding else "")
        self.step_button.setVisible(bool(finding and finding.step))
        if not (finding and before and (finding.id, finding.citations) == (before.id, before.citations)):
            self._list_citations()
            self._show_citation()
        if finding is None:
            self.viewer.show_message(when_none)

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
        self._show_beside()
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
