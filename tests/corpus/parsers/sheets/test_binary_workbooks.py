import datetime
import io
import struct

import olefile
import xlwt

from tests.support.office import (
    cells,
    compound_file,
    files,
    hidden_words,
    only_page,
    package,
    picture,
    read,
    relationships,
    saved,
)


def results_xls():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Resultados")
    sheet.header_str = sheet.footer_str = b""
    sheet.write_merge(1, 2, 0, 0, "Poço 1")
    sheet.write(1, 1, 0.005, xlwt.easyxf(num_format_str='"<"0.000'))
    sheet.write(1, 2, datetime.date(2023, 3, 4), xlwt.easyxf(num_format_str="M/D/YY"))
    sheet.write_rich_text(2, 1, ["10", ("3", xlwt.easyfont("escapement superscript"))])
    sheet.write(2, 2, xlwt.Formula("B2*2"))
    sheet.write(2, 3, xlwt.Formula('IF(B2>1;"alto";"")'))
    sheet.write(3, 0, "oculta")
    sheet.row(3).hidden = True
    return saved(workbook)


def test_xls():
    page = only_page(results_xls())
    assert page.text == "Poço 1 | <0,005 | 04/03/2023\nPoço 1 | 10³ | [=?]\noculta"
    assert (page.name, cells(page)[2, 2], hidden_words(page)) == ("Resultados", "<0,005", ["oculta"])
    assert page.warnings == ("hidden_text", "missing_value")


def test_xls_hands_on_its_pictures_and_objects():
    blip = struct.pack("<HHI17x", 0x6E00, 0xF01E, 17 + len(picture())) + picture()
    entry = struct.pack("<HHI36x", 0x62, 0xF007, 36 + len(blip)) + blip
    drawings = struct.pack("<HHI", 0xF, 0xF000, len(entry)) + entry
    records = struct.pack("<HH", 0xEB, 100) + drawings[:100] + struct.pack("<HH", 0x3C, len(drawings) - 100)
    with olefile.OleFileIO(io.BytesIO(results_xls())) as compound:
        stream = compound.openstream("Workbook").read()
    stream = stream[: stream.rindex(b"\x0a\x00\x00\x00") + 4] + records + drawings[100:]
    extraction = read(compound_file({"Workbook": stream, "MBD01": {"CONTENTS": b"%PDF-1.4"}}))
    assert files(extraction) == {"image1.png": picture(), "MBD01": b"%PDF-1.4"}


def test_an_xls_cut_short_is_damaged():
    assert read(results_xls()[:1200]).status == "damaged"


def record(kind, *fields):
    body = b"".join(
        struct.pack("<I", len(field)) + field.encode("utf-16-le") if isinstance(field, str) else field
        for field in fields
    )
    return b"".join(bytes([n] if n < 128 else [n % 128 + 128, n // 128]) for n in (kind, len(body))) + body


def results_xlsb():
    def row(number, flags=0):
        return record(0, struct.pack("<IIHBBBI", number, 0, 300, 0, flags, 0, 0))

    def cell(kind, column, style, value):
        return record(kind, struct.pack("<II", column, style), value)

    sheet = [
        record(129), record(148, struct.pack("<4I", 1, 3, 0, 2)), record(145),
        row(1), cell(7, 0, 0, bytes(4)), cell(5, 1, 1, struct.pack("<d", 0.005)),
        cell(2, 2, 2, struct.pack("<i", 45000 << 2 | 2)),
        row(2), cell(2, 1, 0, struct.pack("<i", -125 << 2 | 3)), cell(3, 2, 0, b"\x07"),
        row(3, flags=0x10), cell(6, 0, 0, "oculta"), record(146),
        record(177, b"\x01\x00\x00\x00"), record(176, struct.pack("<4I", 1, 2, 0, 0)), record(178),
        record(130),
    ]  # fmt: skip
    styles = [
        record(278),
        record(615, b"\x01\x00\x00\x00"), record(44, struct.pack("<H", 164), '"<"0.000'), record(616),
        record(626, b"\x01\x00\x00\x00"), record(47, b"\xff\xff" + bytes(14)), record(627),
        record(617, b"\x03\x00\x00\x00"),
        *(record(47, struct.pack("<HH12x", 0, code)) for code in (0, 164, 14)),
        record(618), record(279),
    ]  # fmt: skip
    book = [record(131), record(143), record(156, struct.pack("<II", 0, 1), "r0", "Resultados"), record(144)]
    strings = [record(159, struct.pack("<II", 1, 1)), record(19, b"\x00", "Poço 1"), record(160)]
    links = (
        ("worksheet", "worksheets/sheet1.bin"),
        ("styles", "styles.bin"),
        ("sharedStrings", "sharedStrings.bin"),
    )
    parts = {
        "xl/workbook.bin": b"".join([*book, record(157, bytes(26)), record(132)]),
        "xl/_rels/workbook.bin.rels": relationships(*links),
        "xl/worksheets/sheet1.bin": b"".join(sheet),
        "xl/styles.bin": b"".join(styles),
        "xl/sharedStrings.bin": b"".join(strings),
    }
    return package("xl/workbook.bin", "application/vnd.ms-excel.sheet.binary.macroEnabled.main", parts)


def test_xlsb():
    page = only_page(results_xlsb())
    assert page.text == "Poço 1 | <0,005 | 15/03/2023\nPoço 1 | -1,25 | #DIV/0!\noculta"
    assert (page.name, cells(page)[2, 2], hidden_words(page)) == ("Resultados", "<0,005", ["oculta"])
