"""Sign-off: a person's key fixes all that the run held at that moment."""

from datetime import UTC, datetime

from veredas_desktop.custody.chains import CheckedChain, checked_chain, manifest_of
from veredas_desktop.custody.keys import get_to_know, open_key
from veredas_desktop.custody.remnants import outline_of
from veredas_desktop.custody.verification import problems_of
from veredas_desktop.domain.custody import ERASED_STATE, Role, Signature
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Signed
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.review import name_key, person
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.review.second_review import is_second_reviewer
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json
from veredas_desktop.text.folding import fold, one_line, storable


def unsigned_addenda(run: Run) -> int:
    return len(run.unsigned_addenda)


def obstacle_to_signing(run: Run) -> Message | None:
    """What stops anyone at all from signing."""
    if run.status is RunStatus.RUNNING:
        return message("signing.still_running")
    if run.undecided:
        return message("signing.undecided", count=run.undecided)
    if points := run.second_review.open_points:
        return message("second.open_points", count=len(points), preparer=run.signatures[0].by)
    latest = {fold(signature.by): signature for signature in run.signatures}
    if _is_reviewed(run) and not any(_may_sign_again(run, signature) for signature in latest.values()):
        return message("signing.fully_signed")
    return None


def role_of(run: Run, by: str) -> Role:
    """Whoever has signed may sign again, for the changes made since. Raises if there are none."""
    own = [signature for signature in run.signatures if fold(signature.by) == fold(one_line(by))]
    if not run.signatures:
        return "preparer"
    if run.second_review.returned and is_second_reviewer(run, by):
        raise VeredasError(
            "error.cannot_sign", cause=message("second.is_returned", preparer=run.signatures[0].by)
        )
    if not own and not _is_reviewed(run):
        return "reviewer"
    if _may_sign_again(run, own[-1]) if own else run.unsigned_addenda:
        return "addendum"
    if _is_reviewed(run):
        raise VeredasError("error.cannot_sign", cause=message("signing.fully_signed"))
    raise VeredasError("error.same_signer", by=own[0].by)


def grounds_for_reservation(run: Run) -> list[Message]:
    """What a signer must acknowledge in writing."""
    grounds = []
    if run.status is not RunStatus.COMPLETE and (run.free or run.coverage.selected):
        grounds.append(message("signing.incomplete"))
    if unreadable := run.unreadable_that_matter:
        grounds.append(message("signing.unreadable", count=len(unreadable)))
    if unfiled := [entry for entry in run.coverage.without_a_site if entry.reason]:
        grounds.append(message("answer.without_a_site", count=len(unfiled)))
    if not run.free and not run.coverage.selected:
        grounds.append(message("answer.nothing_read"))
    confirmed = [f for f in run.findings if f.decision and f.decision.verdict == "confirm"]
    if unsupported := [f for f in confirmed if not f.located and f.state != ERASED_STATE]:
        grounds.append(message("signing.unsupported", count=len(unsupported)))
    if run.unsupported:
        grounds.append(message("answer.unsupported"))
    return [*grounds, *(erasure.summary for erasure in run.erasures)]


def check_may_sign(run: Run, by: str, reservation: str | None) -> Role:
    """All that can be refused before a passphrase is asked for."""
    if obstacle := obstacle_to_signing(run):
        raise VeredasError("error.cannot_sign", cause=obstacle)
    role = role_of(run, person(by))
    if (grounds := grounds_for_reservation(run)) and not (reservation or "").strip():
        raise VeredasError("error.reservation_needed", cause=grounds[0])
    return role


def sign(store: Store, seen: Run, by: str, passphrase: str, reservation: str | None) -> Signature:
    """`seen` is the run as the signer was shown it. If someone has changed it since, nothing is signed."""
    check_may_sign(seen, by, reservation)
    key = open_key(by, passphrase)
    with store.transaction():
        run = load_run(store, seen.id)
        if _extent(run) != _extent(seen):
            raise VeredasError("error.cannot_sign", cause=message("signing.changed_meanwhile"))
        role = check_may_sign(run, by, reservation)
        if role == "reviewer" and key.signer.key == run.signatures[0].key:
            raise VeredasError("error.same_signer", by=run.signatures[0].by)
        chain = checked_chain(store, run.id)
        if problems := problems_of(store, chain):
            raise VeredasError("error.cannot_sign", cause=problems[0])
        head, covered = chain.entries[-1], run.signatures[-1].length if run.signatures else 0
        is_second = is_second_reviewer(run, by)
        draft = Signature(
            **dict(key.signer),
            role=role,
            at=datetime.now(UTC),
            reservation=storable(reservation or "").strip() or None,
            length=head.position,
            head=head.hash,
            outline=store.blobs.put(canonical_json(outline_of(chain.records[covered:]) | chain.remnants)),
            manifest="",
            value="",
            checked=run.checked_count(by) if is_second else None,
            findings=len(run.under_review) if is_second else None,
        )
        manifest = manifest_of(run.id, draft, display_copies(store, chain)).text()
        signature = draft.model_copy(
            update={"manifest": store.blobs.put(manifest), "value": key.private.sign(manifest.encode()).hex()}
        )
        get_to_know(store, key.signer)
        store.journal.append_and_anchor(run.id, Signed(signature=signature))
    return signature


def display_copies(store: Store, run: CheckedChain) -> dict[str, str]:
    """For each cited file that needs a password, the copy that was signed, or else the one in use."""
    files = (store.extractions.info(extraction).sha256 for extraction in run.cited)
    copies = {
        sha256: run.display_copies.get(sha256) or store.extractions.display_copy(sha256) for sha256 in files
    }
    return {sha256: copy for sha256, copy in copies.items() if copy != sha256}


def _is_reviewed(run: Run) -> bool:
    return any(signature.role == "reviewer" for signature in run.signatures)


def _may_sign_again(run: Run, last: Signature) -> bool:
    """Given a person's last signature: the run changed or was returned to them, or they reviewed further."""
    unsigned = (act for act in run.acts if act.signatures == len(run.signatures) and not act.undoes)
    return (
        any(act.number > last.length for act in run.addenda)
        or any(name_key(act.by) == name_key(last.by) and not act.undone for act in unsigned)
        or (run.second_review.returned is not None and not is_second_reviewer(run, last.by))
    )


def _extent(run: Run) -> list[int]:
    return [run.last_change, len(run.signatures), len(run.erasures)]
