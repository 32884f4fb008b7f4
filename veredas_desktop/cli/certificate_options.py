"""The options that choose the certificate with which an exported PDF is signed."""

import getpass
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from veredas_desktop.cli.session import Session
from veredas_desktop.domain.certificates import CertificateFile, CertificateToken, SigningCertificate
from veredas_desktop.domain.errors import Cancelled, VeredasError

File = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Sign the PDF with this A1 certificate (.pfx).")
]
Token = Annotated[
    Path | None, typer.Option(metavar="DRIVER", help="Sign it with a token, through this PKCS #11 library.")
]
TokenLabel = Annotated[str | None, typer.Option(metavar="TEXT", help="If there are several tokens.")]
CertificateLabel = Annotated[
    str | None, typer.Option(metavar="TEXT", help="If the token has several certificates.")
]


def chosen(
    session: Session, file: Path | None, token: Path | None, token_label: str | None, label: str | None
) -> SigningCertificate | None:
    """Asks for the password or PIN, unless the environment gives it."""
    if (file and token) or ((token_label or label) and not token):
        raise VeredasError("certificate.file_or_token")
    if token:
        return CertificateToken(token, _password(session), token_label, label)
    return CertificateFile(file, _password(session)) if file else None


def _password(session: Session) -> str:
    if (given := os.environ.get("VEREDAS_CERTIFICATE_PASSWORD")) is not None:
        return given
    if sys.stdin is None or not sys.stdin.isatty():
        raise VeredasError("certificate.cannot_ask")
    try:
        return getpass.getpass(f"{session.words('certificate.password')}: ")
    except EOFError as error:
        raise Cancelled from error
