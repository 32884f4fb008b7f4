"""The question, its mode and its filters."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDateEdit,
    QDoubleSpinBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from veredas_desktop.domain.recipes import GENERIC, recipe_named, recipes
from veredas_desktop.domain.requests import DEFAULT_USD, MOST_ATTEMPTS, Request
from veredas_desktop.domain.stages import Stage
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import fields_text, parse_fields
from veredas_desktop.ui.widgets import button, column, label, row


class SitePicker(QPushButton):
    """No site ticked means all of them."""

    picked = Signal()

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self._known: Sequence[str] = ()
        self.sites: tuple[str, ...] = ()
        self.setAccessibleName(words("ask.sites"))
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill_menu)
        self.show_sites(())

    def offer(self, known: Sequence[str]) -> None:
        self._known = known

    def show_sites(self, sites: Sequence[str]) -> None:
        self.sites = tuple(sites)
        text = ", ".join(sites) if len(sites) <= 2 else self._words("question.site_count", count=len(sites))
        self.setText(_literal(text[:48] or self._words("question.every_site")))

    def toggle_site(self, site: str | None) -> None:
        self.show_sites(() if site is None else sorted(set(self.sites) ^ {site}))
        self.picked.emit()

    def _fill_menu(self) -> None:
        menu = self.menu()
        menu.clear()
        for site in (None, *sorted({*self._known, *self.sites})):
            action = menu.addAction(_literal(site or self._words("question.every_site")))
            action.setCheckable(True)
            action.setChecked(site in self.sites if site else not self.sites)
            action.triggered.connect(lambda _=False, site=site: self.toggle_site(site))


def _literal(text: str) -> str:
    """On a button, a single ampersand would become a keyboard accelerator."""
    return text.replace("&", "&&")


class RecipeBar(QWidget):
    edited = Signal()
    recipe_chosen = Signal()
    saved_plan_chosen = Signal(str)
    wants_suggestion = Signal()
    wants_saving = Signal()
    wants_limits = Signal()

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self._recipe = GENERIC
        # Those of a saved plan or an earlier run, until another recipe is chosen.
        self._stages: tuple[Stage, ...] | None = None
        self.recipes = QComboBox()
        self.recipes.setAccessibleName(words("planning.recipe"))
        self.fields = QLineEdit(placeholderText=words("planning.fields_hint"))
        self._fields_caption = label(words("planning.fields"))
        self._fields_caption.setBuddy(self.fields)
        self.chunk = QSpinBox(maximum=10**7, singleStep=5000)
        self.chunk.setSpecialValueText(words("planning.chunk_automatic"))
        self.chunk.setSuffix(" tokens")
        self.chunk.setToolTip(words("planning.chunk_tip"))
        self.chunk.setAccessibleName(words("planning.chunk_tip"))
        self.fresh = QCheckBox(words("planning.fresh"))
        self.fresh.setToolTip(words("planning.fresh_tip"))
        self.suggest_button = self._button("suggest", self.wants_suggestion.emit)
        self.limits_button = self._button("limits", self.wants_limits.emit)
        self.save_button = self._button("save", self.wants_saving.emit)
        controls = (self.suggest_button, self.limits_button, self.chunk, self.fresh, self.save_button)
        self.setLayout(row(self.recipes, self._fields_caption, self.fields, *controls, grow=self.fields))
        self.offer_saved(())
        self.recipes.activated.connect(self._chosen)
        for signal in (self.fields.textEdited, self.chunk.valueChanged, self.fresh.clicked):
            signal.connect(lambda _: self.edited.emit())

    def completing(self, request: Request) -> Request:
        return request.model_copy(
            update={
                "recipe": self._recipe,
                "stages": self._stages,
                "fields": parse_fields(self.fields.text().split(";"))
                if bool(recipe_named(self._recipe).open_stage)
                else (),
                "chunk_tokens": self.chunk.value() or None,
                "fresh": self.fresh.isChecked(),
            }
        )

    def show_request(self, request: Request) -> None:
        self._recipe, self._stages = request.recipe, request.stages
        self.fields.setText(fields_text(request.fields))
        self.fields.setCursorPosition(0)
        self.chunk.setValue(request.chunk_tokens or 0)
        self._show_recipe()

    def offer_saved(self, names: Sequence[str]) -> None:
        self.recipes.clear()
        for name in recipes():
            self.recipes.addItem(self._words(f"recipe.{name}"), name)
        if names:
            self.recipes.insertSeparator(self.recipes.count())
        for name in names:
            self.recipes.addItem(self._words("planning.saved", name=name), f"/{name}")
        self._show_recipe()

    def _button(self, name: str, pressed: Callable[[], None]) -> QWidget:
        return button(self._words(f"planning.{name}"), pressed)

    def _chosen(self, position: int) -> None:
        name = self.recipes.itemData(position)
        if name.startswith("/"):
            self.saved_plan_chosen.emit(name[1:])
        else:
            self._recipe, self._stages = name, None
            self._show_recipe()
            self.recipe_chosen.emit()

    def _show_recipe(self) -> None:
        self.recipes.setCurrentIndex(self.recipes.findData(self._recipe))
        for control in (self._fields_caption, self.fields, self.suggest_button):
            control.setEnabled(bool(recipe_named(self._recipe).open_stage))
        self.limits_button.setVisible("limits" in recipe_named(self._recipe).uses)


# A comma inside a number, as in 0,05, separates nothing.
_BETWEEN_TERMS = re.compile(r";|,(?!\d)|(?<!\d),")


class QuestionForm(QWidget):
    """Sites and terms follow the question until the reviewer edits them, and again for the next question."""

    edited = Signal()

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self._own_sites = self._own_terms = self._from_a_run = False
        self.question = QLineEdit(placeholderText=words("question.placeholder"))
        self.question.setAccessibleName(words("column.question"))
        font = self.question.font()
        font.setPointSizeF(font.pointSizeF() * 1.15)
        self.question.setFont(font)
        self.fixed, self.free = QRadioButton(words("mode.fixed")), QRadioButton(words("mode.free"))
        self.fixed.setChecked(True)
        self.fixed.setToolTip(words("mode.fixed_tip"))
        self.free.setToolTip(words("mode.free_tip"))
        self.both = QRadioButton(words("mode.both"))
        self.both.setToolTip(words("mode.both_tip"))
        self.notes = QCheckBox(words("notes.use"))
        self.notes.setToolTip(words("notes.use_tip"))
        self.notes.setChecked(True)
        self.attempts = QSpinBox(minimum=1, maximum=MOST_ATTEMPTS)
        self.attempts.setToolTip(words("attempts.tip"))
        self._attempts_caption, _ = self._labelled("attempts.label", self.attempts)
        self._after: str | None = None
        self.limit = QDoubleSpinBox(prefix="US$ ", decimals=2, maximum=100_000, singleStep=0.25)
        self.limit.setValue(float(DEFAULT_USD))
        self._limit_caption, _ = self._labelled("question.limit", self.limit)
        self.follows = button(f"{words('follow_up.title')} ✕", self._stand_alone)
        self.follows.setToolTip(words("follow_up.drop"))
        self.recipe = RecipeBar(words)
        self._planning = True
        self.sites = SitePicker(words)
        self.terms = QLineEdit(placeholderText=words("ask.no_filter"))
        self.terms.setToolTip(words("question.terms_tip"))
        self.pattern = QLineEdit(placeholderText=words("question.optional"))
        self.pattern.setToolTip(words("question.pattern_tip"))
        self.pattern.setMaximumWidth(170)
        self.pages = QComboBox()
        self.pages.setAccessibleName(words("column.pages"))
        for near in (None, 0, 1, 2):
            self._offer_near(near)
        self.as_of = QDateEdit(QDate.currentDate())
        self.as_of.setDisplayFormat("dd/MM/yyyy")
        self.as_of.setCalendarPopup(True)

        filters = row(
            self.sites,
            *self._labelled("ask.terms", self.terms),
            *self._labelled("question.pattern", self.pattern),
            self.pages,
            self._limit_caption,
            self.limit,
            self._attempts_caption,
            self.attempts,
            *self._labelled("question.as_of", self.as_of),
            self.notes,
            grow=self.terms,
        )
        self.setLayout(
            column(
                row(self.follows, self.question, self.fixed, self.free, self.both, grow=self.question),
                filters,
                self.recipe,
            )
        )
        self.question.textEdited.connect(self._question_edited)
        self.sites.picked.connect(self._sites_edited)
        self.terms.textEdited.connect(self._terms_edited)
        for signal in (
            self.pattern.textEdited,
            self.pages.activated,
            self.as_of.dateChanged,
            self.limit.valueChanged,
            self.attempts.valueChanged,
            self.notes.clicked,
        ):
            signal.connect(lambda _: self.edited.emit())
        self.recipe.edited.connect(self.edited)
        self.recipe.recipe_chosen.connect(self._recipe_chosen)
        for mode in (self.fixed, self.free, self.both):
            mode.toggled.connect(lambda chosen: self._mode_changed() if chosen else None)
        self._show_mode()

    def request(self) -> Request:
        terms = tuple(filter(None, map(str.strip, _BETWEEN_TERMS.split(self.terms.text()))))
        is_free, has_code = self.free.isChecked(), not self.fixed.isChecked()
        request = Request(
            mode="free" if is_free else "fixed",
            max_cost=Decimal(f"{self.limit.value():.2f}") if has_code else None,
            attempts=self.attempts.value() if has_code else 1,
            notes=self.notes.isChecked(),
            after=self._after if is_free else None,
            question=self.question.text(),
            sites=self.sites.sites if self._own_sites else None,
            terms=terms if self._own_terms else None,
            regex=self.pattern.text() or None,
            near=None if is_free else self.pages.currentData(),
            as_of=self.as_of.date().toPython(),
        )
        return request if is_free else self.recipe.completing(request)

    def set_planning(self, planning: bool) -> None:
        """Beside a run, the recipe's controls give their room to the page."""
        self._planning = planning
        self._show_mode()

    def show_suggestion(self, request: Request) -> None:
        self._own_terms = self._from_a_run = False
        self.show_proposals(request.model_copy(update={"sites": self.sites.sites}))
        self.recipe.fields.setText(fields_text(request.fields))
        self._own_terms = request.terms is not None
        self.edited.emit()

    def show_proposals(self, request: Request) -> None:
        if not self._own_sites:
            self.sites.show_sites(request.sites or ())
        if not self._own_terms:
            self.terms.setText(", ".join(request.terms or ()))
            self.terms.setCursorPosition(0)

    def show_request(self, request: Request, *, keep_scope: bool = False) -> None:
        """Raises no `edited`. With `keep_scope`, its sites and filter outlast edits to the question."""
        self.blockSignals(True)
        (self.free if request.mode == "free" else self.fixed).setChecked(True)
        if request.mode == "free" and request.max_cost is not None:
            self.limit.setValue(float(request.max_cost))
        self.attempts.setValue(request.attempts)
        self.notes.setChecked(request.notes)
        self._after = request.after
        self.recipe.show_request(request)
        self._show_mode()
        self._own_sites = self._own_terms = False
        self.question.setText(request.question)
        self.question.setCursorPosition(0)
        self.show_proposals(request)
        self.pattern.setText(request.regex or "")
        if request.near is not None and self.pages.findData(request.near) < 0:
            self._offer_near(request.near)
        self.pages.setCurrentIndex(0 if request.near is None else self.pages.findData(request.near))
        self.as_of.setDate(QDate(*request.as_of.timetuple()[:3]) if request.as_of else QDate.currentDate())
        self._own_sites, self._own_terms = request.sites is not None, request.terms is not None
        self._from_a_run = not keep_scope
        self.blockSignals(False)

    def _labelled(self, code: str, field: QWidget) -> tuple[QLabel, QWidget]:
        caption = label(self._words(code))
        caption.setBuddy(field)
        caption.setIndent(6)
        return caption, field

    def _offer_near(self, near: int | None) -> None:
        code = "whole_documents" if near is None else "hit_pages" if near == 0 else "near_pages"
        self.pages.addItem(self._words(f"question.{code}", near=near), near)

    def _question_edited(self, text: str) -> None:
        # The last question's filter, left on a new one, would skip documents in silence.
        if self._from_a_run or not text.strip():
            self._after = None
            self.notes.setChecked(True)
            if self._from_a_run:
                self.recipe.show_request(Request(question=text))
            self._show_mode()
            self._own_sites = self._own_terms = self._from_a_run = False
            self.pattern.clear()
            self.pages.setCurrentIndex(0)
        self.edited.emit()

    def _show_mode(self) -> None:
        is_free = self.free.isChecked()
        self.pages.setVisible(not is_free)
        self.recipe.setVisible(self._planning and not is_free)
        for control in (self._limit_caption, self.limit, self._attempts_caption, self.attempts):
            control.setVisible(not self.fixed.isChecked())
        self.recipe.fresh.setVisible(not self.both.isChecked())
        self.follows.setVisible(is_free and self._after is not None)
        self.terms.setPlaceholderText(self._words("question.optional" if is_free else "ask.no_filter"))

    def _mode_changed(self) -> None:
        # The terms of a run in the other mode would hide documents from code, or have them all read.
        if self._from_a_run:
            self._own_terms = False
        self._show_mode()
        self.edited.emit()

    def _recipe_chosen(self) -> None:
        """Each recipe has terms of its own."""
        self._own_terms = False
        self.edited.emit()

    def _stand_alone(self) -> None:
        self._after = None
        self._mode_changed()

    def _sites_edited(self) -> None:
        self._own_sites = True
        self.edited.emit()

    def _terms_edited(self) -> None:
        self._own_terms = True
        self.edited.emit()
