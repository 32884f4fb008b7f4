"""A button whose menu ticks the sites in scope."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton

from veredas_desktop.i18n.language import Language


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
