"""OpenDocument texts, and the paragraphs, lists and tables that its sheets share with them."""

from collections.abc import Iterator

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.equations import math_ml
from veredas_desktop.corpus.parsers.flow import Block, Flow, Grid, TableCell, plain_text
from veredas_desktop.corpus.parsers.markup import BULLET, Look, in_font, numeral, styled
from veredas_desktop.corpus.parsers.office.package import Element, attribute, local_name
from veredas_desktop.corpus.parsers.office.protection import opened
from veredas_desktop.domain.documents import Extraction

_UNSHOWN = {
    "tracked-changes", "deletion", "title", "desc", "forms", "binary-data", "script", "number",
    "index-title-template", "creator", "date", "date-string", "sender-initials", "creator-initials",
}  # fmt: skip
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_COLUMN_GROUPS = ("table-header-columns", "table-columns", "table-column-group")

_Levels = dict[int, Element]
_Counts = dict[int, int]


class OpenDocument:
    def __init__(self, data: bytes, password: str | None) -> None:
        self.flow = Flow()
        # Footnotes and comments met since the caller last took them.
        self.notes: list[Block] = []
        self._package = opened(data, password)
        self.content = self._package.xml("content.xml")
        self.roots = [self._package.xml("styles.xml")] if "styles.xml" in self._package else []
        self.roots.append(self.content)
        self._styles = {
            attribute(style, "name"): style for root in self.roots for style in root.iterfind("*/{*}style")
        }
        self._settings: dict[str, dict[str, str]] = {}
        self._lists = Lists(self.roots)
        self._label = ""
        if self.content.find("{*}body/*/{*}tracked-changes/*") is not None:
            self.flow.warnings.add("tracked_changes")

    def setting(self, style: str, name: str) -> str:
        return self._settings_of(style).get(name, "")

    def look(self, style: str, outer: Look) -> Look:
        settings = self._settings_of(style)
        position, line = settings.get("text-position"), settings.get("text-line-through-style")
        underline = settings.get("text-underline-style")
        return Look(
            outer.is_raised if position is None else not position.startswith(("sub", "-", "0")),
            outer.is_struck if line is None else line != "none",
            outer.is_hidden or settings.get("display") == "none",
            outer.is_underlined if underline is None else underline != "none",
        )

    def margins(self, kind: str) -> list[Block]:
        """Each distinct header or footer."""
        found = (
            self.blocks(margin, Look())
            for root in self.roots
            for margin in root.iterfind("{*}master-styles/*/*")
            if local_name(margin).startswith(kind) and attribute(margin, "display") != "false"
        )
        return [block for blocks in {plain_text(each): each for each in found}.values() for block in blocks]

    def blocks(self, parent: Element, look: Look) -> list[Block]:
        return [block for child in parent for block in self.block(child, look)]

    def block(self, element: Element, look: Look) -> list[Block]:
        tag = local_name(element)
        if tag in ("p", "h"):
            return self._paragraph(element, look)
        if tag == "math":
            return [_formula(element)]
        if tag == "table":
            return [Grid([list(self._cells(row, look)) for row in table_parts(element, "table-row")])]
        if tag in ("list", "list-item"):
            self._label = self._lists.enter(element) or self._label
        elif tag in ("image", "object", "object-ole"):
            self._embed(attribute(element, "href").removeprefix("./").rstrip("/"))
        elif tag == "annotation":
            author = element.findtext("{*}creator")
            text = plain_text(self.blocks(element, Look()))
            self.notes.append(f"[{author}: {text}]" if author else f"[{text}]")
            return []
        if tag == "section" and attribute(element, "display") == "none":
            look = look._replace(is_hidden=True)
        return [] if tag in _UNSHOWN else self.blocks(element, look)

    def _settings_of(self, name: str) -> dict[str, str]:
        if name not in self._settings:
            # Set first, so that a style that is its own ancestor ends the search.
            self._settings[name] = {}
            if (style := self._styles.get(name)) is not None:
                own = {key.rpartition("}")[2]: value for group in style for key, value in group.items()}
                self._settings[name] = self._settings_of(attribute(style, "parent-style-name")) | own
        return self._settings[name]

    def _cells(self, row: Element, look: Look) -> Iterator[TableCell]:
        for cell in row.iterchildren("{*}table-cell"):
            repeats = int(attribute(cell, "number-columns-repeated", "1"))
            limits.check_columns(repeats)
            spans = (int(attribute(cell, f"number-{kind}-spanned", "1")) for kind in ("columns", "rows"))
            yield from [TableCell(self.blocks(cell, look), next(spans), next(spans))] * repeats

    def _paragraph(self, paragraph: Element, look: Look) -> list[Block]:
        label, self._label = self._label or self._lists.heading(paragraph), ""
        frames: list[Block] = []
        text = styled(self._runs(paragraph, look, "", frames))
        return [f"{label} {text}", *frames]

    def _runs(
        self, parent: Element, look: Look, font: str, frames: list[Block]
    ) -> Iterator[tuple[Look, str]]:
        style = attribute(parent, "style-name")
        look, font = self.look(style, look), self.setting(style, "font-name") or font
        yield look, in_font(parent.text or "", font)
        for child in parent:
            tag = local_name(child)
            if tag in ("s", "tab", "line-break"):
                yield look, " "
            elif tag == "note":
                label = f"[{child.findtext('{*}note-citation', '*')}]"
                self.notes.append(f"{label} {plain_text(self.blocks(child, Look()))}")
                yield Look(), label
            elif tag == "annotation" or ":drawing:" in str(child.tag):
                frames += self.block(child, Look(is_hidden=look.is_hidden))
            elif tag == "hidden-text":
                yield (
                    look._replace(is_hidden=attribute(child, "is-hidden") == "true"),
                    attribute(child, "string-value"),
                )
            elif tag and tag != "script":
                yield from self._runs(child, look, font, frames)
            yield look, in_font(child.tail or "", font)

    def _embed(self, path: str) -> None:
        if path in self._package:
            # A replacement only pictures an object, which is handed on itself.
            if not path.startswith("ObjectReplacements/"):
                self.flow.embed(path, self._package.read(path))
        elif f"{path}/content.xml" in self._package:
            # A chart, formula or sheet of OpenDocument's own is a folder, not a file.
            self.notes += self.block(self._package.xml(f"{path}/content.xml"), Look())
        elif path and not path.startswith("ObjectReplacements/"):
            self.flow.warnings.add("linked_files")


def _formula(element: Element) -> str:
    parts = [_formula(child) for child in element.iterchildren("*")]
    return math_ml(local_name(element), parts or [(element.text or "").strip()])


def table_parts(parent: Element, tag: str) -> Iterator[Element]:
    """A table's rows or columns, out of the groups that hold them."""
    for child in parent:
        if local_name(child) == tag:
            yield child
        elif local_name(child) in (*_ROW_GROUPS, *_COLUMN_GROUPS):
            yield from table_parts(child, tag)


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


def parse_odt(data: bytes, options: ParseOptions) -> Extraction:
    document = OpenDocument(data, options.password)
    blocks = document.flow.blocks
    blocks += document.margins("header")
    for element in document.content.iterfind("{*}body/{*}text/*"):
        blocks += document.block(element, Look())
        blocks += document.notes
        document.notes.clear()
    blocks += document.margins("footer") + document.notes
    return document.flow.extraction("odt")
