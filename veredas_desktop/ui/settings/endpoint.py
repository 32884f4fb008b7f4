"""The fields that describe one model server."""

from decimal import Decimal
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from veredas_desktop.domain.settings import EndpointSettings
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.widgets import label

_TEXTS = ("base_url", "name", "api_key_env")
_PRICES = ("input_price", "output_price")
_COUNTS = {"context_tokens": 10**8, "max_output_tokens": 10**6, "chunk_tokens": 10**8, "concurrency": 256}
_ROWS = (
    ("base_url",),
    ("name",),
    ("api_key", "api_key_env"),
    _PRICES,
    ("context_tokens", "max_output_tokens"),
    ("chunk_tokens", "concurrency"),
)


class EndpointForm(QWidget):
    def __init__(self, words: Language, endpoint: EndpointSettings | None, *, reads_chunks: bool) -> None:
        super().__init__()
        self._before = endpoint.model_dump() if endpoint else {}
        self.texts = {name: QLineEdit() for name in (*_TEXTS, *_PRICES)}
        self.counts = {name: QSpinBox(minimum=1, maximum=most) for name, most in _COUNTS.items()}
        self.api_key = QLineEdit(
            echoMode=QLineEdit.EchoMode.Password, placeholderText=words("settings.key_hint")
        )
        self.allow_external = QCheckBox(words("settings.allow_external"))
        self.texts["base_url"].setPlaceholderText("http://127.0.0.1:8000/v1")
        grid = QGridLayout(self)
        grid.setContentsMargins(22, 0, 0, 8)
        fields: dict[str, QWidget] = {**self.texts, **self.counts, "api_key": self.api_key}
        for line, names in enumerate(_ROWS if reads_chunks else _ROWS[:-1]):
            for pair, name in enumerate(names):
                caption = label(words(f"settings.{name}"))
                caption.setBuddy(fields[name])
                grid.addWidget(caption, line, 2 * pair)
                grid.addWidget(fields[name], line, 2 * pair + 1, 1, 1 if len(names) == 2 else 3)
        grid.addWidget(self.allow_external, len(_ROWS), 0, 1, 4)
        self._fill(endpoint or EndpointSettings.model_construct(base_url="", name=""), words)

    @property
    def key(self) -> str | None:
        return self.api_key.text().strip() or None

    def values(self) -> dict[str, Any]:
        """Starts from the file's settings, so that those with no field here are kept."""
        return {
            **self._before,
            **{name: self.texts[name].text().strip() for name in _TEXTS},
            **{name: self.texts[name].text().strip().replace(",", ".") or "0" for name in _PRICES},
            **{name: box.value() for name, box in self.counts.items()},
            "api_key_env": self.texts["api_key_env"].text().strip() or None,
            "allow_external": self.allow_external.isChecked(),
        }

    def _fill(self, endpoint: EndpointSettings, words: Language) -> None:
        for name, field in self.texts.items():
            value = getattr(endpoint, name)
            if isinstance(value, Decimal):
                value = f"{value:f}".replace(".", "," if words.code == "pt" else ".")
            field.setText(value or "")
        for name, box in self.counts.items():
            box.setGroupSeparatorShown(True)
            box.setValue(min(getattr(endpoint, name), box.maximum()))
        self.allow_external.setChecked(endpoint.allow_external)
