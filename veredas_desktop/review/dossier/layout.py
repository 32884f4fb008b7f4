"""The members of a dossier. Each has one spelling, so that no change to it can pass as harmless."""

import re
from collections.abc import Iterable

from pydantic import ConfigDict, Field

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.store.journal import Entry

COVER, JOURNAL = "dossier.json", "journal.jsonl"
FORMAT, VERSION = "veredas-dossier", 1


class Cover(Frozen):
    model_config = ConfigDict(strict=True)

    run: str = Field(pattern=r"^r[0-9]{6}-[0-9a-f]{16}$")
    length: int
    head: str
    stale: bool
    display_copies: dict[str, str]

    def text(self) -> str:
        return with_checksum({"format": FORMAT, "version": VERSION, **self.model_dump()})


def with_checksum(fields: dict[str, object]) -> str:
    return canonical_json({**fields, "checksum": text_hash(canonical_json(fields))}) + "\n"


def journal_text(entries: Iterable[Entry]) -> str:
    return "".join(canonical_json(entry._asdict()) + "\n" for entry in entries)


def record_name(digest: str) -> str:
    return f"records/{digest}.txt"


def pages_name(extraction: str) -> str:
    return f"pages/{extraction}.jsonl"


def original_name(sha256: str, file_format: str) -> str:
    """The suffix lets a person open it with a double click, so it is never one that runs a program."""
    opens = re.fullmatch("pdf|docx?|odt|rtf|xls[xb]?|ods|csv|eml|msg", file_format)
    return f"originals/{sha256}.{file_format if opens else 'txt' if file_format == 'text' else 'bin'}"
