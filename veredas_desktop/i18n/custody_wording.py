"""What both fronts say of signatures, verifications and erasures."""

from collections.abc import Iterator, Sequence

from veredas_desktop.domain.certificates import FileSignature, TrustedRoot
from veredas_desktop.domain.custody import (
    Arrival,
    ErasurePlan,
    Identity,
    PastErasure,
    Signature,
    Verification,
)
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import conclusion_lines

_PATHS_SHOWN = 20


def arrival_text(arrival: Arrival, words: Language) -> str:
    news = words(f"dossier.{arrival.outcome}", run=arrival.run, count=arrival.added)
    return f"{news} {words('dossier.unsigned')}" if arrival.unsigned else news


def with_registration(name: str, registration: str | None) -> str:
    return f"{name}, {registration}" if registration else name


def signature_line(signature: Signature, words: Language) -> str:
    by = with_registration(signature.by, signature.registration)
    signed = words(f"signing.signed_{signature.role}", by=by, at=words.moment(signature.at))
    return " · ".join(filter(None, (signed, checked_text(signature, words))))


def checked_text(signature: Signature, words: Language) -> str:
    """How many findings a second reviewer had checked. Empty if the signature does not say."""
    if signature.checked is None:
        return ""
    return words("second.checked", count=signature.checked, total=signature.findings or 0)


def identity_line(signer: Identity, words: Language) -> str:
    name = with_registration(signer.name, signer.registration)
    return f"{name} · {signer.fingerprint} · {words('key.known' if signer.known else 'key.unknown')}"


def run_lines(result: Verification, words: Language) -> Iterator[str]:
    """What is signed, what is not, and what was erased. "Intact" must never pass for "signed"."""
    if held := result.run:
        yield f"{words('column.question')}: {held.request.question}"
        yield f"{words('paper.answer')}: {' '.join(map(words.say, held.answer))}"
        yield from conclusion_lines(held, words)
    for run in result.runs:
        if run.signed_by:
            names = ", ".join(run.signed_by)
            yield words("verifying.signed", run=run.id, names=names, length=run.length, head=run.head[:16])
            if run.unsigned:
                yield words("verifying.unsigned_addenda", run=run.id, count=run.unsigned)
        if run.erased:
            yield words("verifying.erased", run=run.id, count=run.erased)
    if result.stale:
        yield words("run.stale")
    if not result.runs:
        yield words("verifying.no_runs")
    if unsigned := sum(not run.signed_by for run in result.runs):
        yield words("verifying.unsigned", count=unsigned)
    yield from (words.say(erasure.summary) for erasure in result.erasures)


def erasure_lines(plan: ErasurePlan, words: Language) -> Iterator[str]:
    """The signed runs come first."""
    yield (
        words("erasing.signed_runs", count=len(plan.signed_runs))
        if plan.signed_runs
        else words("erasing.none_signed")
    )
    for run in plan.signed_runs:
        yield f"    {run.id} · {run.question} · {', '.join(run.signers)}"
    if others := len(plan.runs) - len(plan.signed_runs):
        yield words("erasing.other_runs", count=others)
    for code, paths in (
        ("erasing.documents", plan.paths),
        ("erasing.implied", plan.implied),
        ("erasing.spared", plan.spared),
        ("erasing.unfiled", plan.unfiled),
    ):
        if paths:
            yield words(code, count=len(paths))
            yield from _listed(paths, words)
    for name in ("notes", "backups", "other_backups"):
        if count := getattr(plan, name):
            yield words(f"erasing.{name}", count=count)


def _listed(paths: Sequence[str], words: Language) -> Iterator[str]:
    yield from (f"    {path}" for path in paths[:_PATHS_SHOWN])
    if len(paths) > _PATHS_SHOWN:
        yield "    " + words("erasing.more", count=len(paths) - _PATHS_SHOWN)


def past_erasure_line(past: PastErasure, words: Language) -> str:
    again = f" {words('erasing.readmitted_by', by=past.readmitted_by)}" if past.readmitted_by else ""
    return f"{past.number}. {words.say(past.erasure.summary)}{again}"


def file_signature_line(signature: FileSignature, words: Language) -> str:
    parts = [signature.signer or words("certificate.unknown_signer")]
    parts += [words.moment(signature.at)] if signature.at else []
    parts.append(words(f"certificate.{signature.integrity}"))
    if signature.intact:
        parts.append(words("certificate.trusted" if signature.trusted else "certificate.untrusted"))
    return " · ".join(parts)


def root_line(root: TrustedRoot, words: Language) -> str:
    until = words.day(root.expires)
    return words(
        "certificate.root", subject=root.subject, until=until, by=root.added_by, fingerprint=root.fingerprint
    )
