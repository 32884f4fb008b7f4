"""Public documents that are kept beside the repository, since not all of them may be redistributed."""

import csv
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2].parent / "shared"


def tsv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
