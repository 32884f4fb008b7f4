"""Commands that sign, verify and hand over."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import erasure_commands, key_commands, shapes
from veredas_desktop.cli.session import AsJson, By, RunId, emit, note, say, session_of
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.i18n.language import Language
from veredas_desktop.text.folding import one_line

if TYPE_CHECKING:
    from veredas_desktop.domain.custody import Verification

commands = typer.Typer()
commands.add_typer(key_commands.commands, name="reviewer")
commands.add_typer(erasure_commands.commands)


@commands.command()
def sign(
    context: typer.Context,
    run_id: RunId,
    by: By,
    reservation: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Needed if anything in scope went unread.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Sign a run off with your key, once every finding is decided, or sign its addenda."""
    from veredas_desktop.custody.keys import signer_named
    from veredas_desktop.custody.signing import check_may_sign
    from veredas_desktop.i18n.custody_wording import signature_line

    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        run = workspace.run(run_id)
        check_may_sign(run, by, reservation)
        if signer_named(by) is None:
            raise VeredasError("key.none", by=one_line(by))
        if run.stale:
            note(words("run.stale"))
        typed = key_commands.passphrase(session)
        signature = workspace.sign(run, by=by, passphrase=typed, reservation=reservation)
    if as_json:
        emit(shapes.signature(signature))
    else:
        say(signature_line(signature, words), words("key.fingerprint_is", fingerprint=signature.fingerprint))


@commands.command()
def verify(
    context: typer.Context,
    dossier: Annotated[Path | None, typer.Argument(help="Check this dossier, and not the workspace.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check the signatures, and that no record, page or original was altered, removed or reordered."""
    from veredas_desktop.workspace.custody import verify_dossier

    session = session_of(context)
    words = session.words
    with session.long_work() as (on_progress, cancel):
        if dossier:
            folder = session.workspace_folder()
            result = verify_dossier(dossier, workspace=folder, on_progress=on_progress, cancel=cancel)
        else:
            with session.workspace() as workspace:
                result = workspace.verify(on_progress=on_progress, cancel=cancel)
    problems = list(map(words.say, result.problems))
    if as_json:
        emit({"ok": result.ok, "problems": problems, **_proven(result)})
    else:
        say(words("verifying.intact" if result.ok else "verifying.altered"), *problems)
        _say_proven(result, words)
    if not result.ok:
        raise typer.Exit(1)


@commands.command()
def export(
    context: typer.Context,
    run_id: RunId,
    file: Path,
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this site's extract, as .pdf or .xlsx.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a run to a file: .pdf (working paper), .xlsx, .zip (dossier) or .jsonl (trajectory)."""
    session = session_of(context)
    with session.workspace() as workspace, session.long_work() as (on_progress, cancel):
        workspace.export(
            run_id, file, site=site, language=session.words, on_progress=on_progress, cancel=cancel
        )
    if as_json:
        emit({"file": str(file)})
    else:
        say(str(file))


@commands.command("import")
def import_dossier(context: typer.Context, dossier: Path, as_json: AsJson = False) -> None:
    """Bring a run in from its dossier, or forward. The corpus does not change."""
    session = session_of(context)
    with session.workspace() as workspace, session.long_work() as (on_progress, cancel):
        arrival = workspace.import_dossier(dossier, on_progress=on_progress, cancel=cancel)
    if as_json:
        outcome = {"id": arrival.run, "outcome": arrival.outcome, "added": arrival.added}
        emit({**outcome, **_proven(arrival.verification)})
    else:
        say(session.words(f"dossier.{arrival.outcome}", run=arrival.run, count=arrival.added))
        _say_proven(arrival.verification, session.words)


def _proven(result: "Verification") -> dict[str, object]:
    return {
        "signers": list(map(asdict, result.signers)),
        "erased": [erasure.model_dump(mode="json") for erasure in result.erasures],
        "runs": list(map(asdict, result.runs)),
        **({"stale": True} if result.stale else {}),
    }


def _say_proven(result: "Verification", words: Language) -> None:
    from veredas_desktop.i18n.custody_wording import identity_line, run_lines

    if result.ok:
        say(*run_lines(result, words))
    say(*(identity_line(signer, words) for signer in result.signers))
    if not all(signer.known for signer in result.signers):
        say(words("key.compare"), words("key.trust_command"))
