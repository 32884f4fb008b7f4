"""Reads and writes the workspace's `veredas.toml`."""

import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.settings import Settings
from veredas_desktop.shipped import resource
from veredas_desktop.text.decoding import decode_text

SETTINGS_NAME = "veredas.toml"


class SettingsFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / SETTINGS_NAME

    def create_if_missing(self) -> None:
        """The file only explains the defaults, so a full disk need not keep the workspace shut."""
        with suppress(OSError), self.path.open("x", encoding="utf-8") as file:
            file.write(resource(SETTINGS_NAME).read_text("utf-8"))

    def read(self) -> Settings:
        try:
            return self.validate(tomllib.loads(self._text(), parse_float=Decimal))
        except tomllib.TOMLDecodeError as error:
            raise VeredasError("error.settings_syntax", path=str(self.path), detail=str(error)) from error

    def validate(self, values: Mapping[str, Any]) -> Settings:
        try:
            return Settings.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            code = {"extra_forbidden": "unknown", "missing": "missing"}.get(first["type"], "invalid")
            key = ".".join(map(str, first["loc"]))
            detail = first["msg"].removeprefix("Value error, ")
            raise VeredasError(
                f"error.setting_{code}", path=str(self.path), key=key, detail=detail
            ) from error

    def write(self, settings: Settings) -> None:
        """Keeps the file's comments. A file that cannot be parsed is kept beside the new one."""
        import tomlkit

        try:
            try:
                document = tomlkit.parse(self._text())
            except tomlkit.exceptions.TOMLKitError:
                self.path.replace(self.path.with_suffix(".toml.broken"))
                document = tomlkit.document()
            _merge(document, settings.model_dump(exclude_defaults=True))
            scratch = self.path.with_suffix(".toml.new")
            scratch.write_text(tomlkit.dumps(document), "utf-8", newline="")
            scratch.replace(self.path)
        except OSError as error:
            raise VeredasError("error.cannot_write", path=str(self.path), detail=str(error)) from error

    def _text(self) -> str:
        try:
            return decode_text(self.path.read_bytes())
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise VeredasError("error.settings_syntax", path=str(self.path), detail=str(error)) from error


def _merge(table: MutableMapping[str, Any], values: Mapping[str, Any]) -> None:
    for key in set(table) - set(values):
        del table[key]
    for key, value in values.items():
        if isinstance(value, Mapping):
            if not isinstance(table.get(key), Mapping):
                table[key] = {}
            _merge(table[key], value)
        elif table.get(key) != (plain := _plain(value)):
            table[key] = plain


def _plain(value: object) -> object:
    """As TOML gives it back, so that an unchanged value is left as it was typed."""
    if isinstance(value, tuple):
        return list(value)
    return float(value) if isinstance(value, Decimal) else value
