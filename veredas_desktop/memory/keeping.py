"""The write policy: a model may only propose, and whatever is saved carries a person's name."""

import datetime
import secrets
from collections.abc import Iterable, Sequence

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import LONGEST_NOTE, Note, NoteDraft, NoteStatus, Proposal
from veredas_desktop.memory.likeness import are_similar, ranked
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words, one_line

_LIFE = datetime.timedelta(days=365)
_LONGEST_LABEL = 300
_SIMILAR_SHOWN = 5


def default_expiry() -> datetime.date:
    return datetime.date.today() + _LIFE


def _find(store: Store, note_id: str) -> Note:
    if note := next((note for note in store.notes.all() if note.id == note_id), None):
        return note
    raise VeredasError("notes.no_such_note", id=one_line(note_id))


def similar(store: Store, text: str, site: str | None) -> list[Note]:
    """Of those that could meet it in a prompt, or could again if they were renewed."""
    site = _site_named(store, site)
    near = [
        note
        for note in store.notes.all()
        if not note.superseded_by
        and (None in (site, note.site) or site == note.site)
        and are_similar(text, note.text)
    ]
    return ranked(near, text)[:_SIMILAR_SHOWN]


def save(store: Store, draft: NoteDraft, *, over: str | None = None, supersedes: Iterable[str] = ()) -> Note:
    """`over` is the note that this edits, or the proposal that it accepts."""
    with store.transaction():
        note = _checked(store, draft)
        if proposal := next((each for each in store.notes.proposals() if each.id == over), None):
            note = note.model_copy(update={"proposed_by": proposal.model, "doc": note.doc or proposal.doc})
            store.notes.delete(proposal.id)
        elif over is not None:
            old = _find(store, over)
            kept = old.model_dump(include={"id", "proposed_by", "superseded_by"})
            # Its document may have left the folder, and can still be erased.
            same_source = old.source == note.source
            note = note.model_copy(update={**kept, "doc": note.doc or (old.doc if same_source else None)})
        store.notes.put(note)
        for older in supersedes:
            supersede(store, older, note.id)
    return note


def supersede(store: Store, old_id: str, new_id: str) -> Note:
    """Returns the old note. It stays on the list, and deleting the new one does not bring it back."""
    with store.transaction():
        old, new = _find(store, old_id), _find(store, new_id)
        if old.id == new.id or new.status() is not NoteStatus.CURRENT:
            raise VeredasError("notes.cannot_supersede")
        if new.site not in (None, old.site):
            raise VeredasError("notes.narrower_scope", site=new.site or "")
        store.notes.put(old := old.model_copy(update={"superseded_by": new.id}))
    return old


def delete(store: Store, item_id: str) -> None:
    if not store.notes.delete(one_line(item_id)):
        raise VeredasError("notes.no_such_note", id=one_line(item_id))


def cautions(store: Store, note: Note) -> list[Message]:
    """Why a note that was saved will reach no prompt."""
    unknown = note.site is not None and note.site not in _sites(store)
    return [
        *([message(f"notes.is_{note.status()}")] if note.status() is not NoteStatus.CURRENT else []),
        *([message("notes.unknown_site", site=note.site or "")] if unknown else []),
    ]


def propose(store: Store, text: str, source: Covered, model: str, run: str) -> Proposal | None:
    """It is for the site of the document that it comes from. None if those words are already there."""
    proposal = Proposal(
        id=_new_id("p"),
        text=_text(text),
        source=source.path,
        site=source.site,
        date=datetime.date.today(),
        doc=source.doc,
        model=model,
        run=run,
    )
    with store.transaction():
        current = (note for note in store.notes.all() if note.status() is NoteStatus.CURRENT)
        known: Sequence[Note | Proposal] = [*current, *store.notes.proposals()]
        if any(
            each.site in (None, source.site) and each.text.casefold() == proposal.text.casefold()
            for each in known
        ):
            return None
        store.notes.put(proposal)
    return proposal


def _checked(store: Store, draft: NoteDraft) -> Note:
    text, by, source = _text(draft.text), one_line(draft.by), one_line(draft.source)
    if not folded_words(by):
        raise VeredasError("notes.no_author")
    document = store.documents.find(source)
    if max(len(by), len(draft.site or ""), 0 if document else len(source)) > _LONGEST_LABEL:
        raise VeredasError("notes.label_too_long", most=_LONGEST_LABEL)
    return Note(
        id=_new_id("n"),
        text=text,
        by=by,
        source=document.path if document else source,
        site=_site_named(store, draft.site),
        date=datetime.date.today(),
        expires=draft.expires or default_expiry(),
        doc=document.id if document else None,
    )


def _text(given: str) -> str:
    if not folded_words(text := one_line(given)):
        raise VeredasError("notes.no_text")
    if len(text) > LONGEST_NOTE:
        raise VeredasError("notes.too_long", chars=len(text), most=LONGEST_NOTE)
    return text


def _site_named(store: Store, name: str | None) -> str | None:
    """As the corpus spells it. A blank name is refused, since it must not widen a note to every site."""
    if name is None or name in (known := _sites(store)):
        return name
    if not one_line(name):
        raise VeredasError("notes.blank_site")
    alike = [site for site in known if folded_words(site) == folded_words(name)]
    return alike[0] if len(alike) == 1 else one_line(name)


def _sites(store: Store) -> set[str]:
    return {document.site for document in store.documents.all() if document.site}


def _new_id(initial: str) -> str:
    return f"{initial}{secrets.token_hex(6)}"
