"""What the window remembers about the person at this computer, whichever workspace is open."""

from platformdirs import user_config_path
from PySide6.QtCore import QSettings


def preference(name: str, default: str = "") -> str:
    return str(_file().value(name, default))


def set_preference(name: str, value: str) -> None:
    _file().setValue(name, value)


def _file() -> QSettings:
    path = user_config_path("veredas", appauthor=False) / "window.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)
