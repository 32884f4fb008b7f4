"""The table of findings, with the columns of the run's recipe, and the bar that filters it."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QWidget

from veredas_desktop.domain.findings import FieldValue, Finding
from veredas_desktop.domain.listing import DOUBTS, KINDS, ORDERS, Listing, doubts, gravity
from veredas_desktop.domain.recipes import recipe_named, states
from veredas_desktop.domain.runs import DocumentVerdict, Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import decision_text, field_name, field_value, place_of, state_name
from veredas_desktop.text.folding import fold
from veredas_desktop.ui.tables import ROW_HEIGHT, Column, Table
from veredas_desktop.ui.theme import Tone
from veredas_desktop.ui.widgets import ElidedLabel, button, column, panel, row, search_box

DECISION_ICONS = {
    "undecided": ("circle-dashed", "faint"),
    "confirm": ("check-bold", "good"),
    "by_sample": ("dice-five", "good"),
    "correct": ("pencil-simple", "good"),
    "add": ("plus-bold", "good"),
    "reject": ("x-bold", "grave"),
}
# Beside the recipe's fields, a table may have these columns.
_SITE, _STATE, _SOURCE, _DECISION, CHECKED = ":site", ":state", ":source", ":decision", ":checked"


def tone_of(state: str) -> Tone:
    return states()[state].tone if state in states() else "aside"


def column_names(run: Run, findings: Sequence[Finding], *, to_decide: bool) -> tuple[str, ...]:
    """The recipe's columns, without those that in every row are empty or only repeat the finding."""
    filled = {field.name for f in findings for field in f.fields if field.text not in ("", f.statement)}
    declared = (*recipe_named(run.request.recipe).columns, *(field.name for field in run.request.fields))
    names = [name for name in dict.fromkeys((*declared, "subject")) if name in filled or name == "subject"]
    is_judged = not states().keys().isdisjoint({finding.state for finding in findings})
    has_sites = len({finding.site for finding in findings}) > 1
    return (*[_SITE] * has_sites, *names, _STATE if is_judged else _SOURCE, *[_DECISION] * to_decide)


def _field(finding: Finding, name: str) -> FieldValue | None:
    return next((field for field in finding.fields if field.name == name), None)


def _order(field: FieldValue | None) -> tuple[int, Any]:
    """Numbers, then dates, then words, then empty cells."""
    if field is None or not field.text:
        return (3, "")
    if field.kind == "date" and field.value:
        return (1, field.value)
    if (field.kind == "number" and field.value) or field.text.isdecimal():
        return (0, Decimal(field.value or field.text))
    return (2, fold(field.text))


def _decided_as(finding: Finding) -> str:
    if finding.decision is None:
        return "undecided"
    if finding.decision.by_sample:
        return "by_sample"
    if finding.added_by and finding.stands:
        return "add"
    return "correct" if finding.original else finding.decision.verdict


class FindingTable(Table[Finding]):
    wants_scrolling = Signal(int)

    def __init__(self, words: Language) -> None:
        super().__init__(words("review.findings"), (), attrgetter("id"))
        self._words = words
        self.names: tuple[str, ...] = ()
        # What the second reviewer has checked. None for anyone else.
        self.checked: frozenset[str] | None = None
        # Decided or checked, though the rows do not show it yet.
        self.just_done: set[str] = set()
        self.setMinimumHeight(4 * ROW_HEIGHT)

    def sizeHint(self) -> QSize:
        return QSize(400, (min(len(self.rows), 7) + 1) * ROW_HEIGHT)

    def show_findings(
        self, findings: Sequence[Finding], names: tuple[str, ...], checked: frozenset[str] | None
    ) -> None:
        self.checked = checked
        if self.just_done:
            self.just_done = {f.id for f in findings if f.id in self.just_done and self._is_to_do(f)}
        columns = None if names == self.names else [self._column(name) for name in names]
        self.names = names
        self.show_rows(findings, columns)
        self.updateGeometry()

    def is_open(self, finding: Finding) -> bool:
        return self._is_to_do(finding) and finding.id not in self.just_done

    def is_struck(self, record: Finding) -> bool:
        return not record.stands

    def rows_to_measure(self) -> Sequence[Finding]:
        """One of each state too, since a state's name is never cut."""
        return [*super().rows_to_measure(), *{finding.state: finding for finding in self.rows}.values()]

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

    def _is_to_do(self, finding: Finding) -> bool:
        if self.checked is None:
            return finding.awaits_decision
        return finding.decision is not None and finding.id not in self.checked

    def _column(self, name: str) -> Column[Finding]:
        words = self._words

        def value(finding: Finding) -> str:
            field = _field(finding, name)
            return field_value(field, words) if field else ""

        def is_checked(finding: Finding) -> bool:
            return finding.id in (self.checked or ())

        own: dict[str, Column[Finding]] = {
            _SITE: Column(words("column.site"), lambda f: f.site or "", 16),
            "subject": Column(
                field_name("subject", words),
                lambda f: f.statement if f.added_by else value(f) or f.statement,
                tip=self._summary,
                icon=lambda f: (
                    ("warning-fill", "doubt") if doubts(f) else ("chat-text", "muted") if f.notes else None
                ),
            ),
            _STATE: Column(
                words("own_field.state"),
                lambda f: state_name(f.state, words),
                20,
                order=lambda f: gravity(f.state),
                tone=lambda f: tone_of(f.state) if f.stands else "aside",
            ),
            _SOURCE: Column(words("column.document"), self._source, 20),
            _DECISION: Column(
                words("acts.decision"),
                lambda f: words(f"decision.{_decided_as(f)}"),
                14,
                tip=lambda f: decision_text(f.decision, words),
                icon=lambda f: DECISION_ICONS[_decided_as(f)],
                shrinks=True,
            ),
            CHECKED: Column(
                words("second.ticked"),
                lambda f: words("second.ticked") if is_checked(f) else "",
                14,
                icon=lambda f: ("checks-bold", "good") if is_checked(f) else DECISION_ICONS["undecided"],
                shrinks=True,
            ),
        }
        width = None if name == "value" else 13
        return own.get(name) or Column(
            field_name(name, words),
            value,
            width,
            order=lambda f: _order(_field(f, name)),
            spare=width is not None,
        )

    def _source(self, finding: Finding) -> str:
        if not finding.citations:
            return self._words("citation.not_found")
        first = finding.citations[0]
        return f"{PurePosixPath(first.path or '').name}\n{place_of(first, self._words)}"

    def _summary(self, finding: Finding) -> str:
        notes = [self._words("listing.notes", count=len(finding.notes))] * bool(finding.notes)
        return "\n".join([finding.statement, *(self._words(f"doubt.{d}") for d in doubts(finding)), *notes])


def verdict_table(words: Language) -> Table[DocumentVerdict]:
    """For a question of the kind "which documents"."""
    tones: dict[str, Tone] = {"yes": "good", "cannot_tell": "doubt", "no": "aside"}
    columns: list[Column[DocumentVerdict]] = [
        Column(words("column.document"), lambda each: each.path),
        Column(
            words("findings_tab.verdict"),
            lambda each: words(f"document_verdict.{each.verdict}"),
            16,
            tone=lambda each: tones[each.verdict],
        ),
        Column(
            words("review.findings"),
            lambda each: str(len(each.findings) or ""),
            5,
            True,
            lambda each: len(each.findings),
        ),
    ]
    return Table(words("findings_tab.documents_tip"), columns, lambda each: each.doc)


class FilterBar(QWidget):
    """`state` is for the caller to place. `finished` says that the keyboard may go back to the table."""

    changed = Signal()
    finished = Signal()

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self.listing = Listing()
        self._counts: dict[str, int] = {}
        self.text = search_box(words("listing.filter"))
        self.kind, self.order = self._choice("only", [*KINDS, *DOUBTS]), self._choice("order", list(ORDERS))
        self.kind.insertSeparator(len(KINDS))
        self.state = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.state.setAccessibleName(words("listing.state"))
        self.narrowed = ElidedLabel("strong")
        self.clear_button = button(words("listing.clear"), self.clear, kind="link")
        self.controls = panel(row(self.text, self.kind, self.order, grow=self.text))
        self._notice = panel(row(self.narrowed, self.clear_button))
        self.setLayout(column(self.controls, self._notice, spacing=4))
        self.controls.hide()
        self._notice.hide()
        self.text.textEdited.connect(lambda _: self._read())
        self.state.activated.connect(
            lambda _: self.show_listing(replace(self.listing, state=self.state.currentData()))
        )

    def unfold(self, unfolded: bool) -> None:
        self.controls.setVisible(unfolded)
        self.setVisible(unfolded or not self._notice.isHidden())
        if unfolded:
            self.text.setFocus()

    def show_listing(self, listing: Listing) -> None:
        self._take(listing)
        self.changed.emit()

    def narrow(self, *, site: str | None = None, state: str | None = None, step: int | None = None) -> None:
        self.show_listing(Listing(self.listing.order, site=site, state=state, step=step))

    def clear(self) -> None:
        self.narrow()

    def show_counts(self, listing: Listing, shown: int, total: int, by_state: dict[str, int]) -> None:
        """A table that leaves findings out always says so."""
        words = self._words
        self._take(listing)
        parts = [words("listing.shown", count=shown, total=total)]
        parts += [listing.site or words("listing.no_site")] if listing.site is not None else []
        parts += [state_name(listing.state, words) or words("listing.no_state")] if listing.state else []
        parts += [words("listing.step", step=listing.step)] if listing.step else []
        self.narrowed.setText(" · ".join(parts))
        self._notice.setVisible(listing != Listing(listing.order))
        self.setHidden(self._notice.isHidden() and self.controls.isHidden())
        if by_state != self._counts:
            self._counts = by_state
            self.state.clear()
            self.state.addItem(words("listing.every_state"), None)
            for state in sorted(by_state, key=gravity):
                name = state_name(state, words) or words("listing.no_state")
                self.state.addItem(f"{name} ({words.number(by_state[state])})", state)
        self.state.setCurrentIndex(max(self.state.findData(listing.state), 0))
        self.state.setVisible(len(by_state) > 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def _take(self, listing: Listing) -> None:
        self.listing = listing
        if listing.text != self.text.text():
            self.text.setText(listing.text)
        self.kind.setCurrentIndex(self.kind.findData(listing.kind))
        self.order.setCurrentIndex(self.order.findData(listing.order))

    def _choice(self, section: str, codes: list[str]) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(self._words(f"listing.{section}"))
        box.setToolTip(box.accessibleName())
        for code in codes:
            box.addItem(self._words(f"findings_{section}.{code}"), code)
        box.activated.connect(lambda _: self._read())
        return box

    def _read(self) -> None:
        chosen = {"order": self.order.currentData(), "kind": self.kind.currentData()}
        self.listing = replace(self.listing, text=self.text.text(), **chosen)
        self.changed.emit()
