from hypothesis import given
from hypothesis import strategies as st

from veredas_desktop.domain.pages import Page, Table
from veredas_desktop.search.passages import count_passages, cut_page

PIECES = st.sampled_from(["\n", "\n\n", " ", ". ", ".\n", "água " * 15, "x" * 900, "poço | 7 " * 40, "fim"])


@given(st.lists(PIECES, max_size=60).map("".join))
def test_passages_hold_all_of_a_page_once_and_none_is_long(text):
    cuts = cut_page(Page(1, text))
    pieces = [text[cut.start : cut.end] for cut in cuts]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece.strip() and len(piece) <= 1400 for piece in pieces)
    assert count_passages(text) == len(cuts)


def test_passages_are_whole_lines_and_end_with_a_paragraph_where_they_can():
    text = "\n".join(
        f"{n}. Apresentar o relatório\nde monitoramento do poço\nem {n} dias." for n in range(60)
    )
    pieces = [text[cut.start : cut.end] for cut in cut_page(Page(1, text))]
    assert "\n".join(pieces) == text
    assert all(piece.endswith("dias.") for piece in pieces)
    assert all(450 <= len(piece) <= 700 for piece in pieces[:-1])


def test_rows_cut_off_from_their_head_carry_it():
    head = "Ponto | Parâmetro | Resultado"
    text = "\n".join([head, *(f"PM-{n} | Chumbo | 0,0{n}" for n in range(80)), "Observações. " * 100])
    heads = [cut.head for cut in cut_page(Page(1, text, tables=(Table(0, 80, head),)))]
    assert (heads[0], heads[1], heads[-1]) == ("", head, "")
