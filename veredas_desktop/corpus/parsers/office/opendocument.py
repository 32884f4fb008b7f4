"""The paragraphs, lists and tables of OpenDocument, which texts and sheets share."""

from collections.abc import Iterator

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.flow import Block, Flow, Grid, TableCell, plain_text
from veredas_desktop.corpus.parsers.markup import Look, in_font, styled
from veredas_desktop.corpus.parsers.office.opendocument_lists import Lists
from veredas_desktop.corpus.parsers.office.opendocument_protection import opened
from veredas_desktop.corpus.parsers.office.package import Element, attribute, local_name

_UNSHOWN = {
    "tracked-changes", "deletion", "title", "desc", "forms", "binary-data", "script", "number",
    "index-title-template", "creator", "date", "date-string", "sender-initials", "creator-initials",
}  # fmt: skip
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_COLUMN_GROUPS = ("table-header-columns", "table-columns", "table-column-group")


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
        return Look(
            outer.is_raised if position is None else not position.startswith(("sub", "-", "0")),
            outer.is_struck if line is None else line != "none",
            outer.is_hidden or settings.get("display") == "none",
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
            self.notes += self.blocks(self._package.xml(f"{path}/content.xml"), Look())
        elif path and not path.startswith("ObjectReplacements/"):
            self.flow.warnings.add("linked_files")


def table_parts(parent: Element, tag: str) -> Iterator[Element]:
    """A table's rows or columns, out of the groups that hold them."""
    for child in parent:
        if local_name(child) == tag:
            yield child
        elif local_name(child) in (*_ROW_GROUPS, *_COLUMN_GROUPS):
            yield from table_parts(child, tag)
