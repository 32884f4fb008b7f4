"""Pages whose text layer, taken as it comes, says something other than what they show."""

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pdfs import flagged, new_page, read_page, table, word, write
from veredas_desktop.domain.pages import WordFlag


def width(text, size=11):
    return pymupdf.Font("helv").text_length(text, size)


def typed(text, x=60, y=700, size=11, tracking=0):
    """PDF's own operators, since PyMuPDF's writer uses none of these tricks. `y` counts from the bottom."""
    return f"BT /helv {size} Tf {tracking} Tc {x:.2f} {y:.2f} Td <{text.encode('cp1252').hex()}> Tj ET "


def painted(*operators):
    source = write(new_page(), ["x"])
    source.parent.update_stream(source.get_contents()[0], "".join(operators).encode())
    return read_page(source)


@pytest.mark.parametrize("tracking", [1.7, 2.5, 4, 7])
def test_wide_letter_spacing_leaves_the_words_whole(tracking):
    title = "TERMO DE INTERDIÇÃO Nº 58/2023"
    assert painted(typed(title, tracking=tracking)).text == title


@pytest.mark.parametrize("stressed", ["180", "60", "negado"])
def test_a_word_or_number_stressed_by_spacing(stressed):
    x = 60 + width("Consta ")
    after = x + width(stressed) + 3 * len(stressed)
    page = painted(typed("Consta "), typed(stressed, x, tracking=3), typed(" no parecer.", after))
    assert page.text == f"Consta {stressed} no parecer."


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("O diretor R E S O L V E:", "O diretor RESOLVE:"),
        ("T E R M O   D E   E M B A R G O", "TERMO DE EMBARGO"),
        *(
            (same, same)
            for same in ("notas 3 5 4 4 2", "itens a b c d e", "S N S N S A", "é a e o", "A B E F")
        ),
    ],
)
def test_typed_spaces_are_closed_only_inside_a_word(line, text):
    assert painted(typed(line)).text == text


def test_one_digit_values_in_close_columns_stay_apart():
    assert (
        painted(*(typed(digit, 60 + 11 * place) for place, digit in enumerate("35442"))).text == "3 5 4 4 2"
    )


@pytest.mark.parametrize("order", ["before", "after", "last"])
def test_an_accent_drawn_apart_joins_its_letter(order):
    letters, accents = [], []
    for place, (letter, accent) in enumerate(zip("Agua nao", "´     ˜ ", strict=True)):
        x = 60 + width("Agua nao"[:place])
        over = x + (width(letter) - width(accent)) / 2
        mark = typed(accent, over, 700 + 2.5 * letter.isupper()) if accent != " " else ""
        letters += {"before": [mark, typed(letter, x)], "after": [typed(letter, x), mark]}.get(
            order, [typed(letter, x)]
        )
        accents += [mark] * (order == "last")
    assert painted(*letters, typed("fim", y=600), *accents).text == "Água não\nfim"


def test_an_accent_beside_a_letter_is_left_alone():
    assert painted(typed("corpo d´água a ~5 m, 10^a")).text == "corpo d´água a ~5 m, 10^a"


@settings(max_examples=25)
@given(
    st.sampled_from([1, 2, 3, 7, 99]), st.floats(0, 0.9), st.floats(0, 0.5), st.integers(2, 4), st.booleans()
)
def test_text_printed_several_times_is_read_once(piece, across, up, copies, at_once):
    text = "Remessa de 1100 litros, nível III"
    prints = [(start, copy) for start in range(0, len(text), piece) for copy in range(copies)]
    page = painted(
        *(
            typed(
                text[start : start + piece],
                60 + width(text[:start]) + across * (copy % 2),
                700 + up * (copy > 1),
            )
            for start, copy in (prints if at_once else sorted(prints, key=lambda each: each[1]))
        )
    )
    assert page.text == text


def test_a_line_whited_out_and_retyped_is_not_taken_for_bold():
    page = painted(typed("Prazo de 30 dias"), "1 g 55 695 200 18 re f 0 g ", typed("Prazo de 90 dias"))
    assert "Prazo de 90 dias" in page.text.split("\n")
    assert "30" in flagged(page, WordFlag.HIDDEN)


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(("small", "rise", "text"), [("5", 4, "10⁵"), ("-12", 4, "10⁻¹²"), ("2", -2, "102")])
def test_an_exponent_belongs_where_it_stands_whenever_it_was_painted(first, small, rise, text):
    x = 60 + width("3 x 10")
    exponent = typed(small, x, 700 + rise, size=7)
    rest = typed("3 x 10"), typed(", em UFC", x + width(small, 7)), typed("fim", y=600)
    assert painted(*((exponent, *rest) if first else (*rest, exponent))).text == f"3 x {text}, em UFC\nfim"


COLUMNS = (
    (
        "Fica aprovado o plano de manejo da",
        "fazenda, com as ressalvas feitas no",
        "parecer da equipe de fiscalização.",
    ),
    (
        "Fica suspensa a outorga dada para",
        "a captação no córrego, até que seja",
        "instalado o medidor de vazão.",
    ),
    (
        "Fica arquivado o pedido feito pela",
        "empresa, que deixou de entregar os",
        "estudos no prazo que lhe deram.",
    ),
)


@pytest.mark.parametrize(("count", "drop"), [(2, 0), (3, 0), (2, 6)])
def test_columns_painted_row_by_row_are_read_downwards(count, drop):
    title = "ATOS DA SECRETARIA DE MEIO AMBIENTE PUBLICADOS NESTA SEMANA PELO MUNICÍPIO"
    rows = (
        typed(column[row], 30 + 185 * place, 700 - 13 * row - drop * place, size=10)
        for row in range(3)
        for place, column in enumerate(COLUMNS[:count])
    )
    page = painted(typed(title, 30, 715), *rows)
    assert page.text.split("\n") == [title, *(line for column in COLUMNS[:count] for line in column)]


def test_an_unruled_table_of_long_cells_keeps_each_cell_beside_its_row():
    cells = COLUMNS[0], COLUMNS[1], COLUMNS[2], COLUMNS[0]
    rows = (
        typed(cells[2 * (row // 3) + side][row % 3], 30 + 250 * side, 700 - 13 * row)
        for row in range(6)
        for side in range(2)
    )
    assert painted(*rows).text.split("\n") == [line for cell in cells for line in cell]


def test_an_unruled_table_of_short_phrases_keeps_its_rows():
    rows = [(f"Laudo de ruído da área {n}", f"Em {n}0 dias após a emissão") for n in range(1, 6)]
    cells = (
        typed(row[side], 60 + 250 * side, 700 - 13 * n) for n, row in enumerate(rows) for side in range(2)
    )
    assert painted(*cells).text.split("\n") == [" ".join(row) for row in rows]


SENTENCE = "Multa de R$ 500/900, em 30 dias."


def line_at(part, rise):
    x = 60 + width(SENTENCE[: SENTENCE.index(part)])
    return f"{x:.2f} {700 + rise} m {x + width(part):.2f} {700 + rise} l "


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (line_at("30 dias", 3), "Multa de R$ 500/900, em ~~30 dias~~."),
        (line_at("500", 4), "Multa de R$ ~~500~~/900, em 30 dias."),
        (line_at("Multa", 3) + line_at("em", 3), "~~Multa~~ de R$ 500/900, ~~em~~ 30 dias."),
        ("20 703 m 580 703 l ", f"~~{SENTENCE}~~"),
        (line_at("30 dias", -1.5), SENTENCE),
        (line_at("30 dias", 10), SENTENCE),
        ("1 G " + line_at("30 dias", 3), SENTENCE),
    ],
)
def test_a_line_through_text_strikes_it(path, text):
    page = painted(typed(SENTENCE), f"0.6 w {path}S")
    assert (page.text, page.warnings) == (text, ("struck_text",) * (text != SENTENCE))


def test_a_struck_row_is_marked_cell_by_cell_and_keeps_its_boxes():
    source = table(new_page(), [("Item", "Obra", "Prazo"), ("01", "Cercar", "90 dias")])
    y = sum(source.search_for("Cercar")[0][1::2]) / 2 + 1
    source.draw_line((54, y), (450, y))
    page = read_page(source)
    assert page.text.endswith("~~01~~ | ~~Cercar~~ | ~~90 dias~~")
    assert word(page, "~~Cercar~~").box.x0 == pytest.approx(105 / 595, abs=0.002)


def test_a_sign_underlined_alone_is_the_sign_that_it_shows():
    text = "pH <9 e T < 40"

    def underline(start, end):
        return f"{60 + width(text[:start]):.2f} 698.5 {width(text[start:end]):.2f} 0.5 re f "

    assert painted(typed(text), underline(3, 4), underline(8, 14)).text == "pH ≤9 e T < 40"
    assert painted(typed(text), underline(0, 3), underline(3, 4), underline(4, 14)).text == text


def test_a_number_is_not_cut_where_an_underline_ends():
    underline = f"60 698.5 {width('Prazo de 1'):.2f} 0.5 re f "
    page = painted(typed("Prazo de 1"), underline, typed("80 dias", 60 + width("Prazo de 1")))
    assert page.text == "Prazo de 180 dias"
