"""Word's styles and automatic numbering."""

import re
from collections.abc import Iterator

from veredas_desktop.corpus.parsers.office.package import Element, attribute, is_on
from veredas_desktop.corpus.parsers.word.counters import BULLET, numeral

_NUMERALS = {
    "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I",
    "decimalZero": "01", "ordinal": "1º", "none": "",
}  # fmt: skip


def value_of(parent: Element | None, child: str, default: str = "") -> str:
    return default if parent is None else attribute(parent.find("{*}" + child), "val", default)


def first_found(layers: list[Element], path: str) -> Element | None:
    """A property from the nearest layer of formatting that sets it."""
    return next((found for layer in layers if (found := layer.find(path)) is not None), None)


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("{*}style")
        self._styles = {attribute(style, "styleId"): style for style in styles}

    def lineage(self, identifier: str) -> Iterator[Element]:
        """The style, and then those that it is based on."""
        seen = set()
        while identifier in self._styles and identifier not in seen:
            seen.add(identifier)
            yield self._styles[identifier]
            identifier = value_of(self._styles[identifier], "basedOn")


class Numbering:
    """Counts the numbered paragraphs in the order that they are met."""

    def __init__(self, root: Element | None) -> None:
        lists = [] if root is None else root.findall("{*}num")
        patterns = [] if root is None else root.findall("{*}abstractNum")
        self._lists = {attribute(each, "numId"): each for each in lists}
        self._patterns = {attribute(each, "abstractNumId"): each for each in patterns}
        self._named = {value_of(each, "styleLink"): each for each in patterns if value_of(each, "styleLink")}
        self._levels: dict[str, dict[int, Element]] = {}
        # Lists made from one pattern count on from each other, unless one says where it starts.
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def label(self, layers: list[Element]) -> str:
        """`layers` are the paragraph and its styles."""
        identifier = attribute(first_found(layers, "{*}pPr/{*}numPr/{*}numId"), "val")
        if identifier not in self._lists or (pattern := self._pattern(identifier)) is None:
            return ""
        levels = self._levels_of(identifier, pattern)
        depth = _depth(layers, levels)
        if depth not in levels:
            return ""
        counts = self._counts.setdefault(attribute(pattern, "abstractNumId"), {})
        self._advance(identifier, depth, levels, counts)
        if value_of(levels[depth], "numFmt") == "bullet":
            return BULLET
        all_decimal = is_on(levels[depth].find("{*}isLgl"))

        def number(placeholder: re.Match[str]) -> str:
            level = int(placeholder[1]) - 1
            style = "1" if all_decimal else _NUMERALS.get(_number_format(levels.get(level)), "1")
            return numeral(counts.get(level, 1), style)

        return re.sub(r"%([1-9])", number, value_of(levels[depth], "lvlText"))

    def _pattern(self, identifier: str) -> Element | None:
        pattern = self._patterns.get(value_of(self._lists[identifier], "abstractNumId"))
        return self._named.get(value_of(pattern, "numStyleLink"), pattern)

    def _levels_of(self, identifier: str, pattern: Element) -> dict[int, Element]:
        if identifier not in self._levels:
            levels = [*pattern.iterchildren("{*}lvl"), *self._lists[identifier].iter("{*}lvl")]
            self._levels[identifier] = {int(attribute(level, "ilvl", "0")): level for level in levels}
        return self._levels[identifier]

    def _advance(
        self, identifier: str, depth: int, levels: dict[int, Element], counts: dict[int, int]
    ) -> None:
        restarts = {
            int(attribute(override, "ilvl", "0")): int(start)
            for override in self._lists[identifier].iterchildren("{*}lvlOverride")
            if (start := value_of(override, "startOverride"))
        }
        if depth in restarts and (identifier, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((identifier, depth))
        if depth in counts:
            counts[depth] += 1
        for level, definition in levels.items():
            if level <= depth:
                counts.setdefault(level, restarts.get(level, int(value_of(definition, "start", "0"))))
            elif depth < int(value_of(definition, "lvlRestart", str(level))):
                counts.pop(level, None)


def _number_format(level: Element | None) -> str:
    formats = [] if level is None else list(level.iter("{*}numFmt"))
    return attribute(formats[-1], "val") if formats else "decimal"


def _depth(layers: list[Element], levels: dict[int, Element]) -> int:
    if stated := attribute(first_found(layers, "{*}pPr/{*}numPr/{*}ilvl"), "val"):
        return int(stated)
    styles = {attribute(layer, "styleId") for layer in layers[1:]}
    return next((depth for depth, level in levels.items() if value_of(level, "pStyle") in styles), 0)
