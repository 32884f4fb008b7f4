"""Looking only where a quote could be finds what looking everywhere does."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.pages import Page
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.evidence import windows
from veredas_desktop.evidence.locator import Locator

SOURCE = SimpleNamespace(path="a.txt", extraction="e")
WORDS = st.sampled_from(
    "não < 0,30 1 500 mg/L Água agua ß ss ½ µg in- válido — ≤ (a) | α 90 dias úteis 1.234,5 a.b,c".split()
)


@given(st.lists(st.lists(WORDS, max_size=40), min_size=1, max_size=3), st.integers(0, 80), st.integers(1, 6))
def test_the_size_of_the_pieces_changes_no_exact_match(pages, start, length):
    words = [word for page in pages for word in page] or ["x"]
    quote = " ".join(words[start % len(words) :][:length])
    found = []
    for size in (10**6, 12):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(windows, "_PIECE_CHARS", size)
            patch.setattr(windows, "_MOST_PIECES", 2 if size == 12 else 10)
            numbered = [Page(number, " ".join(page)) for number, page in enumerate(pages, 1)]
            found.append(Locator("d", SOURCE, numbered).locate(quote))
    assert found[0] == found[1]


def test_the_quick_skeleton_is_the_normalised_one():
    for code in range(0x2100):
        assert windows.skeleton_of(chr(code)) == windows._normalised(chr(code)), hex(code)


def test_a_long_line_is_searched_with_progress_and_can_be_stopped():
    pages = [Page(1, "Registro diário da estação. " * 40_000 + "Não lançar o efluente no córrego.")]
    cancel, told = CancelToken(), []
    locator = Locator("d", SOURCE, pages, told.append, cancel)
    found = locator.locate("lançar o efluennte no corrego")
    assert (found.found_text, found.warnings) == ("lançar o efluente no córrego", ("qualifier_omitted",))
    assert told
    cancel.cancel()
    with pytest.raises(Cancelled):
        locator.locate("Registro")
