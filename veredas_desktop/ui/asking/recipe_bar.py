"""What only a fixed plan has: its recipe or saved plan, its fields, and the size of its chunks."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from veredas_desktop.domain.plans import Request
from veredas_desktop.domain.stages import Stage
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import fields_text, parse_fields
from veredas_desktop.pipeline.cookbook import GENERIC, recipes
from veredas_desktop.ui.widgets import button, label, row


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
                "fields": parse_fields(self.fields.text().split(";")) if self._recipe == GENERIC else (),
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
            control.setEnabled(self._recipe == GENERIC)
        self.limits_button.setVisible(self._recipe in ("exceedances", "cross"))
