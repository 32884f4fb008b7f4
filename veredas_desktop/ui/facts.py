"""The dialogs that supply a fact and withdraw one, in the register and in a run's review."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QDialogButtonBox, QLineEdit, QSpinBox, QWidget
from shiboken6 import isValid

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import DATED, FactKind, Statement, SuppliedFact, fact_message, subjects_of
from veredas_desktop.domain.findings import Excerpt, Finding
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.review import person
from veredas_desktop.i18n.register_wording import fact_line
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.widgets import Banner, Notice, button, label, row, shortened

# What is selected on a page, and its text.
Selected = tuple[Excerpt, str] | None
Then = Callable[[], object]


class Subject(NamedTuple):
    """The row that a fact is about. `facts` are those that stand, about it or anything else."""

    finding: Finding
    kinds: Sequence[FactKind]
    facts: Sequence[SuppliedFact]
    selected: Selected = None

    def standing(self, kind: FactKind) -> SuppliedFact | None:
        key = (kind, self.finding.site, subjects_of(self.finding)[kind])
        return next((f for f in self.facts if (f.kind, f.site, f.about) == key), None)


class FactDialog(FormDialog):
    """`record` runs on another thread. A statement with no value withdraws the fact of its kind."""

    def __init__(
        self, desk: Desk, parent: QWidget, subject: Subject, record: Callable[[Statement], object], then: Then
    ) -> None:
        words = desk.words
        texts = {field.name: field.text for field in subject.finding.fields}
        names = (subject.finding.site, *map(texts.get, ("licence", "item", "point", "subject")))
        about = shortened(" · ".join(dict.fromkeys(filter(None, names))), 300)
        super().__init__(desk, parent, words("fact_view.title"), words("fact_view.record"), about)
        self._subject, self._record, self._then = subject, record, then
        self.setMinimumWidth(640)
        self.caution, self.standing, self.kind = Banner(), Banner("panel"), QComboBox()
        for kind in subject.kinds:
            self.kind.addItem(words(f"fact_kind.{kind}"), kind)
        self.value, self._value_caption, self._about = QLineEdit(), label(), label("", "small")
        self._value_caption.setBuddy(self.value)
        self.reason = QLineEdit(placeholderText=words("fact_view.reason_hint"))
        self.form.addRow(self.caution)
        self.form.addRow(words("fact_view.kind"), self.kind)
        self.form.addRow("", self._about)
        self.form.addRow(self.standing)
        self.form.addRow(self._value_caption, self.value)
        self.form.addRow(words("column.reason"), self.reason)
        self._add_citation()
        self.name = self.add_name_field()
        self.withdraw_button = button(words("fact_view.withdraw"), self._withdraw)
        self.buttons.addButton(self.withdraw_button, QDialogButtonBox.ButtonRole.ResetRole)
        self.kind.currentIndexChanged.connect(lambda _: self._show_kind())
        self._show_kind()
        desk.errands.submit(self._read_suggestions, self._suggest)

    def choose(self, kind: FactKind) -> None:
        self.kind.setCurrentIndex(max(self.kind.findData(kind), 0))
        self.value.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.leave_the_page_in_view()

    def submit(self) -> None:
        value = "yes" if self.kind.currentData() == "not_applicable" else self.value.text()
        if not value.strip():
            raise VeredasError("fact_view.no_value", field=self._value_caption.text())
        self._save(value, self._excerpt())

    def _add_citation(self) -> None:
        words = self.desk.words
        self.document = QLineEdit(placeholderText=words("fact_view.document_hint"))
        self.page = QSpinBox(minimum=1, maximum=10**6, prefix=words("fact_view.page"))
        self.quote = QLineEdit(placeholderText=words("fact_view.quote_hint"))
        self.page.setAccessibleName(words("column.page"))
        caption = label(words("fact_view.document"))
        caption.setBuddy(self.document)
        self.form.addRow(caption, row(self.document, self.page, grow=self.document))
        self.form.addRow(words("fact_view.quote"), self.quote)
        if selected := self._subject.selected:
            excerpt, text = selected
            self.document.setText(excerpt.doc)
            self.page.setValue(excerpt.page or 1)
            self.quote.setText(" ".join(text.split()))

    def _excerpt(self) -> Excerpt | None:
        path, page, quote = self.document.text().strip(), self.page.value(), self.quote.text().strip()
        if quote and not path:
            raise VeredasError("fact_view.no_document")
        if selected := self._subject.selected:
            excerpt, text = selected
            if (path, page, quote) == (excerpt.doc, excerpt.page, " ".join(text.split())):
                return excerpt
        return Excerpt(path, page, quote or None, whole_page=not quote) if path else None

    def _show_kind(self) -> None:
        words, kind = self.desk.words, self.kind.currentData()
        form = "date" if kind in DATED else kind
        self._about.setText(words(f"fact_about.{kind}"))
        self.form.setRowVisible(self.value, kind != "not_applicable")
        self._value_caption.setText(words(f"fact_value.{form}"))
        self.value.setPlaceholderText(words(f"fact_hint.{form}"))
        self.value.clear()
        fact = self._subject.standing(kind)
        self.standing.show_notices([Notice(words.say(fact_message(fact)), icon="user")] if fact else [])
        self.withdraw_button.setVisible(fact is not None)

    def _read_suggestions(self, _: CancelToken) -> tuple[list[str], list[str]]:
        """The site's documents, and its points if the row is a result."""
        workspace, site = self.desk.workspace, self._subject.finding.site
        paths = [each.path for each in workspace.documents() if site is None or each.site in (site, None)]
        has_points = "same_point" in self._subject.kinds
        series = workspace.register.series(site=site or "") if has_points else ()
        return paths, sorted({each.point for each in series})

    def _suggest(self, suggestions: tuple[list[str], list[str]]) -> None:
        for field, choices in zip((self.document, self.value), suggestions, strict=True):
            if isValid(self) and choices:
                completer = QCompleter(choices, field)
                completer.setFilterMode(Qt.MatchFlag.MatchContains)
                completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
                field.setCompleter(completer)

    def _withdraw(self) -> None:
        try:
            self._save("", None)
        except VeredasError as error:
            self.show_error(error)

    def _save(self, value: str, excerpt: Excerpt | None) -> None:
        if self.submit_button.isEnabled():
            by, record = person(self.name.text()), self._record
            said = Statement(self.kind.currentData(), value, by, self.reason.text(), excerpt)
            self.desk.set_reviewer(by)
            self.save(self.desk.errands, lambda: record(said), self._then)


class WithdrawalDialog(FormDialog):
    """For a fact chosen from the register's list, whose row may be gone."""

    def __init__(self, desk: Desk, parent: QWidget, fact: SuppliedFact, then: Then) -> None:
        action = desk.words("fact_view.withdraw")
        super().__init__(desk, parent, action, action, shortened(fact_line(fact, desk.words), 600))
        self._fact, self._then, self.reason = fact, then, QLineEdit()
        self.form.addRow(desk.words("column.reason"), self.reason)
        self.name = self.add_name_field()

    def submit(self) -> None:
        desk, fact, by, reason = self.desk, self._fact, person(self.name.text()), self.reason.text()
        desk.set_reviewer(by)
        self.save(
            desk.errands, lambda: desk.workspace.register.withdraw(fact.id, by=by, reason=reason), self._then
        )
