"""Opens Microsoft Office files that were saved with a password."""

import io

from veredas_desktop.corpus.parsers import failures

# Excel encrypts with this published key when a workbook is only protected against changes.
_BUILT_IN_PASSWORD = "VelvetSweatshop"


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
            raise failures.sealed() from error
        return plain.getvalue()
    raise failures.locked(password)
