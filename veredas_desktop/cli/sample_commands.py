"""Commands that look for what a run missed."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import review_shapes, shapes
from veredas_desktop.cli.decision_commands import tell_if_addendum
from veredas_desktop.cli.session import AsJson, By, Doc, RunId, emit, say, session_of, table
from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.review import DEFAULT_CONFIDENCE, DEFAULT_SIZE, Sample
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import sample_lines, sampled_text

if TYPE_CHECKING:
    from veredas_desktop.domain.review import PageFate

commands = typer.Typer()
samples = typer.Typer(
    help="Check a random sample of the documents that gave no finding.", no_args_is_help=True
)
commands.add_typer(samples, name="sample")


class Seen(StrEnum):
    CLEAN = "clean"
    MISSED = "missed"


@commands.command()
def coverage(
    context: typer.Context,
    run_id: RunId,
    outcome: Annotated[Outcome | None, typer.Option(help="Only the documents with this outcome.")] = None,
    doc: Annotated[
        str | None, typer.Option("--document", metavar="DOC", help="List its pages instead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List what became of each document in a run."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        if doc is not None:
            _print_pages(workspace.review.page_fates(run_id, doc), words, as_json)
            return
        covered = workspace.run(run_id).coverage
    entries = covered.having(outcome) if outcome else covered.documents
    if as_json:
        emit([{**shapes.covered(e, words), "site": e.site, "outcome": e.outcome} for e in entries])
        return
    table(
        [words(f"column.{name}") for name in ("id", "status", "document", "reason")],
        (
            (e.doc, words(f"outcome.{e.outcome}"), e.path, words.say(e.reason) if e.reason else "")
            for e in entries
        ),
    )


@samples.command()
def draw(
    context: typer.Context,
    run_id: RunId,
    by: By,
    size: Annotated[int, typer.Option(metavar="N", help="How many documents.")] = DEFAULT_SIZE,
    seed: Annotated[str | None, typer.Option(metavar="TEXT", help="Random by default.")] = None,
    confidence: Annotated[int, typer.Option(metavar="PERCENT")] = DEFAULT_CONFIDENCE,
    as_json: AsJson = False,
) -> None:
    """Draw a sample. It is recorded with its seed, and cannot be taken back."""
    session = session_of(context)
    with session.workspace() as workspace:
        sample = workspace.review.draw_sample(run_id, by=by, size=size, seed=seed, confidence=confidence)
        tell_if_addendum(workspace.run(run_id), session.words)
    if as_json:
        emit(review_shapes.sample(sample))
    else:
        _print(sample, session.words)


@samples.command()
def check(
    context: typer.Context,
    run_id: RunId,
    doc: Doc,
    seen: Seen,
    by: By,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Needed for a miss.")] = None,
    number: Annotated[
        int | None, typer.Option("--sample", metavar="N", help="By default the latest.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Record whether a sampled document holds something that the run missed."""
    session = session_of(context)
    with session.workspace() as workspace:
        sample = workspace.review.check_sample(
            run_id, doc, missed=seen is Seen.MISSED, by=by, note=note, sample=number
        )
        tell_if_addendum(workspace.run(run_id), session.words)
    if as_json:
        emit(review_shapes.sample(sample))
    else:
        say(*sample_lines(sample, session.words)[1:])


@samples.command()
def show(context: typer.Context, run_id: RunId, as_json: AsJson = False) -> None:
    """Print a run's samples, with their bounds."""
    session = session_of(context)
    with session.workspace() as workspace:
        drawn = workspace.run(run_id).samples
    if as_json:
        emit([review_shapes.sample(sample) for sample in drawn])
        return
    for sample in drawn:
        _print(sample, session.words)
    if not drawn:
        say(session.words("sample.none"))


def _print_pages(pages: "list[PageFate]", words: Language, as_json: bool) -> None:
    if as_json:
        emit([asdict(page) for page in pages])
    else:
        headings = [words(code) for code in ("column.page", "covering.fate", "review.findings")]
        table(headings, ((page.number, words(f"page_fate.{page.fate}"), page.findings) for page in pages))


def _print(sample: Sample, words: Language) -> None:
    say(*sample_lines(sample, words))
    table(
        [words(f"column.{name}") for name in ("id", "status", "document")],
        ((item.doc, sampled_text(item, words), item.path) for item in sample.items),
    )
