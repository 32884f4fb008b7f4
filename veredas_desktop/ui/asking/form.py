"""The question as it is being written, with all that the reviewer has set by hand for it."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from veredas_desktop.domain.recipes import AUTO, recipe_named
from veredas_desktop.domain.requests import DEFAULT_USD, MOST_ATTEMPTS, MOST_PASSAGES, Mode, Request
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import fields_text, parse_fields
from veredas_desktop.ui.desk import Desk

# A comma inside a number, as in 0,05, separates nothing.
_BETWEEN_TERMS = re.compile(r";|,(?!\d)|(?<!\d),")
_OF_ONE_RECIPE = (
    "stages",
    "terms",
    "fields",
    "subject",
    "states",
    "parameters",
    "items",
    "every",
    "types",
    "depth",
)


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))


def is_another_question(before: str, after: str) -> bool:
    """Whether one edit wrote over the question, rather than changing a word of it."""
    start = _shared_start(before, after)
    end = _shared_start(before[start:][::-1], after[start:][::-1])
    removed, added = len(before) - start - end, len(after) - start - end
    return removed > 1 and (added > 1 or 2 * removed > len(before))


class Draft(QObject):
    """`overrides` are fields of the request. A new question starts with none, so it inherits no scope."""

    edited = Signal()
    # The overrides were replaced as a whole, so that the controls must show them again.
    replaced = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self.question = ""
        self.mode: Mode = "fixed"
        self.both_modes = False
        self.overrides: dict[str, Any] = {}
        self._from_a_run = False
        self._longest = 0

    def request(self, mode: Mode | None = None) -> Request:
        mode, fields = mode or self.mode, {"recipe": AUTO, "as_of": self._desk.usual_date, **self.overrides}
        limit = fields.pop("max_cost", DEFAULT_USD)
        request = Request(question=self.question, **fields)
        if self.both_modes:
            return request.model_copy(update={"max_cost": limit, "fresh": False, "after": None})
        return request.in_mode(mode).model_copy(update={"max_cost": limit if mode == "free" else None})

    def write(self, question: str) -> None:
        was_emptied = not question.strip() and self._longest > 3
        if self._from_a_run or was_emptied or is_another_question(self.question, question):
            self._replace({})
        self.question, self._longest = question, max(self._longest, len(question))
        self.edited.emit()

    def override(self, changes: Mapping[str, Any]) -> None:
        kept = {n: v for n, v in self.overrides.items() if "recipe" not in changes or n not in _OF_ONE_RECIPE}
        self.overrides = {name: value for name, value in {**kept, **changes}.items() if value is not None}
        if "recipe" in changes:
            self.replaced.emit()
        self.edited.emit()

    def choose_mode(self, mode: Mode) -> None:
        if mode != self.mode:
            self.mode = mode
            # The terms of a run in the other mode would hide documents from code, or have them all read.
            self.override({"terms": None} if self._from_a_run else {})

    def start_from(self, request: Request, *, from_a_run: bool = False) -> None:
        """A run's request has every part filled in, so any edit to its question drops them all."""
        self.question, self.mode, self.both_modes = request.question, request.mode, False
        blank = Request(question="", recipe=AUTO)
        given = {
            n: v for n, v in request if n not in ("question", "mode", "beside") and v != getattr(blank, n)
        }
        self._replace(given)
        self._from_a_run = from_a_run
        self.edited.emit()

    def _replace(self, overrides: dict[str, Any]) -> None:
        self.overrides, self._from_a_run, self._longest = overrides, False, 0
        self.replaced.emit()


class OptionsPanel(QWidget):
    """The options that most questions never need."""

    def __init__(self, words: Language, draft: Draft) -> None:
        super().__init__()
        self._words, self._draft = words, draft
        self._form = QFormLayout(self, horizontalSpacing=12, verticalSpacing=8)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.terms, self.pattern = QLineEdit(), QLineEdit(placeholderText=words("question.optional"))
        self.fields, self.pages = QLineEdit(placeholderText=words("planning.fields_hint")), QComboBox()
        self.passages = QSpinBox(maximum=MOST_PASSAGES)
        self.chunk = QSpinBox(maximum=10**7, singleStep=5000, suffix=" tokens")
        for box in (self.passages, self.chunk):
            box.setSpecialValueText(words("options.automatic"))
        self.attempts = QSpinBox(minimum=1, maximum=MOST_ATTEMPTS)
        # It stands in the free-code card.
        self.limit = QDoubleSpinBox(prefix="US$ ", decimals=2, maximum=100_000, singleStep=0.25)
        self.limit.setAccessibleName(words("preview.limit"))
        self.notes, self.fresh, self.both = (
            QCheckBox(words(c)) for c in ("options.notes", "planning.fresh", "options.both")
        )
        for title, tip, field in (
            ("ask.terms", "question.terms_tip", self.terms),
            ("question.pattern", "question.pattern_tip", self.pattern),
            ("column.pages", "", self.pages),
            ("planning.fields", "", self.fields),
            ("options.depth", "", self.passages),
            ("planning.chunk_tip", "", self.chunk),
            ("attempts.label", "attempts.tip", self.attempts),
            ("", "notes.use_tip", self.notes),
            ("", "planning.fresh_tip", self.fresh),
            ("", "mode.both_tip", self.both),
        ):
            self._form.addRow(words(title) if title else "", field)
            field.setToolTip(words(tip) if tip else "")
        for near in (None, 0, 1, 2):
            self._offer_near(near)
        self._show_overrides()
        self._connect()

    def show_request(self, request: Request) -> None:
        """Offers what applies to the request as it was understood."""
        is_fixed, both = request.mode == "fixed", self._draft.both_modes
        may_rank = (
            is_fixed
            and not recipe_named(request.recipe).judges
            and request.kind not in (None, "count", "list")
        )
        for field, applies in (
            (self.pages, is_fixed),
            (self.fields, is_fixed and bool(recipe_named(request.recipe).open_stage)),
            (self.passages, may_rank),
            (self.attempts, both or not is_fixed),
            (self.fresh, is_fixed and not both),
        ):
            self._form.setRowVisible(field, applies)
        self.terms.setPlaceholderText(
            self._words("ask.no_filter" if is_fixed and not may_rank else "question.optional")
        )

    def show_terms(self, proposed: tuple[str, ...]) -> None:
        if "terms" not in self._draft.overrides:
            self.terms.setText(", ".join(proposed))
            self.terms.setCursorPosition(0)

    def _connect(self) -> None:
        def ask_both(both: bool) -> None:
            draft.both_modes = both
            draft.edited.emit()

        draft, override = self._draft, self._draft.override
        self.terms.textEdited.connect(
            lambda text: override({"terms": tuple(filter(None, map(str.strip, _BETWEEN_TERMS.split(text))))})
        )
        self.pattern.textEdited.connect(lambda text: override({"regex": text or None}))
        self.fields.textEdited.connect(
            lambda text: override({"fields": parse_fields(text.split(";")), "stages": None})
        )
        self.pages.activated.connect(lambda _: override({"near": self.pages.currentData()}))
        self.passages.valueChanged.connect(lambda value: override({"depth": value or None}))
        self.chunk.valueChanged.connect(lambda value: override({"chunk_tokens": value or None}))
        self.attempts.valueChanged.connect(lambda value: override({"attempts": value}))
        self.limit.valueChanged.connect(lambda value: override({"max_cost": Decimal(f"{value:.2f}")}))
        self.notes.clicked.connect(lambda used: override({"notes": used}))
        self.fresh.clicked.connect(lambda fresh: override({"fresh": fresh}))
        self.both.clicked.connect(ask_both)
        draft.replaced.connect(self._show_overrides)

    def _show_overrides(self) -> None:
        given = self._draft.overrides
        self.terms.setText(", ".join(given.get("terms", ())))
        self.pattern.setText(given.get("regex", ""))
        self.fields.setText(fields_text(given.get("fields", ())))
        if (near := given.get("near")) is not None and self.pages.findData(near) < 0:
            self._offer_near(near)
        self.pages.setCurrentIndex(0 if near is None else self.pages.findData(near))
        numbers: list[tuple[QSpinBox | QDoubleSpinBox, Any]] = [
            (self.passages, given.get("depth", 0)),
            (self.chunk, given.get("chunk_tokens", 0)),
            (self.attempts, given.get("attempts", 1)),
            (self.limit, float(given.get("max_cost", DEFAULT_USD))),
        ]
        for box, value in numbers:
            box.blockSignals(True)
            box.setValue(value)
            box.blockSignals(False)
        self.notes.setChecked(given.get("notes", True))
        self.fresh.setChecked(given.get("fresh", False))
        self.both.setChecked(self._draft.both_modes)

    def _offer_near(self, near: int | None) -> None:
        code = "whole_documents" if near is None else "hit_pages" if near == 0 else "near_pages"
        self.pages.addItem(self._words(f"question.{code}", near=near), near)
