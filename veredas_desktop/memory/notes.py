"""Saves, supersedes and ranks notes. A model may only propose one; a saved note carries a person's name."""

import datetime
import math
import re
import secrets
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import LONGEST_NOTE, Note, NoteDraft, NoteStatus, Proposal, default_expiry
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.text.folding import fold, folded_words, one_line
from veredas_desktop.text.stems import stem

# "PM-01", "PM 1" and "pm01" are one name.
_NAME = re.compile(r"\b([^\W\d_]{1,12})[ -]?0*(\d{1,6})\b")
_SIMILAR_SHARE = 0.5


@cache
def _common_words() -> frozenset[str]:
    lists = tomllib.loads(resource("vocabulary", "questions.toml").read_text("utf-8"))["common"]
    return frozenset(folded_words(" ".join(lists.values())))


def _names(text: str) -> set[str]:
    return {f"{word} {number}" for word, number in _NAME.findall(fold(text)) if word not in _common_words()}


@lru_cache(maxsize=20_000)
def _terms(text: str) -> frozenset[str]:
    words = (word for word in folded_words(text) if word not in _common_words())
    return frozenset(map(stem, words)) | _names(text)


def relevance(notes: Sequence[Note], words: str) -> dict[str, float]:
    """By id. A shared term counts for more the fewer notes have it; 0 means that none is shared."""
    wanted = _terms(words)
    shared = {note.id: _terms(note.text) & wanted for note in notes}
    holders = Counter(term for terms in shared.values() for term in terms)
    return {
        key: math.fsum(math.log(1 + len(notes) / holders[term]) for term in terms)
        for key, terms in shared.items()
    }


def ranked(notes: Sequence[Note], words: str) -> list[Note]:
    """The most relevant first and, among equals, the newest."""
    scores = relevance(notes, words)
    return sorted(notes, key=lambda note: (scores[note.id], note.date))[::-1]


def are_similar(one: str, other: str) -> bool:
    """They name the same thing, such as a well, or share half the terms of the shorter."""
    ours, theirs = _terms(one), _terms(other)
    shared = len(ours & theirs)
    enough = shared > 0 and shared >= _SIMILAR_SHARE * min(len(ours), len(theirs))
    return enough or bool(_names(one) & _names(other)) or fold(one) == fold(other)


_LONGEST_LABEL = 300
_SIMILAR_SHOWN = 5


def _find(store: Store, note_id: str) -> Note:
    if note := next((note for note in store.notes.all() if note.id == note_id), None):
        return note
    raise VeredasError("notes.no_such_note", id=one_line(note_id))


def similar(store: Store, text: str, site: str | None) -> list[Note]:
    """The notes most like `text`, among those of the same site or of all sites. Expired ones count too."""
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
    """Records a model's proposal for its source's site. Returns None if that text is already there."""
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
    """The site's name as the corpus spells it. A blank is refused: it would mean every site."""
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
