"""Checks a workspace: its chains, their content and signatures, the stored pages and the originals."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from veredas_desktop.custody.chains import CheckedChain, checked_chain
from veredas_desktop.custody.keys import identities
from veredas_desktop.domain.custody import Erasure, RunProof, Verification
from veredas_desktop.domain.custody_events import Erased, FilesErased, Imported
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import HeadRecorded, Resumed, ReviewEvent, RunEnded, Signed
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.store import Store
from veredas_desktop.store.files import ERASURE_LOCK
from veredas_desktop.store.journal import WORKSPACE_CHAIN


def conclusion(
    problems: Sequence[Message], runs: Sequence[CheckedChain], store: Store | None
) -> Verification:
    """`store` says which keys are known."""
    signatures = [signature for run in runs for signature in run.signatures]
    try:
        signers = identities(signatures, store)
    except (VeredasError, ValueError):
        signers = identities(signatures, None)
    erasures = [erasure for run in runs for erasure in run.erasures.values()]
    distinct = {problem.model_dump_json(): problem for problem in problems}
    proofs = tuple(_proof(run) for run in runs if run.entries)
    return Verification(tuple(distinct.values()), signers, tuple(dict.fromkeys(erasures)), proofs)


def verify(store: Store, on_progress: OnProgress, cancel: CancelToken) -> Verification:
    try:
        with apart_from_erasure(store), store.snapshot():
            return _verify(store, on_progress, cancel)
    except VeredasError as error:
        if error.message.code != "error.store_damaged":
            raise
        return Verification((error.message,))


@contextmanager
def apart_from_erasure(store: Store) -> Iterator[None]:
    """Refuses work that overlaps an erasure, since files that are vanishing would look tampered with."""

    def erasures_made() -> int:
        if store.locks.is_held(ERASURE_LOCK):
            raise VeredasError("erasing.running")
        return len(store.journal.entries_of_kind(FilesErased))

    before = erasures_made()
    try:
        yield
    finally:
        if erasures_made() != before:
            raise VeredasError("erasing.meanwhile")


def run_problems(store: Store, run_id: str) -> list[Message]:
    """What is wrong with one run, or with the pages and files that it cites."""
    with store.snapshot():
        return problems_of(store, checked_chain(store, run_id))


def problems_of(store: Store, run: CheckedChain) -> list[Message]:
    problems = [*run.problems, *_anchor_problems(run, checked_chain(store, WORKSPACE_CHAIN))]
    for extraction in run.cited:
        problems.extend(_evidence_problems(store, extraction, run.display_copies, set()))
    return problems


def needs_a_password(original: bytes) -> bool:
    """Only such a file may be drawn from a copy."""
    from veredas_desktop.corpus.parsers import displayable_bytes

    return b"/Encrypt" in displayable_bytes(original)


def _verify(store: Store, on_progress: OnProgress, cancel: CancelToken) -> Verification:
    store.audit.require_undamaged()
    own = checked_chain(store, WORKSPACE_CHAIN)
    problems = list(own.problems)
    if not store.journal.is_whole():
        problems.append(message("problem.rows_missing"))
    if store.erasing.owes_sweep:
        problems.append(message("problem.erasure_unfinished"))
    anchored = {event.run for _, event in own.records if isinstance(event, HeadRecorded)}
    names = sorted({*anchored, *store.journal.chains()} - {WORKSPACE_CHAIN}, key=str)
    runs, remnants, copies = [], dict[str, str](), dict[str, str]()
    extractions, run_ids = set(store.audit.extractions()), set(store.journal.run_ids())
    for done, name in enumerate(names):
        cancel.check()
        on_progress(Progress(message("verifying.records"), done, len(names)))
        chain = checked_chain(store, name)
        problems += [*chain.problems, *_anchor_problems(chain, own), *_erasure_problems(store, chain, own)]
        remnants |= chain.remnants
        copies |= chain.display_copies
        extractions.update(chain.cited)
        if not _arrivals(own, name):
            extractions.update(entry.extraction for entry in chain.in_scope)
        if name in run_ids:
            # A workspace's runs need not all fit in memory at once.
            chain.records, chain.outline = [], {}
            runs.append(chain)
    stray = [digest for digest in store.audit.remnants() if digest not in remnants]
    problems += [message("problem.blob", hash=str(h)[:12]) for h in (*store.audit.altered_blobs(), *stray)]
    problems += [message("problem.path", path=path) for path in store.audit.misdirected_paths()]
    problems += _file_problems(store, extractions, copies, on_progress, cancel)
    result = conclusion(problems, runs, store)
    erasures = tuple(({e.act: e for e in result.erasures} | _made_here(own)).values())
    return Verification(result.problems, result.signers, erasures, result.runs)


def _proof(run: CheckedChain) -> RunProof:
    covered = run.signatures[-1].length + 1 if run.signatures else 0
    unsigned = len(run.entries) - covered - sum(position > covered for position in run.erasures)
    names = tuple(dict.fromkeys(signature.by for signature in run.signatures))
    return RunProof(
        run.chain, len(run.entries), str(run.entries[-1].hash), names, unsigned, len(run.remnants)
    )


def _anchor_problems(chain: CheckedChain, own: CheckedChain) -> Iterator[Message]:
    """A chain that was cut short is still a sound chain; only the other side's record of it can tell."""
    heads = [e for _, e in own.records if isinstance(e, HeadRecorded) and e.run == chain.chain]
    hashes = {entry.position: entry.hash for entry in chain.entries}
    if not heads or any(hashes.get(head.length) != head.head for head in heads):
        yield message("problem.head_differs", chain=chain.chain)
        return
    # Only work in progress is not anchored as it is written.
    turns = [event for _, event in chain.records if isinstance(event, RunEnded | Resumed)]
    has_ended = bool(turns) and isinstance(turns[-1], RunEnded)
    for _, event in chain.records[heads[-1].length :]:
        if has_ended or isinstance(event, Signed | Erased | ReviewEvent):
            yield message("problem.head_differs", chain=chain.chain)
            return


def _arrivals(own: CheckedChain, run: str) -> list[Imported]:
    return [event for _, event in own.records if isinstance(event, Imported) and event.run == run]


def _made_here(own: CheckedChain) -> dict[tuple[str, datetime], Erasure]:
    return {event.erasure.act: event.erasure for _, event in own.records if isinstance(event, FilesErased)}


def _erasure_problems(store: Store, chain: CheckedChain, own: CheckedChain) -> Iterator[Message]:
    for position, erasure in chain.erasures.items():
        arrived = any(event.had < position <= event.length for event in _arrivals(own, chain.chain))
        if not arrived and erasure.act not in _made_here(own):
            yield message("problem.false_erasure", chain=chain.chain, position=position)
    for digest, remnant in chain.remnants.items():
        if store.blobs.intact(digest) is None and store.blobs.remnant(digest) != remnant:
            yield message("problem.blob", hash=digest[:12])


def _file_problems(
    store: Store,
    extractions: set[str],
    copies: Mapping[str, str],
    on_progress: OnProgress,
    cancel: CancelToken,
) -> Iterator[Message]:
    seen: set[str] = set()
    for done, extraction in enumerate(extractions):
        cancel.check()
        on_progress(Progress(message("verifying.files"), done, len(extractions)))
        yield from _evidence_problems(store, extraction, copies, seen)
    for sha256 in sorted(store.originals.all() - seen):
        if not store.originals.is_intact(sha256):
            yield message("problem.original", name=sha256[:12])


def _evidence_problems(
    store: Store, extraction: str, signed_copies: Mapping[str, str], seen: set[str]
) -> Iterator[Message]:
    if (pages := store.extractions.intact(extraction)) is None:
        name = str(extraction)[:12]
        with suppress(VeredasError, ValueError):
            name = _name_of(store, store.extractions.info(extraction).sha256)
        yield message("problem.pages", name=name)
    elif (sha256 := pages.sha256) and sha256 not in seen:
        copies = store.extractions.display_copies(sha256)
        seen.update((sha256, *copies))
        if (
            not all(map(store.originals.is_intact, (sha256, *copies)))
            or signed_copies.get(sha256) not in (None, *copies)
            or (copies and not needs_a_password(store.originals.get(sha256)))
        ):
            yield message("problem.original", name=_name_of(store, sha256))


def _name_of(store: Store, sha256: str) -> str:
    return next((held.path for held in store.documents.holdings() if held.sha256 == sha256), str(sha256)[:12])
