"""The shipped sample is what its generator writes, and its answer key is true of its pages."""

import calendar
import csv
import io
import json
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pymupdf
import pytesseract
import pytest

pytestmark = pytest.mark.slow

REPOSITORY = Path(__file__).resolve().parents[1]
SAMPLE = REPOSITORY / "resources" / "sample"
KEY = json.loads((REPOSITORY / "tests" / "fixtures" / "sample_key.json").read_text(encoding="utf-8"))
DOCUMENTS = {document["path"]: document for document in KEY["documents"]}
READABLE = [path for path, document in DOCUMENTS.items() if document["status"] == "read"]
ILLEGIBLE = [path for path, document in DOCUMENTS.items() if document["status"] == "illegible"]
LEGIBLE_SCANS = [path for path, document in DOCUMENTS.items() if document["origin"] == "ocr"]
SERRA_AZUL = [condition for condition in KEY["conditions"] if condition["site"] == "Serra Azul"]
MARK = "Documento fictício"

each_condition = pytest.mark.parametrize(
    "condition", KEY["conditions"], ids=lambda entry: f"{entry['site']}-{entry['item']}-{entry['due']}"
)


@pytest.fixture(autouse=True)
def one_ocr_thread(monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")


def files_in(folder):
    paths = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(unicodedata.normalize("NFC", path) for path in paths)


def printed(iso_date):
    return f"{date.fromisoformat(iso_date):%d/%m/%Y}"


def displayed(cell):
    if isinstance(cell.value, datetime):
        return f"{cell.value:%d/%m/%Y}"
    if isinstance(cell.value, int | float):
        return f"{cell.value:.{len(cell.number_format.partition('.')[2])}f}".replace(".", ",")
    return cell.value or ""


def sheet_rows(file):
    if file.suffix == ".csv":
        return list(csv.reader(io.StringIO(file.read_text(encoding="cp1252")), delimiter=";"))
    return [[displayed(cell) for cell in row] for row in openpyxl.load_workbook(file).active.iter_rows()]


def stored_text(file):
    """Each page's text without OCR, on one line."""
    if file.suffix == ".pdf":
        with pymupdf.open(file) as pdf:
            pages = [page.get_text() for page in pdf]
    elif file.suffix == ".txt":
        pages = [file.read_text(encoding="utf-8")]
    else:
        pages = [" ".join(cell for row in sheet_rows(file) for cell in row)]
    return [" ".join(page.split()) for page in pages]


def picture(file, dpi):
    with pymupdf.open(file) as pdf:
        [page] = pdf
        return page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY).pil_image()


@cache
def recognised(path, options=""):
    """Tesseract's words, each with its confidence."""
    data = pytesseract.image_to_data(
        picture(SAMPLE / path, 200), "por", options, output_type=pytesseract.Output.DICT
    )
    return [(word, sure) for word, sure in zip(data["text"], data["conf"], strict=True) if word.strip()]


@cache
def pages_of(path):
    if path in LEGIBLE_SCANS:
        return [" ".join(word for word, _ in recognised(path))]
    return stored_text(SAMPLE / path)


def text_of(path):
    return " ".join(pages_of(path))


def result_rows(path):
    """Point, parameter, value, unit, LQ and limit, read back from the file's own table."""
    if DOCUMENTS[path]["type"] == "lab_sheet":
        rows = [row for row in sheet_rows(SAMPLE / path) if re.fullmatch(r"[\d/]{10}", row[0])]
        # One sheet has the sign in a column of its own.
        return [[*row[1:3], "".join(row[3:-3]), *row[-3:]] for row in rows]
    with pymupdf.open(SAMPLE / path) as pdf:
        return pdf[0].find_tables().tables[-1].extract()[1:]


def number(text):
    return float(text.replace(".", "").replace(",", "."))


def test_the_generator_writes_what_is_committed(tmp_path):
    folder, key = tmp_path / "sample", tmp_path / "key.json"
    subprocess.run(
        [sys.executable, "packaging/sample_corpus", folder, "--key", key], cwd=REPOSITORY, check=True
    )

    assert json.loads(key.read_text(encoding="utf-8")) == KEY
    assert files_in(folder) == files_in(SAMPLE) == sorted(DOCUMENTS)
    for path in DOCUMENTS:
        assert stored_text(folder / path) == stored_text(SAMPLE / path), path
    for path in LEGIBLE_SCANS + ILLEGIBLE:
        # A scan has no text to compare. Image libraries differ by a few shades, and a changed word by many.
        fresh, committed = (np.asarray(picture(root / path, 72), int) for root in (folder, SAMPLE))
        assert np.abs(fresh - committed).max() < 60, path


def test_the_sample_is_small_and_its_names_are_portable():
    assert sum((SAMPLE / path).stat().st_size for path in DOCUMENTS) < 2_000_000
    assert len({path.casefold() for path in DOCUMENTS}) == len(DOCUMENTS)
    for path, document in DOCUMENTS.items():
        assert len(path) < 80
        assert all(re.fullmatch(r"\w[\w .-]*\w", part) for part in path.split("/")), path
        assert path.split("/")[0] == document["site"]


def test_serra_azul_is_short_enough_for_a_slow_model():
    [licence_page] = pages_of(SERRA_AZUL[0]["licence"])
    assert len(licence_page) < 1_700
    assert sum(len(text_of(path)) for path in READABLE if path.startswith("Serra Azul/")) < 5_500


@pytest.mark.parametrize("path", READABLE)
def test_a_readable_document_shows_its_site_its_date_and_that_it_is_fiction(path):
    assert DOCUMENTS[path]["site"] in text_of(path)
    assert printed(DOCUMENTS[path]["date"]) in text_of(path)
    assert all(MARK in page for page in pages_of(path))


@pytest.mark.parametrize("path", LEGIBLE_SCANS)
def test_a_legible_scan_has_no_text_layer_and_reads_well(path):
    assert stored_text(SAMPLE / path) == [""]
    words = recognised(path)
    assert "ATA DE REUNIÃO" in text_of(path)
    assert sum(sure >= 80 for _, sure in words) > max(50, 0.85 * len(words))


@pytest.mark.parametrize("path", ILLEGIBLE)
def test_an_illegible_scan_is_inked_and_gives_no_real_word(path):
    assert stored_text(SAMPLE / path) == [""]
    assert (np.asarray(picture(SAMPLE / path, 72)) < 128).mean() > 0.03
    with pymupdf.open(SAMPLE / path) as pdf:
        assert pdf.metadata["subject"] == MARK

    vocabulary = {word for other in READABLE for word in re.findall(r"\w{5,}", text_of(other).lower())}
    # Left alone, Tesseract sees no writing here; told that the page is one block of text, it guesses.
    guesses = recognised(path) + recognised(path, "--psm 6")
    words = [(word.lower().strip(".,:;"), sure) for word, sure in guesses]
    assert [word for word, sure in words if word in vocabulary or (len(word) > 3 and sure >= 80)] == []


def test_the_two_illegible_scans_are_older_than_the_licence():
    assert [DOCUMENTS[path]["site"] for path in ILLEGIBLE] == ["Serra Azul"] * 2
    for path in ILLEGIBLE:
        assert DOCUMENTS[path]["date"] in path
        assert DOCUMENTS[path]["date"] < SERRA_AZUL[0]["start"]


def test_three_of_serra_azuls_conditions_are_overdue():
    states = Counter(condition["state"] for condition in SERRA_AZUL)
    assert states == {"overdue": 3, "met": 1, "met_late": 1, "upcoming": 1, "continuous": 1}


def test_one_table_of_conditions_runs_over_a_page_break():
    assert len({condition["licence"] for condition in KEY["conditions"] if condition["page"] > 1}) == 1


@each_condition
def test_a_condition_stands_on_its_page(condition):
    pages = pages_of(condition["licence"])
    if isinstance(condition["item"], str):
        assert f"{condition['item']}. {condition['text']};" in pages[0]
        assert condition["deadline"] in condition["text"]
        assert f"DE {printed(condition['start'])}" in pages[0]
        start, [years] = date.fromisoformat(condition["start"]), re.findall(r"(\d+) \(\w+\) anos", pages[0])
        assert start.replace(year=start.year + int(years)).isoformat() == condition["expires"]
        return
    assert (
        f"{condition['item']:02} {condition['text']} {condition['deadline']}" in pages[condition["page"] - 1]
    )
    [event] = re.findall(r"os prazos contam da (\w+)", pages[-1])
    assert f"{event.capitalize()}: {printed(condition['start'])}" in pages[0]
    assert f"Validade: {printed(condition['expires'])}" in pages[0]


def counted(condition):
    """Lei 9.784/1999, art. 66. No deadline in the sample meets a national holiday."""
    start, wording = date.fromisoformat(condition["start"]), condition["deadline"]
    count = int(re.search(r"\d+", wording)[0])
    if "antes do vencimento" in wording:
        return date.fromisoformat(condition["expires"]) - timedelta(count)
    if "úteis" in wording:
        return np.busday_offset(start, count).item()
    if "meses" in wording:
        years, month = divmod(start.month - 1 + count, 12)
        end = start.replace(year=start.year + years, month=month + 1)
    else:
        end = start + timedelta(count)
    return np.busday_offset(end, 0, roll="forward").item()


@each_condition
def test_a_due_date_follows_from_the_wording(condition):
    if condition["due"] is None:
        assert not condition["deadline"][:1].isdigit()
        assert condition["state"] in ("continuous", "not_triggered", "undetermined")
        return
    due = date.fromisoformat(condition["due"])
    assert due.weekday() < calendar.SATURDAY
    if extension := condition["extension"]:
        granted = f"até {printed(condition['due'])} o prazo da condicionante {condition['item']:02}"
        assert granted in text_of(extension)
        assert DOCUMENTS[extension]["date"] < counted(condition).isoformat() < KEY["as_of"]
    elif condition["deadline"] == "Anualmente, até 31 de março":
        assert (due.day, due.month) == (31, 3)
        assert condition["start"] < condition["due"] <= condition["expires"]
    else:
        assert due == counted(condition)


@each_condition
def test_a_state_follows_from_the_dates(condition):
    if condition["proof"]:
        assert f"Data do protocolo: {printed(condition['delivered'])}" in text_of(condition["proof"])
        assert condition["state"] == ("met" if condition["delivered"] <= condition["due"] else "met_late")
    elif condition["due"] and condition["due"] > condition["expires"]:
        assert (condition["state"], condition["expires"] < KEY["as_of"]) == ("lapsed", True)
    elif condition["due"]:
        assert condition["state"] == ("overdue" if condition["due"] < KEY["as_of"] else "upcoming")


def test_one_licence_has_expired_and_no_document_asks_for_a_renewal():
    expired = [licence["expires"] < KEY["as_of"] for licence in KEY["licences"]]
    assert expired == [licence["state"] == "expired" for licence in KEY["licences"]]
    assert sum(expired) == 1
    receipts = (path for path in READABLE if DOCUMENTS[path]["type"] == "receipt")
    assert not any("renova" in text_of(path).lower() for path in receipts)


def test_the_keys_proofs_are_all_that_the_receipts_record():
    recorded = {
        (document["site"], int(item), path)
        for path, document in DOCUMENTS.items()
        if document["type"] == "receipt"
        for item in re.findall(r"Condicionante (\d+)", text_of(path))
    }
    assert recorded == {(row["site"], row["item"], row["proof"]) for row in KEY["conditions"] if row["proof"]}


def test_the_keys_exceedances_are_all_the_results_outside_their_limits():
    outside = []
    for path in (path for path in DOCUMENTS if DOCUMENTS[path]["type"] in ("lab_report", "lab_sheet")):
        rows = result_rows(path)
        assert rows, path
        for point, parameter, value, unit, floor, limit in rows:
            lowest, _, highest = limit.rpartition(" a ")
            if value.startswith("<"):
                assert number(floor) < number(highest)
            elif not number(lowest or "0") <= number(value) <= number(highest):
                outside.append([path, point, parameter, value, unit, limit])

    fields = ("path", "point", "parameter", "value", "unit", "limit")
    assert outside == [[entry[field] for field in fields] for entry in KEY["exceedances"]]
    for entry in KEY["exceedances"]:
        assert printed(entry["sampled"]) in pages_of(entry["path"])[entry["page"] - 1]


def test_one_notice_matches_an_exceedance_and_one_matches_no_result():
    assert sorted(pairing["result"] is None for pairing in KEY["pairings"]) == [False, True]
    for pairing in KEY["pairings"]:
        notice = text_of(pairing["notice"])
        assert pairing["point"] in notice
        assert pairing["parameter"].lower() in notice
        if pairing["result"] is None:
            assert [path for path in READABLE if pairing["point"] in text_of(path)] == [pairing["notice"]]
            continue
        [result] = [entry for entry in KEY["exceedances"] if entry["path"] == pairing["result"]]
        assert (result["point"], result["parameter"]) == (pairing["point"], pairing["parameter"])
        assert f"{result['value']} {result['unit']}" in notice
        assert printed(result["sampled"]) in notice
