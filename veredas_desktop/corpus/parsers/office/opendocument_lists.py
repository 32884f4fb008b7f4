"""Works out the numbers of OpenDocument's lists and headings."""

from veredas_desktop.corpus.parsers.office.package import Element, attribute, local_name
from veredas_desktop.corpus.parsers.word.counters import BULLET, numeral

_Levels = dict[int, Element]
_Counts = dict[int, int]


class Lists:
    def __init__(self, roots: list[Element]) -> None:
        self._styles: dict[str, _Levels] = {}
        self._outline: _Levels = {}
        for root in roots:
            for style in root.iterfind("*/{*}list-style"):
                self._styles[attribute(style, "name")] = _levels(style)
            for style in root.iterfind("*/{*}outline-style"):
                self._outline = _levels(style)
        self._outline_counts: _Counts = {}
        self._by_list: dict[Element, _Counts] = {}
        self._by_id: dict[str, _Counts] = {}
        self._by_style: dict[str, _Counts] = {}

    def enter(self, element: Element) -> str:
        """Call it with each list and item in order; an item gives its label."""
        lists = _enclosing_lists(element)
        if local_name(element) == "list":
            if not lists:
                self._begin(element)
            return ""
        if not lists:
            return ""
        counts = self._by_list[lists[-1]]
        levels = self._styles.get(
            next(filter(None, (attribute(each, "style-name") for each in lists)), ""), {}
        )
        # An item that only holds a deeper list shows no number, and takes none.
        if len(element) and local_name(element[0]) == "list":
            return ""
        return _advance(levels, counts, len(lists), attribute(element, "start-value"))

    def heading(self, paragraph: Element) -> str:
        if local_name(paragraph) != "h" or attribute(paragraph, "is-list-header") == "true":
            return ""
        if _enclosing_lists(paragraph):
            return ""
        depth = int(attribute(paragraph, "outline-level", "1"))
        return _advance(self._outline, self._outline_counts, depth, attribute(paragraph, "start-value"))

    def _begin(self, element: Element) -> None:
        style = attribute(element, "style-name")
        counts = self._by_id.get(attribute(element, "continue-list"))
        if counts is None:
            counts = (
                self._by_style.get(style, {}) if attribute(element, "continue-numbering") == "true" else {}
            )
        self._by_list[element] = self._by_style[style] = counts
        if identifier := attribute(element, "id"):
            self._by_id[identifier] = counts


def _enclosing_lists(element: Element) -> list[Element]:
    """From the nearest outwards, as far as the cell, note or frame that holds them."""
    lists = []
    for ancestor in element.iterancestors():
        if local_name(ancestor) == "list":
            lists.append(ancestor)
        elif local_name(ancestor) not in ("list-item", "list-header"):
            break
    return lists


def _levels(style: Element) -> _Levels:
    return {int(attribute(level, "level", "1")): level for level in style}


def _advance(levels: _Levels, counts: _Counts, depth: int, start: str) -> str:
    if start or depth in counts:
        counts[depth] = int(start) if start else counts[depth] + 1
    for number, level in levels.items():
        if number <= depth:
            counts.setdefault(number, int(attribute(level, "start-value", "1")))
        else:
            counts.pop(number, None)
    if depth not in levels:
        return ""
    own = levels[depth]
    if local_name(own).endswith(("bullet", "image")):
        return BULLET
    shown = [
        number
        for number in sorted(levels)
        if 0 <= depth - number < int(attribute(own, "display-levels", "1"))
    ]
    numerals = (numeral(counts[number], attribute(levels[number], "num-format")) for number in shown)
    return attribute(own, "num-prefix") + ".".join(filter(None, numerals)) + attribute(own, "num-suffix")
