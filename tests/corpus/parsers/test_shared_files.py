import csv
import unicodedata
from pathlib import Path

import pytest

from tests.support.office import cells, read
from veredas_desktop.domain.pages import column_letters

pytestmark = pytest.mark.slow

REAL = Path(__file__).parents[4] / "shared" / "real"


def known_phrases():
    if not REAL.is_dir():
        return []
    with (REAL / "phrases.tsv").open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [row for row in rows if not row["location"].isdigit() and not row["path"].endswith(".pdf")]


def all_text(data):
    extraction = read(data)
    attached = [all_text(member.data) for member in extraction.members if member.name.endswith(".eml")]
    return " ".join([page.text for page in extraction.pages] + attached)


@pytest.mark.parametrize("row", known_phrases(), ids=lambda row: row["path"])
def test_a_known_phrase_of_a_real_file_is_in_its_place(row):
    data = (REAL / "files" / row["path"]).read_bytes()
    sheet, _, reference = row["location"].partition("!")
    if reference:
        (page,) = (page for page in read(data).pages if page.name.lower() == sheet.lower())
        text = {f"{column_letters(x)}{y}": value for (y, x), value in cells(page).items()}[reference]
    else:
        text = all_text(data)
    assert unicodedata.normalize("NFC", row["phrase"]) in " ".join(text.split())
