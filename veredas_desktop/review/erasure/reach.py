"""Which documents and files an erasure takes, and which files it must spare."""

import difflib
import unicodedata
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store import Store
from veredas_desktop.store.documents import Holding
from veredas_desktop.text.folding import fold, one_line, storable


@dataclass(frozen=True)
class Reach:
    site: str | None
    # Paths by id.
    documents: dict[str, str]
    # The hashes of all that those paths ever held.
    files: frozenset[str]
    # Paths by id, of what was not named but holds the same text: the site's own copies, and archives.
    implied: dict[str, str]


class Holdings:
    """Every path that the workspace has known, with the site that it has now or had last."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._current = {document.id: document for document in store.documents.all()}
        self.all = [
            held._replace(site=self._current[held.doc].site) if held.doc in self._current else held
            for held in store.documents.holdings()
        ]

    def sites(self) -> list[str]:
        notes = self._store.notes
        noted = [note.site for note in notes.all()] + [proposal.site for proposal in notes.proposals()]
        return sorted(filter(None, {*(held.site for held in self.all), *noted}))

    def of_site(self, name: str) -> Reach:
        sites, name = self.sites(), one_line(unicodedata.normalize("NFC", name))
        alike = [name] if name in sites else [site for site in sites if fold(site) == fold(name)]
        if len(alike) != 1:
            nearest = alike or difflib.get_close_matches(name, sites, 5, 0)
            raise VeredasError("error.no_such_site", site=name, known=", ".join(nearest) or "—")
        return self._reach(alike[0], {held.doc for held in self.all if held.site == alike[0]})

    def of_document(self, id_or_path: str) -> Reach:
        name = unicodedata.normalize("NFC", storable(id_or_path))
        spellings = (name, name.replace("\\", "/"))
        found = next((h for spelt in spellings for h in self.all if spelt in (h.doc, h.path)), None)
        if found is None:
            raise VeredasError("error.no_such_document", document=name)
        inside = (h for h in self.all if h.site == found.site and h.path.startswith(f"{found.path}/"))
        return self._reach(None, {found.doc, *(held.doc for held in inside)})

    def survivors(self, reach: Reach, in_runs: Set[tuple[str, str]]) -> Iterator[Holding]:
        """A path keeps an erased file's bytes if it holds them now, or held them in one of its runs."""
        for held in self.all:
            if held.doc not in reach.documents and (
                held.sha256 not in reach.files or self._is_current(held) or held[:2] in in_runs
            ):
                yield held

    def _is_current(self, held: Holding) -> bool:
        return held.doc in self._current and self._current[held.doc].sha256 == held.sha256

    def _reach(self, site: str | None, named: Set[str]) -> Reach:
        ids, count = set(named), -1
        while count != len(ids):
            count, taken = len(ids), [held for held in self.all if held.doc in ids]
            ids |= self._holding_the_same(taken)
        paths = {held.doc: held.path for held in taken}
        files = frozenset(filter(None, (held.sha256 for held in taken)))
        return Reach(site, paths, files, {doc: path for doc, path in paths.items() if doc not in named})

    def _holding_the_same(self, taken: Sequence[Holding]) -> set[str]:
        """An archive goes with any of its members, since its bytes hold theirs. Its other members stay."""
        files = {(held.site, held.sha256) for held in taken if held.sha256}
        parts = (held.path.split("/") for held in taken)
        containers = {"/".join(path[:end]) for path in parts for end in range(1, len(path))}
        return {
            held.doc
            for held in self.all
            if (held.path in containers and held.sha256)
            or (
                (held.site, held.sha256) in files
                and (held.doc not in self._current or self._is_current(held))
            )
        }
