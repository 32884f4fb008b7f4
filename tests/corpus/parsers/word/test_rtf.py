import pytest

from tests.support.office import files, hidden_words, lines, only_page, picture, read


def rtf(body):
    fonts = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2\fcharset204 Arial;}}"
    return (
        r"{\rtf1\ansi\ansicpg1252\deff0"
        + fonts
        + r"{\info{\title Modelo}}{\*\generator Editor;}"
        + body
        + "}"
    )


def test_characters_in_all_their_spellings():
    body = (
        "Licen\\'e7a \\u8804? 5 {\\f1 m}g {\\f2\\'e4\\'e0} \\{x\\}\r\n\\u-10179?\\u-8704?\\par "
        "{\\uc2\\u233\\'65\\'65}fim"
    )
    assert lines(rtf(body)) == ["Licença ≤ 5 µg да {x}😀", "éfim"]


def test_windows_bytes_under_a_declared_utf8():
    assert lines(r"{\rtf1\ansi\ansicpg65001 po\'e7o po\'c3\'a7o}") == ["poço poço"]


def test_utf8_written_straight_into_a_template():
    assert lines(rtf("Licença nº 5")) == ["Licença nº 5"]


def test_tables_with_merges_and_nesting():
    body = (
        r"Anexo\par\trowd\clvmgf\cellx1\cellx2\pard\intbl Solo\cell Medir\par tudo\cell\row"
        r"\trowd\clvmrg\cellx1\cellx2\pard\intbl\cell Limites\par\pard\intbl\itap2 Pb\nestcell 72\nestcell"
        r"{\*\nesttableprops\trowd\cellx1\cellx2\nestrow}{\nonesttables\par}\pard\intbl\cell"
        r"\trowd\clvmrg\cellx1\cellx2\row\pard Fim"
    )
    assert lines(rtf(body)) == ["Anexo", "Solo | Medir tudo", "Solo | Limites", "Pb | 72", "Fim"]


def test_formatting_and_tracked_changes():
    page = only_page(
        rtf(r"{\listtext 4.\tab}10{\super 3} {\deleted 30}{\revised 90} {\strike sim} \v oculto\v0  fim")
    )
    assert (page.text, hidden_words(page)) == ("4. 10³ 90 ~~sim~~ oculto fim", ["oculto"])
    assert page.warnings == ("hidden_text", "struck_text", "tracked_changes")


def test_headers_notes_fields_and_text_boxes():
    body = (
        r"{\header\pard Minuta\par}Prazo{\super\chftn{\footnote\pard\plain\chftn Corridos.}} "
        r"{\field{\*\fldinst DATE}{\fldrslt hoje}}"
        r"{\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt Carimbo\par}}{\shprslt Carimbo}}\par Fim"
    )
    assert lines(rtf(body)) == ["Minuta", "Prazo[1] hoje", "[1] Corridos.", "Carimbo", "Fim"]


def test_a_picture_is_handed_on_once():
    shape = (
        r"{\*\shppict{\pict{\*\picprop{\sp{\sn a}{\sv 1}}}\pngblip{\*\blipuid ab}" + picture().hex() + "}}"
    )
    extraction = read(rtf(shape + r"{\nonshppict{\pict\wmetafile8 0100}}Foto"))
    assert (files(extraction), extraction.pages[0].text) == ({"image1.png": picture()}, "Foto")


@pytest.mark.parametrize("length", [20, 999_999_999])
def test_text_after_an_overlong_binary_is_kept_and_the_file_is_not_called_read(length):
    extraction = read(rtf(rf"Antes\par{{\pict\bin{length} abc}}Prazo de 30 dias corridos.\par Fim"))
    assert extraction.pages[0].text == "Antes\nPrazo de 30 dias corridos.\nFim"
    assert (extraction.status, extraction.reason.code) == ("partial", "reason.rtf_damaged")


def test_a_sound_binary_may_hold_braces():
    assert lines(rtf(r"Antes {\*\dados\bin3 {{{}depois")) == ["Antes depois"]


def test_a_group_that_swallows_the_rest_is_reported():
    assert read(rtf(r"Antes {\*\dados x Prazo de 30 dias")).status == "partial"


def test_a_sign_underlined_alone():
    assert lines(rtf(r"{\ul <} 5 \ul +\ulnone  1")) == ["≤ 5 ± 1"]
