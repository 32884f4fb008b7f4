"""A second document, beside the cited one."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.runs import Run
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.viewer.place import Place, cited_place
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import column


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
