"""Builds small office files, and reads them back in a form that is easy to assert on."""

import io
import struct
import zipfile

import openpyxl
from PIL import Image

from veredas_desktop.corpus.parsers import ParseOptions, parse_file
from veredas_desktop.domain.pages import WordFlag
from veredas_desktop.i18n.language import Language, catalogue

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    f'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:r="{RELATIONSHIPS}"'
)
OPEN_NAMESPACES = (
    " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in {
            "office": "office",
            "text": "text",
            "table": "table",
            "style": "style",
            "draw": "drawing",
        }.items()
    )
    + ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"'
)
_END, _FREE, _SECTOR, _SMALL_SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 512, 64


def read(data, password=None):
    """Also checks that whatever the reader has to say is worded in both languages."""
    extraction = parse_file(data.encode() if isinstance(data, str) else data, ParseOptions(password))
    failures = [extraction, *(member.failure for member in extraction.members if member.failure)]
    for reason in filter(None, (failure.reason for failure in failures)):
        assert Language("en").say(reason) != Language("pt").say(reason)
    for page in extraction.pages:
        assert all(f"warning.{code}" in catalogue() for code in page.warnings)
    return extraction


def only_page(data, password=None):
    extraction = read(data, password)
    assert extraction.status == "read", extraction.reason
    (page,) = extraction.pages
    return page


def lines(data, password=None):
    return only_page(data, password).text.split("\n")


def hidden_words(page):
    return [page.text[word.start : word.end] for word in page.words() if word.flags & WordFlag.HIDDEN]


def cells(page):
    return {(cell.row, cell.column): page.text[cell.start : cell.end] for cell in page.cells()}


def files(extraction):
    return {member.name: member.data for member in extraction.members}


def picture(width=400, height=300, file_format="PNG"):
    output = io.BytesIO()
    Image.new("L", (width, height), 255).save(output, file_format)
    return output.getvalue()


def zipped(parts, compression=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", compression) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(workbook):
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def workbook_of(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def relationships(*links):
    """Each link is a kind and a target. Their ids are r0, r1 and so on."""
    entries = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for number, (kind, target) in enumerate(links)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{entries}</Relationships>'


def package(main, main_type, parts):
    types = (
        '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/{main}" ContentType="{main_type}"/></Types>'
    )
    return zipped(
        {"[Content_Types].xml": types, "_rels/.rels": relationships(("officeDocument", main)), **parts}
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def docx(body, links=(), media=None, **parts):
    """`parts` gives the inner XML of the header, styles, numbering, footnotes and the like."""
    roots = {"header": "hdr", "footer": "ftr"}
    content = {
        f"word/{kind}.xml": f"<w:{roots.get(kind, kind)} {_WORD_NAMESPACES}>{xml}</w:{roots.get(kind, kind)}>"
        for kind, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items()
    }
    content["word/_rels/document.xml.rels"] = relationships(
        *links, *((kind, f"{kind}.xml") for kind in parts)
    )
    main_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    return package("word/document.xml", main_type, content | (media or {}))


def open_document(kind, body, styles="", parts=None):
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    content = (
        f"<office:document-content {OPEN_NAMESPACES}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    manifest = (
        '<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
        f'<m:file-entry m:full-path="/" m:media-type="{media_type}"/>'
        '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>'
    )
    own = {"mimetype": media_type, "META-INF/manifest.xml": manifest, "content.xml": content}
    return zipped(own | (parts or {}))


def compound_file(tree):
    """An OLE file from nested dicts of bytes, of up to about 60 kB."""
    large, small = _Sectors(_SECTOR), _Sectors(_SMALL_SECTOR)
    entries = [{"name": "Root Entry", "kind": 5}]

    def add(parent, children):
        previous, link = parent, "child"
        for name, content in children.items():
            previous[link] = len(entries)
            entries.append(entry := {"name": name, "kind": 1 if isinstance(content, dict) else 2})
            if isinstance(content, dict):
                add(entry, content)
            else:
                entry.update(start=(small if len(content) < 4096 else large).add(content), size=len(content))
            previous, link = entry, "right"

    add(entries[0], tree)
    entries[0].update(start=large.add(small.data), size=len(small.data))
    small_table = large.add(small.table())
    directory = large.add(b"".join(map(_directory_entry, entries)))
    table = len(large.chain)
    large.chain.append(0xFFFFFFFD)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, directory, 0, 4096, small_table,
        len(small.table()) // _SECTOR, _END, 0, table,
    )  # fmt: skip
    return header.ljust(_SECTOR, b"\xff") + large.data + large.table()


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.chain = size, b"", []

    def add(self, content):
        start, count = len(self.chain), -(-len(content) // self.size)
        self.data += content.ljust(count * self.size, b"\x00")
        self.chain += [*range(start + 1, start + count), _END][:count]
        return start if count else _END

    def table(self):
        return struct.pack(f"<{len(self.chain)}I", *self.chain) + b"\xff" * (-4 * len(self.chain) % _SECTOR)


def _directory_entry(entry):
    name = entry["name"].encode("utf-16-le")
    links = (_FREE, entry.get("right", _FREE), entry.get("child", _FREE))
    place = (entry.get("start", 0), entry.get("size", 0))
    return struct.pack("<64sHBB3I36xIQ", name, len(name) + 2, entry["kind"], 1, *links, *place)
