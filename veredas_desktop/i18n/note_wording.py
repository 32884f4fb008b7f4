"""How a saved or proposed note is described: its scope, its source and who saved it."""

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import Note, Proposal
from veredas_desktop.i18n.language import Language


def scope_of(item: Note | Proposal, words: Language) -> str:
    return item.site or words("notes.every_site")


def source_of(item: Note | Proposal, words: Language) -> str:
    return words.format_field(_source(item), "")


def attribution(note: Note) -> Message:
    return message(
        "notes.attributed",
        text=note.text,
        by=note.by,
        date=Language().day(note.date),
        scope=note.site or message("notes.every_site"),
        source=_source(note),
    )


def _source(item: Note | Proposal) -> str | Message:
    source: str | Message = item.source or message("notes.own_word")
    model = item.proposed_by if isinstance(item, Note) else item.model
    return message("notes.proposed", source=source, model=model) if model else source
