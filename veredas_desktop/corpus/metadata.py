"""Proposes a document's site, type and date from its folders, its name and its first page."""

import datetime
import re
import tomllib
from functools import cache
from itertools import chain
from pathlib import PurePosixPath

from veredas_desktop.corpus.inflection import spellings
from veredas_desktop.domain.documents import SHEET_FORMATS, Metadata
from veredas_desktop.shipped import resource
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import fold, folded_words

_OPENING_CHARS = 700
_DATE_LABEL = re.compile(
    r"\b(data d[ae] (emissao|expedicao|recebimento|protocolo)|emissao|emitid[ao] em|expedid[ao] em"
    r"|recebid[ao] em|protocolad[ao] em|data:|date:|issued)"
)
# The date of a law that a document cites, or of its own expiry, is not the document's date.
_OTHER_DATE = re.compile(r"(\d,? de|\bate|validade|vencimento|prazo|until|expires)\W*$")
_COMPACT_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[_. ]?(\d\d)[_. ]?(\d\d)(?!\d)")


@cache
def _type_patterns() -> dict[str, re.Pattern[str]]:
    signs = tomllib.loads(resource("vocabulary", "document-types.toml").read_text("utf-8"))

    def pattern(phrase: str) -> str:
        return " ".join(f"(?:{'|'.join(spellings(word))})" for word in folded_words(phrase))

    return {
        name: re.compile(rf"\b(?:{'|'.join(map(pattern, phrases))})\b") for name, phrases in signs.items()
    }


def document_types() -> list[str]:
    return [*_type_patterns(), "other"]


def propose_metadata(path: str, source: str, file_format: str, first_page: str) -> Metadata:
    """`source` is the file on disk: an archive at the top of the folder does not name a site."""
    site = source.partition("/")[0] if "/" in source else None
    name = PurePosixPath(path)
    folders = [part for part in reversed(name.parts[:-1]) if part != site]
    # In the text, only a title counts: a sign that opens one of the first lines.
    titles = (_type_in(line, opening=True) for line in first_page[:_OPENING_CHARS].split("\n"))
    guesses = chain(map(_type_in, [name.stem, *folders[:1]]), titles, map(_type_in, folders[1:]))
    kind = next(filter(None, guesses), "other")
    if kind == "lab_report" and file_format in SHEET_FORMATS:
        kind = "lab_sheet"
    in_name = dates_in(_COMPACT_DATE.sub(r" \1-\2-\3 ", name.stem).replace("_", " "))
    return Metadata(site, kind, in_name[0].date if in_name else _own_date(first_page))


def _type_in(clue: str, *, opening: bool = False) -> str | None:
    """The type whose sign comes first, and of two that start together, the longer."""
    words = " ".join(folded_words(clue))
    matches = [(found, name) for name, sign in _type_patterns().items() if (found := sign.search(words))]
    matches = [(found, name) for found, name in matches if not opening or found.start() == 0]
    return min(matches, key=lambda pair: (pair[0].start(), -pair[0].end()))[1] if matches else None


def _own_date(text: str) -> datetime.date | None:
    folded = fold(text[:6000])
    candidates = [
        (_DATE_LABEL.search(before) is None, found.start, found.date)
        for found in dates_in(folded)
        if not _OTHER_DATE.search(before := folded[max(0, found.start - 30) : found.start])
    ]
    return min(candidates)[2] if candidates else None
