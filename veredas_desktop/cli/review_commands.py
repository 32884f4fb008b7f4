"""Commands that decide and correct findings, and that look for what a run missed."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import reports, shapes
from veredas_desktop.cli.session import AsJson, By, Doc, RunId, emit, note, output, say, session_of, table
from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Excerpt
from veredas_desktop.domain.pages import Box
from veredas_desktop.domain.review import DEFAULT_CONFIDENCE, DEFAULT_SIZE, Sample
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import (
    act_text,
    conclusion_lines,
    rest_sample_lines,
    sample_lines,
    sampled_text,
)
from veredas_desktop.i18n.wording import decision_text
from veredas_desktop.text.folding import one_line

commands = typer.Typer(help="Reviewing")

FindingId = Annotated[str, typer.Argument(metavar="FINDING", help="A finding's id, as `show` prints it.")]
State = Annotated[
    str | None, typer.Option("--state", metavar="STATE", help="Such as overdue, met or violates.")
]


class Verdict(StrEnum):
    CONFIRM = "confirm"
    REJECT = "reject"


@commands.command()
def decide(
    context: typer.Context,
    run_id: RunId,
    finding: FindingId,
    verdict: Verdict,
    by: By,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Needed for a rejection.")] = None,
    as_json: AsJson = False,
) -> None:
    """Confirm or reject a finding."""
    session = session_of(context)
    with session.workspace() as workspace:
        confirmed = verdict is Verdict.CONFIRM
        decision = workspace.decide(
            run_id, finding, "confirm" if confirmed else "reject", by=by, reason=reason
        )
        tell_if_addendum(workspace.run(run_id), session.words)
    output(as_json, shapes.decision(decision), decision_text(decision, session.words))


@commands.command()
def amend(
    context: typer.Context,
    run_id: RunId,
    finding: FindingId,
    by: By,
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD=TEXT", help="A field's right value.")
    ] = None,
    state: State = None,
    statement: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    as_json: AsJson = False,
) -> None:
    """Correct a finding's values, state or statement, and confirm it. The original is kept."""
    if bad := next((value for value in values or () if "=" not in value), None):
        raise VeredasError("refused.bad_setting", text=one_line(bad))
    fields = {
        name.strip(): text for name, _, text in (value.partition("=") for value in values or () if value)
    }
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.review.correct_finding(
            run_id, finding, by=by, fields=fields, state=state, statement=statement, reason=reason
        )
        _print_finding(workspace.run(run_id), finding, session.words, as_json)


@commands.command("note")
def write_note(
    context: typer.Context, run_id: RunId, finding: FindingId, text: str, by: By, as_json: AsJson = False
) -> None:
    """Write a note on a finding."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.review.note(run_id, finding, text, by=by)
        _print_finding(workspace.run(run_id), finding, session.words, as_json)


@commands.command("add-finding")
def add_finding(
    context: typer.Context,
    run_id: RunId,
    doc: Doc,
    statement: str,
    by: By,
    quotes: Annotated[
        list[str] | None, typer.Option("--quote", metavar="TEXT", help="Words of the document to cite.")
    ] = None,
    page: Annotated[int | None, typer.Option(metavar="N", help="The box's page, or the quote's.")] = None,
    box: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(metavar="X0 Y0 X1 Y1", help="A part of the page, in fractions from its top left."),
    ] = None,
    value: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    state: State = None,
    as_json: AsJson = False,
) -> None:
    """Add a finding that the run missed."""
    excerpts = [Excerpt(doc, page, quote=quote) for quote in quotes or ()]
    excerpts += [Excerpt(doc, page, box=Box(*box))] if box else []
    session = session_of(context)
    with session.workspace() as workspace:
        added = workspace.review.add_finding(run_id, excerpts, statement, by=by, state=state, value=value)
        _print_finding(workspace.run(run_id), added.id, session.words, as_json)


@commands.command()
def conclude(context: typer.Context, run_id: RunId, text: str, by: By, as_json: AsJson = False) -> None:
    """Write the reviewer's conclusion, which the papers open with. An empty text withdraws it."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.review.conclude(run_id, text, by=by)
        run = workspace.run(run_id)
    tell_if_addendum(run, session.words)
    lines = conclusion_lines(run, session.words) or [session.words("act.withdraw_conclusion")]
    output(as_json, shapes.conclusion(run), *lines)


@commands.command()
def undo(context: typer.Context, run_id: RunId, by: By, as_json: AsJson = False) -> None:
    """Take back this person's latest decision, note, conclusion, added finding or check."""
    session = session_of(context)
    with session.workspace() as workspace:
        undone = workspace.review.undo(run_id, by=by)
        run = workspace.run(run_id)
    tell_if_addendum(run, session.words)
    undoing = next(act for act in run.acts if act.undoes and act.undoes.number == undone.number)
    output(as_json, shapes.act(undoing, session.words), act_text(undoing, session.words))


def tell_if_addendum(run: Run, words: Language) -> None:
    if run.signatures and not (run.acts and run.acts[-1].is_second_review):
        note(words("reviewed.is_addendum"))


def _print_finding(run: Run, finding_id: str, words: Language, as_json: bool) -> None:
    tell_if_addendum(run, words)
    finding = next(finding for finding in run.findings if finding.id == finding_id)
    output(as_json, shapes.finding(finding, words), *reports.finding_lines(finding, words))


if TYPE_CHECKING:
    from veredas_desktop.domain.review import PageFate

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
        emit(shapes.sample(sample))
    else:
        _print_sample(sample, session.words)


@samples.command()
def check(
    context: typer.Context,
    run_id: RunId,
    doc: Doc,
    seen: Seen,
    by: By,
    remark: Annotated[str | None, typer.Option("--note", metavar="TEXT", help="Needed for a miss.")] = None,
    number: Annotated[
        int | None, typer.Option("--sample", metavar="N", help="By default the latest.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Record whether a sampled document holds something that the run missed."""
    session = session_of(context)
    with session.workspace() as workspace:
        sample = workspace.review.check_sample(
            run_id, doc, missed=seen is Seen.MISSED, by=by, note=remark, sample=number
        )
        tell_if_addendum(workspace.run(run_id), session.words)
    output(as_json, shapes.sample(sample), *sample_lines(sample, session.words)[1:])


@samples.command()
def rest(
    context: typer.Context,
    run_id: RunId,
    by: By,
    size: Annotated[int, typer.Option(metavar="N", help="How many findings.")] = DEFAULT_SIZE,
    seed: Annotated[str | None, typer.Option(metavar="TEXT", help="Random by default.")] = None,
    confidence: Annotated[int, typer.Option(metavar="PERCENT")] = DEFAULT_CONFIDENCE,
    without_verdict: Annotated[
        bool, typer.Option("--without-verdict", help="Also results with no limit, or not measured.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Draw a sample of the undecided results that comply and have no flag, to decide one by one."""
    session = session_of(context)
    with session.workspace() as workspace:
        sample = workspace.review.sample_rest(
            run_id, by=by, size=size, seed=seed, confidence=confidence, without_verdict=without_verdict
        )
        run = workspace.run(run_id)
        tell_if_addendum(run, session.words)
    drawn = (f"{each.id}  {each.statement}" for each in run.findings if each.id in sample.drawn)
    output(as_json, shapes.rest_sample(sample), *rest_sample_lines(sample, session.words), *drawn)


@samples.command()
def accept(context: typer.Context, run_id: RunId, by: By, as_json: AsJson = False) -> None:
    """Accept the results that `sample rest` drew from, once every one drawn is confirmed."""
    session = session_of(context)
    with session.workspace() as workspace:
        sample = workspace.review.accept_rest(run_id, by=by)
        tell_if_addendum(workspace.run(run_id), session.words)
    output(as_json, shapes.rest_sample(sample), *rest_sample_lines(sample, session.words))


@samples.command("show")
def show_samples(context: typer.Context, run_id: RunId, as_json: AsJson = False) -> None:
    """Print a run's samples, with their bounds."""
    session = session_of(context)
    with session.workspace() as workspace:
        drawn = workspace.run(run_id).samples
    if as_json:
        emit([shapes.sample(sample) for sample in drawn])
        return
    for sample in drawn:
        _print_sample(sample, session.words)
    if not drawn:
        say(session.words("sample.none"))


def _print_pages(pages: "list[PageFate]", words: Language, as_json: bool) -> None:
    if as_json:
        emit([asdict(page) for page in pages])
    else:
        headings = [words(code) for code in ("column.page", "covering.fate", "review.findings")]
        table(headings, ((page.number, words(f"page_fate.{page.fate}"), page.findings) for page in pages))


def _print_sample(sample: Sample, words: Language) -> None:
    say(*sample_lines(sample, words))
    table(
        [words(f"column.{name}") for name in ("id", "status", "document")],
        ((item.doc, sampled_text(item, words), item.path) for item in sample.items),
    )
