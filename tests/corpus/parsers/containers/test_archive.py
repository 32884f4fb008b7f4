import io
import struct
import zipfile
import zlib

import pytest
import pyzipper

from tests.support.office import files, read, zipped


def with_raw_name(raw, extra=b""):
    entry = zipfile.ZipInfo("x" * len(raw))
    entry.extra = extra
    return zipped({entry: "text"}).replace(b"x" * len(raw), raw)


def test_one_level_is_returned_and_listed():
    inner = zipped({"c.txt": "três"})
    extraction = read(zipped({"pasta/": "", "pasta/a.txt": "um", "b.zip": inner}))
    assert files(extraction) == {"pasta/a.txt": b"um", "b.zip": inner}
    assert extraction.pages[0].text == "pasta/a.txt\nb.zip"


@pytest.mark.parametrize("encoding", ["cp850", "utf-8"])
@pytest.mark.parametrize("name", ["Licença.pdf", "OPERAÇÃO nº 3.pdf", "Relatório de condições.pdf"])
def test_names_in_legacy_encodings(name, encoding):
    assert list(files(read(with_raw_name(name.encode(encoding))))) == [name]


def test_a_unicode_name_beside_the_legacy_one():
    field = b"\x01" + struct.pack("<I", zlib.crc32(b"_g.txt")) + "µg.txt".encode()
    assert list(files(read(with_raw_name(b"_g.txt", struct.pack("<HH", 0x7075, len(field)) + field)))) == [
        "µg.txt"
    ]


def test_names_are_distinct_and_stay_inside():
    extraction = read(zipped({"a.txt": "1", "A.txt": "2", "../../a.txt": "3", "/c\\d.txt": "4"}))
    assert files(extraction) == {"a.txt": b"1", "A (2).txt": b"2", "a (3).txt": b"3", "c/d.txt": b"4"}


def test_a_damaged_member_costs_only_itself():
    data = zipped({"a.txt": "primeiro", "b.txt": "segundo"}, zipfile.ZIP_STORED).replace(
        b"primeiro", b"alterado"
    )
    bad, good = read(data).members
    assert (bad.failure.status, good.data) == ("damaged", b"segundo")


def test_an_unknown_method_is_not_called_damage():
    data = bytearray(zipped({"a.txt": "text"}))
    data[data.index(b"PK\x01\x02") + 10] = 98
    assert read(bytes(data)).members[0].failure.reason.code == "reason.zip_method"


def test_encrypted_members_wait_for_the_password():
    output = io.BytesIO()
    with pyzipper.AESZipFile(output, "w", encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword("ação".encode("cp850"))
        archive.writestr("a.txt", "segredo")
    data = output.getvalue()
    assert read(data).members[0].failure.status == "encrypted"
    assert read(data, "wrong").members[0].failure.reason.code == "reason.file_password_refused"
    assert files(read(data, "ação")) == {"a.txt": b"segredo"}
