"""`workspace.notes`: long-term notes, and the proposals that wait for a person."""

from collections.abc import Iterable

from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.notes import Note, NoteDraft, Proposal
from veredas_desktop.domain.plans import Offer
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.memory import notes
from veredas_desktop.pipeline.proposing import Proposing
from veredas_desktop.workspace.group import Group


class Notes(Group):
    def all(self) -> list[Note]:
        """Every one, oldest first, even if it has expired or been superseded."""
        return self._store.notes.all()

    def proposals(self) -> list[Proposal]:
        return self._store.notes.proposals()

    def similar(self, text: str, site: str | None = None) -> list[Note]:
        return notes.similar(self._store, text, site)

    def save(self, draft: NoteDraft, *, over: str | None = None, supersedes: Iterable[str] = ()) -> Note:
        """`over` is the id of the note that this edits, or of the proposal that it accepts."""
        return notes.save(self._store, draft, over=over, supersedes=supersedes)

    def supersede(self, old_id: str, new_id: str) -> Note:
        return notes.supersede(self._store, old_id, new_id)

    def delete(self, note_or_proposal_id: str) -> None:
        notes.delete(self._store, note_or_proposal_id)

    def cautions(self, note: Note) -> list[Message]:
        return notes.cautions(self._store, note)

    def proposing_offer(self, run_id: str) -> Offer:
        return Proposing(self._reader(), self._workspace.run(run_id)).call.offer()

    def propose(
        self, run_id: str, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> list[Proposal]:
        """From what the run cited, with a single call to the reader."""
        proposing = Proposing(self._reader(), self._workspace.run(run_id))
        reply = proposing.call.make(self._store, on_progress, cancel or CancelToken())
        return proposing.keep(self._store, reply)
