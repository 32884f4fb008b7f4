"""Writes a run to a file, in the format that the file's suffix names."""

import hashlib
import json
import os
import re
import secrets
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from veredas_desktop.custody.verification import apart_from_erasure
from veredas_desktop.domain.certificates import SigningCertificate
from veredas_desktop.domain.custody import EXTRACT_SUFFIXES, SUFFIXES
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress, ignore_progress
from veredas_desktop.domain.runs import Run, sites_of
from veredas_desktop.exports.account import Snapshot, snapshot_of
from veredas_desktop.exports.extract import extract_of
from veredas_desktop.exports.trajectory_log import log_records
from veredas_desktop.i18n.language import Language, system_language
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words, one_line

_NOT_IN_A_NAME = re.compile(r"[^\w ,()º°ª-]+")


def export(
    store: Store,
    run: Run,
    file: Path,
    *,
    language: Language | None = None,
    site: str | None = None,
    certificate: SigningCertificate | None = None,
    on_progress: OnProgress = ignore_progress,
    cancel: CancelToken | None = None,
) -> None:
    """With `site`, it is that site's extract. With `certificate`, a PDF gets a PAdES signature."""
    suffix, cancel = file.suffix.lower(), cancel or CancelToken()
    if suffix not in SUFFIXES:
        raise VeredasError("export.unknown_format", name=one_line(file.name))
    if site is not None and suffix not in EXTRACT_SUFFIXES:
        raise VeredasError("export.whole_run_only", name=one_line(file.name))
    if certificate and suffix != ".pdf":
        raise VeredasError("certificate.pdf_only")
    site = None if site is None else _site_named(run, site)
    with replacing(file) as scratch, apart_from_erasure(store):
        if suffix == ".jsonl":
            _write_trajectory(store, run, scratch, cancel)
        elif suffix == ".zip":
            from veredas_desktop.custody.transfers import write_dossier

            write_dossier(store, run, scratch, on_progress, cancel)
        else:
            words = language or system_language()
            on_progress(Progress(message("paper.checking")))
            snapshot = _snapshot(store, run, site, words)
            if suffix == ".pdf":
                _write_paper(store, snapshot, scratch, certificate, words, on_progress, cancel)
            else:
                from veredas_desktop.exports.workbook import write_workbook

                write_workbook(snapshot, scratch, words, on_progress, cancel)
        cancel.check()


def default_name(run: Run, suffix: str, words: Language, site: str | None) -> str:
    """Says what the file is, of which sites and question, and of which run."""
    kind = words("export_name.extract" if site else f"export_name.{suffix.lstrip('.').lower()}")
    sites = sites_of(run)
    # An extract's name must not tell of other sites, as the question may.
    about = [site] if site else [", ".join(sites) if len(sites) <= 2 else "", run.request.question]
    return file_name(kind, about, f"{run.started.astimezone():%Y-%m-%d} {run.id[-4:]}{suffix}")


def file_name(kind: str, about: Iterable[str], ending: str) -> str:
    """A name that is valid on any system, whatever the texts in `about` hold."""
    texts = (_NOT_IN_A_NAME.sub(" ", text) for text in about)
    parts = (textwrap.shorten(text, 50, placeholder="") or text.strip()[:50] for text in texts)
    name = " - ".join(filter(None, (kind, *parts)))
    # A name may have 255 bytes.
    name = name.encode()[:200].decode(errors="ignore")
    return f"{name} - {ending}"


def _write_trajectory(store: Store, run: Run, file: Path, cancel: CancelToken) -> None:
    with file.open("w", encoding="ascii", newline="\n") as lines:
        for record in log_records(store, run):
            cancel.check()
            lines.write(json.dumps(record) + "\n")


def _snapshot(store: Store, run: Run, site: str | None, words: Language) -> Snapshot:
    snapshot = snapshot_of(store, run)
    return snapshot if site is None else extract_of(store, snapshot, site, words)


def _write_paper(
    store: Store,
    snapshot: Snapshot,
    file: Path,
    certificate: SigningCertificate | None,
    words: Language,
    on_progress: OnProgress,
    cancel: CancelToken,
) -> None:
    from veredas_desktop.exports.working_paper import write_working_paper

    if certificate is None:
        write_working_paper(store, snapshot, file, words, on_progress, cancel)
        return
    from veredas_desktop.exports.pades import pdf_signer

    if snapshot.standing not in ("prepared", "reviewed"):
        raise VeredasError("certificate.run_not_signed", cause=message(f"paper.standing_{snapshot.standing}"))
    with pdf_signer(certificate) as sign:
        write_working_paper(store, replace(snapshot, is_certified=True), file, words, on_progress, cancel)
        sign(file)


def _site_named(run: Run, name: str) -> str:
    sites = sites_of(run)
    alike = [site for site in sites if folded_words(site) == (folded_words(name) or None)]
    if name in sites or len(alike) == 1:
        return name if name in sites else alike[0]
    raise VeredasError("export.no_such_site", site=one_line(name), known=", ".join(sites) or "—")


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A file that is there already gives way only to a whole new one."""
    prefix = f".veredas-{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:8]}-"
    scratch = file.with_name(f"{prefix}{secrets.token_hex(4)}.part")
    try:
        if file.is_dir():
            raise VeredasError("export.is_a_folder", path=one_line(str(file)))
        for abandoned in file.parent.glob(f"{prefix}*.part"):
            with suppress(OSError):
                abandoned.unlink()
        # A folder that cannot be written shows now, and not after the work.
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
            scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise VeredasError(
            "error.cannot_write", path=one_line(str(file)), detail=error.strerror or ""
        ) from error
