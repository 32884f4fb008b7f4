"""Chooses the model that reads, and tests the connection to it."""

from decimal import Decimal
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.settings import EndpointSettings, Settings
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane
from veredas_desktop.ui.widgets import button, label, panel, row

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


class SettingsDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(desk, parent, words("settings.title"), words("button.save"))
        self.setMinimumWidth(680)
        self._lane = lane
        try:
            self._before = desk.workspace.settings_file.read()
        except VeredasError as error:
            self._before = Settings()
            self.show_error(error)
        self.embedded, self.server = (
            QRadioButton(words("settings.embedded")),
            QRadioButton(words("settings.server")),
        )
        self.model_file = QLineEdit(
            self._before.embedded.file or "", placeholderText=words("settings.file_hint")
        )
        self.texts = {name: QLineEdit() for name in (*_TEXTS, *_PRICES)}
        self.counts = {name: QSpinBox(minimum=1, maximum=most) for name, most in _COUNTS.items()}
        self.api_key = QLineEdit(
            echoMode=QLineEdit.EchoMode.Password, placeholderText=words("settings.key_hint")
        )
        self.allow_external = QCheckBox(words("settings.allow_external"))
        self.result_label = label(wrap=True)
        self.test_button = self.buttons.addButton(
            words("settings.test"), QDialogButtonBox.ButtonRole.ActionRole
        )
        self.test_button.setAutoDefault(False)
        self.test_button.clicked.connect(lambda: self._test())
        self._lay_out()
        self._fill(self._before.models.reader)
        self.finished.connect(lambda _: lane.drop_latest())

    def submit(self) -> None:
        desk, settings, key = self.desk, self._settings(), self.api_key.text().strip() or None
        self._lane.drop_latest()
        self.save(self._lane, lambda: desk.workspace.save_settings(settings, key), desk.settings_changed.emit)

    def _lay_out(self) -> None:
        words = self.desk.words
        local = row(
            label(words("settings.file")), self.model_file, button(words("settings.browse"), self._browse)
        )
        remote = QGridLayout()
        fields: dict[str, QWidget] = {**self.texts, **self.counts, "api_key": self.api_key}
        self.texts["base_url"].setPlaceholderText("http://127.0.0.1:8000/v1")
        for line, names in enumerate(_ROWS):
            for pair, name in enumerate(names):
                caption = label(words(f"settings.{name}"))
                caption.setBuddy(fields[name])
                remote.addWidget(caption, line, 2 * pair)
                remote.addWidget(fields[name], line, 2 * pair + 1, 1, 1 if len(names) == 2 else 3)
        remote.addWidget(self.allow_external, len(_ROWS), 0, 1, 4)
        for choice, form in ((self.embedded, local), (self.server, remote)):
            form.setContentsMargins(22, 0, 0, 8)
            group = panel(form)
            group.setEnabled(False)
            choice.toggled.connect(group.setEnabled)
            self.form.addRow(choice)
            self.form.addRow(group)
        self.form.addRow(self.result_label)

    def _fill(self, endpoint: EndpointSettings | None) -> None:
        (self.server if endpoint else self.embedded).setChecked(True)
        shown = endpoint or EndpointSettings.model_construct(base_url="", name="")
        for name, field in self.texts.items():
            value = getattr(shown, name)
            if isinstance(value, Decimal):
                value = f"{value:f}".replace(".", "," if self.desk.words.code == "pt" else ".")
            field.setText(value or "")
        for name, box in self.counts.items():
            box.setGroupSeparatorShown(True)
            box.setValue(min(getattr(shown, name), box.maximum()))
        self.allow_external.setChecked(shown.allow_external)

    def _settings(self) -> Settings:
        """Starts from the file's settings, so that those with no field here are kept."""
        values: dict[str, Any] = self._before.model_dump()
        values["embedded"]["file"] = self.model_file.text().strip() or None
        reader = values["models"]["reader"] or {}
        reader |= {name: self.texts[name].text().strip() for name in _TEXTS}
        reader |= {name: self.texts[name].text().strip().replace(",", ".") or "0" for name in _PRICES}
        reader |= {name: box.value() for name, box in self.counts.items()}
        reader |= {
            "allow_external": self.allow_external.isChecked(),
            "api_key_env": reader["api_key_env"] or None,
        }
        values["models"]["reader"] = reader if self.server.isChecked() else None
        settings = self.desk.workspace.settings_file.validate(values)
        if self.embedded.isChecked() and settings.embedded.file:
            self.desk.workspace.reader(settings).check_ready()
        return settings

    def _browse(self) -> None:
        file, _ = QFileDialog.getOpenFileName(self, self.desk.words("settings.file"), filter="GGUF (*.gguf)")
        if file:
            self.model_file.setText(file)

    def _test(self) -> None:
        words, workspace, key = self.desk.words, self.desk.workspace, self.api_key.text().strip() or None

        def failed(error: VeredasError) -> None:
            self.result_label.clear()
            self.show_error(error)

        try:
            settings = self._settings()
        except VeredasError as error:
            failed(error)
            return
        self.error.warn()
        self.result_label.setText(words("settings.testing"))
        self._lane.replace(
            lambda cancel: workspace.check_connection(settings, key, cancel=cancel),
            lambda result: self.result_label.setText(words.say(result)),
            failed,
        )
