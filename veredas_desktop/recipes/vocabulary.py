"""The wording that the recipes' code knows, and how it compares two texts."""

import re
import tomllib
from functools import cache, lru_cache
from typing import Any

from veredas_desktop.shipped import recipe_files, resource
from veredas_desktop.text.folding import fold, folded_words
from veredas_desktop.text.stems import stem

_SERIAL = re.compile(r"(?<![\d/.])(\d[\d.]*) ?[/-] ?((?:19|20)\d\d)(?![\d/])")


@cache
def vocabulary() -> dict[str, Any]:
    """The shared vocabulary and every recipe's own, merged section by section."""
    merged: dict[str, Any] = {}
    for file in (resource("vocabulary", "recipes.toml"), *recipe_files("vocabulary.toml")):
        for section, entries in tomllib.loads(file.read_text("utf-8")).items():
            merged.setdefault(section, {}).update(entries)
    return merged


def plain(text: str) -> str:
    """Folded one character for one, so that a match's offsets hold in the original."""
    return text.lower() if text.isascii() else "".join(map(_plain_character, text))


@cache
def _plain_character(character: str) -> str:
    return (fold(character) or " ")[0]


def says(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(vocabulary()["patterns"][pattern], plain(text))


@lru_cache(maxsize=4096)
def column_role(table: str, title: str) -> str | None:
    """What a column holds, going by its title less any brackets and footnote marks."""
    name = " ".join(folded_words(re.sub(r"\(.*?\)|\[.*?\]|[¹²³]", " ", title)))
    roles: dict[str, str] = vocabulary()["columns"][table]
    return next((role for role, pattern in roles.items() if re.fullmatch(pattern, name)), None)


@lru_cache(maxsize=8192)
def stems(text: str) -> frozenset[str]:
    common = {stem(word) for word in vocabulary()["words"]["common"]}
    return frozenset(stem(word) for word in folded_words(text) if len(word) > 3 and word.isalpha()) - common


def likeness(one: str, other: str) -> float:
    """The share of the shorter text's telling words that the other has too."""
    first, second = stems(one), stems(other)
    return len(first & second) / max(min(len(first), len(second)), 1)


def serial_in(text: str) -> str | None:
    """A document's number, such as 38/2026 for "nº 038-2026"."""
    found = _SERIAL.search(text)
    return f"{found[1].replace('.', '').lstrip('0')}/{found[2]}" if found else None
