import pytest

from tests.support.office import cells, lines, only_page, read


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("template", ["{};{};{}", "{}\t{}\t{}", "{}|{}|{}", '"{}","{}","{}"', "{};{};{};;"])
def test_delimiters_and_line_ends(template, ending):
    rows = [("Ponto", "Vazão, média", "Chumbo"), ("PM-01", "1.234,5", "0,35"), ("PM-02", "", "<0,01")]
    page = only_page(ending.join(template.format(*row) for row in rows).encode("cp1252"))
    assert page.text == "Ponto | Vazão, média | Chumbo\nPM-01 | 1.234,5 | 0,35\nPM-02 |  | <0,01"
    assert (page.name, page.origin) == ("CSV", "sheet")


def test_cells_keep_their_true_place_and_the_head_is_found_below_the_titles():
    page = only_page(
        'Campanha\nCliente:;Serra Azul\n\nPonto;Nota;Valor\nPM-01;"duas\nlinhas; aqui";0\nPM-02;;1\n'
    )
    assert page.tables == ((2, 4, "Ponto | Nota | Valor"),)
    assert cells(page)[5, 2] == "duas linhas; aqui"
    assert cells(page)[6, 3] == "1"


def test_a_second_table_has_its_own_head():
    page = only_page("Ponto;Chumbo\nA;0,1\n\nB;0,2\n\nPonto;Zinco\nA;5\n")
    assert page.tables == ((0, 2, "Ponto | Chumbo"), (3, 4, "Ponto | Zinco"))


def test_a_row_of_values_is_not_taken_for_a_head():
    assert only_page("Bário;0,7 mg/L\nBoro;0,5 mg/L\n").tables == ((0, 1, ""),)


def test_a_declared_separator_and_guarded_zeros():
    assert cells(only_page('sep=;\nCódigo\n="007"\n')) == {(1, 1): "Código", (2, 1): "007"}


def test_a_stray_quote_does_not_swallow_the_rows_after_it():
    assert lines('Item;Nota\n1;"aberta\n2;tubo de 2"x\n3;fim\n') == [
        "Item | Nota",
        '1 | "aberta',
        '2 | tubo de 2"x',
        "3 | fim",
    ]


def test_a_space_after_each_separator():
    assert lines("Ponto, Valor\nA, 1.5\nB, 2\n") == ["Ponto | Valor", "A | 1.5", "B | 2"]


@pytest.mark.parametrize(
    "text",
    [
        "Prezados, bom dia.\nSegue o laudo, assinado.\nAtenciosamente, Ana",
        "a) instalar o medidor;\nb) enviar o relatório;\nc) manter a cerca;",
        "Chumbo 0,35 mg/L\nZinco 1,20 mg/L\nCobre 0,02 mg/L",
        '{"ponto":"A","valor":1}\n{"ponto":"B","valor":2}',
        "Valor\n0,35\n1,20\n0,02",
        "1.\tInstalar o medidor.\n2.\tEnviar o relatório.",
        "\tO poço foi vistoriado.\n\tA cerca estava caída.",
        "Choveu; a coleta atrasou.\nO poço secou; não houve amostra.\nVoltamos; tudo certo.",
        "Ata da reunião.\nPresentes:Ana,Rui\nAusentes:Eva,Ivo\nFoi lida a pauta.\nNada mais houve.\nFim.",
    ],
)
def test_prose_is_not_a_table(text):
    extraction = read(text)
    assert (extraction.format, extraction.pages[0].text) == ("text", text)
