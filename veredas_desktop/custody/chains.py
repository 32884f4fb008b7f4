"""Checks one chain, its content and its signatures, the same way in a workspace and in a dossier."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import ConfigDict, TypeAdapter

from veredas_desktop.custody.remnants import NO_PROMPT, NO_REPLY
from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.custody import GAP, Erasure, Signature
from veredas_desktop.domain.custody_events import Erased
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import (
    CallOpened,
    Event,
    FactEvent,
    FindingEvent,
    Planned,
    ReviewEvent,
    Signed,
)
from veredas_desktop.domain.findings import Citation
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash
from veredas_desktop.store.journal import Entry, parse_event
from veredas_desktop.text.folding import fold

_COPIED = {"by", "registration", "key", "role", "at", "length", "head", "outline", "checked", "findings"}


class Manifest(Frozen):
    """The text that is signed. Its form is fixed: docs/dossier.md describes it for other verifiers.

    The head's hash covers every earlier record, and each of those covers its content.
    """

    model_config = ConfigDict(extra="forbid")

    format: Literal["veredas-signature"] = "veredas-signature"
    # Version 2 adds `checked` and `findings`.
    version: Literal[1, 2] = 1
    run: str
    length: int
    head: str
    outline: str
    # For each cited file that needs a password, the copy that its pages were drawn from.
    display_copies: dict[str, str]
    by: str
    registration: str | None
    key: str
    role: str
    at: str
    # Only its hash, so that the text can be erased.
    reservation: str | None
    checked: int | None = None
    findings: int | None = None

    def text(self) -> str:
        return canonical_json(self.model_dump(exclude={"checked", "findings"} if self.version == 1 else None))


def manifest_of(run: str, signature: Signature, display_copies: dict[str, str]) -> Manifest:
    return Manifest(
        version=1 if signature.checked is None else 2,
        run=run,
        display_copies=display_copies,
        reservation=signature.reservation and text_hash(signature.reservation),
        **signature.model_dump(mode="json", include=_COPIED),
    )


def signed_manifest(run: str, signature: Signature, text: str, *, erased: bool) -> Manifest | None:
    """The manifest, if the key signed that very text and it says what the signature's record says."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signature.key))
        key.verify(bytes.fromhex(signature.value), text.encode())
        signed = Manifest.model_validate_json(text)
    except (InvalidSignature, ValueError):
        return None
    claimed = manifest_of(run, signature, signed.display_copies)
    if erased and claimed.reservation and signed.reservation:
        claimed = claimed.model_copy(update={"reservation": signed.reservation})
    return signed if claimed == signed else None


class CheckedChain:
    """`intact` gives the text that has a hash, or None if it is missing or altered."""

    def __init__(self, chain: str, entries: Sequence[Entry], intact: Callable[[str], str | None]) -> None:
        self.chain, self.entries, self._intact = chain, entries, intact
        self.problems: list[Message] = []
        # As they are stored, or as their remnants.
        self.records: list[tuple[Entry, Event]] = []
        self.signatures: list[Signature] = []
        self.erasures: dict[int, Erasure] = {}
        self.remnants: dict[str, str] = {}
        # What the signers agreed may remain of each record.
        self.outline: dict[str, str] = {}
        self.display_copies: dict[str, str] = {}
        # The hashes of all the content that was not erased.
        self.contents: set[str] = set()
        self._check_links()
        self._read_erasures()
        for entry in entries:
            self._read(entry)
        self._check_signatures()

    @property
    def citations(self) -> Iterator[Citation]:
        """Those that stand on stored pages, in any finding or fact that the run ever had."""
        for _, event in self.records:
            if isinstance(event, FindingEvent):
                yield from (citation for citation in event.finding.citations if citation.extraction)
            elif isinstance(event, FactEvent) and event.fact.citation:
                yield event.fact.citation

    @property
    def cited(self) -> list[str]:
        return sorted({citation.extraction or "" for citation in self.citations})

    @property
    def in_scope(self) -> list[Covered]:
        """In any of its plans, but for those erased since."""
        erased = {doc for erasure in self.erasures.values() for doc in erasure.documents}
        plans = (event.coverage.documents for _, event in self.records if isinstance(event, Planned))
        return [
            e for plan in plans for e in plan if e.outcome is not Outcome.OUT_OF_SCOPE and e.doc not in erased
        ]

    def _problem(self, code: str, entry: Entry) -> None:
        self.problems.append(message(code, chain=self.chain, position=entry.position))

    def _check_links(self) -> None:
        previous = ""
        for position, entry in enumerate(self.entries, 1):
            is_text = all(isinstance(part, int | str) for part in entry)
            follows = (entry.chain, entry.position, entry.previous) == (self.chain, position, previous)
            if not (is_text and follows and entry.hash == entry.computed_hash()):
                self._problem("problem.chain_broken", entry)
                return
            previous = entry.hash

    def _read_erasures(self) -> None:
        for entry in self.entries:
            if entry.kind == Erased.KIND:
                with suppress(ValueError):
                    event = Erased.model_validate_json(self._intact(entry.payload) or "")
                    self.erasures[entry.position] = event.erasure
                    self.remnants |= event.remnants

    def _read(self, entry: Entry) -> None:
        try:
            event = parse_event(entry.kind, self._text(entry.payload))
            nothing = NO_PROMPT if isinstance(event, CallOpened) else NO_REPLY
            for digest in event.blobs:
                if self._text(digest) != nothing and digest in self.remnants:
                    raise ValueError("a prompt or a reply leaves nothing behind")
            self.records.append((entry, event))
        except ValueError:
            self._problem("problem.content_altered", entry)
        except VeredasError as unknown_kind:
            self.problems.append(unknown_kind.message)

    def _text(self, digest: str) -> str:
        if digest in self.remnants:
            return self.remnants[digest]
        self.contents.add(digest)
        if (text := self._intact(digest)) is None:
            raise ValueError("missing or altered")
        return text

    def _check_signatures(self) -> None:
        since_the_last: list[Entry] = []
        for entry, event in self.records:
            if isinstance(event, Signed):
                if not self._accept(entry, event.signature):
                    self._problem("problem.signature_fails", entry)
                    continue
                for covered in since_the_last:
                    if self.remnants.get(covered.payload) not in (None, self.outline.get(covered.payload)):
                        self._problem("problem.false_erasure", covered)
                since_the_last.clear()
            elif self.signatures and not isinstance(event, ReviewEvent | Erased):
                # It would change the run without showing as an addendum.
                self._problem("problem.work_after_signature", entry)
            since_the_last.append(entry)

    def _accept(self, entry: Entry, signature: Signature) -> bool:
        erased = entry.payload in self.remnants
        manifest = signed_manifest(self.chain, signature, self._text(signature.manifest), erased=erased)
        if (
            manifest is None
            or (signature.length, signature.head) != (entry.position - 1, entry.previous)
            or (erased and signature.reservation != GAP)
            or not may_follow(self.signatures, signature)
        ):
            return False
        try:
            outline = TypeAdapter(dict[str, str]).validate_json(self._text(signature.outline))
        except ValueError:
            return False
        self.signatures.append(signature)
        self.outline = outline | self.outline
        self.display_copies = manifest.display_copies | self.display_copies
        return True


def may_follow(earlier: Sequence[Signature], signature: Signature) -> bool:
    """One preparer comes first, and at most one reviewer, who is someone else."""
    if not earlier or signature.role == "preparer":
        return not earlier and signature.role == "preparer"
    preparer = earlier[0]
    is_another = signature.key != preparer.key and fold(signature.by) != fold(preparer.by)
    return signature.role == "addendum" or (is_another and all(s.role != "reviewer" for s in earlier))


def checked_chain(store: Store, chain: str) -> CheckedChain:
    return CheckedChain(chain, store.journal.entries(chain), store.blobs.intact)
