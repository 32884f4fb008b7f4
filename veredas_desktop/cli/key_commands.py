"""Commands for reviewers' keys."""

import getpass
import os
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from veredas_desktop.cli.session import AsJson, By, Session, emit, note, say, session_of
from veredas_desktop.domain.errors import Cancelled, VeredasError

commands = typer.Typer(help="Make, list and vouch for signing keys.", rich_markup_mode=None)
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


@commands.command()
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


@commands.command("list")
def list_keys(context: typer.Context, as_json: AsJson = False) -> None:
    """List the keys that this workspace knows, and the others that have signed its runs."""
    from veredas_desktop.i18n.custody_wording import identity_line

    session = session_of(context)
    with session.workspace() as workspace:
        reviewers = workspace.custody.reviewers()
    if as_json:
        emit(list(map(asdict, reviewers)))
    else:
        say(*[identity_line(signer, session.words) for signer in reviewers] or [session.words("key.nobody")])


@commands.command()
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
    if as_json:
        emit(asdict(signer))
    else:
        say(identity_line(signer, session.words))
