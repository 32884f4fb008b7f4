import base64
import struct
from email.message import EmailMessage

import compressed_rtf
import pytest

from tests.support.office import compound_file, files, hidden_words, lines, only_page, picture, read


def mail(subject="Protocolo nº 5", body="Recebido."):
    message = EmailMessage()
    message["From"], message["Subject"] = "João <joao@orgao.example>", subject
    message.set_content(body)
    return message


def test_headers_body_and_attachments():
    message = mail()
    message["Date"] = "Mon, 06 May 2024 23:30:00 -0300"
    for content in (b"um", b"dois"):
        message.add_attachment(content, "application", "pdf", filename="relatório 1/2.pdf")
    message.add_attachment("a;b", filename="dados.csv")
    extraction = read(message.as_bytes())
    assert files(extraction) == {
        "relatório 1-2.pdf": b"um",
        "relatório 1-2 (2).pdf": b"dois",
        "dados.csv": b"a;b\n",
    }
    assert extraction.pages[0].text.split("\n")[:4] == [
        "From: João <joao@orgao.example>",
        "Date: Mon, 06 May 2024 23:30:00 -0300",
        "Subject: Protocolo nº 5",
        "Attachment: relatório 1-2.pdf",
    ]
    assert extraction.pages[0].text.endswith("\nRecebido.")


def test_the_version_shown_is_read_once_and_one_that_differs_is_marked():
    message = mail(body="Prazo 90\nTexto totalmente diverso")
    message.add_alternative("<table><tr><td>Prazo<td>90</table>", subtype="html")
    page = only_page(message.as_bytes())
    assert page.text.split("\n")[2:] == ["Prazo | 90", "Texto totalmente diverso"]
    assert hidden_words(page) == ["Texto", "totalmente", "diverso"]


def test_a_pasted_picture_is_handed_on_and_a_logo_is_not():
    message = mail()
    for data in (picture(), picture(80, 40)):
        message.add_related(data, "image", "png")
    assert files(read(message.as_bytes())) == {"attachment.png": picture()}


def test_a_forwarded_message_is_a_member():
    message = mail()
    message.add_attachment(mail("Original", "Notificação."))
    assert lines(files(read(message.as_bytes()))["Original.eml"])[-1] == "Notificação."


def test_a_forwarded_message_in_base64():
    head = b"MIME-Version: 1.0\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    (member,) = read(head + base64.encodebytes(mail().as_bytes())).members
    assert lines(member.data)[-1] == "Recebido."


def test_bare_accents_a_bad_date_and_a_wrong_charset():
    text = (
        "From: a@b.example\r\nDate: ontem\r\nSubject: Licença\r\n"
        "Content-Type: multipart/mixed; boundary=b\r\n\r\n"
        "--b\r\nContent-Type: text/plain; charset=nenhum; format=flowed\r\n\r\npoço \r\nseco\r\n"
        '--b\r\nContent-Type: application/pdf; name="ofício.pdf"\r\n\r\nx\r\n--b--\r\n'
    )
    assert lines(text.encode("cp1252"))[1:] == [
        "Date: ontem",
        "Subject: Licença",
        "Attachment: ofício.pdf",
        "poço seco",
    ]


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_line_ends(ending):
    assert lines(mail().as_bytes().replace(b"\n", ending))[1:] == ["Subject: Protocolo nº 5", "Recebido."]


def test_a_message_cut_short_is_partial():
    message = mail()
    message.add_attachment(bytes(3000), "application", "pdf", filename="a.pdf")
    extraction = read(message.as_bytes()[:-500])
    assert (extraction.status, extraction.reason.code) == ("partial", "reason.message_cut_short")


def properties(header, values, numbers=()):
    table = bytes(header) + b"".join(
        struct.pack("<HHIQ", kind, tag, 0, value) for kind, tag, value in numbers
    )
    streams = {"__properties_version1.0": table}
    for tag, value in values.items():
        kind = {str: "001F", bytes: "0102", dict: "000D"}[type(value)]
        streams[f"__substg1.0_{tag:04X}{kind}"] = (
            value.encode("utf-16-le") if isinstance(value, str) else value
        )
    return streams


def test_an_outlook_message():
    sent = (0x40, 0x39, 133_594_740_000_000_000)
    message = properties(32, {0x37: "Ofício", 0xC1A: "João", 0xC1F: "j@o.example", 0x1000: "Segue."}, [sent])
    message["__recip_version1.0_#00000000"] = properties(8, {0x3001: "Ana", 0x3003: "/O=X"}, [(3, 0xC15, 2)])
    forwarded = properties(24, {0x37: "Original", 0x1013: "<p>Notificação</p>".encode("cp1252")})
    forwarded["__attach_version1.0_#00000000"] = properties(8, {0x3707: "auto.pdf", 0x3701: b"auto"})
    attachments = [{0x3707: "laudo ç.pdf", 0x3701: b"%PDF"}, {0x3701: forwarded}, {0x3707: "na nuvem.pdf"}]
    for number, attachment in enumerate(attachments):
        message[f"__attach_version1.0_#{number:08}"] = properties(8, attachment)
    extraction = read(compound_file(message))
    assert extraction.pages[0].text.split("\n")[:4] == [
        "From: João <j@o.example>", "Cc: Ana", "Date: Mon, 06 May 2024 13:00:00 +0000", "Subject: Ofício",
    ]  # fmt: skip
    assert extraction.pages[0].text.endswith("\nSegue.")
    assert files(extraction)["laudo ç.pdf"] == b"%PDF"
    assert [member.name for member in extraction.members if member.failure] == ["na nuvem.pdf"]
    inner = read(files(extraction)["Original.eml"])
    assert (inner.pages[0].text.split("\n")[-1], files(inner)) == ("Notificação", {"auto.pdf": b"auto"})
    assert read(compound_file(message)) == extraction


def test_an_outlook_body_kept_only_as_rtf_under_a_narrow_subject():
    body = rb"{\rtf1\ansi\fromhtml1{\*\htmltag <p>}Prazo de 90 dias{\*\htmltag </p>}}"
    message = properties(32, {0x1009: compressed_rtf.compress(body)}, [(3, 0x3FFD, 1252)])
    message["__substg1.0_0037001E"] = "Ofício\x00".encode("cp1252")
    assert lines(compound_file(message)) == ["Subject: Ofício", "Prazo de 90 dias"]
