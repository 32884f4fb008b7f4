import json
import unicodedata

import pytest

from veredas_desktop import VeredasError
from veredas_desktop.evaluation.questions import as_lines, kind_of, read_questions

FIRST = {
    "id": "a",
    "question": "Quantos poços há?",
    "expected_docs": ["São José/ata.txt"],
    "expected_answer": 3,
}
SECOND = {"id": 2, "question": "Qual é o prazo?", "terms": [], "site": None, "expected_docs": [], "by": "x"}
TEXT = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in (FIRST, SECOND))


@pytest.fixture
def read(tmp_path):
    def read(content, only=()):
        (file := tmp_path / "questions.jsonl").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_questions(file, only)

    return read


def test_a_file_s_fields(read):
    first, second = read(TEXT)
    assert (first.expected_answer, first.terms, kind_of(first)) == ("3", None, "counting")
    assert (second.id, second.terms, second.site, kind_of(second)) == ("2", (), None, "lookup")
    assert read(as_lines([first, second])) == [first, second]
    assert read(TEXT, ["2"]) == [second]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        "\n" + TEXT.replace("\n", " \r\n\r\n"),
        TEXT.replace("\n", "\r").rstrip(),
        TEXT.replace("Quantos poços", " Quantos\xa0poços"),
        unicodedata.normalize("NFD", TEXT),
        TEXT.replace("/", "\\\\"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(read, saved):
    assert read(saved) == read(TEXT)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"id": "b",', "line 3: This is not a JSON object"),
        ("[" * 5000, "not a JSON object"),
        (FIRST, "earlier question has the id “a”"),
        ({"id": "b", "question": "?"}, "“expected_docs” is missing"),
        (FIRST | {"question": " "}, "“question” is missing"),
        (FIRST | {"expected_docs": "a.txt"}, "“expected_docs” has the wrong form"),
        (FIRST | {"kind": "sum"}, "“kind” has the wrong form"),
        (FIRST | {"id": "b", "counted": "docs"}, "“counted” has the wrong form"),
        (FIRST | {"expected_anwser": 1}, "Write “expected_answer”"),
    ],
    ids=range(9),
)
def test_a_bad_line_is_named(read, line, said):
    with pytest.raises(VeredasError, match=said):
        read(TEXT + (line if isinstance(line, str) else json.dumps(line)))


def test_no_questions_and_an_unknown_id_are_refused(read):
    with pytest.raises(VeredasError, match="holds no questions"):
        read("\n")
    with pytest.raises(VeredasError, match="No question has the id “b”"):
        read(TEXT, ["b"])
