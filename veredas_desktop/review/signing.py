"""Sign-off by name. A signature is a journal record that fixes all that the run held at that moment."""

from datetime import UTC, datetime

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Signed
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.domain.signatures import Signature
from veredas_desktop.domain.text import fold, storable
from veredas_desktop.review.decisions import person
from veredas_desktop.review.verification import chain_problems
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json

MANIFEST_VERSION = 1


def obstacle_to_signing(run: Run) -> Message | None:
    if run.status is RunStatus.RUNNING:
        return message("signing.still_running")
    if run.undecided:
        return message("signing.undecided", count=run.undecided)
    if len(run.signatures) >= 2:
        return message("signing.fully_signed")
    return None


def grounds_for_reservation(run: Run) -> list[Message]:
    """What a signer must acknowledge in writing."""
    grounds = []
    if run.status is not RunStatus.COMPLETE:
        grounds.append(message("signing.incomplete"))
    if unreadable := run.coverage.unreadable:
        grounds.append(message("signing.unreadable", count=len(unreadable)))
    confirmed = [f for f in run.findings if f.decision and f.decision.verdict == "confirm"]
    if unsupported := [f for f in confirmed if not f.located]:
        grounds.append(message("signing.unsupported", count=len(unsupported)))
    if run.unsupported:
        grounds.append(message("answer.unsupported"))
    return grounds


def sign(store: Store, run_id: str, by: str, reservation: str | None) -> Signature:
    by = person(by)
    reservation = storable(reservation or "").strip() or None
    with store.transaction():
        run = load_run(store, run_id)
        if obstacle := obstacle_to_signing(run):
            raise VeredasError("error.cannot_sign", cause=obstacle)
        if any(fold(signature.by) == fold(by) for signature in run.signatures):
            raise VeredasError("error.same_signer", by=by)
        if (grounds := grounds_for_reservation(run)) and not reservation:
            raise VeredasError("error.reservation_needed", cause=grounds[0])
        if problems := chain_problems(store, run_id):
            raise VeredasError("error.cannot_sign", cause=problems[0])
        head = store.journal.head(run_id)
        assert head is not None
        at = datetime.now(UTC)
        role = "reviewer" if run.signatures else "preparer"
        # The head's hash covers every earlier record, and each of those covers its content.
        manifest = {
            "version": MANIFEST_VERSION,
            "run": run_id,
            "length": head.position,
            "head": head.hash,
            "by": by,
            "role": role,
            "at": at.isoformat(),
            "reservation": reservation,
        }
        stored = store.blobs.put(canonical_json(manifest))
        signature = Signature(by=by, role=role, at=at, reservation=reservation, manifest=stored)
        store.journal.append_and_anchor(run_id, Signed(signature=signature))
    return signature
