import base64
import hashlib
import io
import zlib

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msoffcrypto.format.ooxml import OOXMLFile

from tests.support.office import lines, open_document, read, saved, unzipped, workbook_of, zipped

PASSWORD = "ação 1"
SALT = VECTOR = bytes(range(16))
START_KEY = hashlib.sha256(PASSWORD.encode()).digest()
ODT = open_document("text", "<text:p>segredo</text:p>")


def protected_xlsx(password=PASSWORD):
    output = io.BytesIO()
    OOXMLFile(io.BytesIO(saved(workbook_of(["segredo"])))).encrypt(password, output)
    return output.getvalue()


def manifest(part, plain, algorithm, derivation):
    encoded = base64.b64encode(SALT).decode()
    return (
        f'<manifest><file-entry full-path="{part}" size="{len(plain)}"><encryption-data>'
        f'<algorithm algorithm-name="{algorithm}" initialisation-vector="{encoded}"/>'
        f'<start-key-generation start-key-generation-name="sha256"/>'
        f'<key-derivation salt="{encoded}" {derivation}/>'
        "</encryption-data></file-entry></manifest>"
    )


def odt_protected_by_part(algorithm="aes256-cbc"):
    parts = unzipped(ODT)
    packed = zlib.compress(parts["content.xml"], wbits=-15)
    key = hashlib.pbkdf2_hmac("sha1", START_KEY, SALT, 10, 32)
    secret = Cipher(algorithms.AES(key), modes.CBC(VECTOR)).encryptor().update(packed + bytes(16))
    listing = manifest("content.xml", parts["content.xml"], algorithm, 'iteration-count="10"')
    return zipped(parts | {"content.xml": secret, "META-INF/manifest.xml": listing})


def odt_protected_whole():
    key = Argon2id(salt=SALT, length=32, iterations=1, lanes=1, memory_cost=64).derive(START_KEY)
    secret = VECTOR + AESGCM(key).encrypt(VECTOR, zlib.compress(ODT, wbits=-15), None)
    derivation = 'argon2-iterations="1" argon2-memory="64" argon2-lanes="1"'
    listing = manifest("encrypted-package", ODT, "aes256-gcm", derivation)
    return zipped(
        {"mimetype": unzipped(ODT)["mimetype"], "encrypted-package": secret, "META-INF/manifest.xml": listing}
    )


@pytest.mark.parametrize("make", [protected_xlsx, odt_protected_by_part, odt_protected_whole])
def test_only_the_right_password_opens_the_file(make):
    data = make()
    assert (read(data).status, read(data).reason.code) == ("encrypted", "reason.file_needs_password")
    assert read(data, "wrong").reason.code == "reason.file_password_refused"
    assert lines(data, PASSWORD) == ["segredo"]


def test_a_workbook_that_excel_opens_without_asking_is_read():
    assert lines(protected_xlsx("VelvetSweatshop")) == ["segredo"]


def test_an_unknown_cipher_does_not_blame_the_password():
    assert read(odt_protected_by_part("Blowfish CFB"), PASSWORD).reason.code == "reason.sealed_file"
