from tests.support.office import cells, hidden_words, lines, only_page, open_document


def ods(*rows, columns=""):
    xml = "".join(
        row if row.startswith("<table:table-row") else f"<table:table-row>{row}</table:table-row>"
        for row in rows
    )
    return open_document("spreadsheet", f'<table:table table:name="Dados">{columns}{xml}</table:table>')


def cell(text, attributes="", inner=""):
    return f"<table:table-cell {attributes}>{inner}{text and f'<text:p>{text}</text:p>'}</table:table-cell>"


def test_ods_counts_repeated_rows_and_cells():
    blank = '<table:table-row table:number-rows-repeated="500000"><table:table-cell/></table:table-row>'
    row = cell("", 'table:number-columns-repeated="2"') + cell("0", 'table:number-columns-repeated="2"')
    assert cells(only_page(ods(blank, row, blank))) == {(500001, 3): "0", (500001, 4): "0"}


def test_ods_shows_the_displayed_text_and_whatever_it_leaves_out():
    data = ods(
        cell("&lt;0,005", 'office:value="0.005"'),
        cell("0,00", 'office:value="0.004"'),
        cell("12,5%", 'office:value="0.125" office:value-type="percentage"'),
        cell("4/3/23", 'office:date-value="2023-03-04"'),
        cell("03/04/23", 'office:date-value="2023-03-04"'),
        cell("", 'office:value="1.5"'),
    )
    assert lines(data) == ["<0,005", "0,00 [0,004]", "12,5%", "4/3/23", "03/04/23 [2023-03-04]", "1,5"]


def test_ods_merges_notes_hidden_columns_and_missing_values():
    note = "<office:annotation><dc:creator>Ana</dc:creator><text:p>recoleta</text:p></office:annotation>"
    page = only_page(
        ods(
            cell("PM-01", 'table:number-rows-spanned="2"') + cell("1", inner=note) + cell("oculta"),
            "<table:covered-table-cell/>" + cell("", 'table:formula="of:=[.B1]*2"'),
            columns='<table:table-column table:number-columns-repeated="2"/>'
            '<table:table-column table:visibility="collapse"/>',
        )
    )
    assert page.text == "PM-01 | 1 [Ana: recoleta] | oculta\nPM-01 | [=?]"
    assert (hidden_words(page), page.warnings) == (["oculta"], ("hidden_text", "missing_value"))


def test_excel_2003_xml():
    namespace = "urn:schemas-microsoft-com:office:spreadsheet"
    xml = f"""<?xml version="1.0" encoding="UTF-8"?><?mso-application progid="Excel.Sheet"?>
    <Workbook xmlns="{namespace}" xmlns:ss="{namespace}">
    <Styles><Style ss:ID="d"><NumberFormat ss:Format="Short Date"/></Style></Styles>
    <Worksheet ss:Name="Dados"><Table>
    <Row ss:Index="3"><Cell ss:MergeDown="1"><Data ss:Type="String">Poço</Data></Cell>
    <Cell ss:Index="3" ss:StyleID="d"><Data ss:Type="DateTime">2023-03-04T00:00:00.000</Data></Cell></Row>
    <Row><Cell ss:Index="2"><Data ss:Type="Number">0.35</Data></Cell></Row>
    </Table></Worksheet></Workbook>"""
    page = only_page(xml.encode("cp1252"))
    assert cells(page) == {(3, 1): "Poço", (3, 3): "04/03/2023", (4, 1): "Poço", (4, 2): "0,35"}
