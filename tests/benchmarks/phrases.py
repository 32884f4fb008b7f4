"""Loads the public documents, and counts the known phrases that are located where they should be.

python -m tests.benchmarks.phrases [WORKSPACE]
"""

import sys
import tempfile
import time
import unicodedata
from collections import Counter

from tests.support.outside import SHARED, tsv_rows
from veredas_desktop import Workspace

REAL = SHARED / "real"
# As a reviewer would supply it; the file's publisher gives it.
PASSWORDS = {"formats/pdf_text/libreoffice-writer-password.pdf": "openpassword"}


def is_located(workspace, documents, path, place, quote):
    """`place` is a page, a sheet's cell, or a part such as a message's body or attachment."""
    path = unicodedata.normalize("NFC", path)
    page = int(place) if place.isdigit() else None
    for candidate in (
        d for d in documents if d.path == path or (page is None and d.path.startswith(f"{path}/"))
    ):
        citation = workspace.locate(candidate.id, quote, page=page)
        if citation.located and (page is None or any(span.page == page for span in citation.spans)):
            return True
    return False


def main(folder):
    with Workspace(folder) as workspace:
        began = time.monotonic()
        workspace.ingest(REAL / "files")
        for path, password in PASSWORDS.items():
            if workspace.corpus.document(path).status == "encrypted":
                workspace.corpus.unlock(path, password)
        documents = workspace.documents()
        print(
            f"{len(documents)} documents, {sum(d.pages for d in documents)} pages,"
            f" {time.monotonic() - began:.0f} s"
        )
        print(dict(Counter(str(document.status) for document in documents)))
        on_disk = (
            path.relative_to(REAL / "files").as_posix()
            for path in (REAL / "files").rglob("*")
            if path.is_file()
        )
        print(
            "Missing from the list:",
            {unicodedata.normalize("NFC", p) for p in on_disk} - {d.path for d in documents},
        )
        known = [
            ("phrases", row["path"], row["location"], row["phrase"]) for row in tsv_rows(REAL / "phrases.tsv")
        ]
        known += [
            ("deadlines", row["path"], row["page"], row["expression"])
            for row in tsv_rows(REAL / "deadlines.tsv")
        ]
        totals, found = Counter(), Counter()
        for group, path, place, quote in known:
            groups = [
                "all",
                group,
                *(["deadlines in the scan"] if group == "deadlines" and "scan" in path else []),
            ]
            totals.update(groups)
            if is_located(workspace, documents, path, place, quote):
                found.update(groups)
            else:
                print(f"  not located: {path} [{place}] {quote}")
        for group, total in totals.items():
            print(f"{group}: {found[group]} of {total} ({found[group] / total:.1%})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) > 1 else scratch)
