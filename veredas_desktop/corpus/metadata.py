"""A document's site, type and date: proposed from its path and first page, and corrected by a reviewer."""

import datetime
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from veredas_desktop.corpus.parsers import parse_file
from veredas_desktop.domain.documents import SEI_MEMBER, SHEET_FORMATS, Document, Metadata
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.pages import Page
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import fold, folded_words, one_line
from veredas_desktop.text.stems import spellings

_OPENING_CHARS = 700
_PAGE_CHARS = 6000
_TITLE_CHARS = 12
_DATE_LABEL = re.compile(
    r"\b(data d[ae] (emissao|expedicao|recebimento|protocolo)|emissao|emitid[ao] em|expedid[ao] em"
    r"|recebid[ao] em|protocolad[ao] em|data:|date:|issued)"
)
# The date of a law that a document cites, or of its own expiry, is not the document's date.
_OTHER_DATE = re.compile(r"(\d,? de|\bate|validade|vencimento|prazo|until|expires)\W*$")
_SIGNED_IN_SEI = re.compile(r"(?is)assinado\s+eletronicamente\s+por\s.{1,300}?\sem\s+(\d\d/\d\d/\d{4})")
# An act's own title, and the place and date of a signature.
_OWN_HEADING = re.compile(r"(?:^|\n)(?:portaria\b[^.\n]{0,20}[\d.]+\s*,? ?de|[a-z][a-z /-]{2,40},) ?$")
# A line about a digital signature, whose dates are the signing certificate's.
SIGNING_CERTIFICATE = re.compile(
    r"icp.?brasil|certificado digital|autoridade certificadora|emitido por\W+ac\b"
)
_COMPACT_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[_. ]?(\d\d)[_. ]?(\d\d)(?!\d)")


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(resource("vocabulary", "document-types.toml").read_text("utf-8"))


@cache
def _type_patterns() -> dict[str, re.Pattern[str]]:
    def pattern(phrase: str) -> str:
        return " ".join(f"(?:{'|'.join(spellings(word))})" for word in folded_words(phrase))

    return {
        name: re.compile(rf"\b(?:{'|'.join(map(pattern, phrases))})\b")
        for name, phrases in _vocabulary()["signs"].items()
    }


def document_types() -> list[str]:
    return list(_type_patterns())


def type_by_act(text: str) -> str | None:
    """The type that a page shows by what it does, such as granting a licence, whatever its title."""
    words = " ".join(folded_words(text[:_PAGE_CHARS]))
    return next((name for name, act in _vocabulary()["acts"].items() if re.search(act, words)), None)


def site_of(source: str) -> str | None:
    """The top folder of a file on disk. An archive at the top of the loaded folder does not name a site."""
    return source.partition("/")[0] if "/" in source else None


def propose_part_metadata(title: str, source: str, pages: Sequence[Page]) -> Metadata:
    """For a document in a bundle. The bundle's own name and folder say nothing of its type."""
    proposed = propose_metadata(f"{title.replace('/', ' ')}.pdf", source, "pdf", pages[0].text)
    # A letter's first date is often that of the one that it answers, so its signature is the better guide.
    signed = _SIGNED_IN_SEI.search("\n".join(page.text for page in pages[-2:]))
    if signed and not dates_in(title) and (dates := dates_in(signed[1])):
        return replace(proposed, date=_own_date(pages[0].text, only_labelled=True) or dates[0].date)
    return proposed


def propose_metadata(path: str, source: str, file_format: str, first_page: str) -> Metadata:
    """`source` is the path of the file on disk that holds the document."""
    site = site_of(source)
    # An SEI number of eight digits can look like a date.
    name = PurePosixPath(SEI_MEMBER.sub("/", path))
    folders = [part for part in reversed(name.parts[:-1]) if part != site]
    # In the text, only a title counts: a sign that opens one of the first lines.
    opening = first_page[:_OPENING_CHARS].split("\n")
    titles = [(line, kind) for line in opening if (kind := _type_in(line, opening=True))]
    in_capitals = next((kind for line, kind in titles if line[:_TITLE_CHARS].isupper()), None)
    # An ordinance that grants a licence is that licence.
    shown = (in_capitals in (None, "regulation") and type_by_act(first_page)) or in_capitals
    guesses = chain(
        (_type_in(name.stem), shown),
        map(_type_in, folders[:1]),
        (kind for _, kind in titles),
        map(_type_in, folders[1:]),
    )
    kind = next(filter(None, guesses), "other")
    if kind == "lab_report" and file_format in SHEET_FORMATS:
        kind = "lab_sheet"
    in_name = dates_in(_COMPACT_DATE.sub(r" \1-\2-\3 ", name.stem).replace("_", " "))
    return Metadata(site, kind, in_name[0].date if in_name else _own_date(first_page))


def _type_in(clue: str, *, opening: bool = False) -> str | None:
    """The document type whose phrase comes first in `clue`; of two that start together, the longer."""
    words = " ".join(folded_words(clue))
    matches = [(found, name) for name, sign in _type_patterns().items() if (found := sign.search(words))]
    matches = [(found, name) for found, name in matches if not opening or found.start() == 0]
    return min(matches, key=lambda pair: (pair[0].start(), -pair[0].end()))[1] if matches else None


def _own_date(text: str, *, only_labelled: bool = False) -> datetime.date | None:
    """The first labelled date, or else one in a heading, or else the first that is not another thing's."""
    lines = fold(text[:_PAGE_CHARS]).split("\n")
    folded = "\n".join(line for line in lines if not SIGNING_CERTIFICATE.search(line))
    candidates = []
    for found in dates_in(folded):
        before = folded[max(0, found.start - 30) : found.start]
        in_heading = _OWN_HEADING.search(folded, max(0, found.start - 60), found.start)
        if in_heading or not _OTHER_DATE.search(before):
            candidates.append((not _DATE_LABEL.search(before), not in_heading, found.start, found.date))
    best = min(candidates, default=None)
    return best[-1] if best and not (only_labelled and best[0]) else None


# In order of preference, since a sheet may have both a path and a "documento" that is only a title.
_COLUMN_NAMES = {
    "path": ("path", "caminho", "file", "arquivo", "file name", "nome de arquivo", "document", "documento"),
    "site": ("site", "empreendimento", "unidade", "local"),
    "type": ("type", "tipo", "tipo de documento", "document type"),
    "date": ("date", "data", "data de documento", "document date", "emissao", "data de emissao"),
}


def correct(store: Store, documents: Sequence[Document], fields: Mapping[str, str]) -> None:
    """An empty value clears the field."""
    values = {name: _value(name, text) for name, text in fields.items()}
    store.documents.correct({document.path: values for document in documents})


def apply_manifest(store: Store, file: Path) -> int:
    """Applies all of the sheet's rows or, if one is wrong, none. Returns the number of documents."""
    try:
        extraction = parse_file(file.read_bytes())
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(file), detail=error.strerror or "") from error
    if extraction.reason:
        raise VeredasError("error.cannot_read", path=str(file), detail=extraction.reason)
    paths = _paths_by_name(store.documents.all())
    corrections: dict[str, dict[str, str | None]] = defaultdict(dict)
    for number, row in (row for page in extraction.pages for row in _rows(page)):
        try:
            path = _resolve(row.pop("path", ""), paths)
            for name, text in row.items():
                if corrections[path].setdefault(name, value := _value(name, text)) != value:
                    raise VeredasError("error.manifest_conflict", path=path)
        except VeredasError as error:
            raise VeredasError("error.manifest_row", row=number, cause=error.message) from error
    if not corrections:
        raise VeredasError("error.manifest_columns", path=str(file))
    store.documents.correct(corrections)
    return len(corrections)


def _value(name: str, text: str) -> str | None:
    text = one_line(unicodedata.normalize("NFC", text))
    if name == "type":
        return _type_named(text)
    if name == "date" and text:
        if len(dates := dates_in(text.replace("T", " ") if text[:4].isdigit() else text)) != 1:
            raise VeredasError("error.bad_date", text=text)
        return dates[0].date.isoformat()
    return text or None


def _type_named(text: str) -> str:
    """A type's code or its name in either language. Any other name is a type of the firm's own."""
    for code in document_types():
        if folded_words(text) in map(folded_words, (code, *catalogue()[f"type.{code}"].values())):
            return code
    return text or "other"


def _rows(page: Page) -> Iterator[tuple[int, dict[str, str]]]:
    """The filled cells of each row below the one that names the columns."""
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for cell in page.cells():
        if text := page.text[cell.start : cell.end].strip():
            rows[cell.row][cell.column] = text
    columns: dict[str, int] = {}
    for number, cells in rows.items():
        if heading := _columns(cells):
            columns = heading
            continue
        row = {name: cells[column] for name, column in columns.items() if column in cells}
        # A note under the table fills one cell and corrects nothing.
        if set(row) - {"path"}:
            yield number, row


def _columns(cells: Mapping[int, str]) -> dict[str, int]:
    titles = {
        re.sub(r" d[ao] ", " de ", " ".join(folded_words(text))): column for column, text in cells.items()
    }
    columns = {
        field: titles[title]
        for field, names in _COLUMN_NAMES.items()
        for title in reversed(names)
        if title in titles
    }
    return columns if "path" in columns and len(columns) > 1 else {}


def _paths_by_name(documents: Sequence[Document]) -> dict[str, set[str]]:
    """Each document under its id and under every ending of its path, ignoring case as Windows does."""
    paths = defaultdict(set)
    for document in documents:
        parts = document.path.casefold().split("/")
        for name in (document.id, *("/".join(parts[start:]) for start in range(len(parts)))):
            paths[name].add(document.path)
    return paths


def _resolve(name: str, paths: Mapping[str, set[str]]) -> str:
    name = unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")
    parts = name.casefold().split("/")
    # A full path from the machine where the sheet was made ends in the document's own.
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        found = paths.get(ending, set())
        whole = {path for path in found if path.casefold() == ending}
        candidates = {name} & found or whole or (found if start == 0 else set())
        if len(candidates) > 1:
            raise VeredasError("error.manifest_ambiguous", path=name, count=len(candidates))
        if candidates:
            return next(iter(candidates))
    raise VeredasError("error.no_such_document", document=name)
