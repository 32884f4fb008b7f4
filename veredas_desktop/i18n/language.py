"""Turns messages, numbers and dates into English or Brazilian Portuguese."""

import locale
import os
import string
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import ROUND_CEILING, Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from veredas_desktop.shipped import recipe_files, resource

if TYPE_CHECKING:
    from veredas_desktop.domain.messages import Message

LanguageCode = Literal["en", "pt"]


@cache
def catalogue() -> Mapping[str, Mapping[str, str]]:
    """Every message code, with its wording in each language."""
    entries: dict[str, Mapping[str, str]] = {}
    for path in [*sorted(resource("translations").glob("*.toml")), *recipe_files("translations.toml")]:
        entries.update(_entries(tomllib.loads(path.read_text("utf-8")), ""))
    return entries


def _entries(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Mapping[str, str]]]:
    for key, value in table.items():
        if "en" in value:
            yield prefix + key, value
        else:
            yield from _entries(value, f"{prefix}{key}.")


@dataclass(frozen=True)
class Language(string.Formatter):
    """Fills `{name}`; `{n:page|pages}` gives "2 pages", and `{n:~is|are}` only the word."""

    code: LanguageCode = "en"

    def __call__(self, code: str, /, **params: object) -> str:
        entry = catalogue().get(code)
        # A run made by a newer version may carry a code that this one has no words for.
        return self.vformat(entry[self.code], (), params) if entry else code

    def say(self, message: "Message") -> str:
        return self(message.code, **message.params)

    def format_field(self, value: Any, format_spec: str) -> str:
        # A message is told by its shape: importing it brings pydantic, which would delay the first paint.
        if hasattr(value, "params"):
            return self.say(value)
        if "|" in format_spec:
            word = format_spec.removeprefix("~").split("|")[value != 1]
            return word if format_spec.startswith("~") else f"{self.number(value)} {word}"
        if format_spec == "n":
            return self.number(value)
        return str(value)

    def number(self, value: float | Decimal, places: int = 0) -> str:
        text = f"{value:,.{places}f}"
        return text.translate(str.maketrans(",.", ".,")) if self.code == "pt" else text

    def money(self, amount: Decimal) -> str:
        """Rounds up, so that the figure displayed is never below the one enforced."""
        places = 4 if 0 < amount < 1 and amount != round(amount, 2) else 2
        return "US$ " + self.number(amount.quantize(Decimal(10) ** -places, ROUND_CEILING), places)

    def duration(self, seconds: float) -> str:
        if seconds < 90:
            return f"{self.number(seconds, 1 if seconds < 10 and seconds % 1 else 0)} s"
        minutes = round(seconds / 60)
        return f"{minutes} min" if minutes < 90 else f"{self.number(minutes // 60)} h {minutes % 60:02} min"

    def size(self, size_in_bytes: int) -> str:
        if size_in_bytes >= 10**9:
            return f"{self.number(size_in_bytes / 10**9, 1)} GB"
        return f"{self.number(size_in_bytes / 10**6)} MB"

    def day(self, value: date) -> str:
        # Day first in both languages, as on the documents shown beside it.
        return value.strftime("%d/%m/%Y")

    def moment(self, value: datetime) -> str:
        return value.astimezone().strftime("%d/%m/%Y %H:%M")


def system_language(fallback: str = "") -> Language:
    """Follows the environment as gettext does, then `fallback`, then the system's locale."""
    variables = ("VEREDAS_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    name = next(filter(None, map(os.environ.get, variables)), None) or fallback or locale.getlocale()[0] or ""
    return Language("pt" if name.lower().startswith(("pt", "portuguese")) else "en")
