"""Word documents, read as they stand with every tracked change accepted.

python-docx skips insertions, content controls, text boxes, footnotes and list numbers.
"""

import re
from collections.abc import Iterator

from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.equations import WORD_STRUCTURES, word_equation
from veredas_desktop.corpus.parsers.flow import Block, Flow, Grid, TableCell, plain_text
from veredas_desktop.corpus.parsers.markup import BULLET, Look, hidden, in_font, numeral, styled
from veredas_desktop.corpus.parsers.office.package import (
    Element,
    Package,
    attribute,
    drawn_text,
    embed_files,
    is_on,
    local_name,
)
from veredas_desktop.domain.documents import Extraction

_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_REMOVED = ("del", "moveFrom")
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_ILLEGIBLE_HALF_POINTS = ("1", "2", "3", "4")

_NUMERALS = {
    "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I",
    "decimalZero": "01", "ordinal": "1º", "none": "",
}  # fmt: skip


def parse_docx(data: bytes, options: ParseOptions) -> Extraction:
    return _Document(Package(data)).flow().extraction("docx")


class _Document:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._part = package.main_part()
        self._flow = Flow()
        self._styles = Styles(self._linked("styles"))
        self._numbering = Numbering(self._linked("numbering"))
        self._notes = {
            (kind, attribute(note, "id")): note
            for kind in _NOTES.values()
            if (root := self._linked(kind + "s")) is not None
            for note in root.iterchildren("{*}" + kind)
            if attribute(note, "type", "normal") == "normal"
        }
        self._note_counts = {"footnote": 0, "endnote": 0}
        self._waiting_notes: list[tuple[str, Element]] = []
        self._text_boxes: list[Element] = []
        # One entry for each open field: whether its instruction, which is not shown, is still running.
        self._fields: list[bool] = []

    def flow(self) -> Flow:
        blocks = self._flow.blocks
        blocks += self._margins("header")
        for body in self._root(self._part).iterchildren("{*}body"):
            for element in _children(body, "p", "tbl"):
                blocks += self._block(element)
                # A note follows the paragraph or table that calls it, so that they are read together.
                blocks += self._called_notes()
        self._waiting_notes += [(attribute(note, "author"), note) for note in self._notes.values()]
        blocks += map(hidden, self._called_notes())
        blocks += drawn_text(self._package, self._part)
        blocks += self._margins("footer")
        others = self._package.linked(self._part, "header", "footer", "footnotes", "endnotes", "comments")
        for part in (self._part, *others):
            self._flow.warnings |= embed_files(self._package, part, self._flow.members)
        return self._flow

    def _root(self, part: str) -> Element:
        root = self._package.xml(part)
        if next(root.iter("{*}ins", "{*}del", "{*}moveFrom", "{*}moveTo"), None) is not None:
            self._flow.warnings.add("tracked_changes")
        return root

    def _linked(self, kind: str) -> Element | None:
        return next(map(self._root, self._package.linked(self._part, kind)), None)

    def _margins(self, kind: str) -> list[Block]:
        """Sections repeat their headers and footers; each is kept once."""
        versions = [self._blocks(self._root(part)) for part in self._package.linked(self._part, kind)]
        return [
            block for blocks in {plain_text(each): each for each in versions}.values() for block in blocks
        ]

    def _called_notes(self) -> Iterator[str]:
        while self._waiting_notes:
            label, note = self._waiting_notes.pop(0)
            if text := plain_text(self._blocks(note)):
                yield f"[{label}: {text}]" if local_name(note) == "comment" else f"[{label or '*'}] {text}"

    def _blocks(self, parent: Element) -> list[Block]:
        return [block for element in _children(parent, "p", "tbl") for block in self._block(element)]

    def _block(self, element: Element) -> list[Block]:
        if local_name(element) == "p":
            return self._paragraph(element)
        rows = (row for row in _children(element, "tr") if row.find("{*}trPr/{*}del") is None)
        return [Grid([self._row(row) for row in rows])]

    def _row(self, row: Element) -> list[TableCell]:
        skipped = int(value_of(row.find("{*}trPr"), "gridBefore", "0"))
        cells = [TableCell(columns=skipped)] if skipped else []
        for cell in _children(row, "tc"):
            merge = cell.find("{*}tcPr/{*}vMerge")
            continues = merge is not None and attribute(merge, "val") != "restart"
            columns = int(value_of(cell.find("{*}tcPr"), "gridSpan", "1"))
            cells.append(TableCell(self._blocks(cell), columns, continues=continues))
        return cells

    def _paragraph(self, paragraph: Element) -> list[Block]:
        layers = [paragraph, *self._styles.lineage(value_of(paragraph.find("{*}pPr"), "pStyle"))]
        text = self._inline(paragraph, layers)
        # A paragraph that was deleted or hidden whole gives up its number.
        mark = [local_name(switch) for switch in paragraph.iterfind("{*}pPr/{*}rPr/*") if is_on(switch)]
        is_gone = any(name in mark for name in _REMOVED) and not text.strip()
        label = "" if is_gone or "vanish" in mark else self._numbering.label(layers)
        boxes, self._text_boxes = self._text_boxes, []
        self._fields = [False] * len(self._fields)
        return [f"{label} {text}", *(block for box in boxes for block in self._blocks(box))]

    def _inline(self, parent: Element, layers: list[Element]) -> str:
        pieces: list[tuple[Look, str]] = []
        for element in _children(parent, "r", *WORD_STRUCTURES):
            if local_name(element) == "r":
                pieces.append(self._run(element, layers))
            else:
                pieces.append((Look(), word_equation(element, lambda part: self._inline(part, layers))))
        return styled(pieces)

    def _run(self, run: Element, paragraph_layers: list[Element]) -> tuple[Look, str]:
        own_styles = self._styles.lineage(value_of(run.find("{*}rPr"), "rStyle"))
        layers = [run, *own_styles, *paragraph_layers[1:]]
        settings = {
            local_name(each): each for layer in reversed(layers) for each in layer.iterfind("{*}rPr/*")
        }
        font = attribute(settings.get("rFonts"), "ascii")
        text = "".join(self._content(child, font) for child in run)
        is_call = any(local_name(child) in _NOTES for child in run)
        lifted = (
            attribute(settings.get("position"), "val").isdigit()
            and int(attribute(settings["position"], "val")) > 4
        )
        return Look(
            is_raised=not is_call
            and (lifted or attribute(settings.get("vertAlign"), "val") == "superscript"),
            is_struck=is_on(settings.get("strike")) or is_on(settings.get("dstrike")),
            is_hidden=_is_invisible(run, settings, paragraph_layers),
            is_underlined="u" in settings and attribute(settings["u"], "val") != "none",
        ), text

    def _content(self, element: Element, font: str) -> str:
        tag = local_name(element)
        if tag == "fldChar":
            return self._field_mark(element)
        if any(self._fields) or tag == "rPr":
            return ""
        if tag == "t":
            return in_font(element.text or "", font)
        if tag == "sym":
            return in_font(chr(int(attribute(element, "char", "20"), 16)), attribute(element, "font"))
        if tag in _NOTES:
            return self._call_note(_NOTES[tag], element)
        self._text_boxes += _children(element, "txbxContent")
        # Watermarks keep their words in an attribute.
        art = "".join(f" {attribute(path, 'string')} " for path in _children(element, "textpath"))
        return _CHARACTERS.get(tag, art)

    def _field_mark(self, mark: Element) -> str:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._fields.append(True)
            return _form_value(mark)
        self._fields[-1:] = [False] if kind == "separate" else []
        return ""

    def _call_note(self, kind: str, call: Element) -> str:
        if (note := self._notes.pop((kind, attribute(call, "id")), None)) is None:
            return ""
        if kind == "comment" or attribute(call, "customMarkFollows") in ("1", "true"):
            self._waiting_notes.append((attribute(note, "author"), note))
            return ""
        self._note_counts[kind] += 1
        label = numeral(self._note_counts[kind], "1" if kind == "footnote" else "i")
        self._waiting_notes.append((label, note))
        return f"[{label}]"


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these names, through links, content controls and insertions."""
    # Alternate content says one thing twice, for newer and older programs.
    for child in parent[:1] if local_name(parent) == "AlternateContent" else parent:
        tag = local_name(child)
        if tag in tags:
            yield child
        elif tag not in _REMOVED and not tag.endswith("Pr"):
            yield from _children(child, *tags)


def _is_invisible(run: Element, settings: dict[str, Element], paragraph_layers: list[Element]) -> bool:
    if is_on(settings.get("vanish")) or attribute(settings.get("sz"), "val") in _ILLEGIBLE_HALF_POINTS:
        return True
    if attribute(settings.get("color"), "val").upper() != "FFFFFF" or is_on(settings.get("highlight")):
        return False
    # White letters are usual in table heads and shapes, whose fill may be set in many places.
    shades = (settings.get("shd"), first_found(paragraph_layers, "{*}pPr/{*}shd"))
    is_shaded = any(attribute(shade, "fill", "auto").upper() not in ("AUTO", "FFFFFF") for shade in shades)
    return not is_shaded and next(run.iterancestors("{*}tc", "{*}txbxContent"), None) is None


def _form_value(mark: Element) -> str:
    if (box := mark.find("{*}ffData/{*}checkBox")) is not None:
        state = box.find("{*}checked")
        return "☒" if is_on(box.find("{*}default") if state is None else state) else "☐"
    if (menu := mark.find("{*}ffData/{*}ddList")) is not None:
        chosen = int(value_of(menu, "result", value_of(menu, "default", "0")))
        return "".join(attribute(entry, "val") for entry in menu.findall("{*}listEntry")[chosen : chosen + 1])
    return ""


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
