"""Loading speed beside pdftotext and OCRmyPDF, which must be installed (poppler-utils, ocrmypdf).

python -m tests.benchmarks.loading
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pymupdf

from tests.support.outside import SHARED
from veredas_desktop import Workspace

ROUNDS = 3
COPIES = 10
SCANNED_PAGES = 3


def timed(*commands):
    """Seconds by the clock, and of processor time, which a busy machine changes much less."""
    began, used = time.monotonic(), sum(os.times()[2:4])
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - began, sum(os.times()[2:4]) - used


def text_pdfs(scratch):
    """The public PDFs that need no OCR, as the product itself finds."""
    (folder := scratch / "candidates").mkdir()
    for path in (SHARED / "real" / "files" / "ptbr").rglob("*.pdf"):
        with pymupdf.open(path) as pdf:
            if all(len(page.get_text()) > 200 for page in pdf):
                shutil.copy(path, folder)
    with Workspace(scratch / "sorting") as workspace:
        workspace.ingest(folder)
        return [folder / d.path for d in workspace.documents() if (d.origin, d.status) == ("text", "read")]


def write_copies(originals, folder):
    """Each copy differs in a trailing comment, since identical files would be read once."""
    folder.mkdir()
    for path in originals:
        for copy in range(COPIES):
            (folder / f"{copy} {path.name}").write_bytes(path.read_bytes() + b"\n%% %d\n" % copy)


def write_scans(originals, folder):
    folder.mkdir()
    for path in originals[::2]:
        with pymupdf.open(path) as pdf, pymupdf.open() as scan:
            for page in pdf.pages(0, min(SCANNED_PAGES, len(pdf))):
                picture = page.get_pixmap(dpi=300, colorspace=pymupdf.csGRAY).tobytes("jpeg", 80)
                scan.new_page(width=page.rect.width, height=page.rect.height).insert_image(
                    page.rect, stream=picture
                )
            scan.save(folder / path.name)


def compare(title, folder, peer_name, peer_command, rounds):
    files, ours, theirs = sorted(folder.iterdir()), [], []
    for number in range(rounds):
        workspace = folder.with_name(f"{folder.name} workspace {number}")
        ours.append(timed([sys.executable, "-m", "veredas_desktop", "-w", workspace, "ingest", folder]))
        theirs.append(timed(*map(peer_command, files)))
    with Workspace(workspace) as loaded:
        documents = loaded.documents()
    pages, unread = sum(d.pages for d in documents), sum(len(d.unread_pages) for d in documents)
    (veredas, our_cpu), (peer, peer_cpu) = (
        map(statistics.median, zip(*t, strict=True)) for t in (ours, theirs)
    )
    print(
        f"{title}: {len(files)} files, {pages} pages ({unread} unread). Veredas {veredas:.1f} s,"
        f" {peer_name} {peer:.1f} s: {peer / veredas:.2f} times as fast."
        f" Processor time {our_cpu:.1f} s and {peer_cpu:.1f} s",
        flush=True,
    )


def main(scratch):
    originals = text_pdfs(scratch)
    write_copies(originals, scratch / "text")
    write_scans(originals, scratch / "scans")
    pdftotext = ["pdftotext", "-bbox"]
    ocrmypdf = ["ocrmypdf", "-j2", "--rotate-pages", "--deskew", "-l", "por"]
    compare(
        "Text PDFs", scratch / "text", "pdftotext", lambda f: [*pdftotext, f, scratch / "out.html"], ROUNDS
    )
    compare("Clean scans", scratch / "scans", "OCRmyPDF", lambda f: [*ocrmypdf, f, scratch / "out.pdf"], 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
