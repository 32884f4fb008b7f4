"""Awkward files and their right results, which are kept outside the repository."""

import json
import re

import pytest

from tests.support.outside import SHARED
from veredas_desktop import Workspace

CASES = SHARED / "cases"
pytestmark = pytest.mark.skipif(not CASES.exists(), reason="the outside documents are not here")
EXPECTED = (
    list(map(json.loads, (CASES / "expected.jsonl").read_text("utf-8").splitlines()))
    if CASES.exists()
    else []
)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("cases")) as opened:
        opened.ingest(CASES / "files")
        yield opened


def overlap(one, other):
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: f"{case['file']}: {case['why']}")
def test_case(workspace, case):
    document, pages = workspace.corpus.document(case["file"]), workspace.pages(case["file"])
    citation = workspace.locate(case["file"], case.get("quote", ""))
    lines = [line for page in pages for line in page.text.split("\n")]
    equal = {
        "found": citation.located,
        "page": citation.page,
        "cell": citation.cell,
        "occurrences": citation.occurrences,
        "box_pages": sorted({box.page for box in citation.boxes}),
        "status": document.status,
        "unread_pages": list(document.unread_pages),
    }
    holds = {
        "box": lambda box: any(overlap(box, found.box) for found in citation.boxes),
        "warning": lambda code: not citation.located or code in citation.warnings,
        "line": lambda pattern: any(re.search(pattern, line) for line in lines),
        "page_warning": lambda code: any(code in page.warnings for page in pages),
    }
    for name in set(case) - {"file", "why", "quote"}:
        assert equal[name] == case[name] if name in equal else holds[name](case[name]), name
