"""Checks the certificate signatures of a PDF or a .p7s envelope with pyHanko, offline."""

import asyncio
import hashlib
import io
import re
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime
from itertools import zip_longest
from typing import Any

from asn1crypto import cms, x509
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.diff_analysis import DiffResult, ModificationLevel
from pyhanko.sign.fields import enumerate_sig_fields
from pyhanko.sign.general import match_issuer_serial
from pyhanko.sign.validation import EmbeddedPdfSignature, SignatureCoverageLevel
from pyhanko.sign.validation.generic_cms import extract_self_reported_ts, validate_sig_integrity
from pyhanko_certvalidator import CertificateValidator, ValidationContext

from veredas_desktop.corpus.page_images import PYMUPDF_LOCK
from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import Unreadable
from veredas_desktop.corpus.parsers.containers.envelope import is_envelope, signed_data_of
from veredas_desktop.domain.certificates import FileSignature, Integrity
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.text.folding import one_line

MOST_SECONDS = 30
_MOST_SIGNATURES = 100
_BYTE_RANGE = re.compile(rb"/ByteRange\s*\[\s*0\s+([1-9]\d{0,11})\s+(\d{1,12})\s+(\d{1,12})\s*\]")
_UNCHECKED = FileSignature(integrity="unchecked")


class _TimedStream(io.BytesIO):
    """pyHanko seeks for each object that it reads, which is where a long check can be stopped."""

    def __init__(self, data: bytes, cancel: CancelToken) -> None:
        super().__init__(data)
        self._cancel, self._deadline = cancel, time.thread_time() + MOST_SECONDS

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self._cancel.check()
        if time.thread_time() > self._deadline:
            raise TimeoutError
        return super().seek(offset, whence)


class SignatureChecker:
    """Never raises for a bad file. The parsers raise nearly anything, and that counts as `unchecked`."""

    def __init__(self, roots: Sequence[bytes], cancel: CancelToken) -> None:
        self._roots, self._cancel = [x509.Certificate.load(der) for der in roots], cancel

    def own(self, data: bytes) -> list[FileSignature]:
        """The signatures of each envelope around the file, and then those in the file itself."""
        found: list[FileSignature] = []
        for _ in range(limits.MAX_CONTAINER_DEPTH * 4):
            if not is_envelope(data):
                break
            try:
                signed = signed_data_of(data)
                content = signed["encap_content_info"]["content"].native
            except (Unreadable, ValueError, TypeError, KeyError):
                return found
            found += self._signers(signed, content or None)
            data = content if isinstance(content, bytes) else b""
        if b"%PDF-" in data[:1024]:
            found += self._in_pdf(data)
        self._cancel.check()
        return found

    def detached(self, envelope: bytes, content: bytes) -> list[FileSignature]:
        try:
            return self._signers(signed_data_of(envelope), content)
        except Unreadable:
            return [_UNCHECKED]

    def _in_pdf(self, data: bytes) -> list[FileSignature]:
        found: list[FileSignature] | None = None
        with suppress(Exception):
            reader = PdfFileReader(_TimedStream(data, self._cancel), strict=False)
            if reader.encrypted:
                reader.decrypt("")
            fields = list(enumerate_sig_fields(reader, filled_status=True))
            names = {name for name, _, _ in enumerate_sig_fields(reader)}
            # A time stamp has no signer.
            signed = [field for field in fields if field[1].get_object().get("/SubFilter") != "/ETSI.RFC3161"]
            found = [
                self._in_field(reader, name, field, names) for name, _, field in signed[:_MOST_SIGNATURES]
            ]
            found += [_UNCHECKED] * (len(signed) > _MOST_SIGNATURES)
            # The byte ranges of a signed attachment are not this file's.
            if fields or b"/EmbeddedFile" in data:
                return found
        return list(self._by_byte_range(data, "unchecked" if found is None else "revised"))

    def _in_field(
        self, reader: PdfFileReader, name: str, field: Any, signature_fields: set[str]
    ) -> FileSignature:
        found = _UNCHECKED
        with suppress(Exception):
            embedded: Any = EmbeddedPdfSignature(reader, field, name)
            data, ranges = reader.stream.getvalue(), list(map(int, embedded.byte_range))
            content = b"".join(
                data[start : start + size] for start, size in zip(ranges[:4:2], ranges[1::2], strict=True)
            )
            (signature,) = self._signers(embedded.signed_data, content, embedded.self_reported_timestamp)
            if not signature.intact:
                return signature
            found = _with(signature, "unchecked")
            embedded.compute_integrity_info()
            later = embedded.diff_result
            # Further signatures may follow. A form filled in afterwards says something that was not signed.
            only_signed = isinstance(later, DiffResult) and later.changed_form_fields <= signature_fields
            if only_signed and later.modification_level <= ModificationLevel.FORM_FILLING:
                return signature
            # pyHanko also objects to harmless ways of adding a second signature.
            is_whole = embedded.coverage is SignatureCoverageLevel.ENTIRE_REVISION
            if is_whole and self._look_the_same(data[: ranges[2] + ranges[3]], data):
                return signature
            return _with(signature, "revised")
        return found

    def _look_the_same(self, signed: bytes, now: bytes) -> bool:
        """Whether two revisions of a PDF have the same attachments, text and pictures, but for signatures."""
        with closing(_appearance(signed)) as one, closing(_appearance(now)) as other:
            deadline = time.thread_time() + MOST_SECONDS
            for was, is_now in zip_longest(one, other):
                self._cancel.check()
                if was != is_now:
                    return False
                if time.thread_time() > deadline:
                    raise TimeoutError
        return True

    def _by_byte_range(self, data: bytes, if_followed: Integrity) -> Iterator[FileSignature]:
        """For a PDF whose structure is broken, or whose signature no field leads to any longer."""
        ranges = dict.fromkeys(tuple(map(int, match.groups())) for match in _BYTE_RANGE.finditer(data))
        for end, start, size in list(ranges)[:_MOST_SIGNATURES]:
            try:
                signed = cms.ContentInfo.load(bytes.fromhex(data[end + 1 : start - 1].decode()))["content"]
            except (ValueError, TypeError):
                # The signature is no longer where it says that it is.
                yield FileSignature(integrity="altered")
                continue
            for signature in self._signers(signed, data[:end] + data[start : start + size]):
                is_followed = signature.intact and data[start + size :].strip()
                yield _with(signature, if_followed) if is_followed else signature

    def _signers(self, signed: Any, content: bytes | None, at: datetime | None = None) -> list[FileSignature]:
        """With no `content`, says only who signed."""
        try:
            certificates = [c.chosen.untag() for c in signed["certificates"] if c.name == "certificate"]
            signers = list(signed["signer_infos"])
        except (ValueError, TypeError, KeyError):
            return [_UNCHECKED]
        found = [
            self._signer(signed, signer, certificates, content, at) for signer in signers[:_MOST_SIGNATURES]
        ]
        return found + [_UNCHECKED] * (len(signers) > _MOST_SIGNATURES)

    def _signer(
        self, signed: Any, signer: Any, certificates: list[Any], content: bytes | None, at: datetime | None
    ) -> FileSignature:
        found = _UNCHECKED
        with suppress(Exception):
            certificate = next(c for c in certificates if _is_named(c, signer["sid"]))
            at = extract_self_reported_ts(signer) or at
            names = {"signer": name_of(certificate.subject), "issuer": name_of(certificate.issuer)}
            found = FileSignature(**names, at=at, integrity="unchecked")
            if content is None:
                return found
            inner, algorithm = signed["encap_content_info"], signer["digest_algorithm"]["algorithm"].native
            # An old kind of PDF signature signs the content's SHA-1, which it carries.
            carried = inner["content"].native or content
            digest = hashlib.new(algorithm, carried).digest()
            holds = all(validate_sig_integrity(signer, certificate, inner["content_type"].native, digest))
            if not holds or (carried != content and carried != hashlib.sha1(content).digest()):
                return _with(found, "altered")
            is_strong = algorithm not in ("md5", "sha1") and carried == content
            trusted = is_strong and self._is_trusted(certificate, certificates, at)
            return found.model_copy(update={"integrity": "intact", "trusted": trusted})
        return found

    def _is_trusted(self, certificate: Any, others: list[Any], at: datetime | None) -> bool:
        """As of the day of signing, since most certificates last only a year."""
        usage = certificate.key_usage_value
        if not self._roots or (usage and usage.native.isdisjoint({"digital_signature", "non_repudiation"})):
            return False
        with suppress(Exception):
            context = ValidationContext(
                self._roots, moment=at, allow_fetching=False, revocation_mode="soft-fail"
            )
            validating = CertificateValidator(certificate, others, context).async_validate_path()
            # The calling program's thread may have an event loop running already.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, validating).result()
            return True
        return False


def _appearance(data: bytes) -> Generator[object, None, None]:
    import pymupdf

    with PYMUPDF_LOCK:
        pdf = pymupdf.open("pdf", data)
    try:
        with PYMUPDF_LOCK:
            count, attached = len(pdf), [(name, pdf.embfile_get(name)) for name in pdf.embfile_names()]
        yield attached
        for number in range(count):
            with PYMUPDF_LOCK:
                page = pdf[number]
                for widget in list(page.widgets([pymupdf.mupdf.PDF_WIDGET_TYPE_SIGNATURE])):
                    if widget.is_signed:
                        page.delete_widget(widget)
                scale = 1000 / max(page.rect.width, page.rect.height)
                picture = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).digest
                seen = page.get_text(), picture, [annotation.info for annotation in page.annots()]
                del page
            yield seen
    finally:
        with PYMUPDF_LOCK:
            pdf.close()


def name_of(name: Any) -> str:
    common = name.native.get("common_name")
    return one_line(common if isinstance(common, str) else name.human_friendly)[:200]


def _is_named(certificate: Any, identifier: Any) -> bool:
    if identifier.name == "subject_key_identifier":
        return bool(certificate.key_identifier == identifier.chosen.native)
    return match_issuer_serial(identifier.chosen, certificate)


def _with(signature: FileSignature, integrity: Integrity) -> FileSignature:
    return signature.model_copy(update={"integrity": integrity, "trusted": False})
