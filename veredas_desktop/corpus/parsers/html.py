"""Web pages, and the HTML tables that portals export under a spreadsheet's name."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions, unsupported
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
_HIDDEN = re.compile(r"display:none|visibility:hidden|(?:^|;)opacity:0(?:\.0+)?(?:[;!]|$)")
_TINY = re.compile(r"(?:^|;)font-size:(?:0[a-z%]*|[01](?:\.\d+)?p[xt])(?:[;!]|$)")
_FONT = re.compile(r"(?:^|;)font-family:([^;,]+)")
_CONDITIONAL_RULES = re.compile(r"@media[^{}]*\{(?:[^{}]*+\{[^{}]*+\})*+\s*\}|/\*.*?\*/|<!--|-->", re.DOTALL)
_MEANINGFUL = re.compile("display|visibility|line-through|super|symbol|counter-increment")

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
    return _Page(flow, _sheet_styles(tree)).read(tree.root) if tree.root else []


def _sheet_styles(tree: LexborHTMLParser) -> dict[int, str]:
    """The style sheets' declarations that hide, strike or raise text, by element."""
    styles: dict[int, str] = {}
    for sheet in tree.css("style"):
        for rule in _CONDITIONAL_RULES.sub("", sheet.text()).split("}"):
            selector, _, declarations = rule.partition("{")
            if _MEANINGFUL.search(declarations.lower()) and ":" not in selector:
                with suppress(SelectolaxError):
                    for node in tree.css(selector.strip()):
                        styles[node.mem_id] = f"{styles.get(node.mem_id, '')};{declarations}"
    return styles


class _Page:
    def __init__(self, flow: Flow, styles: dict[int, str]) -> None:
        self._flow, self._styles = flow, styles
        self._blocks: list[Block] = []
        self._runs: list[tuple[Look, str]] = []
        self._label = ""
        self._grids: list[Grid] = []
        self._lists: list[tuple[str, int]] = [("", 0)]
        self._preformatted = 0

    def read(self, root: LexborNode) -> list[Block]:
        # Unclosed tags nest deeper than Python may recurse, so each visit yields the ones it would call.
        stack = [self._visit(root, Look(), "")]
        while stack:
            if (inner := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(inner)
        self._break()
        return self._blocks

    def _visit(self, node: LexborNode, look: Look, font: str) -> _Visit:
        tag = node.tag or ""
        if tag == "-text":
            self._write(look, in_font(node.text_content or "", font))
        elif node.is_element_node and tag not in _UNSHOWN:
            attributes = {name: value or "" for name, value in node.attributes.items()}
            style = _declarations(f"{self._styles.get(node.mem_id, '')};{attributes.get('style', '')}")
            look = _look(look, tag, style, "hidden" in attributes)
            font = family[1] if (family := _FONT.search(style)) else attributes.get("face", font)
            children = (self._visit(child, look, font) for child in node.iter(include_text=True))
            if tag in ("input", "select"):
                self._write(look, f" {_form_value(node, attributes)} ")
            elif tag in _SOURCES:
                self._embed(attributes.get(_SOURCES[tag], ""))
            elif tag in ("table", "tr", "td", "th"):
                yield self._table_part(tag, attributes, children)
            elif tag in _BLOCKS:
                yield self._block(tag, attributes, children)
            else:
                yield children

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

    def _block(self, tag: str, attributes: dict[str, str], children: _Visit) -> _Visit:
        self._break()
        if tag in ("ol", "ul"):
            style = attributes.get("type", "1") if tag == "ol" else ""
            self._lists.append((style, _number(attributes, "start", 1)))
        elif tag == "li":
            style, number = self._lists.pop()
            number = _number(attributes, "value", number)
            self._lists.append((style, number + 1))
            self._label = f"{numeral(number, style)}." if style else BULLET
        self._preformatted += tag == "pre"
        yield children
        self._preformatted -= tag == "pre"
        self._break()
        if tag in ("ol", "ul"):
            self._lists.pop()
        elif tag == "li":
            self._label = ""

    def _table_part(self, tag: str, attributes: dict[str, str], children: _Visit) -> _Visit:
        self._break()
        outer = self._blocks
        if tag == "table":
            self._grids.append(Grid())
        elif self._grids and tag == "tr":
            self._grids[-1].rows.append([])
        elif self._grids and self._grids[-1].rows:
            cell = TableCell(
                [], min(_number(attributes, "colspan", 1), 1000), _number(attributes, "rowspan", 1)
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


def _declarations(style: str) -> str:
    """Lower case, without spaces, and with only the last value of each property."""
    pairs = (declaration.partition(":") for declaration in "".join(style.lower().split()).split(";"))
    return ";".join(f"{name}:{value}" for name, value in {name: value for name, _, value in pairs}.items())


def _look(outer: Look, tag: str, style: str, has_hidden_attribute: bool) -> Look:
    return Look(
        outer.is_raised or tag == "sup" or "vertical-align:super" in style,
        outer.is_struck or tag in ("s", "strike", "del") or "line-through" in style,
        outer.is_hidden
        or has_hidden_attribute
        or bool(_HIDDEN.search(style))
        # Mail layouts zero the size on containers and set it again inside.
        or (tag in ("span", "p", "font") and bool(_TINY.search(style))),
    )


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
