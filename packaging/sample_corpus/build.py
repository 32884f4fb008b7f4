"""Turns every document into a file, and writes the key."""

import argparse
import json
import shutil
from pathlib import Path
from typing import assert_never

from sample_corpus import forms, model, sheets
from sample_corpus.key import answer_key
from sample_corpus.model import Rendered, Site
from sample_corpus.scans import scan
from sample_corpus.sites import AS_OF, SITES

REPOSITORY = Path(__file__).resolve().parents[2]
SHIPPED_FOLDER = REPOSITORY / "resources" / "sample"
SHIPPED_KEY = REPOSITORY / "tests" / "fixtures" / "sample_key.json"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python packaging/sample_corpus",
        description="Write the sample corpus. With no folder, replace the repository's copy and its key.",
    )
    parser.add_argument("folder", nargs="?", type=Path, help="where to write the documents")
    parser.add_argument("--key", type=Path, help="where to write the answer key")
    arguments = parser.parse_args()
    folder, key_file = arguments.folder, arguments.key

    files = {site.path_of(document): _file(site, document) for site in SITES for document in site.documents}
    if folder is None:
        folder, key_file = SHIPPED_FOLDER, key_file or SHIPPED_KEY
        # Only the generator's own folder is emptied, so that a renamed document leaves nothing behind.
        if folder.exists():
            shutil.rmtree(folder)
    for path, file in files.items():
        _write(folder / path, file.data)
    if key_file is not None:
        key = json.dumps(answer_key(AS_OF, SITES, files), ensure_ascii=False, indent=2)
        _write(key_file, f"{key}\n".encode())
    print(f"Wrote {len(files)} documents to {folder}")


def _file(site: Site, document: model.AnyDocument) -> Rendered:
    original = _original(site, document)
    if document.scan is None:
        return original
    return original._replace(data=scan(original.data, document.scan, seed=document.date.toordinal()))


def _original(site: Site, document: model.AnyDocument) -> Rendered:
    match document:
        case model.Licence():
            return (forms.ordinance if document.term else forms.licence)(site, document)
        case model.Receipt():
            return forms.receipt(site, document)
        case model.LabReport():
            return forms.lab_report(site, document)
        case model.Notice():
            return forms.notice(site, document)
        case model.Prose():
            return forms.prose(site, document)
        case model.LabSheet():
            return sheets.lab_sheet(site, document)
        case model.Note():
            return Rendered(f"{document.text}\n\n{model.FICTION_MARK}\n".encode())
        case _:
            assert_never(document)


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
