"""What was understood from the question, as a row of chips. Each opens a picker that overrides its part."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, get_args

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QWidget,
)

from veredas_desktop.domain.documents import Document, site_names
from veredas_desktop.domain.recipes import recipe_named, recipes
from veredas_desktop.domain.requests import Kind, Request
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import state_name, type_name
from veredas_desktop.text.folding import fold
from veredas_desktop.ui.widgets import (
    STRETCH,
    Item,
    button,
    column,
    date_box,
    label,
    literal,
    row,
    search_box,
    shortened,
    tooltip,
)

_ICONS = {
    "recipe": "checks",
    "kind": "chat-centered-text",
    "sites": "map-pin",
    "documents": "file-text",
    "types": "files",
    "states": "funnel",
    "parameters": "flask",
    "items": "hash",
    "period": "calendar-blank",
    "as_of": "calendar-check",
}
_ALWAYS_SHOWN = ("recipe", "kind", "sites", "as_of")
_PERIOD = ("since", "until", "any_date")
_VALUE = Qt.ItemDataRole.UserRole
_MOST_LISTED = 300


class Popup(QFrame):
    """Opens under a chip, and closes on Escape or a click elsewhere."""

    def __init__(self, chip: QWidget, *items: Item) -> None:
        super().__init__(chip, Qt.WindowType.Popup)
        self.setProperty("kind", "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setLayout(column(*items, margin=10))
        self.setMinimumWidth(320)
        room, place = chip.screen().availableGeometry(), chip.mapToGlobal(chip.rect().bottomLeft())
        self.move(max(min(place.x(), room.right() - self.sizeHint().width()), room.left()), place.y() + 4)


class Picker(QWidget):
    """A list that can be searched. `picked` carries a value or, with `many`, the tuple of those ticked."""

    picked = Signal(object)

    def __init__(
        self, words: Language, name: str, options: Mapping[str, str], chosen: Sequence[str], *, many: bool
    ) -> None:
        super().__init__()
        # The chosen come first, so that they are in sight in a long list.
        self._options = dict(sorted(options.items(), key=lambda option: many and option[0] not in chosen))
        self._chosen, self._many = list(chosen), many
        self.search, self.options = search_box(words("part_view.search")), QListWidget()
        self.options.setProperty("kind", "plain")
        self.options.setAccessibleName(name)
        self.options.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.options.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._list("")
        self.options.setFixedHeight(
            max(min(len(options), 9), 1) * max(self.options.sizeHintForRow(0), 28) + 6
        )
        self.options.setMinimumWidth(min(self.options.sizeHintForColumn(0) + 40, 620))
        self.setLayout(column(self.search, self.options))
        self.search.setHidden(not many)
        self.setFocusProxy(self.search if many else self.options)
        self.search.textChanged.connect(self._list)
        self.options.itemClicked.connect(self._pick)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        at = self.options.currentRow()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and at >= 0:
            self._pick(self.options.item(at))
        elif event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) and self.search.hasFocus():
            at += 1 if event.key() == Qt.Key.Key_Down else -1
            self.options.setCurrentRow(min(max(at, 0), self.options.count() - 1))
        else:
            super().keyPressEvent(event)

    def _list(self, text: str) -> None:
        wanted = fold(text).split()
        self.options.clear()
        found = [
            (v, title) for v, title in self._options.items() if all(map(fold(title).__contains__, wanted))
        ]
        for value, title in found[:_MOST_LISTED]:
            item = QListWidgetItem(title, self.options)
            item.setData(_VALUE, value)
            # A click anywhere on the line ticks it, so the box itself must not do so too.
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
            self._mark(item)
        self.options.setCurrentRow(
            next((at for at, (v, _) in enumerate(found) if v in self._chosen and not self._many), 0)
        )

    def _mark(self, item: QListWidgetItem) -> None:
        if self._many:
            item.setCheckState(
                Qt.CheckState.Checked if item.data(_VALUE) in self._chosen else Qt.CheckState.Unchecked
            )

    def _pick(self, item: QListWidgetItem) -> None:
        value = item.data(_VALUE)
        if self._many:
            self._chosen = (
                [v for v in self._chosen if v != value] if value in self._chosen else [*self._chosen, value]
            )
            self._mark(item)
        self.picked.emit(tuple(self._chosen) if self._many else value)


class PartsRow(QWidget):
    """`overridden` carries fields of the request. One that is None is taken from the question again."""

    overridden = Signal(dict)

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self._request = Request(question="")
        self.documents: Sequence[Document] = ()
        self.chips = {name: self._chip(name) for name in _ICONS}
        self.follows = button(
            f"{words('follow_up.title')}  ✕",
            lambda: self.overridden.emit({"after": None}),
            kind="chip",
            icon="arrow-bend-down-right",
        )
        self.follows.setToolTip(words("follow_up.drop"))
        self.restrict = button(words("part_view.restrict"), kind="quiet", icon="plus")
        self.restrict.setMenu(QMenu(self.restrict))
        self._items: list[QWidget] = [
            label(words("part_view.understood"), "muted"),
            self.follows,
            *self.chips.values(),
            self.restrict,
        ]
        for item in self._items:
            item.setParent(self)
        self.hide()

    def show_request(self, request: Request) -> None:
        self._request, menu = request, self.restrict.menu()
        menu.clear()
        for name, chip in self.chips.items():
            values, title = self._values(name), self._words(f"part_name.{name}")
            chip.setText(literal(shortened(self._caption(name, values), 44)) + "  ▾")
            chip.setAccessibleName(f"{title}: {self._caption(name, values)}")
            chip.setToolTip(tooltip(f"{title}: {', '.join(values)}" if values else title))
            chip.setVisible(self._applies(name) and (bool(values) or name in _ALWAYS_SHOWN))
            if self._applies(name) and chip.isHidden():
                menu.addAction(title).triggered.connect(
                    lambda _=False, name=name: self._edit(name, self.restrict)
                )
        self.follows.setVisible(request.after is not None)
        self.restrict.setVisible(not menu.isEmpty())
        self._flow()
        self.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._flow()

    def _flow(self) -> None:
        """Sets the chips like words in a paragraph."""
        x, y, height = 0, 0, self.restrict.sizeHint().height()
        for item in (item for item in self._items if not item.isHidden()):
            size = QSize(item.sizeHint().width(), min(item.sizeHint().height(), height))
            if x and x + size.width() > self.width():
                x, y = 0, y + height + 4
            item.setGeometry(QRect(x, y + (height - size.height()) // 2, size.width(), size.height()))
            x += size.width() + 6
        self.setFixedHeight(y + height)

    def _chip(self, name: str) -> QPushButton:
        chip = button("…", kind="chip", icon=_ICONS[name])
        chip.setAccessibleName(self._words(f"part_name.{name}"))
        chip.clicked.connect(lambda: self._edit(name, chip))
        return chip

    def _applies(self, name: str) -> bool:
        is_fixed = self._request.mode == "fixed"
        judges = is_fixed and recipe_named(self._request.recipe).judges
        only = {"recipe": is_fixed, "kind": is_fixed, "types": not judges, "period": is_fixed}
        return only.get(name, judges or name not in ("states", "parameters", "items"))

    def _title(self, name: str, value: str) -> str:
        titles: dict[str, Callable[[str], str]] = {
            "recipe": lambda value: self._words(f"recipe.{value}"),
            "kind": lambda value: self._words(f"kind.{value}"),
            "types": lambda value: type_name(value, self._words),
            "states": lambda value: state_name(value, self._words),
        }
        return titles.get(name, str)(value)

    def _values(self, name: str) -> list[str]:
        request, words = self._request, self._words
        if name == "period":
            days = {end: words.day(day) for end in ("since", "until") if (day := getattr(request, end))}
            return [words(f"part_view.{'_'.join(days)}", **days)] if days else []
        if name == "as_of":
            return [words("part_view.as_of", day=words.day(request.as_of or datetime.date.today()))]
        value = getattr(request, name) or ()
        return [self._title(name, each) for each in ([value] if isinstance(value, str) else value)]

    def _caption(self, name: str, values: list[str]) -> str:
        if not values:
            return self._words("question.every_site" if name == "sites" else "part_view.every_finding")
        values = [PurePosixPath(value).name for value in values] if name == "documents" else values
        joined = ", ".join(values)
        return (
            joined
            if len(joined) <= 44 or len(values) == 1
            else f"{shortened(values[0], 34)} +{len(values) - 1}"
        )

    def _choices(self, name: str) -> Sequence[str]:
        request = self._request
        in_sites = [d for d in self.documents if request.takes_site(d.site)]
        choices: dict[str, Sequence[str]] = {
            "recipe": list(recipes()),
            "kind": get_args(Kind),
            "sites": site_names(self.documents),
            "documents": [document.path for document in in_sites],
            "types": sorted({document.type for document in in_sites}),
            "states": list(recipe_named(request.recipe).states),
        }
        return choices[name]

    def _edit(self, name: str, chip: QWidget) -> None:
        def leave(changes: dict[str, Any]) -> None:
            popup.close()
            self.overridden.emit(changes)

        words, fields = self._words, _PERIOD if name == "period" else (name,)
        editor = self._editor(name, leave)
        links = [button(words("part_view.from_question"), lambda: leave(dict.fromkeys(fields)), kind="link")]
        if name not in ("recipe", "kind", "as_of"):
            unlimited = {"since": None, "until": None, "any_date": True} if name == "period" else {name: ()}
            links.append(button(words("part_view.no_limit"), lambda: leave(unlimited), kind="link"))
        popup = Popup(chip, label(words(f"part_name.{name}"), "strong"), editor, row(*links, STRETCH))
        popup.show()
        editor.setFocus()

    def _editor(self, name: str, leave: Callable[[dict[str, Any]], None]) -> QWidget:
        request, words, title = self._request, self._words, self._words(f"part_name.{name}")
        if name in ("period", "as_of"):
            return self._dates(("since", "until") if name == "period" else (name,), leave)
        value = getattr(request, name) or ()
        if name in ("parameters", "items"):
            field = QLineEdit("; ".join(value), placeholderText=words(f"part_view.{name}_hint"))
            field.setAccessibleName(title)
            field.returnPressed.connect(
                lambda: leave({name: tuple(filter(None, map(str.strip, field.text().split(";"))))})
            )
            return field
        many = name not in ("recipe", "kind")
        chosen = [value] if isinstance(value, str) else list(value)
        options = {each: self._title(name, each) for each in (*self._choices(name), *chosen)}
        picker = Picker(words, title, options, chosen, many=many)
        picker.picked.connect(lambda picked: (self.overridden.emit if many else leave)({name: picked}))
        return picker

    def _dates(self, names: Sequence[str], leave: Callable[[dict[str, Any]], None]) -> QWidget:
        def apply() -> None:
            days = {
                n: None if box.date() == box.minimumDate() else box.date().toPython()
                for n, box in boxes.items()
            }
            leave(days | ({"any_date": not any(days.values())} if len(names) > 1 else {}))

        words, today = self._words, self._request.as_of or datetime.date.today()
        # A period that is not set yet starts as the reference year so far.
        unset = not any(getattr(self._request, name) for name in names)
        usual = {"since": today.replace(month=1, day=1), "until": today, "as_of": today}
        boxes = {
            name: date_box(
                words(f"part_name.{name}"), usual[name] if unset else getattr(self._request, name), "—"
            )
            for name in names
        }
        made = QWidget()
        done = button(words("part_view.apply"), apply, "Return", kind="primary")
        made.setLayout(row(*boxes.values(), done))
        made.setFocusProxy(boxes[names[0]])
        return made
