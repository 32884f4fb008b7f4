"""The pictures, objects, charts and shapes that hang from a part of an Office file."""

from collections.abc import Iterator

from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.corpus.parsers.office.package import Element, Package

_FILES = ("image", "oleObject", "package", "aFChunk")
_HOLDERS = ("drawing", "vmlDrawing", "chart", "chartUserShapes", "diagramData")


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
