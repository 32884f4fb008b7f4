import base64

import pytest
from asn1crypto import cms

from tests.support.office import docx, lines, paragraph, read
from veredas_desktop.corpus.parsers import displayable_bytes

DOCUMENT = docx(paragraph("Assinado"))


def signed(content):
    inner = {"content_type": "data"} | ({"content": content} if content else {})
    body = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    return cms.ContentInfo({"content_type": "signed_data", "content": body}).dump()


def streamed(content):
    """Signers that stream leave the lengths open and cut the content into pieces."""
    pieces = [content[start : start + 100] for start in range(0, len(content), 100)]
    octets = b"".join(b"\x04" + bytes([len(piece)]) + piece for piece in pieces)
    kind = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07"
    inner = b"\x30\x80" + kind + b"\x01\xa0\x80\x24\x80" + octets + bytes(6)
    return b"\x30\x80" + kind + b"\x02\xa0\x80\x30\x80\x02\x01\x01\x31\x00" + inner + b"\x31\x00" + bytes(6)


@pytest.mark.parametrize(
    "envelope",
    [
        signed(DOCUMENT),
        signed(signed(DOCUMENT)),
        streamed(DOCUMENT),
        base64.encodebytes(signed(DOCUMENT)),
        b"-----BEGIN PKCS7-----\r\n" + base64.encodebytes(signed(DOCUMENT)) + b"-----END PKCS7-----\r\n",
    ],
    ids=["plain", "signed twice", "streamed", "base64", "armoured"],
)
def test_an_envelope_is_read_as_its_content(envelope):
    assert (read(envelope).format, lines(envelope)) == ("docx", ["Assinado"])
    assert displayable_bytes(envelope) == DOCUMENT


def test_a_signature_without_its_document_says_so():
    assert read(signed(b"")).reason.code == "reason.detached_signature"


def test_an_envelope_cut_short_is_damaged():
    assert read(signed(DOCUMENT)[:-50]).status == "damaged"


@pytest.mark.parametrize("data", [b"", b"%PDF-1.7", signed(b""), signed(DOCUMENT)[:60]])
def test_anything_else_is_displayed_as_it_is(data):
    assert displayable_bytes(data) == data
