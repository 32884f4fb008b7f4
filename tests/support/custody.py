"""Small workspaces that load quickly, and ways to look into them and forge them from outside."""

import hashlib
import io
import json
import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress

from tests.support.in_process import PoolWithoutProcesses
from veredas_desktop.corpus.loader import load_folder
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.store import Store

FIELDS = ("chain", "position", "kind", "at", "payload", "previous")


def load(firm, files=None):
    firm.write(files or {})
    with closing(Store(firm.workspace.folder)) as store, PoolWithoutProcesses() as pool:
        return load_folder(store, firm.folder, pool, ignore_progress, CancelToken())


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def sha256(data):
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def database(folder):
    return closing(sqlite3.connect(folder / "veredas.sqlite", isolation_level=None))


def zip_of(members):
    with io.BytesIO() as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return stream.getvalue()


def members_of(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def places_with(folder, word):
    """The files that hold the word in any byte, in any case, even inside a zlib stream or a ZIP."""
    return sorted(
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if path.is_file() and any(word.lower().encode() in layer.lower() for layer in _layers(path))
    )


def _layers(path):
    yield (data := path.read_bytes())
    # Also finds the streams of deleted rows, in free pages and in the log.
    start = -1
    while (start := data.find(b"\x78\x9c", start + 1)) >= 0:
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(data[start : start + 900])
    if zipfile.is_zipfile(path):
        yield from members_of(path).values()
    if path.name == "veredas.sqlite":
        with database(path.parent) as db:
            yield from (zlib.decompress(blob) for (blob,) in db.execute("SELECT deflated FROM blobs"))
            # The index keeps only what each word adds to the one before it.
            db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, page_index, row)")
            yield from (term.encode() for (term,) in db.execute("SELECT term FROM temp.words"))


class Forgery:
    """Edits a dossier as someone who has read its format would, making every hash fit again."""

    def __init__(self, file):
        self.members = members_of(file)
        self.cover = json.loads(self.members["dossier.json"])
        self.entries = [json.loads(line) for line in self.members["journal.jsonl"].splitlines()]

    def first(self, kind):
        return next(entry for entry in self.entries if entry["kind"] == kind)

    def take(self, digest):
        return json.loads(self.members.pop(f"records/{digest}.txt"))

    def put(self, value):
        self.members[f"records/{sha256(canonical(value))}.txt"] = canonical(value).encode()
        return sha256(canonical(value))

    def edit(self, kind, change):
        entry = self.first(kind)
        change(event := self.take(entry["payload"]))
        entry["payload"] = self.put(event)

    def append(self, kind, event):
        self.entries.append({**self.entries[-1], "kind": kind, "payload": self.put(event)})

    def write(self, file):
        previous = ""
        for position, entry in enumerate(self.entries, 1):
            entry.update(position=position, previous=previous)
            previous = entry["hash"] = sha256(canonical([entry[name] for name in FIELDS]))
        cover = {**self.cover, "length": len(self.entries), "head": previous}
        del cover["checksum"]
        self.members["dossier.json"] = canonical({**cover, "checksum": sha256(canonical(cover))}) + "\n"
        self.members["journal.jsonl"] = "".join(canonical(entry) + "\n" for entry in self.entries)
        file.write_bytes(zip_of(self.members))
        return file
