"""Commands that load the corpus, look into it and correct it."""

import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from veredas_desktop.cli import shapes
from veredas_desktop.cli.session import (
    AsJson,
    By,
    Doc,
    Yes,
    accept,
    emit,
    note,
    output,
    say,
    session_of,
    table,
)
from veredas_desktop.domain.documents import Document, DocumentStatus
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.i18n.custody_wording import file_signature_line
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import index_notice, place_of, type_name

commands = typer.Typer(help="Documents")


@commands.command()
def ingest(
    context: typer.Context,
    folder: Path,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read on this Dask cluster, as tcp://HOST:8786.")
    ] = None,
    recheck: Annotated[
        bool,
        typer.Option(
            "--recheck", help="Also hash files whose size and times are unchanged, as Windows copies can be."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make the corpus match FOLDER, reading only what is new or changed."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace, session.long_work() as (on_progress, cancel):
        report = workspace.ingest(
            folder, scheduler=scheduler, recheck=recheck, on_progress=on_progress, cancel=cancel
        )
        statuses = Counter(document.status for document in workspace.documents())
    if troubled := report.documents - statuses[DocumentStatus.READ]:
        note(words("cli.not_all_read", count=troubled))
    if report.erased:
        note(words("erased.left_out", count=report.erased))
    output(as_json, asdict(report), words("corpus.loaded", **asdict(report)))


@commands.command()
def docs(context: typer.Context, as_json: AsJson = False) -> None:
    """List every document, with the reason for any that could not be read."""
    session = session_of(context)
    with session.workspace() as workspace:
        _warn_of_unfinished_load(workspace.corpus.files_not_loaded(), session.words)
        _print_documents(workspace.documents(), session.words, as_json)


@commands.command()
def text(context: typer.Context, doc: Doc, as_json: AsJson = False) -> None:
    """Print a document's lines, page by page."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        document, pages = workspace.corpus.document(doc), workspace.pages(doc)
    if document.reason:
        note(words.say(document.reason))
    if as_json:
        emit({"pages": [shapes.page(page) for page in pages]})
        return
    for page in pages:
        remarks = [words(f"origin.{page.origin}"), *(words(f"warning.{code}") for code in page.warnings)]
        say(f"── {words('citation.page', page=page.number)} · {' · '.join(remarks)}", page.text)


@commands.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(help='Words that a page must all hold; "…" makes a phrase.')],
    limit: Annotated[int, typer.Option(min=1, help="The most pages to list.")] = 200,
    ranked: Annotated[
        bool, typer.Option("--ranked", help="List the best pages for a question, even without all its words.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find pages, ignoring case, accents and plurals."""
    session = session_of(context)
    with session.workspace() as workspace:
        _warn_of_unfinished_load(workspace.corpus.files_not_loaded(), session.words)
        if ranked:
            found = workspace.index.search(" ".join(words), limit=limit)
            hits = list(found.hits)
            if caveat := found.caveat:
                note(session.words.say(caveat))
        else:
            hits = workspace.search(" ".join(words), limit=limit)
    if len(hits) >= limit and not ranked:
        note(session.words("cli.search_limit", limit=limit))
    if as_json:
        emit([{"doc": hit.doc, "path": hit.path, "page": hit.page, "snippet": hit.snippet} for hit in hits])
    else:
        lines = [f"{hit.path}:{hit.page}: {hit.snippet}" for hit in hits]
        say(*lines or [session.words("corpus.no_hits")])


@commands.command()
def index(
    context: typer.Context,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Only this site's documents.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Make the embeddings again, even those that exist.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Prepare search by meaning, for what is new or changed. It can be stopped, and goes on from there."""
    session = session_of(context)
    with session.workspace() as workspace:
        if notice := index_notice(workspace.index.status(site, afresh=again), session.words):
            note(notice)
            accept(session, yes)
        with session.long_work() as (on_progress, cancel):
            workspace.index.fetch_model(on_progress=on_progress, cancel=cancel)
            status = workspace.index.build(site, afresh=again, on_progress=on_progress, cancel=cancel)
    output(as_json, {"passages": status.passages}, session.words("index.built", passages=status.passages))


@commands.command(context_settings={"ignore_unknown_options": True})
def locate(
    context: typer.Context,
    doc: Doc,
    quote: str,
    page: Annotated[int | None, typer.Option(min=1, help="Prefer an occurrence on this page.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether, and where, QUOTE stands in a document."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        with session.long_work() as (on_progress, cancel):
            citation = workspace.locate(doc, quote, page=page, on_progress=on_progress, cancel=cancel)
        if reason := workspace.corpus.document(doc).reason:
            note(words.say(reason))
    if as_json:
        emit(shapes.citation(citation))
        return
    say(
        words(f"citation.{citation.status}") + (f" · {place_of(citation, words)}" if citation.located else "")
    )
    if citation.found_text:
        say(words("citation.page_says", text=citation.found_text))
    if citation.confidence is not None:
        say(words("citation.confidence", confidence=citation.confidence))
    say(*(words(f"warning.{code}") for code in citation.warnings))


@commands.command()
def correct(
    context: typer.Context,
    documents: Annotated[list[str], typer.Argument(metavar="DOC...")],
    site: str | None = None,
    kind: Annotated[str | None, typer.Option("--type")] = None,
    date: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Set the site, type or date of documents. An empty value clears it."""
    session = session_of(context)
    given = {"site": site, "type": kind, "date": date}
    fields = {name: value for name, value in given.items() if value is not None}
    if not fields:
        raise VeredasError("error.nothing_to_correct")
    with session.workspace() as workspace:
        workspace.corpus.correct(documents, fields)
        _print_documents(
            workspace.certificates.on([workspace.corpus.document(name) for name in documents]),
            session.words,
            as_json,
        )


@commands.command()
def manifest(context: typer.Context, file: Path, as_json: AsJson = False) -> None:
    """Take sites, types and dates from a sheet with one row per file."""
    session = session_of(context)
    with session.workspace() as workspace:
        count = workspace.corpus.apply_manifest(file)
    output(as_json, {"corrected": count}, session.words("corpus.corrected", count=count))


@commands.command()
def unlock(context: typer.Context, doc: Doc, as_json: AsJson = False) -> None:
    """Read a protected document. The password is asked for, or taken from VEREDAS_DOCUMENT_PASSWORD."""
    session = session_of(context)
    with session.workspace() as workspace:
        document = workspace.corpus.document(doc)
        password = os.environ.get("VEREDAS_DOCUMENT_PASSWORD") or typer.prompt(
            session.words("corpus.password"), hide_input=True, err=True
        )
        with session.long_work() as (on_progress, cancel):
            workspace.corpus.unlock(document.id, password, on_progress=on_progress, cancel=cancel)
        _print_documents(workspace.certificates.on([workspace.corpus.document(doc)]), session.words, as_json)


@commands.command()
def transcribe(
    context: typer.Context,
    doc: Doc,
    page: int,
    text: Annotated[str, typer.Argument(help="All that the page says.")],
    by: By,
    as_json: AsJson = False,
) -> None:
    """Type in, under your own name, a page that could not be read."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.corpus.transcribe(doc, page, text, by=by)
        _print_documents(workspace.certificates.on([workspace.corpus.document(doc)]), session.words, as_json)


@commands.command()
def common(
    context: typer.Context,
    site: Annotated[
        str | None, typer.Argument(metavar="[SITE]", help="With none, they are only listed.")
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Make it an ordinary site again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Mark a folder, such as one of regulations, as common to all sites."""
    session = session_of(context)
    with session.workspace() as workspace:
        if site is not None or off:
            workspace.corpus.set_common(site or "", not off)
        sites = workspace.corpus.common_sites()
    output(as_json, sites, session.words("common.listed", sites=", ".join(sites) or "—"))


@commands.command()
def split(
    context: typer.Context,
    doc: Doc,
    pages: Annotated[
        list[int] | None,
        typer.Argument(metavar="[PAGE...]", help="Pages of DOC on which a new document begins."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Split a PDF, or a part of one, into documents. With no PAGE, undo what was split or joined by hand."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_documents(workspace.corpus.split(doc, pages or ()), session.words, as_json)


@commands.command()
def join(context: typer.Context, doc: Doc, as_json: AsJson = False) -> None:
    """Join a part of a bundle to the one before it. Given the bundle itself, join all of its parts."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_documents(workspace.corpus.join(doc), session.words, as_json)


def _warn_of_unfinished_load(count: int, words: Language) -> None:
    if count:
        note(words("answer.files_not_loaded", count=count))


def _print_documents(documents: list[Document], words: Language, as_json: bool) -> None:
    if as_json:
        emit([shapes.document(document, words) for document in documents])
        return
    table(
        [words(f"column.{name}") for name in ("id", "document", "site", "type", "date", "status")],
        (
            (
                document.id,
                document.path,
                document.site or "",
                type_name(document.type, words),
                words.day(document.date) if document.date else "",
                words(f"status.{document.status}")
                + (f": {words.say(document.reason)}" if document.reason else "")
                + "".join(f"\n{file_signature_line(each, words)}" for each in document.signatures),
            )
            for document in documents
        ),
    )
