"""The part of CSS that changes what a web page says: hidden, struck and raised text, and numbering."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from veredas_desktop.corpus.parsers.markup import BULLET, numeral

# Property names to values. Only `content` keeps its case.
Style = dict[str, str]

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
# Rules for print or for some window sizes are left out, and those for any screen are kept.
_CONDITIONAL_RULES = re.compile(
    r"@media\s+(?:screen|all)\s*\{|@media[^{}]*\{(?:[^{}]*+\{[^{}]*+\})*+\s*\}"
    r"|@(?:import|charset)[^;]*;|/\*.*?\*/|<!--|-->",
    re.DOTALL,
)
_MEANINGFUL = re.compile("display|visibility|decoration|super|symbol|counter|content|list-style")
_DECLARATION = re.compile(rf"(?<![\w-])([\w-]++)\s*:((?:{_STRING}|[^;])*+)")
_PSEUDO_ELEMENT = re.compile(r"::?(before|after|marker)$", re.IGNORECASE)
_WHILE_IN_USE = re.compile(r"::|:(?:hover|focus|active|visited|target|first-l)", re.IGNORECASE)
_CONTENT = re.compile(rf"({_STRING})|([\w-]++)\(((?:{_STRING}|[^)])*+)\)")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,5})\s?|(.))")
_ICONS = re.compile("[\ue000-\uf8ff]")
# How each list style writes its first item.
LIST_STYLES = {
    "decimal": "1", "decimal-leading-zero": "01", "lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A",
    "upper-latin": "A", "lower-roman": "i", "upper-roman": "I", "none": "",
    "disc": BULLET, "circle": BULLET, "square": BULLET,
}  # fmt: skip
_DEEPEST_NUMBERING = 20


class StyleSheets:
    """The styles that a page's own sheets give to each element, and to its ::before, ::after and ::marker."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._styles: defaultdict[tuple[int, str], Style] = defaultdict(dict)
        for selector, style in sorted(_rules(tree), key=lambda rule: _specificity(rule[0])):
            pseudo = _PSEUDO_ELEMENT.search(selector)
            selector = (selector[: pseudo.start()] or "*") if pseudo else selector
            if not _WHILE_IN_USE.search(selector):
                with suppress(SelectolaxError):
                    for node in tree.css(selector):
                        self._styles[node.mem_id, pseudo[1].lower() if pseudo else ""].update(style)

    def of(self, node: LexborNode, pseudo: str = "") -> Style:
        return self._styles.get((node.mem_id, pseudo), {})


def declarations(text: str) -> Style:
    style = {}
    for name, value in _DECLARATION.findall(text):
        value = value.replace("!important", "").strip()
        style[name.lower()] = value if name.lower() == "content" else value.lower()
    for word in style.get("list-style", "").split():
        if word in LIST_STYLES:
            style.setdefault("list-style-type", word)
    return style


def _rules(tree: LexborHTMLParser) -> Iterator[tuple[str, Style]]:
    for sheet in tree.css("style"):
        for rule in _CONDITIONAL_RULES.sub("", sheet.text()).split("}"):
            selectors, _, body = rule.partition("{")
            if _MEANINGFUL.search(body.lower()):
                style = declarations(body)
                yield from ((selector.strip(), style) for selector in selectors.split(","))


def _specificity(selector: str) -> tuple[int, int, int]:
    return selector.count("#"), selector.count(".") + selector.count("["), len(selector.split())


class Counters:
    """CSS counters, as the elements are met in order. One lasts until its creator's parent ends."""

    def __init__(self) -> None:
        # By name, from the outermost: the depth of the element that created it, and its value.
        self._counters: defaultdict[str, list[list[int]]] = defaultdict(list)
        self._created: list[tuple[int, str]] = []

    def apply(self, style: Style, depth: int) -> None:
        for name, value in _changes(style.get("counter-reset", ""), 0):
            self._counter(name, depth, fresh=True)[1] = value
        for name, value in _changes(style.get("counter-increment", ""), 1):
            self._counter(name, depth)[1] += value
        for name, value in _changes(style.get("counter-set", ""), 0):
            self._counter(name, depth)[1] = value

    def leave(self, depth: int) -> None:
        """The element at `depth` ends, and with it the counters that its children created."""
        while self._created and self._created[-1][0] > depth:
            self._counters[self._created.pop()[1]].pop()

    def content(self, style: Style, attributes: dict[str, str]) -> str:
        """The text of a `content` property."""
        pieces = []
        for string, function, inside in _CONTENT.findall(style.get("content", "")):
            name, *rest = [part.strip() for part in re.findall(rf"\s*(?:{_STRING}|[^,]+)", inside)] or [""]
            values = [value for _, value in self._counters.get(name.lower(), ())[-_DEEPEST_NUMBERING:]] or [0]
            kind = LIST_STYLES.get(rest[-1].lower(), "1") if rest else "1"
            if string:
                pieces.append(_unquoted(string))
            elif function == "attr":
                pieces.append(attributes.get(name, ""))
            elif function == "counter":
                pieces.append(numeral(values[-1], kind))
            elif function == "counters" and rest:
                pieces.append(_unquoted(rest[0]).join(numeral(value, kind) for value in values))
        return _ICONS.sub("", "".join(pieces))

    def _counter(self, name: str, depth: int, *, fresh: bool = False) -> list[int]:
        nested = self._counters[name]
        if not nested or (fresh and nested[-1][0] != depth):
            nested.append([depth, 0])
            self._created.append((depth, name))
        return nested[-1]


def _changes(value: str, default: int) -> Iterator[tuple[str, int]]:
    for name, number in re.findall(r"([a-z_][\w-]*)(?:\s+([-+]?\d{1,9}))?", value) if value else ():
        if name != "none":
            yield name, int(number) if number else default


def _unquoted(string: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), string[1:-1])
