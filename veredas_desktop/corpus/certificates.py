"""Keeps up to date what is known of the stored files' certificate signatures, and the firm's roots."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from veredas_desktop.corpus.parsers.containers.envelope import is_envelope, signed_data_of
from veredas_desktop.domain.certificates import FileSignature, TrustedRoot, signatures_by_path
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line

if TYPE_CHECKING:
    from veredas_desktop.corpus.signature_check import SignatureChecker

# True while every stored file has been checked. A workspace from before certificates does not have it.
_UP_TO_DATE = "signatures_checked"
_OBJECT_STREAM = re.compile(rb"/ObjStm\b.{0,300}?stream\r?\n", re.DOTALL)
_MOST_INFLATED = 64 * 2**20
_MOST_ROOT_BYTES = 8 * 2**20


def expect_new_files(store: Store) -> None:
    store.facts.set(_UP_TO_DATE, False)


def check_signatures(store: Store, on_progress: OnProgress, cancel: CancelToken) -> None:
    """Checks the files that have not been. Each is looked at once, and pyHanko only sees the signed ones."""
    check, files, unsigned = _Check(store, cancel), store.certificates.unchecked_files(), []
    for done, (sha256, is_pdf) in enumerate(files):
        cancel.check()
        # `verify` reports an original that is missing.
        with suppress(OSError):
            if _may_be_signed(store.originals.path(sha256), is_pdf):
                on_progress(Progress(message("certificate.checking"), done, len(files)))
                store.certificates.record([(sha256, "", check.own(sha256))])
            else:
                unsigned.append(sha256)
    store.certificates.record((sha256, "", ()) for sha256 in unsigned)
    check.detached_envelopes()
    store.facts.set(_UP_TO_DATE, True)


def are_checked(store: Store) -> bool:
    return bool(store.facts.get(_UP_TO_DATE))


def with_signatures(store: Store, documents: Sequence[Document]) -> list[Document]:
    signed = store.certificates.signed()
    by_path = signatures_by_path(store.documents.all() if signed else (), signed)
    return [d._replace(signatures=by_path[d.path]) if d.path in by_path else d for d in documents]


def _may_be_signed(original: Path, is_pdf: bool) -> bool:
    with original.open("rb") as file:
        data = file.read() if is_pdf else file.read(256)
    if is_envelope(data) or not is_pdf:
        return is_envelope(data)
    if b"/ByteRange" in data:
        return True
    # A program that saves a signed PDF again may compress the signature, which it has thereby broken.
    room, view = _MOST_INFLATED, memoryview(data)
    for match in _OBJECT_STREAM.finditer(data):
        with suppress(zlib.error):
            end = data.find(b"endstream", match.end())
            objects = zlib.decompressobj().decompress(view[match.end() : end], room)
            if b"/ByteRange" in objects or (room := room - len(objects)) <= 0:
                return True
    return False


class _Check:
    def __init__(self, store: Store, cancel: CancelToken) -> None:
        self._store, self._cancel = store, cancel

    @cached_property
    def _checker(self) -> "SignatureChecker":
        from veredas_desktop.corpus.signature_check import SignatureChecker

        return SignatureChecker([root.der for root in self._store.certificates.roots()], self._cancel)

    def own(self, sha256: str) -> list[FileSignature]:
        return self._checker.own(self._read(sha256))

    def detached_envelopes(self) -> None:
        """Checks `a.pdf.p7s` or `a.p7s` against the `a.pdf` beside it."""
        certificates, wanted = self._store.certificates, set[tuple[str, str]]()
        known = certificates.pairs()
        for envelope, files in _beside_envelopes(self._store) if certificates.signed() else ():
            wanted.update((file, envelope) for file in files)
            for file in (file for file in files if (file, envelope) not in known):
                self._cancel.check()
                with suppress(OSError):
                    found = self._checker.detached(self._read(envelope), self._read(file))
                    # Of several files with its name, it is the signature of the one that it fits.
                    is_its_own = len(files) == 1 or any(signature.intact for signature in found)
                    certificates.record([(file, envelope, found if is_its_own else ())])
        certificates.forget_pairs(known - wanted)

    def _read(self, sha256: str) -> bytes:
        return self._store.originals.path(sha256).read_bytes()


def _beside_envelopes(store: Store) -> Iterator[tuple[str, set[str]]]:
    """The hash of each envelope that holds no file, and those of the files that its name points to."""
    envelopes, by_name, by_stem = [], defaultdict(set), defaultdict(set)
    for document in (document for document in store.documents.all() if document.sha256):
        name = document.path.lower()
        if document.reason and document.reason.code == "reason.detached_signature":
            envelopes.append((document.sha256, name.rpartition(".")[0]))
        else:
            by_name[name].add(document.sha256)
            by_stem[name.rpartition(".")[0]].add(document.sha256)
    for envelope, stem in envelopes:
        yield envelope, by_name[stem] or by_stem[stem]


def trusted_roots(store: Store) -> list[TrustedRoot]:
    from asn1crypto.x509 import Certificate

    from veredas_desktop.corpus.signature_check import name_of

    return [
        TrustedRoot(
            root.fingerprint,
            name_of((certificate := Certificate.load(root.der)).subject),
            certificate.not_valid_after,
            root.added_by,
            datetime.fromisoformat(root.at),
        )
        for root in store.certificates.roots()
    ]


def add_roots(store: Store, file: Path, by: str) -> set[str]:
    """Trusts each certificate in a PEM, DER or .p7b file, and returns their fingerprints."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_MOST_ROOT_BYTES + 1)
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(file), detail=error.strerror or "") from error
    roots = {}
    with suppress(Exception):
        found = _certificates_in(data) if len(data) <= _MOST_ROOT_BYTES else []
        roots = {c.sha256.hex(): c.dump() for c in found if c.subject.human_friendly and c.not_valid_after}
    if not roots:
        raise VeredasError("certificate.not_a_root", name=one_line(file.name))
    with store.transaction():
        for fingerprint, der in roots.items():
            store.certificates.add_root(fingerprint, der, by)
        _check_again(store)
    return set(roots)


def remove_root(store: Store, fingerprint: str) -> None:
    wanted = "".join(filter(str.isalnum, fingerprint)).lower()
    with store.transaction():
        if wanted not in (root.fingerprint for root in store.certificates.roots()):
            raise VeredasError("certificate.no_such_root", fingerprint=one_line(fingerprint))
        store.certificates.remove_root(wanted)
        _check_again(store)


def _check_again(store: Store) -> None:
    store.certificates.forget_signed()
    expect_new_files(store)


def _certificates_in(data: bytes) -> list[Any]:
    from asn1crypto import pem, x509

    if is_envelope(data):
        # A signed document carries certificates too, and it must not vouch for itself.
        bundle = signed_data_of(data)
        return [] if len(bundle["signer_infos"]) else [each.chosen.untag() for each in bundle["certificates"]]
    if b"-----BEGIN" not in data:
        return [x509.Certificate.load(data)]
    blocks = pem.unarmor(data[data.index(b"-----BEGIN") :], multiple=True)
    return [x509.Certificate.load(der) for kind, _, der in blocks if kind == "CERTIFICATE"]
