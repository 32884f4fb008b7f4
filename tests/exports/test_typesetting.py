"""Whatever the text, all of it is set, in order and within the margins."""

import pymupdf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from veredas_desktop.exports.typesetting import blocks, painting, parts
from veredas_desktop.exports.typesetting.layout import Layout
from veredas_desktop.exports.typesetting.lines import printable, width_of
from veredas_desktop.exports.typesetting.painting import pdf_of

TEXTS = st.builds(str.__mul__, st.text(st.characters(), max_size=12), st.sampled_from([1, 5, 400]))


@settings(max_examples=40)
@given(st.lists(TEXTS, min_size=1, max_size=6))
@example(["x" * 9000, "a/b" * 2000, "\n" * 300, " " * 900 + "fim"])
def test_nothing_is_lost_or_runs_off_the_page(texts):
    layout = Layout()
    layout.add(parts.table([("", 1), ("", 3)], (("", text) for text in texts)))
    marks = [mark for page in layout.pages for mark in page if isinstance(mark, blocks.TextMark)]
    assert "".join(mark.words.text for mark in marks) == "".join(map(printable, texts)).replace("\n", "")
    for x, y, words in marks:
        assert x + width_of(words.text.rstrip(" "), words.style) <= blocks.MARGIN + blocks.WIDTH
        assert blocks.TOP < y <= blocks.BOTTOM


def test_symbols_and_hashes_can_be_copied_and_what_has_no_glyph_is_numbered():
    said = "ação ≤ 5 µg/m³ NO₃⁻ ±0,2 °C Ω Жук 水 affix 00ff1f"
    layout = Layout()
    layout.add([parts.paragraph(f"{said} c\u0327\x00\u0378\ud800")])
    with pymupdf.open("pdf", pdf_of(layout, {}, "en", lambda number: None)) as pdf:
        assert pdf[0].get_text().strip() == f"{said} ç[U+0000][U+0378][U+D800]"


def test_a_paper_painted_in_parts_keeps_its_text_and_links(monkeypatch):
    monkeypatch.setattr(painting, "_PAGES_AT_ONCE", 2)
    layout = Layout()
    layout.add(parts.table([("", 1), ("", 1)], [("水", parts.page_of("4"))]))
    layout.add(parts.section(f"Seção {n} Ж", str(n), new_page=True) for n in range(5))
    with pymupdf.open("pdf", pdf_of(layout, {}, "en", lambda number: None)) as pdf:
        assert [" ".join(page.get_text().split()) for page in pdf] == [
            "水 6",
            *(f"Seção {n} Ж" for n in range(5)),
        ]
        assert (pdf[0].get_links()[0]["page"], pdf.get_toc()[-1][2]) == (5, 6)
