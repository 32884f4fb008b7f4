"""Web pages, and the HTML tables that portals export under a spreadsheet's name."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions, unsupported
from veredas_desktop.corpus.parsers.css import LIST_STYLES, Counters, Style, StyleSheets, declarations
from veredas_desktop.corpus.parsers.equations import math_ml
from veredas_desktop.corpus.parsers.flow import Block, Flow, Grid, TableCell, plain_text
from veredas_desktop.corpus.parsers.markup import BULLET, Look, declared_encoding, in_font, numeral, styled
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.text.decoding import decode_text

_UNSHOWN = {"script", "style", "template", "noframes", "datalist", "-comment"}
_BLOCKS = {
    "address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header",
    "hr", "legend", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "title", "ul",
}  # fmt: skip
_SOURCES = {"img": "src", "frame": "src", "iframe": "src", "embed": "src", "object": "data"}
_CHARSET = re.compile(rb"""(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_TRANSPARENT = re.compile(r"0(?:\.0+)?")
_TINY = re.compile(r"0[a-z%]*|[01](?:\.\d+)?p[xt]")
_ROW_GROUPS = ("thead", "tbody", "tfoot")
_MOST_COLUMNS, _MOST_ROWS = 1000, 65_534

_Visit = Iterator["_Visit"]


def parse_html(data: bytes, options: ParseOptions) -> Extraction:
    flow = Flow()
    flow.blocks += html_blocks(data, flow)
    if "linked_files" in flow.warnings and not flow.members.found and not plain_text(flow.blocks):
        raise unsupported("reason.only_links")
    return flow.extraction("html")


def html_blocks(data: bytes, flow: Flow, charset: str | None = None) -> list[Block]:
    limits.check_markup(len(data))
    declared = _CHARSET.search(data[:4096])
    legacy = declared_encoding(charset or (declared[1].decode() if declared else None))
    tree = LexborHTMLParser(decode_text(data, legacy))
    return _Page(flow, StyleSheets(tree)).read(tree.root) if tree.root else []


@dataclass
class _List:
    """`style` is how its first item is written, and `number` is its next item's."""

    style: str = BULLET
    number: int = 1
    step: int = 1


class _Page:
    def __init__(self, flow: Flow, styles: StyleSheets) -> None:
        self._flow, self._styles = flow, styles
        self._blocks: list[Block] = []
        self._runs: list[tuple[Look, str]] = []
        self._label = ""
        self._grids: list[Grid] = []
        self._lists = [_List()]
        self._counters = Counters()
        self._preformatted = 0

    def read(self, root: LexborNode) -> list[Block]:
        # Unclosed tags nest deeper than Python may recurse, so each visit yields the ones it would call.
        stack = [self._visit(root, Look(), "", 0)]
        while stack:
            if (inner := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(inner)
        self._break()
        return self._blocks

    def _visit(self, node: LexborNode, look: Look, font: str, depth: int) -> _Visit:
        tag = node.tag or ""
        if tag == "-text":
            self._write(look, in_font(node.text_content or "", font))
        elif node.is_element_node and tag not in _UNSHOWN:
            attributes = {name: value or "" for name, value in node.attributes.items()}
            style = self._styles.of(node) | declarations(attributes.get("style", ""))
            look = _look(look, tag, style, "hidden" in attributes)
            font = style.get("font-family", "").partition(",")[0] or attributes.get("face", font)
            if not look.is_hidden:
                self._counters.apply(style, depth)
            children = self._children(node, attributes, look, font, depth + 1)
            if tag in ("input", "select"):
                self._write(look, f" {_form_value(node, attributes)} ")
            elif tag == "math":
                self._write(look, _formula(node))
            elif tag in _SOURCES:
                self._embed(attributes.get(_SOURCES[tag], ""))
            elif tag in ("table", "tr", "td", "th"):
                yield self._table_part(tag, attributes, children)
            elif tag in _ROW_GROUPS and self._grids:
                yield self._row_group(self._grids[-1].rows, children)
            elif tag in _BLOCKS:
                yield self._block(node, attributes, style, children)
            else:
                yield children
            self._counters.leave(depth)

    def _children(
        self, node: LexborNode, attributes: dict[str, str], look: Look, font: str, depth: int
    ) -> _Visit:
        """The element's content, between whatever the style sheets write before and after it."""
        if before := self._generated(self._styles.of(node, "before"), attributes, look, depth):
            if node.tag in _BLOCKS and not look.is_hidden:
                # A number belongs on the first line of text, even if that is in a block further in.
                self._label = f"{self._label} {before}"
            else:
                self._write(look, before + " " * ("display" in self._styles.of(node, "before")))
        for child in node.iter(include_text=True):
            yield self._visit(child, look, font, depth)
        self._write(look, self._generated(self._styles.of(node, "after"), attributes, look, depth))

    def _generated(self, style: Style, attributes: dict[str, str], look: Look, depth: int) -> str:
        if "content" not in style or style.get("display") == "none":
            return ""
        if not look.is_hidden:
            self._counters.apply(style, depth)
        return self._counters.content(style, attributes)

    def _write(self, look: Look, text: str) -> None:
        first, *others = text.split("\n") if self._preformatted else [text.replace("\n", " ")]
        self._runs.append((look, first))
        for line in others:
            self._break()
            self._runs.append((look, line))

    def _break(self) -> None:
        text, self._runs = styled(self._runs), []
        if text.strip():
            self._blocks.append(f"{self._label} {text}")
            self._label = ""

    def _block(self, node: LexborNode, attributes: dict[str, str], style: Style, children: _Visit) -> _Visit:
        self._break()
        tag, listed = node.tag, LIST_STYLES.get(style.get("list-style-type", ""))
        if tag in ("ol", "ul"):
            usual = attributes.get("type", "1") if tag == "ol" else BULLET
            step = -1 if "reversed" in attributes else 1
            start = _number(
                attributes, "start", 1 if step > 0 else sum(item.tag == "li" for item in node.iter())
            )
            self._lists.append(_List(usual if listed is None else listed, start, step))
        elif tag == "li":
            self._label = self._item_label(node, attributes, listed)
        self._preformatted += tag == "pre"
        yield children
        self._preformatted -= tag == "pre"
        self._break()
        if tag in ("ol", "ul"):
            self._lists.pop()
        elif tag == "li" or self._styles.of(node, "before"):
            self._label = ""

    def _item_label(self, node: LexborNode, attributes: dict[str, str], listed: str | None) -> str:
        items = self._lists[-1]
        number = _number(attributes, "value", items.number)
        items.number = number + items.step
        self._counters.apply({"counter-set": f"list-item {number}"}, 0)
        if "content" in (marker := self._styles.of(node, "marker")):
            return self._counters.content(marker, attributes)
        style = items.style if listed is None else listed
        return style if style in ("", BULLET) else f"{numeral(number, style)}."

    def _row_group(self, rows: list[list[TableCell]], children: _Visit) -> _Visit:
        """No cell spans past the end of its group, however many rows it claims."""
        first = len(rows)
        yield children
        for number in range(first, len(rows)):
            for cell in rows[number]:
                cell.rows = min(cell.rows, len(rows) - number)

    def _table_part(self, tag: str, attributes: dict[str, str], children: _Visit) -> _Visit:
        self._break()
        outer = self._blocks
        if tag == "table":
            self._grids.append(Grid())
        elif self._grids and tag == "tr":
            self._grids[-1].rows.append([])
        elif self._grids and self._grids[-1].rows:
            cell = TableCell(
                [],
                min(_number(attributes, "colspan", 1), _MOST_COLUMNS),
                _number(attributes, "rowspan", 1) or _MOST_ROWS,
            )
            self._grids[-1].rows[-1].append(cell)
            self._blocks = cell.blocks
        yield children
        self._break()
        self._blocks = outer
        if tag == "table":
            outer.append(self._grids.pop())

    def _embed(self, source: str) -> None:
        if inline := re.match(r"data:\w+/(\w+)[^,]*;base64,", source):
            with suppress(ValueError):
                data = base64.b64decode(unquote(source[inline.end() :]) + "==")
                self._flow.embed(f"embedded.{inline[1]}", data)
                return
        # A message carries its own "cid:" pictures as parts.
        if source and not source.startswith("cid:"):
            self._flow.warnings.add("linked_files")


def _look(outer: Look, tag: str, style: Style, has_hidden_attribute: bool) -> Look:
    lines = style.get("text-decoration", "") + style.get("text-decoration-line", "")
    return Look(
        outer.is_raised or tag == "sup" or style.get("vertical-align") == "super",
        outer.is_struck or tag in ("s", "strike", "del") or "line-through" in lines,
        outer.is_hidden
        or has_hidden_attribute
        or style.get("display") == "none"
        or style.get("visibility") == "hidden"
        or bool(_TRANSPARENT.fullmatch(style.get("opacity", "")))
        # Mail layouts zero the size on containers and set it again inside.
        or (tag in ("span", "p", "font") and bool(_TINY.fullmatch(style.get("font-size", "")))),
        outer.is_underlined or tag == "u" or ("underline" in lines and tag != "a"),
    )


def _formula(node: LexborNode) -> str:
    parts = [_formula(child) for child in node.iter() if child.is_element_node]
    return math_ml(node.tag or "", parts or [node.text(strip=True)])


def _number(attributes: dict[str, str], name: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", attributes.get(name, ""))
    return int(digits[1]) if digits else default


def _form_value(node: LexborNode, attributes: dict[str, str]) -> str:
    if node.tag == "select":
        return ", ".join(option.text() for option in node.css("option[selected]") or node.css("option")[:1])
    kind = attributes.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in attributes else "☐"
    return "" if kind in ("hidden", "password", "submit", "button", "reset") else attributes.get("value", "")
