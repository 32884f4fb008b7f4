"""The settings: the models that read, write code and rank, the calendar of deadlines, and the firm."""

from pathlib import Path
from typing import Any

from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.settings.doctor import DoctorReport
from veredas_desktop.ui.settings.models import EndpointForm, ReaderChoice, SettingsForm
from veredas_desktop.ui.widgets import STRETCH, button, column, label, padded, panel, row, scrolling

_SANDBOXES = ("auto", "docker", "embedded")
_CALENDAR_SWITCHES = ("carnival", "corpus_christi", "roll_forward")


class SettingsDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(desk, parent, words("settings.title"), words("button.save"))
        self._lane, self._settings = lane, SettingsForm(desk, lane, self)
        if self._settings.unreadable:
            self.show_error(self._settings.unreadable)
        self.reader, self.tabs = ReaderChoice(self._settings), QTabWidget()
        self.tabs.setAccessibleName(words("settings.title"))
        self.tabs.setMinimumHeight(480)
        self.setMinimumWidth(880)
        pages = {
            "settings.reader_tab": column(self.reader),
            "mode.free": self._free_code_page(),
            "settings.search_tab": self._search_page(),
            "settings.calendar_tab": self._calendar_page(),
            "settings.firm_tab": self._firm_page(),
        }
        for title, page in pages.items():
            self.tabs.addTab(scrolling(padded(page, 0, 12)), words(title))
        self.form.addRow(self.tabs)
        self.doctor_button = button(words("doctor.open"), lambda: DoctorReport(desk, self, lane).open())
        self.buttons.addButton(self.doctor_button, QDialogButtonBox.ButtonRole.HelpRole)
        self._settings.writers.append(self._write)
        self.finished.connect(lambda _: lane.drop_latest())

    def submit(self) -> None:
        logo = self.logo.text().strip()
        is_new = logo not in ("", self._settings.before.firm.logo)
        if is_new and not QImageReader(str(self.desk.workspace.folder / Path(logo).expanduser())).canRead():
            raise VeredasError("settings.logo_unreadable", path=logo)
        self.save(self._lane, self._settings.saving(), self.desk.settings_changed.emit)

    def _free_code_page(self) -> QBoxLayout:
        words, before = self.desk.words, self._settings.before
        self.own_root, self.root = QCheckBox(words("settings.own_root")), EndpointForm(self._settings, "root")
        _governs(self.own_root, self.root, before.models.root is not None)
        self.sandbox = QComboBox()
        self.sandbox.addItems([words(f"settings.sandbox_{kind}") for kind in _SANDBOXES])
        self.sandbox.setCurrentIndex(_SANDBOXES.index(before.sandbox.kind))
        caption = label(words("settings.sandbox"))
        caption.setBuddy(self.sandbox)
        return column(row(caption, self.sandbox, STRETCH), self.own_root, self.root, STRETCH, spacing=12)

    def _search_page(self) -> QBoxLayout:
        words, before = self.desk.words, self._settings.before.models.embedding
        self.own_embedding, form = QCheckBox(words("settings.own_embedding")), QFormLayout()
        self.embedding = {
            name: QLineEdit(getattr(before, name, "") or "")
            for name in ("base_url", "name", "api_key_env", "ca_file")
        }
        for name, field in self.embedding.items():
            form.addRow(words(f"settings.{name}"), field)
        self.embedding_outside = QCheckBox(words("settings.allow_external"))
        self.embedding_outside.setChecked(bool(before and before.allow_external))
        form.addRow(self.embedding_outside)
        _governs(self.own_embedding, fields := panel(form), before is not None)
        return column(
            label(words("settings.search_about"), "muted", wrap=True),
            self.own_embedding,
            fields,
            STRETCH,
            spacing=12,
        )

    def _calendar_page(self) -> QBoxLayout:
        words, before, form = self.desk.words, self._settings.before.calendar, QFormLayout()
        days = (day if isinstance(day, str) else words.day(day) for day in before.holidays)
        self.state = QLineEdit(before.state or "", placeholderText="MG", maxLength=2)
        self.holidays = QLineEdit("; ".join(days), placeholderText="15/08; 20/04/2026")
        self.renewal_days = QSpinBox(maximum=3650, value=before.renewal_days)
        self.switches = {name: QCheckBox(words(f"settings.{name}")) for name in _CALENDAR_SWITCHES}
        for name, field in {
            "state": self.state,
            "holidays": self.holidays,
            "renewal_days": self.renewal_days,
        }.items():
            form.addRow(words(f"settings.{name}"), field)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(before, name))
            form.addRow(switch)
        return column(label(words("settings.calendar_about"), "muted", wrap=True), form, STRETCH, spacing=12)

    def _firm_page(self) -> QBoxLayout:
        words, before, form = self.desk.words, self._settings.before.firm, QFormLayout()
        self.firm_name, self.logo = QLineEdit(before.name), QLineEdit(before.logo or "")
        self.logo.setAccessibleName(words("settings.logo"))
        form.addRow(words("settings.firm_name"), self.firm_name)
        form.addRow(
            words("settings.logo"), row(self.logo, button(words("settings.browse"), self._choose_logo))
        )
        return column(label(words("settings.firm_about"), "muted", wrap=True), form, STRETCH, spacing=12)

    def _choose_logo(self) -> None:
        title = self.desk.words("settings.logo")
        if file := QFileDialog.getOpenFileName(self, title, filter="PNG, JPEG (*.png *.jpg *.jpeg)")[0]:
            self.logo.setText(file)

    def _write(self, values: dict[str, Any]) -> None:
        models, typed = (
            values["models"],
            {name: field.text().strip() for name, field in self.embedding.items()},
        )
        embedding = (
            (models["embedding"] or {})
            | typed
            | {name: typed[name] or None for name in ("api_key_env", "ca_file")}
        )
        embedding["allow_external"] = self.embedding_outside.isChecked()
        models["embedding"] = embedding if self.own_embedding.isChecked() else None
        models["root"] = self.root.values() if self.own_root.isChecked() else None
        values["sandbox"]["kind"] = _SANDBOXES[self.sandbox.currentIndex()]
        values["firm"] = {"name": self.firm_name.text().strip(), "logo": self.logo.text().strip() or None}
        values["calendar"] |= {
            "state": self.state.text().strip() or None,
            "holidays": self.holidays.text().replace(";", " ").replace(",", " ").split(),
            "renewal_days": self.renewal_days.value(),
            **{name: switch.isChecked() for name, switch in self.switches.items()},
        }


def _governs(choice: QCheckBox, fields: QWidget, chosen: bool) -> None:
    choice.setChecked(chosen)
    fields.setHidden(not chosen)
    choice.toggled.connect(fields.setVisible)
