import struct

import pytest

from tests.support.office import (
    compound_file,
    docx,
    files,
    hidden_words,
    lines,
    only_page,
    paragraph,
    picture,
    read,
    run,
    unzipped,
    zipped,
)

RAISED = '<w:vertAlign w:val="superscript"/>'


def table(*rows):
    cells = (
        "".join(cell if cell.startswith("<w:t") else tc(paragraph(cell)) for cell in row) for row in rows
    )
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def tc(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc>"


def item(text, level=0, numbered_list=1):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{numbered_list}"/></w:numPr>')


def field(instruction, result, form=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}">{form if kind == "begin" else ""}</w:fldChar></w:r>'
        for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(result)}{end}"


NUMBERING = (
    '<w:abstractNum w:abstractNumId="7">'
    + "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (kind, text) in enumerate(
            [("decimal", "%1."), ("lowerLetter", "%1.%2)"), ("upperRoman", "%3 -")]
        )
    )
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="7"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="10"/></w:lvlOverride></w:num>'
)


def test_headers_body_and_footers():
    body = (
        f"<w:sdt><w:sdtContent>"
        f"{paragraph(run('Li') + '<w:hyperlink>' + run('cença') + '</w:hyperlink>')}</w:sdtContent>"
        f"</w:sdt>"
    )
    page = only_page(docx(body + paragraph(""), header=paragraph("Minuta"), footer=paragraph("Rodapé")))
    assert (page.text, page.origin, page.width) == ("Minuta\nLicença\nRodapé", "text", 0)


def test_a_row_is_a_line_with_its_merged_label():
    first = [
        tc(paragraph("Água"), '<w:vMerge w:val="restart"/>'),
        tc(paragraph("Medir") + paragraph("a vazão")),
        "30 dias",
    ]
    second = [tc(paragraph(""), "<w:vMerge/>"), "Relatar", "90 dias"]
    last = [tc(paragraph("Total"), '<w:gridSpan w:val="2"/>'), "2"]
    page = only_page(docx(paragraph("Anexo") + table(["Tema", "Ação", "Prazo"], first, second, last)))
    assert page.text.split("\n")[2:] == [
        "Água | Medir a vazão | 30 dias",
        "Água | Relatar | 90 dias",
        "Total |  | 2",
    ]
    assert page.tables == ((1, 4, "Tema | Ação | Prazo"),)


def test_a_nested_table_follows_its_row_under_its_own_head():
    inner = tc(paragraph("Limites") + table(["Metal", "Valor"], ["Pb", "0,01"]) + paragraph("ou menos"))
    page = only_page(docx(table(["Item", "Texto"], ["1", inner], ["2", "Fim"])))
    assert page.text == "Item | Texto\n1 | Limites\nMetal | Valor\nPb | 0,01\nou menos\n2 | Fim"
    assert page.tables == ((0, 1, "Item | Texto"), (2, 3, "Metal | Valor"), (5, 5, "Item | Texto"))


def test_automatic_numbers():
    body = [item("a"), item("b", 1), item("c", 2), item("d", 1), paragraph("e"), item("f"), item("g", 1)]
    body += [item("h", numbered_list=2), item("i", numbered_list=2), item("j", numbered_list=0)]
    expected = ["1. a", "1.a) b", "I - c", "1.b) d", "e", "2. f", "2.a) g", "10. h", "11. i", "j"]
    assert lines(docx("".join(body), numbering=NUMBERING)) == expected


def test_numbers_that_come_from_a_style():
    styles = (
        '<w:style w:styleId="Base"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="Item"><w:basedOn w:val="Base"/></w:style>'
    )
    body = paragraph("a", '<w:pStyle w:val="Item"/>') * 2
    assert lines(docx(body, styles=styles, numbering=NUMBERING)) == ["1. a", "2. a"]


def test_tracked_changes_are_accepted_and_announced():
    changed = (
        run("em ") + "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>" + f"<w:ins>{run('90')}</w:ins>"
    )
    gone = item(f"<w:moveFrom>{run('antes')}</w:moveFrom>").replace(
        "</w:numPr>", "</w:numPr><w:rPr><w:del/></w:rPr>"
    )
    page = only_page(docx(gone + item(changed), numbering=NUMBERING))
    assert (page.text, page.warnings) == ("1. em 90", ("tracked_changes",))


def test_notes_and_comments_follow_what_calls_them():
    call = f'<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="5"/></w:r>'
    body = table(["Relatório", tc(paragraph(run("prazo de 90") + call))])
    body += paragraph(run("Fim") + '<w:r><w:commentReference w:id="0"/></w:r>')
    data = docx(
        body,
        footnotes=f'<w:footnote w:id="5">{paragraph("Da publicação.")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="Ana">{paragraph("Conferir")}</w:comment>',
    )
    assert lines(data) == ["Relatório | prazo de 90[1]", "[1] Da publicação.", "Fim", "[Ana: Conferir]"]


def test_a_text_box_is_read_once_and_a_watermark_too():
    box = f"<w:txbxContent>{paragraph('Carimbo')}</w:txbxContent>"
    both = (
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        f"</mc:AlternateContent>"
    )
    watermark = paragraph('<w:r><w:pict><v:shape><v:textpath string="CANCELADA"/></v:shape></w:pict></w:r>')
    assert lines(docx(paragraph(run("Texto") + f"<w:r>{both}</w:r>"), header=watermark)) == [
        "CANCELADA",
        "Texto",
        "Carimbo",
    ]


def test_formatting_that_changes_the_meaning():
    runs = (
        run("10") + run("-", RAISED) + run("3", RAISED) + run(" ") + run("m", '<w:rFonts w:ascii="Symbol"/>')
    )
    runs += (
        run("g ") + '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>' + run(" ") + run("30", "<w:strike/>")
    )
    power = (
        "<m:oMath><m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e><m:sup><m:r><m:t>5</m:t></m:r></m:sup>"
        "</m:sSup></m:oMath>"
    )
    assert lines(docx(paragraph(runs) + paragraph(power))) == ["10⁻³ µg ≤ ~~30~~", "10⁵"]


def test_fields_show_their_results_and_boxes_their_state():
    box = "<w:ffData><w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox></w:ffData>"
    assert lines(docx(paragraph(field("FORMCHECKBOX", "", box) + field("DATE", " 04/03/2023")))) == [
        "☒ 04/03/2023"
    ]


def test_text_that_cannot_be_seen_is_marked():
    white = '<w:color w:val="FFFFFF"/>'
    runs = (
        run("visto ")
        + run("um ", "<w:vanish/>")
        + run("dois ", white)
        + run("três", '<w:rStyle w:val="Oculto"/>')
    )
    styles = '<w:style w:styleId="Oculto"><w:rPr><w:vanish/></w:rPr></w:style>'
    head = table([tc(paragraph(run("Prazo", white))), "Item"])
    page = only_page(docx(head + paragraph(runs), styles=styles))
    assert (hidden_words(page), page.warnings) == (["um", "dois", "três"], ("hidden_text",))


def test_pictures_and_inserted_files_are_handed_on():
    native = (
        b"\x00" * 4
        + b"\x02\x00ata.txt\x00C:\\ata.txt\x00\x00\x00\x03\x00\x02\x00\x00\x00t\x00"
        + struct.pack("<I", 3)
    )
    media = {
        "word/scan.png": picture(),
        "word/icon.png": picture(24, 24),
        "word/object1.bin": compound_file({"CONTENTS": b"%PDF-1.4"}),
        "word/object2.bin": compound_file({"\x01Ole10Native": native + b"ata+trailer"}),
    }
    links = [("image" if name.endswith("png") else "oleObject", f"/{name}") for name in media]
    extraction = read(docx(paragraph("Anexos"), [*links, ("image", "file:///C:/foto.png")], media))
    assert files(extraction) == {"scan.png": picture(), "object1.pdf": b"%PDF-1.4", "ata.txt": b"ata"}
    assert extraction.pages[0].warnings == ("embedded_files", "linked_files")


def test_an_external_entity_is_not_resolved(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    parts = unzipped(docx(paragraph("antes &outside;")))
    doctype = f'<!DOCTYPE d [<!ENTITY outside SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    parts["word/document.xml"] = doctype.encode() + parts["word/document.xml"]
    assert lines(zipped(parts)) == ["antes"]


def math(tag, settings="", **parts):
    inner = "".join(f"<m:{name}>{t if t[:1] in '<' else typed(t)}</m:{name}>" for name, t in parts.items())
    return f"<m:{tag}><m:{tag}Pr>{settings}</m:{tag}Pr>{inner}</m:{tag}>"


def typed(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (typed("20") + math("rad", '<m:degHide m:val="1"/>', deg="", e="25"), "20√(25)"),
        (typed("2") + math("rad", deg="3", e="8"), "2 ³√(8)"),
        (typed("5×") + math("d", e="3+2"), "5×(3+2)"),
        (math("d", '<m:begChr m:val="["/><m:endChr m:val=""/>', e="3"), "[3"),
        (math("sSup", e=math("d", e="1+i"), sup="n"), "(1+i)^(n)"),
        (math("sSubSup", e="10", sub="2", sup="3"), "10_(2)³"),
        (math("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="12", e="3"), "∑_(i=1)¹² 3"),
        (math("f", num="1", den=math("func", fName="log", e="2")), "(1)/(log 2)"),
    ],
)
def test_an_equation_keeps_its_structure(equation, text):
    assert lines(docx(paragraph(f"<m:oMath>{equation}</m:oMath>"))) == [text]


def test_a_sign_underlined_alone_is_the_sign_that_it_shows():
    line, none = '<w:u w:val="single"/>', '<w:u w:val="none"/>'
    signs = run("&gt;", line) + run("5 ") + run("+", line) + run(" 1 ") + run("&lt;", none) + run(" 9")
    sentence = run("Pb ", line) + run("&lt;", line + "<w:b/>") + run(" 1", line)
    assert lines(docx(paragraph(signs) + paragraph(sentence))) == ["≥5 ± 1 < 9", "Pb < 1"]
