"""A small certificate authority, and files signed under it."""

import io
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs7, pkcs12
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import PdfSignatureMetadata, SimpleSigner, sign_pdf
from pyhanko.sign.fields import SigFieldSpec

PASSWORD = "senhã"


class Holder:
    """A key with its certificate. `days` count from today."""

    def __init__(self, name, issuer=None, *, is_ca=False, days=(-900, 900), key=None):
        self.key = key or ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        self.chain = [issuer.certificate, *issuer.chain] if issuer else []
        since, until = (datetime.now(UTC) + timedelta(count) for count in days)
        usage = x509.KeyUsage(not is_ca, not is_ca, False, False, False, is_ca, is_ca, False, False)
        self.certificate = (
            x509.CertificateBuilder(
                (issuer or self).name,
                self.name,
                self.key.public_key(),
                x509.random_serial_number(),
                since,
                until,
            )
            .add_extension(x509.BasicConstraints(is_ca, None), True)
            .add_extension(usage, True)
            .sign((issuer or self).key, hashes.SHA256())
        )

    def public(self, encoding="PEM"):
        return self.certificate.public_bytes(getattr(serialization.Encoding, encoding))

    def pfx(self):
        sealed = serialization.BestAvailableEncryption(PASSWORD.encode())
        return pkcs12.serialize_key_and_certificates(b"", self.key, self.certificate, self.chain, sealed)

    def sign_pdf(self, data, field="Assinatura"):
        signer = SimpleSigner.load_pkcs12_data(self.pfx(), (), PASSWORD.encode())
        writer = IncrementalPdfFileWriter(io.BytesIO(data), strict=False)
        visible = SigFieldSpec(field, box=(50, 50, 250, 100))
        return sign_pdf(writer, PdfSignatureMetadata(field), signer, new_field_spec=visible).getvalue()


def envelope(data, *holders, detached=False, encoding="DER"):
    builder = pkcs7.PKCS7SignatureBuilder().set_data(data)
    for holder in holders:
        builder = builder.add_signer(holder.certificate, holder.key, hashes.SHA256())
        for certificate in holder.chain:
            builder = builder.add_certificate(certificate)
    options = [pkcs7.PKCS7Options.Binary, *[pkcs7.PKCS7Options.DetachedSignature] * detached]
    return builder.sign(getattr(serialization.Encoding, encoding), options)
