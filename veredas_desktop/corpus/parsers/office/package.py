"""The ZIP of XML parts that Office and OpenDocument files are, with the pictures and shapes in it."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.members import Members

Element = etree._Element

_FILES = ("image", "oleObject", "package", "aFChunk")
_HOLDERS = ("drawing", "vmlDrawing", "chart", "chartUserShapes", "diagramData")


class Link(NamedTuple):
    """`kind` is the last word of the relationship's type, the same in strict and transitional files."""

    kind: str
    target: str


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        entries = self._zip.infolist()
        limits.check_members(len(entries))
        if limits.expands_too_far(len(data), sum(entry.file_size for entry in entries)):
            raise limits.over_expansion_limit()
        # Office ignores the case of a part's name, and some writers rely on that.
        self._entries = {_key(entry.filename): entry for entry in entries if not entry.is_dir()}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def names(self) -> list[str]:
        return [entry.filename for entry in self._entries.values()]

    def read(self, name: str) -> bytes:
        entry = self._entries[_key(name)]
        with self._zip.open(entry) as part:
            # Asking for the declared size keeps a part that lies about it from filling the memory.
            return part.read(entry.file_size + 1)

    def xml(self, name: str) -> Element:
        limits.check_markup(self._entries[_key(name)].file_size)
        return parse_xml(self.read(name))

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """The elements with these local names, each forgotten once the next is asked for."""
        with self._zip.open(self._entries[_key(name)]) as part:
            wanted = [f"{{*}}{tag}" for tag in tags]
            for _, element in etree.iterparse(part, tag=wanted, resolve_entities=False, no_network=True):
                yield element
                element.clear()
                while (parent := element.getparent()) is not None and element.getprevious() is not None:
                    del parent[0]

    def links(self, name: str = "") -> dict[str, Link]:
        """What a part refers to inside the package, by id. Outside targets are never followed."""
        folder = posixpath.dirname(name)
        return {
            link.get("Id", ""): Link(
                _kind(link),
                posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in self._relationships(name)
            if link.get("TargetMode") != "External"
        }

    def links_outside(self, name: str, *kinds: str) -> bool:
        return any(
            link.get("TargetMode") == "External" and _kind(link) in kinds
            for link in self._relationships(name)
        )

    def _relationships(self, name: str) -> list[Element]:
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", file + ".rels")
        return self.xml(listing).findall("{*}Relationship") if listing in self else []

    def linked(self, name: str, *kinds: str) -> list[str]:
        targets = (link.target for link in self.links(name).values() if link.kind in kinds)
        return [target for target in dict.fromkeys(targets) if target in self]

    def main_part(self) -> str:
        usual = ("word/document.xml", "xl/workbook.xml", "xl/workbook.bin")
        return next(iter(self.linked("", "officeDocument") or [name for name in usual if name in self]), "")


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute by its local name, whichever namespace the writer put it in."""
    if element is not None:
        for key, value in element.items():
            if key.rpartition("}")[2] == name:
                return value
    return default


def is_on(element: Element | None) -> bool:
    """A switch such as `<strike/>`, which is on unless its value says otherwise."""
    return element is not None and attribute(element, "val") not in ("0", "false", "off")


def _key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


def _kind(link: Element) -> str:
    return link.get("Type", "").rpartition("/")[2]


def embed_files(package: Package, part: str, members: Members) -> set[str]:
    """Hands on the part's pictures and objects, and returns the warnings for its page."""
    warnings = set()
    for holder in (part, *_holders(package, part)):
        for target in package.linked(holder, *_FILES):
            if members.embed(target, package.read(target)):
                warnings.add("embedded_files")
        if package.links_outside(holder, *_FILES, "subDocument"):
            warnings.add("linked_files")
    return warnings


def embed_cell_pictures(package: Package, members: Members) -> None:
    """A picture placed inside a cell hangs from no sheet."""
    for name in package.names():
        if name.lower().startswith("xl/media/"):
            members.embed(name, package.read(name))


def drawn_text(package: Package, part: str) -> Iterator[str]:
    """The paragraphs of the part's text boxes, diagrams and chart titles."""
    for holder in _holders(package, part):
        # The older drawing format is not always well formed, and keeps no text of its own here.
        if holder.endswith(".xml"):
            yield from _paragraphs(package.xml(holder))


def _holders(package: Package, part: str) -> list[str]:
    holders = package.linked(part, *_HOLDERS)
    for holder in holders:
        holders.extend(inner for inner in package.linked(holder, *_HOLDERS) if inner not in holders)
    return holders


def _paragraphs(root: Element) -> Iterator[str]:
    for paragraph in root.iter("{*}p"):
        if next(paragraph.iterancestors("{*}Fallback"), None) is None:
            yield "".join(piece.text or " " for piece in paragraph.iter("{*}t", "{*}br"))
