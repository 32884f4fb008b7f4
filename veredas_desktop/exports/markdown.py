"""Sets a model's Markdown answer on the page. Links, images and HTML are printed as typed, never followed."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from veredas_desktop.exports.typesetting import parts
from veredas_desktop.exports.typesetting.blocks import SHADE, Block, Row, Style, Words

# Block quotes are left out too: "> 5 mg/L" is more often a limit than a quotation.
_PARSER = MarkdownIt("zero").enable(
    ["heading", "list", "fence", "table", "emphasis", "backticks", "escape", "newline"]
)
_TEXT = Style(size=10)
_FONTS = {"strong": "hebo", "em": "heit"}
_MOST_COLUMNS = 12


def markdown_blocks(text: str) -> list[Block]:
    root = SyntaxTreeNode(_PARSER.parse(text))
    blocks = list(_blocks(root, 0))
    rows = (cell for block in blocks if isinstance(block, Row) for cell in block.cells)
    # Markdown drops a table's surplus cells, and lists nested too deep.
    if _letters("".join(words.text for cell in rows for words in cell.words)) != _letters(text):
        return [parts.paragraph(text, _TEXT, before=0)]
    return blocks


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _blocks(parent: SyntaxTreeNode, depth: int, marker: str = "") -> Iterator[Block]:
    """`marker` is a list item's bullet or number, which goes before its first line."""
    for node in parent.children:
        if node.type in ("bullet_list", "ordered_list"):
            for item in node.children:
                yield from _blocks(item, depth + 1, marker + item.info + item.markup.replace("*", "•"))
                marker = ""
        elif node.type == "table":
            yield from _table(node)
        elif node.type == "fence":
            code = "\n".join(filter(None, (node.info, node.content.rstrip("\n"))))
            yield Row((parts.cell(code, style=parts.CODE),), padding=4, inset=6, fill=SHADE, before=4)
        else:
            style = _TEXT._replace(font="hebo") if node.type == "heading" else _TEXT
            margin = [parts.cell(marker, min(depth, 8) + 0.3, _TEXT, right=True)] * bool(depth)
            yield Row((*margin, parts.cell(list(_words(node, style)), 30)), before=1 if depth else 3)
        marker = ""


def _table(node: SyntaxTreeNode) -> Iterator[Block]:
    head, *rows = (
        [list(_words(cell, parts.SMALL)) for cell in row.children]
        for section in node.children
        for row in section.children
    )
    if len(head) <= _MOST_COLUMNS:
        yield from parts.table([("".join(words.text for words in cell), 1) for cell in head], rows)


def _words(parent: SyntaxTreeNode, style: Style) -> Iterator[Words]:
    for node in parent.children:
        before = node.previous_sibling
        if node.type in _FONTS and before and before.type == "text" and before.content[-1:].isdigit():
            # "2*3*4" is a product, and must not become "234".
            yield from (Words(node.markup, style), *_words(node, style), Words(node.markup, style))
        elif node.children:
            yield from _words(node, style._replace(font=_FONTS.get(node.type, style.font)))
        elif node.type.endswith("break"):
            yield Words("\n", style)
        elif node.content:
            yield Words(node.content, style._replace(font="cour") if node.type == "code_inline" else style)
