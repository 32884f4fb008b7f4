"""Commands for keys, signatures, exports, dossiers, erasure and backups."""

import getpass
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import certificate_options, shapes
from veredas_desktop.cli.session import AsJson, By, RunId, Session, emit, note, output, say, session_of
from veredas_desktop.domain.certificates import (
    TrustedRoot,
)
from veredas_desktop.domain.custody import SUFFIXES
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.review import person
from veredas_desktop.i18n.language import Language
from veredas_desktop.text.folding import one_line

if TYPE_CHECKING:
    from veredas_desktop.domain.custody import Verification

commands = typer.Typer(help="Signing, exports and erasure")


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
    from veredas_desktop.i18n.custody_wording import signature_line

    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        run = workspace.run(run_id)
        workspace.custody.check_may_sign(run, by, reservation)
        if workspace.custody.signer_named(by) is None:
            raise VeredasError("key.none", by=one_line(by))
        if run.stale:
            note(words("run.stale"))
        typed = passphrase(session)
        signature = workspace.sign(run, by=by, passphrase=typed, reservation=reservation)
    output(
        as_json,
        shapes.signature(signature),
        signature_line(signature, words),
        words("key.fingerprint_is", fingerprint=signature.fingerprint),
    )


@commands.command()
def verify(
    context: typer.Context,
    dossier: Annotated[Path | None, typer.Argument(help="Check this dossier, and not the workspace.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check the signatures, and that no record, page or original was altered, removed or reordered."""
    from veredas_desktop.workspace.standalone import verify_dossier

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
        emit({"ok": result.ok, "problems": problems, **_proven(result, words)})
    else:
        say(words("verifying.intact" if result.ok else "verifying.altered"), *problems)
        _say_proven(result, words)
    if not result.ok:
        raise typer.Exit(1)


@commands.command()
def export(
    context: typer.Context,
    run_id: RunId,
    file: Annotated[Path, typer.Argument(help="A suffix alone, such as .xlsx, gets a name made for it.")],
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this site's extract, as .pdf or .xlsx.")
    ] = None,
    certificate: certificate_options.File = None,
    token: certificate_options.Token = None,
    token_label: certificate_options.TokenLabel = None,
    certificate_label: certificate_options.CertificateLabel = None,
    as_json: AsJson = False,
) -> None:
    """Write a run to a file: .pdf (working paper), .xlsx, .zip (dossier) or .jsonl (trajectory)."""
    session = session_of(context)
    words = session.words
    signing = certificate_options.chosen(session, certificate, token, token_label, certificate_label)
    with session.workspace() as workspace, session.long_work() as (on_progress, cancel):
        if file.name in SUFFIXES:
            file = file.with_name(
                workspace.custody.export_name(workspace.run(run_id), file.name, words, site=site)
            )
        workspace.export(
            run_id,
            file,
            site=site,
            certificate=signing,
            language=words,
            on_progress=on_progress,
            cancel=cancel,
        )
    output(as_json, {"file": str(file)}, str(file))


@commands.command("import")
def import_dossier(context: typer.Context, dossier: Path, as_json: AsJson = False) -> None:
    """Bring a run in from its dossier, or forward. The corpus does not change."""
    from veredas_desktop.i18n.custody_wording import arrival_text

    session = session_of(context)
    with session.workspace() as workspace, session.long_work() as (on_progress, cancel):
        arrival = workspace.import_dossier(dossier, on_progress=on_progress, cancel=cancel)
    if as_json:
        outcome = {"id": arrival.run, "outcome": arrival.outcome, "added": arrival.added}
        emit({**outcome, "unsigned": arrival.unsigned, **_proven(arrival.verification, session.words)})
    else:
        say(arrival_text(arrival, session.words))
        _say_proven(arrival.verification, session.words)


def _proven(result: "Verification", words: Language) -> dict[str, object]:
    return {
        **({"summary": shapes.run_answer(result.run, words)} if result.run else {}),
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


reviewers = typer.Typer(help="Make, list and vouch for signing keys.", rich_markup_mode=None)
commands.add_typer(reviewers, name="reviewer")
Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that the person signs with.")]


def passphrase(session: Session, *, twice: bool = False) -> str:
    if given := os.environ.get("VEREDAS_PASSPHRASE"):
        return given
    if sys.stdin is None or not sys.stdin.isatty():
        if line := sys.stdin.readline().rstrip("\r\n") if sys.stdin else "":
            return line
        raise VeredasError("key.cannot_ask")
    try:
        typed = getpass.getpass(f"{session.words('key.passphrase')}: ")
        if twice and getpass.getpass(f"{session.words('key.again')}: ") != typed:
            raise VeredasError("key.passphrases_differ")
    except EOFError as error:
        raise Cancelled from error
    return typed


@reviewers.command()
def add(
    context: typer.Context,
    name: Name,
    registration: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A professional registration, such as CREA or CRC.")
    ] = None,
    new_key: Annotated[
        bool, typer.Option("--new-key", help="Replace the key even if the passphrase opens it.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a signing key. The passphrase is asked for, or read from VEREDAS_PASSPHRASE."""
    session = session_of(context)
    with session.workspace() as workspace:
        typed = passphrase(session, twice=True)
        made = workspace.add_reviewer(name, typed, registration=registration, new_key=new_key)
    signer = made.signer
    (note if as_json else say)(
        session.words(f"key.{made.outcome}", by=signer.by, fingerprint=signer.fingerprint)
    )
    if as_json:
        shown = {"name": signer.by, "registration": signer.registration, "fingerprint": signer.fingerprint}
        emit({**shown, "known": True, "outcome": made.outcome})


@reviewers.command("list")
def list_keys(context: typer.Context, as_json: AsJson = False) -> None:
    """List the keys that this workspace knows, and the others that have signed its runs."""
    from veredas_desktop.i18n.custody_wording import identity_line

    session = session_of(context)
    with session.workspace() as workspace:
        known = workspace.custody.reviewers()
    output(
        as_json,
        list(map(asdict, known)),
        *[identity_line(signer, session.words) for signer in known] or [session.words("key.nobody")],
    )


@reviewers.command()
def trust(
    context: typer.Context,
    name: Name,
    fingerprint: Annotated[str, typer.Argument(help="As its owner gave it to you, not as a dossier has it.")],
    by: By,
    as_json: AsJson = False,
) -> None:
    """Make known the key of someone who signed on another machine."""
    from veredas_desktop.i18n.custody_wording import identity_line

    session = session_of(context)
    with session.workspace() as workspace:
        signer = workspace.custody.trust(name, fingerprint, by=by)
    output(as_json, asdict(signer), identity_line(signer, session.words))


@commands.command()
def erase(
    context: typer.Context,
    by: By,
    doc: Annotated[str | None, typer.Argument(metavar="[DOC]", help="A document's id or path.")] = None,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Erase a whole site.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove a site's or a document's content for good. First names the signed runs affected."""
    from veredas_desktop.i18n.custody_wording import erasure_lines

    session = session_of(context)
    words, by = session.words, person(by)
    with session.workspace() as workspace:
        plan = workspace.custody.plan_erasure(site=site, document=doc)
        (note if as_json else say)(*erasure_lines(plan, words))
        if not yes:
            sys.stdout.flush()
            note(words("erasing.for_good"), words("cli.go_ahead"))
            if sys.stdin is None or sys.stdin.readline().strip().lower() not in ("y", "yes", "s", "sim"):
                raise VeredasError("erasing.not_accepted")
        with session.long_work() as (on_progress, cancel):
            erasure = workspace.custody.erase(plan, by=by, on_progress=on_progress, cancel=cancel)
    (note if as_json else say)(words.say(erasure.summary), words("erasing.beyond_reach"))
    if as_json:
        runs = {"runs": [run.id for run in plan.runs], "signed_runs": [run.id for run in plan.signed_runs]}
        emit({**erasure.model_dump(mode="json"), **runs, "spared": plan.spared, "notes": plan.notes})


@commands.command()
def erasures(context: typer.Context, as_json: AsJson = False) -> None:
    """List the erasures made in this workspace."""
    from veredas_desktop.i18n.custody_wording import past_erasure_line

    session = session_of(context)
    with session.workspace() as workspace:
        past = workspace.custody.erasures()
    if as_json:
        emit(
            [
                {"number": p.number, **p.erasure.model_dump(mode="json"), "readmitted_by": p.readmitted_by}
                for p in past
            ]
        )
    else:
        say(*[past_erasure_line(item, session.words) for item in past] or [session.words("erasing.none_yet")])


@commands.command()
def readmit(
    context: typer.Context,
    number: Annotated[int, typer.Argument(help="An erasure's number, as `erasures` lists it.")],
    by: By,
    as_json: AsJson = False,
) -> None:
    """Let the next load read an erasure's files again. What the runs lost stays lost."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.custody.readmit(number, by=by)
    output(as_json, {"number": number}, session.words("erasing.readmitted"))


@commands.command()
def backup(
    context: typer.Context,
    into: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default, the workspace's `backups` folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the workspace, even while it is in use, into a new folder under DIR."""
    with session_of(context).workspace() as workspace:
        folder = workspace.backup(into)
    output(as_json, {"folder": str(folder)}, str(folder))


roots = typer.Typer(
    help="The root certificates that incoming signatures are checked against.", rich_markup_mode=None
)
commands.add_typer(roots, name="roots")


@roots.command("add")
def add_roots(context: typer.Context, files: list[Path], by: By, as_json: AsJson = False) -> None:
    """Trust the certificates in these .crt, .cer, .pem or .p7b files."""
    session = session_of(context)
    with session.workspace() as workspace:
        added = [root for file in files for root in workspace.certificates.add_roots(file, by=by)]
    _print_roots(added, session.words, as_json)


@roots.command("list")
def list_roots(context: typer.Context, as_json: AsJson = False) -> None:
    """List the trusted roots."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_roots(workspace.certificates.roots(), session.words, as_json)


@roots.command("remove")
def remove_root(context: typer.Context, fingerprint: str, as_json: AsJson = False) -> None:
    """Stop trusting a root."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.certificates.remove_root(fingerprint)
    output(as_json, {"fingerprint": fingerprint}, session.words("certificate.root_removed"))


def _print_roots(listed: list[TrustedRoot], words: Language, as_json: bool) -> None:
    from veredas_desktop.i18n.custody_wording import root_line

    shown = [
        asdict(root) | {"expires": root.expires.isoformat(), "at": root.at.isoformat()} for root in listed
    ]
    output(as_json, shown, *[root_line(root, words) for root in listed] or [words("certificate.no_roots")])
