"""Commands that decide, correct, note, add and undo."""

from enum import StrEnum
from typing import Annotated

import typer

from veredas_desktop.cli import reports, review_shapes, shapes
from veredas_desktop.cli.session import AsJson, By, Doc, RunId, emit, note, say, session_of
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Excerpt
from veredas_desktop.domain.pages import Box
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text
from veredas_desktop.i18n.wording import decision_text
from veredas_desktop.text.folding import one_line

commands = typer.Typer()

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
    if as_json:
        emit(review_shapes.decision(decision))
    else:
        say(decision_text(decision, session.words))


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
def undo(context: typer.Context, run_id: RunId, by: By, as_json: AsJson = False) -> None:
    """Take back this person's latest decision, note, added finding or check."""
    session = session_of(context)
    with session.workspace() as workspace:
        undone = workspace.review.undo(run_id, by=by)
        run = workspace.run(run_id)
    tell_if_addendum(run, session.words)
    undoing = next(act for act in run.acts if act.undoes and act.undoes.number == undone.number)
    if as_json:
        emit(review_shapes.act(undoing, session.words))
    else:
        say(act_text(undoing, session.words))


def tell_if_addendum(run: Run, words: Language) -> None:
    if run.signatures:
        note(words("reviewed.is_addendum"))


def _print_finding(run: Run, finding_id: str, words: Language, as_json: bool) -> None:
    tell_if_addendum(run, words)
    finding = next(finding for finding in run.findings if finding.id == finding_id)
    if as_json:
        emit(shapes.finding(finding, words))
    else:
        say(*reports.finding_lines(finding, words))
