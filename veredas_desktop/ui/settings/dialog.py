"""Chooses the model that reads and the one that writes code, and tests the connection to each."""

from decimal import Decimal
from typing import Any

from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.settings import EndpointSettings, Settings
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.settings.doctor import DoctorReport
from veredas_desktop.ui.widgets import STRETCH, button, column, label, panel, row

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


_SANDBOXES = ("auto", "docker", "embedded")


class SettingsDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(desk, parent, words("settings.title"), words("button.save"))
        self.setMinimumWidth(700)
        self._lane = lane
        try:
            self._before = desk.workspace.settings_file.read()
        except VeredasError as error:
            self._before = Settings()
            self.show_error(error)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._reader_page(), words("settings.reader_tab"))
        self.tabs.addTab(self._free_code_page(), words("mode.free"))
        self.result_label = label(wrap=True)
        self.form.addRow(self.tabs)
        self.form.addRow(self.result_label)
        self.test_button = self.buttons.addButton(
            words("settings.test"), QDialogButtonBox.ButtonRole.ActionRole
        )
        self.test_button.setAutoDefault(False)
        self.test_button.clicked.connect(lambda: self._test())
        self.doctor_button = self.buttons.addButton(
            words("doctor.open"), QDialogButtonBox.ButtonRole.HelpRole
        )
        self.doctor_button.setAutoDefault(False)
        self.doctor_button.clicked.connect(lambda: DoctorReport(desk, self, lane).open())
        self.finished.connect(lambda _: lane.drop_latest())

    def submit(self) -> None:
        desk, settings, keys = self.desk, self._settings(), (self.reader.key, self.root.key)
        self._lane.drop_latest()
        self.save(
            self._lane,
            lambda: desk.workspace.models.save_settings(settings, *keys),
            desk.settings_changed.emit,
        )

    def _reader_page(self) -> QWidget:
        words, before = self.desk.words, self._before
        self.embedded = QRadioButton(words("settings.embedded"))
        self.server = QRadioButton(words("settings.server"))
        self.model_file = QLineEdit(before.embedded.file or "", placeholderText=words("settings.file_hint"))
        self.reader = EndpointForm(words, before.models.reader, reads_chunks=True)
        browse = button(words("settings.browse"), self._browse)
        local = panel(row(label(words("settings.file")), self.model_file, browse))
        local.setContentsMargins(22, 0, 0, 8)
        _governs(self.embedded, local, before.models.reader is None)
        _governs(self.server, self.reader, before.models.reader is not None)
        return panel(column(self.embedded, local, self.server, self.reader, STRETCH, margin=10))

    def _free_code_page(self) -> QWidget:
        words, before = self.desk.words, self._before
        self.own_root = QCheckBox(words("settings.own_root"))
        self.root = EndpointForm(words, before.models.root, reads_chunks=False)
        _governs(self.own_root, self.root, before.models.root is not None)
        self.sandbox = QComboBox()
        self.sandbox.addItems([words(f"settings.sandbox_{kind}") for kind in _SANDBOXES])
        self.sandbox.setCurrentIndex(_SANDBOXES.index(before.sandbox.kind))
        caption = label(words("settings.sandbox"))
        caption.setBuddy(self.sandbox)
        return panel(
            column(self.own_root, self.root, row(caption, self.sandbox, STRETCH), STRETCH, margin=10)
        )

    def _settings(self) -> Settings:
        values: dict[str, Any] = self._before.model_dump()
        values["embedded"]["file"] = self.model_file.text().strip() or None
        values["models"]["reader"] = self.reader.values() if self.server.isChecked() else None
        values["models"]["root"] = self.root.values() if self.own_root.isChecked() else None
        values["sandbox"]["kind"] = _SANDBOXES[self.sandbox.currentIndex()]
        settings = self.desk.workspace.settings_file.validate(values)
        if self.embedded.isChecked() and settings.embedded.file:
            self.desk.workspace.models.reader(settings).check_ready()
        return settings

    def _browse(self) -> None:
        file, _ = QFileDialog.getOpenFileName(self, self.desk.words("settings.file"), filter="GGUF (*.gguf)")
        if file:
            self.model_file.setText(file)

    def _test(self) -> None:
        """Tests the model of the tab on show."""
        words, workspace = self.desk.words, self.desk.workspace
        root = self.tabs.currentIndex() == 1 and self.own_root.isChecked()
        key = (self.root if root else self.reader).key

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
            lambda cancel: workspace.models.check_connection(settings, key, root=root, cancel=cancel),
            lambda result: self.result_label.setText(
                "\n".join(map(words.say, (result.summary, *result.notes)))
            ),
            failed,
        )


def _governs(choice: QAbstractButton, fields: QWidget, chosen: bool) -> None:
    choice.setChecked(chosen)
    fields.setEnabled(chosen)
    choice.toggled.connect(fields.setEnabled)
