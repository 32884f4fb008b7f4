"""Adds a PAdES signature to a PDF, with an A1 certificate's file or a PKCS #11 token."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import pkcs11
from asn1crypto.x509 import Certificate
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import PdfSignatureMetadata, Signer, SimpleSigner, sign_pdf
from pyhanko.sign.fields import SigSeedSubFilter
from pyhanko.sign.general import SigningError
from pyhanko.sign.pkcs11 import PKCS11Signer

from veredas_desktop.domain.certificates import CertificateFile, CertificateToken, SigningCertificate
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.text.folding import one_line, storable

_MOST_FILE_BYTES = 2**20


@contextmanager
def pdf_signer(certificate: SigningCertificate) -> Iterator[Callable[[Path], None]]:
    """Opens the certificate at once, so that a wrong password shows before a long paper is made.

    Gives a function that signs a PDF in place.
    """
    with _opened(certificate) as signer:
        own = signer.signing_cert
        assert own is not None
        if not own.not_valid_before <= datetime.now(UTC) <= own.not_valid_after:
            dates = {"since": f"{own.not_valid_before:%d/%m/%Y}", "until": f"{own.not_valid_after:%d/%m/%Y}"}
            raise VeredasError("certificate.not_in_force", **dates)
        if not _may_sign(own):
            raise VeredasError("certificate.not_for_signing")
        yield partial(_sign, signer)


def _sign(signer: Signer, file: Path) -> None:
    metadata = PdfSignatureMetadata("Signature1", md_algorithm="sha256", subfilter=SigSeedSubFilter.PADES)
    try:
        signed = sign_pdf(IncrementalPdfFileWriter(io.BytesIO(file.read_bytes())), metadata, signer)
    except (SigningError, pkcs11.PKCS11Error) as error:
        raise VeredasError("certificate.signing_failed", detail=_detail(error)) from error
    file.write_bytes(signed.getbuffer())


@contextmanager
def _opened(certificate: SigningCertificate) -> Iterator[Signer]:
    if isinstance(certificate, CertificateFile):
        yield _from_file(certificate)
        return
    try:
        with _token(certificate).open(user_pin=storable(certificate.pin)) as session:
            yield _from_token(session, certificate.certificate_label)
    except (pkcs11.PinIncorrect, pkcs11.PinInvalid, pkcs11.PinLenRange) as error:
        raise VeredasError("certificate.wrong_pin") from error
    except pkcs11.PKCS11Error as error:
        raise VeredasError("certificate.signing_failed", detail=_detail(error)) from error


def _from_file(certificate: CertificateFile) -> Signer:
    path = certificate.path
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_FILE_BYTES)
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(path), detail=error.strerror or "") from error
    try:
        signer: Signer = SimpleSigner.load_pkcs12_data(
            data, (), storable(certificate.password).encode() or None
        )
    except ValueError as error:
        raise VeredasError("certificate.cannot_open", name=one_line(path.name)) from error
    except AttributeError as error:
        raise VeredasError("certificate.no_private_key", name=one_line(path.name)) from error
    return signer


def _token(certificate: CertificateToken) -> Any:
    try:
        library = pkcs11.lib(str(certificate.driver))
    except (RuntimeError, OSError) as error:
        raise VeredasError("certificate.no_driver", path=one_line(str(certificate.driver))) from error
    present = (slot.get_token() for slot in library.get_slots(token_present=True))
    tokens = [(token.label, token) for token in present if token.flags & pkcs11.TokenFlag.TOKEN_INITIALIZED]
    # A PIN is never tried on a token that was not chosen: a few wrong tries lock it.
    return _chosen(tokens, certificate.token_label, "certificate.which_token")


def _from_token(session: Any, label: str | None) -> Signer:
    def objects(kind: Any) -> list[Any]:
        return list(session.get_objects({pkcs11.Attribute.CLASS: kind}))

    keys = {key[pkcs11.Attribute.ID] for key in objects(pkcs11.ObjectClass.PRIVATE_KEY)}
    held = [
        (each, Certificate.load(each[pkcs11.Attribute.VALUE]))
        for each in objects(pkcs11.ObjectClass.CERTIFICATE)
    ]
    usable = [(each[pkcs11.Attribute.LABEL], (each[pkcs11.Attribute.ID], own)) for each, own in held]
    usable = [(name, (key, own)) for name, (key, own) in usable if key in keys and _may_sign(own)]
    key, own = _chosen(usable, label, "certificate.which_certificate")
    return PKCS11Signer(session, signing_cert=own, key_id=key, ca_chain=[c for _, c in held if c.ca])


def _chosen(labelled: list[tuple[str, Any]], label: str | None, code: str) -> Any:
    matching = [item for name, item in labelled if label in (None, name)]
    if len(matching) != 1:
        raise VeredasError(code, known=", ".join(one_line(name) for name, _ in labelled) or "—")
    return matching[0]


def _may_sign(certificate: Any) -> bool:
    usage = certificate.key_usage_value
    return not usage or not usage.native.isdisjoint({"digital_signature", "non_repudiation"})


def _detail(error: Exception) -> str:
    return one_line(str(error)) or type(error).__name__
