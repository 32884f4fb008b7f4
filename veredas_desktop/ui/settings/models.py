"""Choosing and testing a model, in the settings and at the first launch."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QGridLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)
from shiboken6 import isValid

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.servers import SERVER_PRESETS, ConnectionReport
from veredas_desktop.domain.settings import EndpointSettings, Settings
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Choice,
    Notice,
    button,
    column,
    disclosure,
    label,
    panel,
    row,
)

_PRICES = ("input_price", "output_price")
_OPTIONAL = ("api_key_env", "ca_file")
_COUNTS = {"context_tokens": 10**8, "max_output_tokens": 10**6, "chunk_tokens": 10**8, "concurrency": 256}
# What a preset may change, and so what choosing another must put back.
_PRESET_KEYS = {key for preset in SERVER_PRESETS.values() for key in preset.values}


class SettingsForm(QObject):
    """The settings being edited. Each part of a form adds to `writers` what puts its fields into them."""

    def __init__(self, desk: Desk, lane: Lane, parent: QObject) -> None:
        super().__init__(parent)
        self.desk, self.lane = desk, lane
        self.writers: list[Callable[[dict[str, Any]], None]] = []
        self.endpoints: dict[str, EndpointForm] = {}
        self.unreadable: VeredasError | None = None
        try:
            self.before = desk.workspace.settings_file.read()
        except VeredasError as error:
            self.before, self.unreadable = Settings(), error

    def settings(self) -> Settings:
        values: dict[str, Any] = self.before.model_dump()
        for write in self.writers:
            write(values)
        settings = self.desk.workspace.settings_file.validate(values)
        if settings.models.reader is None and settings.embedded.file:
            self.desk.workspace.models.reader(settings).check_ready()
        return settings

    def saving(self) -> Callable[[], None]:
        """Reads the fields, and gives the work to do off the window's thread."""
        settings = self.settings()
        keys = [self.endpoints[role].key if role in self.endpoints else None for role in ("reader", "root")]
        self.lane.drop_latest()
        return lambda: self.desk.workspace.models.save_settings(settings, *keys)


class EndpointForm(QWidget):
    """The fields that describe the server of one role, `reader` or `root`, and the test of it."""

    def __init__(self, form: SettingsForm, role: str) -> None:
        super().__init__()
        self._form, self._role, self._words, words = form, role, form.desk.words, form.desk.words
        form.endpoints[role] = self
        # The file's settings that have no field here are kept.
        self._values: dict[str, Any] = {}
        self.preset, self.models = QComboBox(), QComboBox(editable=True)
        self.preset.addItem(words("settings.other_server"))
        for preset in SERVER_PRESETS.values():
            self.preset.addItem(preset.title, preset.values)
        self.texts = {
            name: QLineEdit() for name in ("base_url", "name", *_OPTIONAL, "reasoning_effort", *_PRICES)
        }
        for name in ("ca_file", "reasoning_effort"):
            self.texts[name].setPlaceholderText(words(f"settings.{name}_hint"))
        self.texts["base_url"].setPlaceholderText("http://127.0.0.1:8000/v1")
        self.models.setLineEdit(self.texts["name"])
        self.counts = {name: QSpinBox(minimum=1, maximum=most) for name, most in _COUNTS.items()}
        self.api_key = QLineEdit(
            echoMode=QLineEdit.EchoMode.Password, placeholderText=words("settings.key_hint")
        )
        self.allow_external, self.is_small = (
            QCheckBox(words("settings.allow_external")),
            QCheckBox(words("settings.is_small")),
        )
        self.list_button = button(words("settings.list_models"), self._list_models, icon="list-bullets")
        self.test_button = button(words("settings.test"), self._test, icon="lightning")
        self.outcome, self.error = Banner("panel"), Banner()
        rare = [("context_tokens", "max_output_tokens"), ("chunk_tokens", "concurrency"), _OPTIONAL]
        lines = [*(rare if role == "reader" else rare[::2]), ("reasoning_effort",)]
        advanced = panel(column(self._grid(lines), self.is_small))
        usual = self._grid([("preset", "base_url"), ("name", "api_key"), _PRICES])
        buttons = row(
            disclosure(words("settings.advanced"), advanced), STRETCH, self.list_button, self.test_button
        )
        self.setLayout(column(usual, self.allow_external, buttons, self.outcome, self.error, advanced))
        saved = getattr(form.before.models, role)
        self._fill((saved or EndpointSettings.model_construct(base_url="", name="")).model_dump())
        self.preset.activated.connect(lambda _: self._take_preset(self.preset.currentData()))

    @property
    def key(self) -> str | None:
        return self.api_key.text().strip() or None

    def values(self) -> dict[str, Any]:
        texts = {name: field.text().strip() for name, field in self.texts.items()}
        return {
            **self._values,
            **texts,
            **{name: texts[name].replace(",", ".") or "0" for name in _PRICES},
            **{name: box.value() for name, box in self.counts.items()},
            **{name: texts[name] or None for name in _OPTIONAL},
            "allow_external": self.allow_external.isChecked(),
            "profile": "small" if self.is_small.isChecked() else "capable",
        }

    def _grid(self, lines: list[tuple[str, ...]]) -> QGridLayout:
        fields: dict[str, QWidget] = {**self.texts, **self.counts}
        fields |= {"api_key": self.api_key, "preset": self.preset, "name": self.models}
        grid = QGridLayout()
        grid.setSpacing(8)
        for line, names in enumerate(lines):
            for pair, name in enumerate(names):
                caption = label(self._words(f"settings.{name}"))
                caption.setBuddy(fields[name])
                grid.addWidget(caption, line, 2 * pair)
                grid.addWidget(fields[name], line, 2 * pair + 1)
                grid.setColumnStretch(2 * pair + 1, 1)
        return grid

    def _fill(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)
        for name, field in self.texts.items():
            value = values[name]
            if isinstance(value, Decimal):
                value = f"{value:f}".replace(".", "," if self._words.code == "pt" else ".")
            field.setText(value or "")
        for name, box in self.counts.items():
            box.setGroupSeparatorShown(True)
            box.setValue(min(values[name], box.maximum()))
        self.allow_external.setChecked(values["allow_external"])
        self.is_small.setChecked(values["profile"] == "small")

    def _change(self, changes: Mapping[str, Any]) -> None:
        self._fill({**self.values(), **{name: self.texts[name].text() for name in _PRICES}, **changes})

    def _take_preset(self, preset: Mapping[str, Any] | None) -> None:
        if preset:
            usual = EndpointSettings.model_construct(base_url="", name="").model_dump(include=_PRESET_KEYS)
            # Leave to send text out was given for another server.
            self._change({**usual, **preset, "allow_external": False})

    def _start(self, doing: str) -> Settings | None:
        self.error.warn()
        try:
            settings = self._form.settings()
        except VeredasError as error:
            self._fail(error)
            return None
        self.outcome.show_notices([Notice(self._words(doing), icon="hourglass")])
        return settings

    def _fail(self, error: VeredasError) -> None:
        if isValid(self):
            self.outcome.warn()
            self.error.warn(self._words.say(error.message))

    def _list_models(self) -> None:
        def show(names: list[str]) -> None:
            self.models.clear()
            self.models.addItems(names)
            self.models.setCurrentText(typed or next(iter(names), ""))
            self.outcome.show_notices([Notice(self._words("settings.listed", count=len(names)), icon="info")])

        workspace, key, typed = self._form.desk.workspace, self.key, self.texts["name"].text()
        self.error.warn()
        try:
            values = {"models": {"reader": self.values() | {"name": "?"}}}
            endpoint = workspace.settings_file.validate(values).models.reader
        except VeredasError as error:
            self._fail(error)
            return
        assert endpoint is not None
        self._form.lane.replace(
            lambda cancel: workspace.models.served_by(endpoint, key, cancel=cancel), show, self._fail
        )

    def _test(self) -> None:
        models, key, root = self._form.desk.workspace.models, self.key, self._role == "root"
        if settings := self._start("settings.testing"):
            self._form.lane.replace(
                lambda cancel: models.check_connection(settings, key, root=root, cancel=cancel),
                self._show_report,
                self._fail,
            )

    def _show_report(self, report: ConnectionReport) -> None:
        def adopt() -> None:
            self._change(report.proposed)
            self.outcome.show_notices([*notices, Notice(words("settings.adopted"), icon="check")])

        words = self._words
        notices = [Notice(words.say(report.summary), icon="check-circle")]
        notices += [Notice(words.say(note), icon="info") for note in report.notes]
        changes = ", ".join(f"{name} = {value}" for name, value in report.proposed.items())
        proposal = Notice(
            words("settings.proposal", changes=changes), words("settings.adopt"), adopt, "magic-wand"
        )
        self.outcome.show_notices([*notices, *[proposal] * bool(changes)])


class ReaderChoice(QWidget):
    """The model that reads: the embedded one, or one on a server."""

    def __init__(self, form: SettingsForm) -> None:
        super().__init__()
        words, before = form.desk.words, form.before
        self._words = words
        cards = [
            Choice(
                words(f"settings.{name}"), label(words(f"settings.{name}_about"), "muted", wrap=True), STRETCH
            )
            for name in ("embedded", "server")
        ]
        self.embedded, self.server = (card.radio for card in cards)
        choices, group = row(spacing=12), QButtonGroup(self)
        for card in cards:
            group.addButton(card.radio)
            choices.addWidget(card, 1)
        self.model_file = QLineEdit(before.embedded.file or "", placeholderText=words("settings.file_hint"))
        self.model_file.setAccessibleName(words("settings.file"))
        local = panel(
            row(
                label(words("settings.file")), self.model_file, button(words("settings.browse"), self._browse)
            )
        )
        self.endpoint = EndpointForm(form, "reader")
        self.setLayout(column(choices, local, self.endpoint, STRETCH, spacing=12))
        for radio, fields in ((self.embedded, local), (self.server, self.endpoint)):
            fields.hide()
            radio.toggled.connect(fields.setVisible)
        chosen = self.server if before.models.reader else self.embedded
        chosen.setChecked(True)
        self.setFocusProxy(chosen)
        form.writers.append(self._write)

    def _write(self, values: dict[str, Any]) -> None:
        values["embedded"]["file"] = self.model_file.text().strip() or None
        values["models"]["reader"] = self.endpoint.values() if self.server.isChecked() else None

    def _browse(self) -> None:
        file, _ = QFileDialog.getOpenFileName(self, self._words("settings.file"), filter="GGUF (*.gguf)")
        if file:
            self.model_file.setText(file)
