"""Commands for long-term notes."""

import sys
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from veredas_desktop.cli.session import (
    AsJson,
    By,
    RunId,
    Yes,
    accept,
    date_argument,
    emit,
    note,
    output,
    say,
    session_of,
    table,
)
from veredas_desktop.cli.shapes import Json
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.notes import Note, NoteDraft, Proposal
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.note_wording import attribution, scope_of, source_of
from veredas_desktop.i18n.wording import offer_text
from veredas_desktop.text.folding import storable

if TYPE_CHECKING:
    from veredas_desktop.workspace import Workspace

commands = typer.Typer(help="Notes")
memory = typer.Typer(
    help="Notes that go with later questions. They are never evidence.", no_args_is_help=True
)
commands.add_typer(memory, name="memory")

T = TypeVar("T", Note, Proposal)
Id = Annotated[str, typer.Argument(metavar="ID")]
Text = Annotated[str | None, typer.Option("--text", metavar="TEXT", help="Other words for it.")]
Site = Annotated[str | None, typer.Option(metavar="NAME", help="Only for this site.")]
AllSites = Annotated[bool, typer.Option("--all-sites", help="For every site.")]
Source = Annotated[str | None, typer.Option(metavar="TEXT|DOC", help="Where the fact comes from.")]
Expires = Annotated[str | None, typer.Option(metavar="DATE", help="Its last day; a new note lasts a year.")]
Supersedes = Annotated[list[str] | None, typer.Option(metavar="ID", help="Retire this note; repeatable.")]


@memory.command()
def add(
    context: typer.Context,
    text: str,
    by: By,
    site: Site = None,
    source: Source = None,
    expires: Expires = None,
    supersedes: Supersedes = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask about similar notes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save a note, for every site unless one is named. Similar notes are shown first."""
    session = session_of(context)
    with session.workspace() as workspace:
        draft = _draft(None, by, text, site, False, source, expires)
        _save(workspace, session.words, draft, None, supersedes, as_json, ask=not yes)


@memory.command()
def edit(
    context: typer.Context,
    note_id: Id,
    by: By,
    text: Text = None,
    site: Site = None,
    all_sites: AllSites = False,
    source: Source = None,
    expires: Expires = None,
    supersedes: Supersedes = None,
    as_json: AsJson = False,
) -> None:
    """Change or renew a note. You become its author, and today its date."""
    session = session_of(context)
    with session.workspace() as workspace:
        old = _one_of(workspace.notes.all(), note_id, "notes.no_such_note")
        draft = _draft(old, by, text, site, all_sites, source, expires)
        _save(workspace, session.words, draft, old.id, supersedes, as_json, ask=False)


@memory.command("accept")
def accept_proposal(
    context: typer.Context,
    proposal_id: Id,
    by: By,
    text: Text = None,
    site: Site = None,
    all_sites: AllSites = False,
    expires: Expires = None,
    supersedes: Supersedes = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask about similar notes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save a model's proposal as a note of yours."""
    session = session_of(context)
    with session.workspace() as workspace:
        proposal = _one_of(workspace.notes.proposals(), proposal_id, "notes.no_such_proposal")
        draft = _draft(proposal, by, text, site, all_sites, None, expires)
        _save(workspace, session.words, draft, proposal.id, supersedes, as_json, ask=not yes)


@memory.command("list")
def list_notes(context: typer.Context, as_json: AsJson = False) -> None:
    """List every note, even those that have expired or been superseded."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_notes(workspace.notes.all(), session.words, as_json)
        if waiting := len(workspace.notes.proposals()):
            note(session.words("notes.waiting", count=waiting))


@memory.command()
def similar(context: typer.Context, text: str, site: Site = None, as_json: AsJson = False) -> None:
    """List the notes that resemble a text, and save nothing."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_notes(workspace.notes.similar(storable(text), site), session.words, as_json)


@memory.command()
def supersede(context: typer.Context, old: str, new: str, as_json: AsJson = False) -> None:
    """Retire the note OLD in favour of the note NEW."""
    session = session_of(context)
    with session.workspace() as workspace:
        retired = workspace.notes.supersede(old, new)
    output(as_json, _shape(retired), session.words("notes.retired", id=retired.id))


@memory.command()
def delete(context: typer.Context, note_id: Id, as_json: AsJson = False) -> None:
    """Delete a note, or dismiss a proposal."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.notes.delete(note_id)
    output(as_json, {"deleted": note_id}, session.words("notes.deleted"))


@memory.command()
def proposals(context: typer.Context, as_json: AsJson = False) -> None:
    """List what models have proposed. None of it reaches a prompt until it is accepted."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_proposals(workspace.notes.proposals(), session.words, as_json)


@memory.command()
def propose(context: typer.Context, run_id: RunId, yes: Yes = False, as_json: AsJson = False) -> None:
    """Have the reader propose notes from what a run cited, in one call whose cost is shown first."""
    session = session_of(context)
    with session.workspace() as workspace:
        note(offer_text(workspace.notes.proposing_offer(run_id), session.words))
        accept(session, yes)
        with session.long_work() as (on_progress, cancel):
            made = workspace.notes.propose(run_id, on_progress=on_progress, cancel=cancel)
    _print_proposals(made, session.words, as_json)


def _one_of(items: Sequence[T], wanted: str, error: str) -> T:
    if found := next((item for item in items if item.id == wanted), None):
        return found
    raise VeredasError(error, id=storable(wanted))


def _draft(
    old: Note | Proposal | None,
    by: str,
    text: str | None,
    site: str | None,
    all_sites: bool,
    source: str | None,
    expires: str | None,
) -> NoteDraft:
    """What is not given stays as it was."""
    if all_sites and site is not None:
        raise VeredasError("error.options_conflict", one="--all-sites", other="--site")
    given = {"by": by, "text": text, "site": site, "source": source}
    values = old.model_dump(include=set(NoteDraft.model_fields)) if old else {}
    values |= {name: storable(value) for name, value in given.items() if value is not None}
    values |= {"site": None} if all_sites else {}
    values |= {"expires": _last_day(expires)} if expires is not None else {}
    return NoteDraft.model_validate(values)


def _last_day(text: str) -> date:
    """A year that no document would bear, such as 9999, is how people write "never"."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        return date_argument(text)


def _save(
    workspace: "Workspace",
    words: Language,
    draft: NoteDraft,
    over: str | None,
    supersedes: list[str] | None,
    as_json: bool,
    *,
    ask: bool,
) -> None:
    """Only a person at a terminal is asked: a script must not hang, nor retire a note unawares."""
    retiring = list(supersedes or ())
    alike = [older for older in workspace.notes.similar(draft.text, draft.site) if older.id != over]
    asking = ask and not retiring and sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    for older in alike:
        note(words("notes.resembles", id=older.id, note=attribution(older)))
        if asking and draft.site in (None, older.site) and _wants_to_supersede(words):
            retiring.append(older.id)
    saved = workspace.notes.save(draft, over=over, supersedes=retiring)
    note(*map(words.say, workspace.notes.cautions(saved)))
    if as_json:
        emit({**_shape(saved), "similar": [older.id for older in alike], "supersedes": retiring})
    else:
        say(words("notes.saved", id=saved.id, expires=words.day(saved.expires)))
        say(*(words("notes.retired", id=older) for older in retiring))


def _wants_to_supersede(words: Language) -> bool:
    print(words("notes.ask_supersede"), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "s", "sim")


def _shape(item: Note) -> Json:
    return {**item.model_dump(mode="json"), "status": item.status()}


def _print_notes(notes: Sequence[Note], words: Language, as_json: bool) -> None:
    if as_json:
        emit(list(map(_shape, notes)))
        return
    table(
        [
            words(f"notes.{name}")
            for name in ("id", "status", "text", "scope", "by", "source", "date", "expires")
        ],
        (
            [
                *(item.id, words(f"notes.status_{item.status()}"), item.text, scope_of(item, words), item.by),
                *(source_of(item, words), words.day(item.date), words.day(item.expires)),
            ]
            for item in notes
        ),
    )


def _print_proposals(items: Sequence[Proposal], words: Language, as_json: bool) -> None:
    if as_json:
        emit([item.model_dump(mode="json") for item in items])
        return
    table(
        [words(f"notes.{name}") for name in ("id", "text", "scope", "source", "date")],
        ([i.id, i.text, scope_of(i, words), source_of(i, words), words.day(i.date)] for i in items),
    )
