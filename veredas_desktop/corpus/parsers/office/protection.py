"""Opens Microsoft Office and OpenDocument files that were saved with a password."""

import base64
import hashlib
import io
import zipfile
import zlib

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import locked, sealed
from veredas_desktop.corpus.parsers.office.package import Element, Package, attribute

# Excel encrypts with this published key when a workbook is only protected against changes.
_BUILT_IN_PASSWORD = "VelvetSweatshop"

_MANIFEST = "META-INF/manifest.xml"
# Recent versions encrypt the whole package as one part; earlier ones, each part.
_WHOLE = "encrypted-package"
_MOST_ROUNDS = 10_000_000
_MOST_KIBIBYTES = 1 << 20


def decrypted(data: bytes, password: str | None) -> bytes:
    import msoffcrypto
    from msoffcrypto.exceptions import DecryptionError, InvalidKeyError

    for candidate in filter(None, (password, _BUILT_IN_PASSWORD)):
        plain = io.BytesIO()
        try:
            file = msoffcrypto.OfficeFile(io.BytesIO(data))
            file.load_key(password=candidate)
            file.decrypt(plain)
        except InvalidKeyError:
            continue
        except DecryptionError as error:
            raise sealed() from error
        return plain.getvalue()
    raise locked(password)


def opened(data: bytes, password: str | None) -> Package:
    package = Package(data)
    secrets = {
        attribute(secret.getparent(), "full-path"): secret
        for secret in package.xml(_MANIFEST).iter("{*}encryption-data")
    }
    if not secrets:
        return package
    if not password:
        raise locked(password)
    sizes = {name: int(attribute(secret.getparent(), "size", "0")) for name, secret in secrets.items()}
    if limits.expands_too_far(len(data), sum(sizes.values())):
        raise limits.over_expansion_limit()
    plain = io.BytesIO()
    with zipfile.ZipFile(plain, "w") as archive:
        for name in package.names():
            part = package.read(name)
            if name in secrets:
                part = _decrypt(part, secrets[name], password, sizes[name])
            if name == _WHOLE:
                return Package(part)
            archive.writestr(name, part)
    return Package(plain.getvalue())


def _decrypt(data: bytes, secret: Element, password: str, size: int) -> bytes:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    algorithm = secret.find("{*}algorithm")
    name = attribute(algorithm, "algorithm-name")
    if not name.endswith(("aes256-cbc", "aes256-gcm")):
        raise sealed()
    key, vector = _key(secret, password), base64.b64decode(attribute(algorithm, "initialisation-vector"))
    try:
        if name.endswith("gcm"):
            packed = AESGCM(key).decrypt(vector, data.removeprefix(vector), None)
        else:
            packed = Cipher(algorithms.AES(key), modes.CBC(vector)).decryptor().update(data)
        plain = zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, size + 1)
    except (InvalidTag, zlib.error) as error:
        raise locked(password) from error
    if len(plain) != size:
        raise locked(password)
    return plain


def _key(secret: Element, password: str) -> bytes:
    from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

    is_sha256 = attribute(secret.find("{*}start-key-generation"), "start-key-generation-name").endswith("256")
    start = hashlib.new("sha256" if is_sha256 else "sha1", password.encode()).digest()
    derivation = secret.find("{*}key-derivation")
    salt = base64.b64decode(attribute(derivation, "salt"))
    if rounds := int(attribute(derivation, "iteration-count", "0")):
        return hashlib.pbkdf2_hmac("sha1", start, salt, min(rounds, _MOST_ROUNDS), 32)
    passes, memory, lanes = (
        int(attribute(derivation, f"argon2-{name}", "0")) for name in ("iterations", "memory", "lanes")
    )
    if not 0 < memory <= _MOST_KIBIBYTES:
        raise sealed()
    return Argon2id(salt=salt, length=32, iterations=passes, lanes=lanes, memory_cost=memory).derive(start)
