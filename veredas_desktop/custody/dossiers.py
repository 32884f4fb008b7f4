"""The dossier: a whole run in one ZIP (docs/dossier.md). Names its members, and opens and checks one.

Anyone may have written it, so nothing is unpacked to disk, and each member has only one valid spelling.
"""

import hashlib
import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.custody.chains import CheckedChain
from veredas_desktop.custody.verification import conclusion, needs_a_password
from veredas_desktop.domain.custody import Verification
from veredas_desktop.domain.custody_events import WORKSPACE_EVENTS
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Planned, RunStarted
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.runs.history import Replay
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.store.extractions import PageFile, parse_page_file
from veredas_desktop.store.journal import Entry
from veredas_desktop.text.folding import one_line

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


def replayed(chain: CheckedChain) -> Run | None:
    """The run, if the chain replays as one and can be worded. Anyone can hash nonsense into a chain."""
    events = [event for _, event in chain.records]
    if [type(event) for event in events[:2]] != [RunStarted, Planned]:
        return None
    if any(isinstance(event, (RunStarted, *WORKSPACE_EVENTS)) for event in events[1:]):
        return None
    try:
        replay = Replay(chain.chain, chain.entries[0].time)
        for entry, event in chain.records:
            if entry.time.tzinfo is None:
                return None
            replay.apply(event, entry.position, entry.time)
        run = replay.run(alive=False)
        for part in _worded((events, run.answer, [e.time for e in chain.entries])):
            for words in (Language("en"), Language("pt")):
                words.say(part) if isinstance(part, Message) else words.moment(part)
    except (ArithmeticError, AssertionError, LookupError, OSError, RecursionError, TypeError, ValueError):
        return None
    return run


def _worded(value: object) -> Iterator[Message | datetime]:
    if isinstance(value, Message | datetime):
        yield value
    elif isinstance(value, BaseModel):
        yield from _worded(vars(value))
    elif isinstance(value, dict | tuple | list):
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, str | int | float | None):
                yield from _worded(item)


# What `zipfile` raises on bytes that are not what their headers promised.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
# A prompt that is sent again with each turn shrinks far more than a document does.
_ALWAYS_UNPACKED = 500 * limits.MEGABYTE


class Unsound(VeredasError):
    """A dossier so damaged that nothing more can be said of it."""


class Dossier:
    def __init__(self, archive: zipfile.ZipFile, on_progress: OnProgress, cancel: CancelToken) -> None:
        self._archive, self._on_progress, self._cancel = archive, on_progress, cancel
        self._names = Counter(m.filename for m in archive.infolist() if m.file_size or not m.is_dir())
        self._expected: set[str] = set()
        self.cover = self._read_cover()
        self.chain = CheckedChain(self.cover.run, self._read_journal(), self.text)
        self.problems = list(self.chain.problems)
        # The names of the members that hold each extraction, and each original.
        self.extractions: list[str] = []
        self.originals: dict[str, str] = {}
        self.files_of: dict[str, str] = {}
        self.run: Run | None = None
        self._check()

    def text(self, digest: str) -> str | None:
        data = self.member(record_name(digest), digest)
        with suppress(UnicodeDecodeError):
            return None if data is None else data.decode()
        return None

    def pages(self, extraction: str) -> PageFile | None:
        with suppress(ValueError):
            return parse_page_file(self.member(pages_name(extraction), extraction) or b"")
        return None

    def member(self, name: str, sha256: str | None = None) -> bytes | None:
        """None if it is missing, cannot be unpacked or has another hash."""
        self._cancel.check()
        self._expected.add(name)
        self._on_progress(Progress(message("verifying.dossier"), len(self._expected), len(self._names)))
        try:
            with self._archive.open(name) as file:
                # A bounded read never unpacks more than the size that was declared, and allowed.
                data = file.read(self._archive.getinfo(name).file_size + 1)
        except (KeyError, *_ZIP_ERRORS):
            return None
        return data if sha256 in (None, hashlib.sha256(data).hexdigest()) else None

    def _read_cover(self) -> Cover:
        with suppress(ValueError, KeyError, RecursionError):
            text = (self.member(COVER) or b"").decode()
            fields = TypeAdapter(dict[str, object]).validate_json(text)
            del fields["checksum"]
            if with_checksum(fields) == text and fields["format"] == FORMAT:
                if fields["version"] != VERSION:
                    raise VeredasError("dossier.newer")
                if (cover := Cover.model_validate(fields)).text() == text:
                    return cover
        raise Unsound("problem.member", name=COVER)

    def _read_journal(self) -> list[Entry]:
        with suppress(ValueError, RecursionError):
            text = (self.member(JOURNAL) or b"").decode()
            entry = TypeAdapter(Entry)
            entries = [entry.validate_python(json.loads(line)) for line in text.split("\n")[:-1]]
            if entries and journal_text(entries).encode() == text.encode():
                return entries
        raise Unsound("problem.member", name=JOURNAL)

    def _check(self) -> None:
        head = self.chain.entries[-1]
        if (head.position, head.hash) != (self.cover.length, self.cover.head):
            self.problems.append(message("problem.cut_short"))
        if self.problems:
            # What else belongs in it can only be told from a sound chain.
            return
        self.run = replayed(self.chain)
        if self.run is None:
            self.problems.append(message("problem.not_a_run"))
        for extraction in self.chain.cited:
            self.problems.extend(self._evidence_problems(extraction))
        cited, signed = set(self.files_of.values()), self.chain.display_copies
        copies = self.cover.display_copies
        if not self.problems and (
            copies.keys() - cited or any(copies.get(file) != signed[file] for file in cited & signed.keys())
        ):
            self.problems.append(message("problem.member", name=COVER))
        if not self.problems:
            extra = (name for name, count in self._names.items() if count > (name in self._expected))
            self.problems.extend(message("problem.extra_member", name=one_line(name)[:200]) for name in extra)

    def _evidence_problems(self, extraction: str) -> Iterator[Message]:
        if (pages := self.pages(extraction)) is None or not pages.sha256:
            yield message("problem.member", name=pages_name(extraction))
            return
        for failure in filter(None, (member.failure for member in pages.members)):
            if (why := self.pages(failure)) is None or why.sha256 or why.members or why.extraction.pages:
                yield message("problem.member", name=pages_name(failure))
            self.extractions.append(failure)
        self.extractions.append(extraction)
        self.files_of[extraction] = pages.sha256
        copy = self.cover.display_copies.get(pages.sha256)
        for sha256 in filter(None, (pages.sha256, copy)):
            name = self.originals[sha256] = original_name(sha256, pages.extraction.format)
            data = self.member(name, sha256)
            if data is None or (copy and sha256 == pages.sha256 and not needs_a_password(data)):
                yield message("problem.member", name=name)


@contextmanager
def open_dossier(file: Path, on_progress: OnProgress, cancel: CancelToken) -> Iterator[Dossier]:
    try:
        with file.open("rb") as stream:
            size, is_zip = file.stat().st_size, stream.read(2) == b"PK"
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(file), detail=error.strerror or "") from error
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS as error:
        raise Unsound("problem.zip") if is_zip else VeredasError("dossier.not_one", name=file.name) from error
    with archive:
        members = archive.infolist()
        if not {COVER, JOURNAL} & {member.filename for member in members}:
            raise VeredasError("dossier.not_one", name=file.name)
        sizes = [member.file_size for member in members]
        allowed = max(_ALWAYS_UNPACKED, size * limits.MAX_EXPANSION_RATIO)
        if sum(sizes) > allowed or max(sizes) > limits.MAX_FILE_BYTES:
            raise VeredasError("dossier.expands_too_far", name=file.name)
        # Other methods cannot be made to stop at a size.
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise Unsound("problem.zip")
        yield Dossier(archive, on_progress, cancel)


def proven(dossier: Dossier, store: Store | None) -> Verification:
    result = conclusion(dossier.problems, [dossier.chain], store)
    return replace(result, stale=dossier.cover.stale, run=dossier.run if result.ok else None)


def verify_dossier(
    file: Path, store: Store | None, on_progress: OnProgress, cancel: CancelToken
) -> Verification:
    """`store` only says which keys are known."""
    try:
        with open_dossier(file, on_progress, cancel) as dossier:
            return proven(dossier, store)
    except Unsound as unsound:
        return Verification((unsound.message,))
