from tests.support.office import (
    OPEN_NAMESPACES,
    files,
    hidden_words,
    lines,
    only_page,
    open_document,
    picture,
    read,
)


def odt(body, styles="", parts=None):
    return open_document("text", body, styles, parts)


def p(text):
    return f"<text:p>{text}</text:p>"


def test_headers_notes_comments_and_frames():
    header = f"<style:master-page><style:header>{p('Minuta')}</style:header></style:master-page>"
    styles = (
        f"<office:document-styles {OPEN_NAMESPACES}><office:master-styles>{header}"
        f"</office:master-styles></office:document-styles>"
    )
    note = (
        f"<text:note><text:note-citation>1</text:note-citation><text:note-body>{p('Corridos.')}"
        f"</text:note-body></text:note>"
    )
    comment = (
        f"<office:annotation><dc:creator>Ana</dc:creator><dc:date>2023</dc:date>{p('Ver')}"
        f"</office:annotation>"
    )
    frame = f"<draw:frame><draw:text-box>{p('Carimbo')}</draw:text-box></draw:frame>"
    data = odt(p(f"Em<text:s/>90{note} dias{comment}{frame}."), parts={"styles.xml": styles})
    assert lines(data) == ["Minuta", "Em 90[1] dias.", "Carimbo", "[1] Corridos.", "[Ana: Ver]"]


def test_a_table_with_a_merged_label():
    rows = (
        f'<table:table-cell table:number-rows-spanned="2">{p("Água")}</table:table-cell>'
        f"<table:table-cell>{p('30')}</table:table-cell>",
        f"<table:covered-table-cell/><table:table-cell>{p('90')}</table:table-cell>",
    )
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    assert lines(odt(f"<table:table>{table}</table:table>")) == ["Água | 30", "Água | 90"]


def test_lists_are_numbered_continued_and_restarted():
    styles = (
        '<text:list-style style:name="L">'
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
        '<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>'
        "</text:list-style>"
    )

    def one_item(content, attributes='text:style-name="L"'):
        return f"<text:list {attributes}><text:list-item>{content}</text:list-item></text:list>"

    body = one_item(p("um") + one_item(p("dentro"), "")) + p("pausa")
    body += one_item(p("dois"), 'text:style-name="L" text:continue-numbering="true"') + one_item(p("novo"))
    assert lines(odt(body, styles)) == ["1. um", "1.a dentro", "pausa", "2. dois", "1. novo"]


def test_exponents_hidden_text_and_deletions():
    styles = (
        '<style:style style:name="Up"><style:text-properties style:text-position="super 58%"/></style:style>'
        '<style:style style:name="Off"><style:text-properties text:display="none"/></style:style>'
    )
    body = (
        f"<text:tracked-changes><text:changed-region><text:deletion>{p('velho')}</text:deletion>"
        f"</text:changed-region></text:tracked-changes>"
    )
    body += p(
        '10<text:span text:style-name="Up">3</text:span> <text:span text:style-name="Off">oculto</text:span>'
    )
    page = only_page(odt(body, styles))
    assert (page.text, hidden_words(page)) == ("10³ oculto", ["oculto"])
    assert page.warnings == ("hidden_text", "tracked_changes")


def test_a_picture_is_handed_on():
    body = p('<draw:frame><draw:image xlink:href="Pictures/a.png"/></draw:frame>')
    assert files(read(odt(body, parts={"Pictures/a.png": picture()}))) == {"a.png": picture()}


def test_a_formula_and_an_underlined_sign():
    formula = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mn>20</mn><msqrt><mn>25</mn></msqrt></math>'
    line = '<style:text-properties style:text-underline-style="solid"/>'
    style = f'<style:style style:name="u">{line}</style:style>'
    body = '<text:span text:style-name="u">&lt;</text:span><draw:object xlink:href="./Object 1"/>'
    assert lines(odt(p(body), style, {"Object 1/content.xml": formula})) == ["≤", "20√(25)"]
