"""What a reviewer says about tables of results: what their columns hold, and each point's class of water."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget
from shiboken6 import isValid

from veredas_desktop.domain.documents import site_names
from veredas_desktop.domain.tables import WATER_CLASSES, ColumnMap, Role, WaterClass
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, Badge, column, label, panel, scrolling, shortened


class ColumnsDialog(FormDialog):
    """Shows the column maps of one document's tables, and confirms one with any corrections."""

    def __init__(self, desk: Desk, parent: QWidget, document: str) -> None:
        words = desk.words
        super().__init__(
            desk,
            parent,
            words("columns_view.title"),
            words("review.confirm_action"),
            words("columns_view.intro"),
        )
        self.resize(920, 640)
        self._maps: Sequence[ColumnMap] = ()
        self.roles: dict[int, QComboBox] = {}
        self.units: dict[int, QLineEdit] = {}
        self.tables, self.standing = QComboBox(), label(words("window.opening"), "muted", wrap=True)
        self._columns = scrolling(column())
        self._columns.setMinimumHeight(330)
        self.form.addRow(words("columns_view.table"), self.tables)
        self.form.addRow(self.standing)
        self.form.addRow(self._columns)
        self.name = self.add_name_field()
        self.submit_button.setEnabled(False)
        self.tables.currentIndexChanged.connect(lambda at: self._show_map(self._maps[at]))
        desk.errands.submit(
            lambda cancel: desk.workspace.tables.maps(document=document, cancel=cancel), self._show_maps
        )

    def submit(self) -> None:
        desk, shown, by = self.desk, self._maps[self.tables.currentIndex()], self.name.text()
        roles: dict[int | str, str] = {
            c.number: role for c in shown.columns if (role := self.roles[c.number].currentData()) != c.role
        }
        units: dict[int | str, str] = {
            number: field.text() for number, field in self.units.items() if field.isModified()
        }
        desk.set_reviewer(by)
        self.save(
            desk.errands,
            lambda: desk.workspace.tables.confirm(shown, by=by, roles=roles, units=units),
            lambda: desk.announced.emit(desk.words("columns.ask_again")),
        )

    def _show_maps(self, maps: Sequence[ColumnMap]) -> None:
        if isValid(self):
            self._maps = sorted(maps, key=lambda each: each.settled)
            self.standing.setText(self.desk.words("columns.none"))
            self.tables.addItems(
                [shortened(" · ".join(c.title for c in each.columns), 90) for each in self._maps]
            )
            self.form.setRowVisible(self.tables, len(maps) > 1)
            self.submit_button.setEnabled(bool(maps))

    def _show_map(self, shown: ColumnMap) -> None:
        words, grid = self.desk.words, QGridLayout()
        grid.setSpacing(10)
        self.standing.setText(
            words("columns_view.confirmed", by=shown.confirmed_by) if shown.confirmed_by else ""
        )
        self.roles, self.units = {}, {}
        for position, code in enumerate(
            ("columns.title", "columns.role", "field_name.unit", "columns.source")
        ):
            grid.addWidget(label(words(code), "small"), 0, position)
        for line, each in enumerate(shown.columns, 1):
            role = self.roles[each.number] = QComboBox()
            unit = self.units[each.number] = QLineEdit(each.unit)
            for choice in Role:
                role.addItem(words(f"role.{choice}"), choice.value)
            role.setCurrentIndex(role.findData(each.role.value))
            role.setAccessibleName(f"{words('columns.role')}: {each.title}")
            unit.setAccessibleName(f"{words('field_name.unit')}: {each.title}")
            unit.setFixedWidth(90)
            source = Badge()
            examples = label(shortened(" · ".join(each.examples), 70), "small", wrap=True)
            title = panel(column(label(each.title or "—", "strong", wrap=True), examples, spacing=0))
            for position, cell in enumerate((title, role, unit, source)):
                grid.addWidget(cell, line, position)
            source.show_state(words(f"columns.{each.source}"), "good" if each.settled else "doubt")
        grid.setColumnStretch(0, 1)
        self._columns.setWidget(panel(column(grid, STRETCH), "clear"))


class WaterClassDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(
            desk, parent, words("classes_view.title"), words("button.save"), words("classes_view.intro")
        )
        self.setMinimumWidth(720)
        self._lane = lane
        columns: list[Column[WaterClass]] = [
            Column(words("column.site"), lambda each: each.site),
            Column(words("field_name.point"), lambda each: each.point),
            Column(words("classes_view.class"), lambda each: str(each.number), 6),
            Column(
                words("classes_view.flow"), lambda each: words(f"classes_view.{each.flow or 'unknown'}"), 18
            ),
            Column(words("acts.who"), lambda each: each.by, 18),
        ]
        self.assigned = Table(words("classes_view.title"), columns, lambda each: (each.site, each.point))
        self.assigned.placeholder = words("classes_view.none")
        self.site, self.point, self.number, self.flow = QComboBox(), QLineEdit(), QComboBox(), QComboBox()
        self.fishing = QCheckBox(words("classes_view.fishing"))
        for number in (*WATER_CLASSES, None):
            self.number.addItem(str(number or words("classes_view.no_class")), number)
        for flow in (None, "lentic", "intermediate", "lotic"):
            self.flow.addItem(words(f"classes_view.{flow or 'unknown'}"), flow)
        self.form.addRow(self.assigned)
        fields = {
            "column.site": self.site,
            "field_name.point": self.point,
            "classes_view.class": self.number,
            "classes_view.flow": self.flow,
        }
        for code, field in fields.items():
            self.form.addRow(words(code), field)
        self.form.addRow("", self.fishing)
        self.name = self.add_name_field()
        self.assigned.chosen.connect(self._edit)
        workspace = desk.workspace
        lane.submit(
            lambda _: (site_names(workspace.documents()), workspace.tables.water_classes()),
            lambda found: self._show(*found),
        )

    def submit(self) -> None:
        desk, by, fishing = self.desk, self.name.text(), self.fishing.isChecked()
        site, point, number, flow = (
            self.site.currentText(),
            self.point.text(),
            self.number.currentData(),
            self.flow.currentData(),
        )
        desk.set_reviewer(by)
        self.save(
            self._lane,
            lambda: desk.workspace.tables.assign_class(
                site, point, number, by=by, flow=flow, fishing=fishing
            ),
            lambda: desk.announced.emit(desk.words("columns.ask_again")),
        )

    def _show(self, sites: Sequence[str], assigned: Sequence[WaterClass]) -> None:
        if isValid(self):
            self.site.addItems(sites)
            self.assigned.show_rows(assigned)

    def _edit(self, chosen: WaterClass | None) -> None:
        if chosen:
            self.site.setCurrentText(chosen.site)
            self.point.setText(chosen.point)
            self.number.setCurrentIndex(self.number.findData(chosen.number))
            self.flow.setCurrentIndex(max(self.flow.findData(chosen.flow), 0))
            self.fishing.setChecked(chosen.fishing)
