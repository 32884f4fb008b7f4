"""Works out what an erasure takes: which documents and files, and which records of the journal."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from veredas_desktop.custody.chains import CheckedChain, checked_chain
from veredas_desktop.custody.remnants import NO_PROMPT, NO_REPLY, outline_of
from veredas_desktop.domain import events
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import SuppliedFact, rests_on
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.store import Store
from veredas_desktop.store.documents import Holding
from veredas_desktop.store.journal import WORKSPACE_CHAIN, Entry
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


_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_DOCUMENT = re.compile(r'"doc":"(d[0-9a-f]{12})"')


@dataclass
class Records:
    # What is to remain of each erased text, by chain. A run that only had the documents in scope has none.
    remnants: dict[str, dict[str, str]] = field(default_factory=dict)
    # Those, and what no chain vouches for: reused readings, and an evaluation's questions.
    blobs: set[str] = field(default_factory=set)
    # The runs that had any of the documents in scope, and which.
    runs: dict[str, set[str]] = field(default_factory=dict)
    # The id and the file of each document that any run had in scope.
    in_runs: set[tuple[str, str]] = field(default_factory=set)


def records_within(store: Store, reach: Reach, cancel: CancelToken) -> Records:
    found, kept, run_ids = Records(), set[str](), store.journal.run_ids()
    others = set(store.journal.chains()) - {WORKSPACE_CHAIN, *run_ids}
    of_documents = store.erasing.linked_blobs(reach.documents)
    # Runs come first, since a call in a chain of its own may quote one of them.
    for name in (*run_ids, *others):
        cancel.check()
        chain = checked_chain(store, name)
        if len(chain.records) != len(chain.entries):
            raise VeredasError("erasing.unsound", cause=chain.problems[0])
        in_scope = chain.in_scope
        found.in_runs.update((entry.doc, entry.sha256) for entry in in_scope)
        held = {entry.doc for entry in in_scope}
        if lingering := {digest for digest in chain.remnants if store.blobs.intact(digest) is not None}:
            # Another workspace's erasure came in a dossier, and took nothing from this one.
            elsewhere = {doc for erasure in chain.erasures.values() for doc in erasure.documents}
            if not elsewhere.isdisjoint(reach.documents):
                held |= elsewhere
                found.blobs |= lingering
        if taken := reach.documents.keys() & held:
            found.runs[name] = taken
        of_runs = store.erasing.linked_blobs(found.runs if name in others else found.runs.keys() & {name})
        remnants = _Sieve(store, reach, chain, of_documents, of_runs).remnants()
        kept |= chain.contents - remnants.keys()
        if remnants or name in found.runs:
            found.remnants[name] = remnants
    # Two sites' calls may have had the very same reply, such as that nothing was found.
    for name, remnants in found.remnants.items():
        found.remnants[name] = {digest: text for digest, text in remnants.items() if digest not in kept}
    found.remnants = {name: left for name, left in found.remnants.items() if left or name in found.runs}
    linked = found.blobs | of_documents | store.erasing.linked_blobs(found.runs)
    found.blobs = (linked - kept - store.erasing.readings_of_others(reach.documents)).union(
        *found.remnants.values()
    )
    return found


class _Sieve:
    def __init__(
        self, store: Store, reach: Reach, chain: CheckedChain, of_documents: Set[str], of_runs: Set[str]
    ) -> None:
        self._store, self._reach, self._chain = store, reach, chain
        self._of_documents, self._of_runs = of_documents, of_runs
        in_scope = {entry.doc for entry in chain.in_scope}
        taken = in_scope & reach.documents.keys()
        self._has_any, self._is_all = bool(taken), bool(taken) and taken == in_scope
        self._paths = {json.dumps(path, ensure_ascii=False) for path in reach.documents.values()}
        self._file_names = {reach.documents[doc].rpartition("/")[2] for doc in taken}
        self._quoted_names = {json.dumps(name, ensure_ascii=False) for name in self._file_names}
        self._sites = {None, *(entry.site for entry in chain.in_scope if entry.doc in taken)}

    def remnants(self) -> dict[str, str]:
        """What the signers agreed may remain comes before what this version would leave."""
        chain = self._chain
        taken = list(self._taken())
        signed = chain.signatures[-1].length if chain.signatures else 0
        remnants = outline_of(record for record in taken if record[0].position > signed)
        for entry, event in taken:
            if entry.payload in chain.outline:
                remnants[entry.payload] = chain.outline[entry.payload]
            if isinstance(event, events.CallOpened | events.CallSettled):
                nothing = NO_PROMPT if isinstance(event, events.CallOpened) else NO_REPLY
                remnants |= dict.fromkeys(event.blobs, nothing)
        return {digest: text for digest, text in remnants.items() if digest in chain.contents}

    def _taken(self) -> Iterator[tuple[Entry, events.Event]]:
        records = self._chain.records
        direct = {entry.position for entry, event in records if self._holds_any(entry, event)}
        calls = {
            e.number
            for entry, e in records
            if isinstance(e, events.CallOpened | events.StepTaken) and entry.position in direct
        }
        facts = [
            e.fact for entry, e in records if isinstance(e, events.FactEvent) and entry.position in direct
        ]
        findings = {
            event.finding.id
            for entry, event in records
            if isinstance(event, events.FindingEvent)
            and (
                entry.position in direct
                or self._is_of_the_erased(event.finding, calls)
                or any(rests_on(event.finding, fact) for fact in facts)
            )
        }
        for entry, event in records:
            is_a_reply = isinstance(event, events.CallSettled) and event.number in calls
            if entry.position in direct or is_a_reply or _finding_in(event) in findings:
                yield entry, event

    def _holds_any(self, entry: Entry, event: events.Event) -> bool:
        if self._is_all or entry.payload in self._of_documents or entry.payload in self._of_runs:
            return True
        if isinstance(event, events.Planned) and self._has_any:
            return True
        if isinstance(event, events.CallOpened) and event.prompt in self._of_documents:
            return True
        if (typed := _typed_in(event)) and any(name in typed for name in self._file_names):
            return True
        if isinstance(event, events.FactEvent) and self._is_about_the_erased(event.fact):
            return True
        text = self._store.blobs.get(entry.payload)
        strings = _STRING.findall(text)
        # A recipe may name a file without its folder, which only tells it apart within its site.
        is_nearby = isinstance(event, events.Found | events.Recomputed) and event.finding.site in self._sites
        if is_nearby and not self._quoted_names.isdisjoint(strings):
            return True
        return not (
            self._paths.isdisjoint(strings)
            and self._reach.documents.keys().isdisjoint(_DOCUMENT.findall(text))
        )

    def _is_about_the_erased(self, fact: SuppliedFact) -> bool:
        """Judged alike in every chain, since all the copies of a fact are one stored text."""
        if fact.site is not None and fact.site == self._reach.site:
            return True
        paths = (path for path in self._reach.documents.values() if path.startswith(f"{fact.site}/"))
        names = (path.rpartition("/")[2] for path in (paths if fact.site else self._reach.documents.values()))
        is_named = any(name in fact.reason or name in fact.value for name in names)
        return is_named or not fact.documents.isdisjoint(self._reach.documents)

    def _is_of_the_erased(self, finding: Finding, calls: Set[int]) -> bool:
        """One with no place may have its words from any document of its call, or of the reading reused."""
        is_of_the_site = finding.site is not None and finding.site == self._reach.site
        return (is_of_the_site and self._has_any) or (not finding.located and finding.step in calls)


def _finding_in(event: events.Event) -> str | None:
    match event:
        case events.Found() | events.FindingAdded() | events.Recomputed():
            return event.finding.id
        case events.Decided():
            return event.decision.finding
        case events.Noted():
            return event.note.finding
        case events.PointRaised() | events.PointCleared():
            return event.finding
    return None


def _typed_in(event: events.Event) -> str | None:
    match event:
        case events.Signed():
            return event.signature.reservation
        case events.Decided():
            return event.decision.reason
        case events.Noted():
            return event.note.text
        case events.PointRaised() | events.PointCleared():
            return event.text
    return None
