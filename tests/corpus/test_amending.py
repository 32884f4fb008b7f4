"""Metadata, passwords and transcriptions: what people add outlives a reload."""

import datetime
import io

import pytest
import pyzipper

from tests.support.firm import pdf_of
from veredas_desktop import VeredasError
from veredas_desktop.corpus.metadata import propose_metadata
from veredas_desktop.corpus.parsers import VERSIONS, parser_version

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "Sul/Licenças/x.pdf",
            "Validade: 10/03/2031\nEmitida em 10/03/2025",
            ("Sul", "licence", "2025-03-10"),
        ),
        ("Sul/2024/scan_20240315.pdf", "ATA DE REUNIÃO\n01/01/2020", ("Sul", "minutes", "2024-03-15")),
        (
            "Sul/x.pdf",
            "Relatório de Ensaio\nLei 9.784, de 29 de janeiro de 1999",
            ("Sul", "lab_report", "None"),
        ),
        ("Sul/Laudos/Ofício 12.pdf", "Cidade, 1º de março de 2026", ("Sul", "notice", "2026-03-01")),
        ("solto.txt", "Avisar a portaria. Processo 12/34/5678", (None, "other", "None")),
        (
            "A/1.pdf",
            "PORTARIA Nº 8.120 DE 02 DE MAIO DE 2023. O INSTITUTO, pela Lei nº 9, de 3 de março de 2001,\n"
            "RESOLVE: Art. 1º - Conceder: § 1º - LICENÇA DE INSTALAÇÃO, válida por 4 anos",
            ("A", "licence", "2023-05-02"),
        ),
        (
            "A/2.pdf",
            "Vistoria: 01/02/2023\nRio Claro, 4 de maio de 2023\nO órgão expede a presente\nLicença",
            ("A", "licence", "2023-05-04"),
        ),
        ("A/3.pdf", "LAE Nº 4/2026\nCertificado digital emitido em 10/08/2020", ("A", "licence", "None")),
        ("A/4.pdf", "1. Resumo\nA equipe sugere o deferimento do pedido.", ("A", "opinion", "None")),
        ("A/5.pdf", "OFÍCIO 3/2024\nO órgão concede a prorrogação da licença.", ("A", "notice", "None")),
        ("A/6.pdf", "PORTARIA 9\nCompete ao órgão conceder licença ambiental.", ("A", "regulation", "None")),
        ("A/Licenças/7.pdf", "RECIBO DE PROTOCOLO\nLicença: LO 7/2025", ("A", "receipt", "None")),
        ("A/Requerimento de renovação da LO.pdf", "Licença: LO 7/2025", ("A", "other", "None")),
    ],
)
def test_metadata_is_proposed_from_folders_name_and_text(path, text, expected):
    proposed = propose_metadata(path, path, "pdf", text)
    assert (proposed.site, proposed.type, str(proposed.date)) == expected


def metadata(firm):
    return {d.path: (d.site, d.type, d.date) for d in firm.workspace.documents()}


def test_corrections_outlive_a_changed_file_and_decide_the_scope(firm):
    firm.load({"A/laudo 2020-01-01.txt": "um", "A/b.txt": "dois"})
    assert (
        firm.command(
            "correct", "A/laudo 2020-01-01.txt", "--site", "Sul", "--type", "Ofício", "--date", ""
        ).status
        == 0
    )
    firm.load({"A/laudo 2020-01-01.txt": "outro"})
    assert metadata(firm)["A/laudo 2020-01-01.txt"] == ("Sul", "notice", None)
    assert firm.plan("E no Sul?").documents == 1


MANIFEST = (
    "Lista de documentos\r\n\r\nArquivo;Empreendimento;Tipo;Data\r\n"
    "C:\\docs\\A\\a.txt;São José;Licença;10/03/2025\r\n"
)


def test_a_manifest_sets_only_its_filled_cells(firm, tmp_path):
    firm.load({"A/a.txt": "um", "A/ata.txt": "dois"})
    (sheet := tmp_path / "m.csv").write_bytes(f"{MANIFEST}ATA.TXT;;;2024-02-29\r\n".encode("cp1252"))
    assert firm.command("manifest", sheet, "--json").json == {"corrected": 2}
    assert metadata(firm) == {
        "A/a.txt": ("São José", "licence", datetime.date(2025, 3, 10)),
        "A/ata.txt": ("A", "minutes", datetime.date(2024, 2, 29)),
    }


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("nope.txt;Sul;;", "Row 5: There is no document"),
        ("twin.txt;Sul;;", "Row 5: .* names 2 documents"),
        ("A/twin.txt;Sul;;31/02/2025", "Row 5: .* is not a date"),
        ("A/a.txt;Sul;;", "Row 5: An earlier row"),
    ],
)
def test_one_bad_row_of_a_manifest_changes_nothing(firm, tmp_path, row, cause):
    firm.load({"A/a.txt": "um", "A/twin.txt": "dois", "B/twin.txt": "três"})
    before = metadata(firm)
    (sheet := tmp_path / "m.csv").write_bytes(f"{MANIFEST}{row}\r\n".encode())
    with pytest.raises(VeredasError, match=cause):
        firm.workspace.corpus.apply_manifest(sheet)
    assert metadata(firm) == before


def load_with_a_newer_reader(firm, monkeypatch):
    for file_format in ("pdf", "zip", "text", "image"):
        monkeypatch.setitem(VERSIONS, file_format, parser_version(file_format) + 1)
    firm.load()


def test_only_the_format_whose_version_rose_is_parsed_again(firm, monkeypatch):
    firm.load({"A/a.pdf": pdf_of("Prazo de 10 dias"), "A/b.txt": "Prazo de 20 dias"})
    before = {document.path: document.extraction for document in firm.workspace.documents()}
    monkeypatch.setitem(VERSIONS, "pdf", parser_version("pdf") + 1)
    firm.load()
    assert [d.path for d in firm.workspace.documents() if d.extraction != before[d.path]] == ["A/a.pdf"]
    assert firm.load().changed == 0


def test_a_password_opens_every_copy_and_is_not_kept(firm, monkeypatch):
    locked = pdf_of("Prazo de 10 dias", password="abre-te-sésamo")
    firm.load({"A/a.pdf": locked, "B/a.pdf": locked})
    with pytest.raises(VeredasError, match="does not open"):
        firm.workspace.corpus.unlock("A/a.pdf", "errada")
    monkeypatch.setenv("VEREDAS_DOCUMENT_PASSWORD", "abre-te-sésamo")
    assert firm.command("unlock", "A/a.pdf", "--json").json[0]["status"] == "read"

    load_with_a_newer_reader(firm, monkeypatch)
    citation = firm.workspace.locate("B/a.pdf", "10 dias")
    assert firm.workspace.corpus.draw_page(citation.extraction, citation.page, 200).width == 200
    stored = (path.read_bytes() for path in firm.workspace.folder.rglob("*") if path.is_file())
    assert not any("abre-te-sésamo".encode() in data for data in stored)


def test_the_password_for_a_member_opens_its_archive(firm, monkeypatch):
    with pyzipper.AESZipFile(data := io.BytesIO(), "w", encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(b"abre")
        archive.writestr("a.txt", "Prazo de 10 dias")
    firm.load({"A/x.zip": data.getvalue()})
    with pytest.raises(VeredasError, match="does not open"):
        firm.workspace.corpus.unlock("A/x.zip/a.txt", "errada")
    firm.workspace.corpus.unlock("A/x.zip/a.txt", "abre")
    load_with_a_newer_reader(firm, monkeypatch)
    assert firm.workspace.pages("A/x.zip/a.txt")[0].text == "Prazo de 10 dias"


def test_a_transcription_is_read_and_cited_under_its_author_s_name(firm, monkeypatch):
    firm.load({"A/a.pdf": pdf_of("Capa", None)})
    before = firm.ask()
    assert firm.command("transcribe", "A/a.pdf", 1, "Outra capa", "--by", "Auditora de Teste").status == 2
    assert (
        firm.command("transcribe", "A/a.pdf", 2, "Entregar em 15 dias", "--by", "Auditora de Teste").status
        == 0
    )

    load_with_a_newer_reader(firm, monkeypatch)
    page = firm.command("text", "A/a.pdf", "--json").json["pages"][1]
    assert (page["origin"], page["transcribed_by"]) == ("transcription", "Auditora de Teste")
    run = firm.ask(terms=("entregar",))
    assert (run.coverage.unreadable, run.findings[0].flags) == ((), ("transcribed",))
    assert firm.workspace.run(before.id).stale
