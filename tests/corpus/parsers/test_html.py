import base64

from tests.support.office import files, hidden_words, lines, only_page, picture, read


def test_blocks_are_lines_and_scripts_are_not_text():
    page = (
        "<html><style>p{color:red}</style><script>x=1</script><h1>Li<b>cen</b>&ccedil;a</h1>"
        "<p>um\n dois<br>três"
    )
    assert lines(page) == ["Licença", "um dois", "três"]


def test_rows_keep_their_columns_under_merges():
    page = only_page(
        "<table><caption>Campanha</caption><tr><th>Ponto<th>Item<th>Valor"
        "<tr><td rowspan=2>PM-01<td>Cd<td>&lt;0,005<tr><td>OD<td>0<tr><td colspan=2>Total<td>2</table>"
    )
    assert page.text.split("\n")[2:] == ["PM-01 | Cd | <0,005", "PM-01 | OD | 0", "Total |  | 2"]
    assert page.tables == ((1, 4, "Ponto | Item | Valor"),)


def test_a_layout_table_does_not_swallow_the_page_into_one_line():
    page = "<table><tr><td><p>um<p>dois<table><tr><td>a<td>1<tr><td>b<td>2</table></table>"
    assert lines(page) == ["um", "dois", "a | 1", "b | 2"]


def test_meaning_carried_by_formatting():
    page = "<p>2x10<sup>-3</sup> <font face=Symbol>m</font>g, 1<sup>o</sup> <strike>30 <b>dias</b></strike>"
    assert lines(page) == ["2x10⁻³ µg, 1º ~~30 dias~~"]


def test_lists_are_numbered():
    page = "<ol start=4><li><p>um<ol type=a><li>dentro</ol><li>dois</ol><ul><li>solto</ul>"
    assert lines(page) == ["4. um", "a. dentro", "5. dois", "• solto"]


def test_hidden_text_is_marked():
    page = only_page(
        "<style>.x{display: none} @media print{.y{display:none}}</style>"
        "<p class=y>visto <span style='DISPLAY:none'>um</span><p class=x>dois<p hidden>três"
        "<p class=x style='display:block'>mostrado"
    )
    assert (hidden_words(page), page.warnings) == (["um", "dois", "três"], ("hidden_text",))


def test_a_form_shows_its_values():
    form = (
        "<p>Prazo<input value='90'><select><option>anos<option selected>dias</select>"
        "<input type=checkbox checked>"
    )
    assert lines(form) == ["Prazo 90 dias ☒"]


def test_thousands_of_unclosed_tags_lose_nothing():
    assert lines("<html>" + "<font>" * 3000 + "fim") == ["fim"]


def test_the_bytes_outrank_a_wrong_declaration():
    assert lines("<meta charset=iso-8859-1><p>poço") == ["poço"]
    assert lines("<meta charset=utf-8><p>poço".encode("cp1252")) == ["poço"]


def test_pictures_are_handed_on_or_reported():
    inline = base64.b64encode(picture()).decode()
    extraction = read(f"<p>Laudo<img src='data:image/png;base64,{inline}'><img src='laudo.png'>")
    assert files(extraction) == {"embedded.png": picture()}
    assert extraction.pages[0].warnings == ("embedded_files", "linked_files")


def test_a_page_of_frames_is_not_called_blank():
    assert read("<html><frameset><frame src='sheet001.htm'></frameset>").reason.code == "reason.only_links"


NUMBERED = """<style>
p.um {counter-increment: item-n1; counter-reset: item-n2 letra}
p.um:before {content: counter(item-n1) "."; display: inline-block}
.dois {counter-increment: item-n2; counter-reset: letra}
.dois::before {content: counter(item-n1) "." counter(item-n2) "."}
.letra:before {counter-increment: letra; content: counter(letra, lower-latin) ") "}
.art:before {content: "Art. " attr(data-n) "\\ba \\f101"}
a:hover:after {content: "never"}
</style>"""


def test_items_keep_the_numbers_that_the_style_sheet_gives_them():
    body = (
        "<p class=um>Gerais<p class=dois>Cercar<p class=letra>muro<p class=letra hidden>x"
        "<p class=letra>portão<p class=um>Específicas<div><p class=dois>Medir</div>"
        "<p class=dois><p class=dois><a>Enviar</a>"
        "<p class=letra>laudo<p class=art data-n=5>Vale"
    )
    assert lines(NUMBERED + body) == [
        "1. Gerais", "1.1. Cercar", "a) muro", "a) x", "b) portão", "2. Específicas", "2.1. Medir",
        "2.3. Enviar", "a) laudo", "Art. 5º Vale",
    ]  # fmt: skip


def test_nested_counters_and_list_styles():
    nested = (
        "<style>ol{counter-reset:n;list-style:none}"
        "li:before{counter-increment:n;content:counters(n,'.')}</style>"
        "<ol><li>a<ol><li>b<li>c</ol><li>d</ol>"
    )
    assert lines(nested) == ["1 a", "1.1 b", "1.2 c", "2 d"]
    styled = (
        "<style>#r{list-style-type:upper-roman} ol{list-style:lower-alpha inside}"
        " .m::marker{content:'§ ' counter(list-item)}</style>"
        "<ol id=r reversed><li>a<li>b</ol><ol><li>c<li class=m>d"
    )
    assert lines(styled) == ["II. a", "I. b", "a. c", "§ 2 d"]


def test_huge_spans_make_no_empty_cells():
    head = "<thead><tr><th colspan=999 rowspan=99999999>Ponto<th>Valor</thead>"
    spans = "<td colspan=1000 rowspan=0>PM-01" + "<td colspan=1000 rowspan=999999>" * 14
    page = f"<table>{head}<tr>{spans}<td>0" + "<tr><td>1" * 3000
    text = lines(page)
    assert len(text) == 3002
    assert text[-1].replace(" ", "") == "PM-01" + "|" * 16 + "1"


def test_underlined_signs_and_formulas():
    page = (
        "<p><u>&lt;</u> 5 <span style='text-decoration: underline'>+ </span>1 <u>&gt; 2</u>"
        "<p><math><mn>20</mn><msqrt><mn>25</mn></msqrt><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
    )
    assert lines(page) == ["≤ 5 ± 1 > 2", "20√(25)+(1)/(2)"]
