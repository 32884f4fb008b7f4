"""The register's exports: the client's report, the workbook and the calendar."""

import io
import tempfile
import zipfile
from datetime import date, datetime

import docx
import openpyxl
import pymupdf
import pytest
from docx.oxml.ns import qn
from icalendar import Calendar
from PIL import Image

from tests.support.certificates import PASSWORD, Holder
from tests.support.firm import pdf_of
from tests.support.papers import everything_in, export, page_texts, pictures, printed, records, sheets
from tests.support.pdfs import encoded
from tests.support.readings import AS_OF, ask
from tests.support.register import BY, FILES, HEAD, MINE, QUARRY, RECEIPT, item, said, supply, update
from tests.support.signing import confirm_all, sign
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import FirmSettings
from veredas_desktop.exports import cells
from veredas_desktop.i18n.language import Language

REPORTS, FORMATS = (".docx", ".pdf"), (".docx", ".pdf", ".xlsx", ".ics")
MONTHLY = MINE.replace("* Os", "4 | Enviar o boletim de vazão. | Mensalmente\n* Os")


def exported(firm, suffix, language="en", as_of=AS_OF, **options):
    file = firm.folder.parent / f"register{suffix}"
    firm.workspace.register.export(file, as_of=as_of, language=Language(language), **options)
    return file


def events(file):
    return {str(event["uid"]): event for event in Calendar.from_ical(file.read_bytes()).events}


def text_of(file):
    """What a reader sees, in order."""
    if file.suffix == ".pdf":
        return printed(file)
    if file.suffix == ".docx":
        pieces = (node.text for node in docx.Document(file).element.iter(qn("w:t")))
    elif file.suffix == ".xlsx":
        pieces = (str(value) for rows in sheets(file).values() for row in rows for value in row if value)
    else:
        pieces = (f"{event['summary']} {event['description']}" for event in events(file).values())
    return " ".join(" ".join(pieces).split())


def set_firm(firm, **values):
    settings = firm.workspace.settings_file
    settings.write(settings.read().model_copy(update={"firm": FirmSettings(**values)}))


def test_the_report_tells_each_row_with_its_evidence_and_who_confirmed_it(firm):
    update(firm, FILES | {"Mina/recibo.pdf": pdf_of("Capa do processo de licenciamento", RECEIPT)})
    for kind, value in {
        "start": date(2026, 8, 20),
        "owner": "Operação",
        "action": "Contratar o laudo",
    }.items():
        supply(firm, item(firm, 2), kind, value)
    firm.workspace.register.conclude("Mina", "Atende em parte.", by=BY)
    run = ask(firm, "conditions", sites=("Mina",), fresh=False)
    firm.workspace.decide(run.id, next(f.id for f in run.findings if f.state == "met"), "confirm", by="Ana")
    (firm.workspace.folder / "logo.png").write_bytes(encoded(Image.new("RGBA", (300, 100), (0, 90, 90, 0))))
    set_firm(firm, name="Cerrado & Filhos", logo="logo.png")
    for suffix in REPORTS:
        text = text_of(file := exported(firm, suffix))
        for expected in (
            "Cerrado & Filhos",
            "2 sites · As of 30/09/2026",
            "Nobody has confirmed 6 of the 7 rows",
            "Mina 0 3 0 2 0 1 4 0 Pedreira 1 1 0 0 0 — 2 0",
            f"Atende em parte. {BY}",
            "Contratar o laudo Operação LO 7/2026 · 2 · Enviar o laudo do forno. Due: 19/10/2026",
            "LO 9/2022 Pedreira/licenca.txt, p. 1 Renewal overdue 01/02/2022 15/12/2026 17/08/2026",
            "Deadline: 30 dias · Document: Mina/licenca.txt, p. 1 "
            "1 Met 01/04/2026 20/03/2026 Mina/recibo.pdf, p. 2 Confirmed by Ana",
            "2 Upcoming (by a supplied fact) 19/10/2026 — — Unconfirmed",
            f"Supplied by {BY}: the deadline counts from 20/08/2026. Reason: Informado pelo cliente.",
            "P1 Zinco 10/02/2026 0,9 mg/L 0,18 Mina/Laudos/agua.csv",
            "Whether it is being observed was not checked.",
            "No reviewer has written a conclusion.",
        ):
            assert expected in text, suffix
        assert "INCOMPLETE" not in everything_in(file)
        if suffix == ".pdf":
            [logo] = pictures(file)
        else:
            logo = Image.open(io.BytesIO(zipfile.ZipFile(file).read("word/media/image1.png")))
        assert (logo.size, logo.getpixel((5, 5))) == ((300, 100), (255, 255, 255))
        portuguese = text_of(exported(firm, suffix, "pt"))
        assert "1 Cumprida 01/04/2026" in portuguese
        assert "handover." not in portuguese + text


def test_a_register_that_was_not_read_never_looks_clean(firm):
    for suffix in FORMATS:
        assert "nothing can be said about compliance" in text_of(exported(firm, suffix)), suffix
    firm.load(FILES)
    for suffix in FORMATS:
        assert "nothing can be said about compliance" in text_of(exported(firm, suffix)), suffix
    assert "Mina Not read — — — — — — — 2" in text_of(exported(firm, ".docx"))
    assert all("INCOMPLETE" in page for page in page_texts(exported(firm, ".pdf")))


def test_what_was_not_read_or_not_settled_is_a_reservation(firm):
    update(firm, FILES | {"Pedreira/velho.pdf": b"%PDF-1.7", "Viveiro/nota.txt": "Mudas de ipê."})
    firm.load({"Mina/recibo.txt": RECEIPT, "Usina/licenca.txt": QUARRY.replace("9/2022", "3/2022")})
    for suffix in REPORTS:
        text = text_of(file := exported(firm, suffix))
        for expected in (
            "nothing can be said, for: Usina.",
            "No licence was found for: Viveiro.",
            "2 documents have not been read yet",
            "1 document is unreadable",
            "Mina Partly read",
            # A licence in doubt is not a licence in order.
            "Pedreira 1 1 0 0 1 — 2 1 Usina Not read",
            "Mina/recibo.txt It is on file, and has not been read yet.",
            "Pedreira/velho.pdf The PDF is damaged",
            "LO 9/2022 Missing: Date of the renewal request.",
        ):
            assert expected in text, suffix
        assert "INCOMPLETE" in everything_in(file)
    assert "nothing can be said" in text_of(exported(firm, ".docx", site="Usina"))
    unread = {row["Document"] for row in records(exported(firm, ".xlsx"), "Documents not read")}
    assert unread == {"Mina/recibo.txt", "Usina/licenca.txt", "Pedreira/velho.pdf"}
    assert "Deadlines may be missing from this calendar · Mina" in text_of(exported(firm, ".ics"))


def test_the_workbook_has_real_dates_and_numbers(firm):
    pointed = HEAD + "10/02/2026;P2;Cloreto;1,234;mg/L;250\n10/05/2026;P2;Cloreto;12.5;mg/L;250"
    update(firm, FILES | {"Mina/recibo.txt": RECEIPT, "Mina/Laudos/english.csv": pointed})
    file = exported(firm, ".xlsx")
    assert [row["Expires"] for row in records(file, "Licences")] == [
        datetime(2030, 3, 2),
        datetime(2026, 12, 15),
    ]
    first, *others = records(file, "Obligations")
    assert (first["State"], first["Due"], first["Review"]) == ("Met", datetime(2026, 4, 1), "Unconfirmed")
    assert (first["Proof"], first["Page of the proof"], len(others)) == ("Mina/recibo.txt", 1, 3)
    assert [(row["Sampled"], row["Result"], row["Limit"]) for row in records(file, "Results")] == [
        (datetime(2026, 2, 10), 0.9, 0.18),
        (datetime(2026, 5, 10), "<0,01", 0.18),
        (datetime(2026, 2, 10), "1,234", 250),
        (datetime(2026, 5, 10), 12.5, 250),
    ]


def test_events_keep_their_ids_and_recurrences_run_a_year_ahead(firm):
    update(firm, FILES | {"Mina/licenca.txt": MONTHLY})
    before = events(exported(firm, ".ics"))
    monthly = sorted(event.start for event in before.values() if "boletim" in event["summary"])
    assert (monthly[0], monthly[-1], len(monthly)) == (date(2026, 4, 2), date(2027, 9, 2), 18)
    assert "Not triggered · LO 7/2026 · 2 · Enviar o laudo do forno." in text_of(exported(firm, ".ics"))
    assert {str(e["summary"]): e.start for e in before.values() if "LO 9/2022" in e["summary"]} == {
        "Licence expires: Pedreira · LO 9/2022": date(2026, 12, 15),
        "Last day to request renewal: Pedreira · LO 9/2022": date(2026, 8, 17),
    }
    update(firm, {"Mina/recibo.txt": RECEIPT})
    supply(firm, item(firm, 3), "deadline", "até 10/03/2027")
    after = events(exported(firm, ".ics", "pt", date(2026, 12, 1), site="Mina"))
    own = {uid for uid, event in before.items() if "Mina" in event["summary"]}
    assert own < set(after)
    [noise], [fauna] = ([uid for uid in own if word in before[uid]["summary"]] for word in ("ruído", "fauna"))
    assert (before[noise]["summary"][:8], after[noise]["summary"][:9]) == ("Overdue:", "Cumprida:")
    assert (before[fauna].start, after[fauna].start) == (date(2026, 10, 19), date(2027, 3, 10))


def test_text_stays_text(firm):
    lure = "=1+1 <b>&amp;</b> {PAGE} _x0041_; a,b C:\\Novo\\nada"
    update(firm, {"=A1 & <i>/licenca.txt": MINE.replace("Apresentar estudo de ruído", f"Apresentar {lure}")})
    register = firm.workspace.register
    row = register.view(as_of=AS_OF).obligations[0]
    supply(firm, row, "owner", "=SUM(A1)")
    set_firm(firm, name="Firma\x1b<w:p/>")
    register.conclude("=A1 & <i>", "Um\x0bdois\x1b\nEND:VEVENT", by=BY)
    for suffix in FORMATS:
        text = text_of(exported(firm, suffix))
        assert lure in text.replace("_x005F_", "_").replace("\u2060", ""), suffix
        assert "=SUM(A1)" in text
        assert suffix == ".ics" or "Firma[U+001B]<w:p/>" in text
    book = openpyxl.load_workbook(exported(firm, ".xlsx"))
    assert not [cell for sheet in book for line in sheet for cell in line if cell.data_type in "fe"]
    assert book["Licences"].oddHeader.center.text.endswith("=A1 && <i>")


def test_one_sites_export_holds_nothing_of_anothers(firm):
    dated = QUARRY.replace("Permanente", "30 dias")
    other = {"Vale do Buriti/licenca 9.txt": dated, "Vale do Buriti/velho.pdf": b"%PDF-1.7"}
    update(firm, {"Mina/licenca.txt": MINE, "Mapa do Vale do Buriti.pdf": b"%PDF-1.6", **other})
    register = firm.workspace.register
    supply(firm, item(firm, 2), "start", date(2026, 8, 20), reason="Igual ao forno do Buriti.")
    supply(firm, item(firm, 2), "owner", "Gerente do Buriti")
    supply(firm, item(firm, 3), "action", "Ver licenca 9.txt")
    supply(firm, register.view(as_of=AS_OF).obligations[-1], "owner", "Zuleica")
    register.conclude("Mina", "Melhor que o Vale do Buriti.", by=BY)
    register.conclude("Vale do Buriti", "Conclusão alheia.", by=BY)
    secrets = ("Buriti", "licenca 9", "9/2022", "britador", "Zuleica")
    for suffix in FORMATS:
        whole = text_of(exported(firm, suffix))
        assert all(secret in whole for secret in secrets), suffix
        text = everything_in(exported(firm, suffix, site="mina"))
        assert [secret for secret in (*secrets, "alheia", "velho") if secret in text] == [], suffix
        assert all(kept in text for kept in ("laudo do forno", "withheld", "1 document is unreadable"))


def test_the_command_names_the_file_and_signs_a_pdf(firm, monkeypatch, tmp_path):
    update(firm)
    (tmp_path / "a1.pfx").write_bytes(Holder("Ana Auditora").pfx())
    monkeypatch.setenv("VEREDAS_CERTIFICATE_PASSWORD", PASSWORD)
    firm.load({"Mina/recibo.txt": RECEIPT})
    options = ("--site", "Mina", "--as-of", AS_OF, "--certificate", tmp_path / "a1.pfx", "--json")
    done = firm.command("register", "export", firm.folder / "Mina" / ".pdf", *options).json
    assert done["file"] == str(firm.folder / "Mina" / "Conditions report - Mina - 2026-09-30.pdf")
    assert "1 document has not been read yet" in done["cautions"][0]
    firm.load()
    [signed] = firm.workspace.certificates.on([d for d in firm.workspace.documents() if d.format == "pdf"])
    assert [(each.signer, each.intact) for each in signed.signatures] == [("Ana Auditora", True)]
    assert "Only a PDF" in firm.command("register", "export", tmp_path / "r.docx", *options).err
    name = firm.workspace.register.export_name(".ics", site="A/B: c", as_of=AS_OF, language=Language("pt"))
    assert name == "Prazos - A B c - 2026-09-30.ics"


@pytest.mark.parametrize(
    ("name", "options", "logo", "cause"),
    [
        ("r.odt", {}, None, "End the name in .docx"),
        ("r.pdf", {"site": "Usina"}, None, "Usina"),
        ("r.pdf", {}, "absent.png", "absent.png, is not there"),
        ("r.docx", {}, "veredas.toml", "cannot be opened as a PNG or JPEG"),
        ("r.xlsx", {}, None, "Export one site at a time"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_earlier_file(firm, monkeypatch, name, options, logo, cause):
    monkeypatch.setattr(cells, "_MOST_ROWS", 3)
    update(firm)
    set_firm(firm, logo=logo)
    (file := firm.folder / name).write_text("earlier")
    with pytest.raises(VeredasError, match=cause):
        firm.workspace.register.export(file, as_of=AS_OF, **options)
    assert (file.read_text(), list(firm.folder.glob(".*"))) == ("earlier", [])


def test_a_stopped_workbook_leaves_no_rows_in_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    cancel = CancelToken()
    cancel.cancel()
    with pytest.raises(Cancelled), cells.written_book(tmp_path / "b.xlsx", Language(), "", cancel) as book:
        book.table("Sheet", [("Text", 10)], [["secret"]])
    assert list(tmp_path.iterdir()) == []


def test_a_runs_papers_list_its_facts_and_an_extract_only_its_sites(firm):
    update(firm, {"Mina/licenca.txt": MINE, "Vale do Buriti/licenca.txt": QUARRY})
    supply(firm, item(firm, 2), "start", date(2026, 8, 20), reason="Igual ao forno do Buriti.")
    supply(
        firm,
        firm.workspace.register.view(as_of=AS_OF).obligations[-1],
        "not_applicable",
        "yes",
        reason="Sigilo",
    )
    run = ask(firm, "conditions", fresh=False)
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, "Ana")
    late = next(finding for finding in run.findings if finding.state == "overdue")
    firm.workspace.review.supply(run.id, late.id, said("delivered", date(2026, 3, 20), "Entregue em mãos."))
    book = export(firm, run, "run.xlsx")
    statements = {str(row["No."]): row["Statement"] for row in records(book, "Findings")}
    facts = {row["About"]: statements[row["Findings"]] for row in records(book, "Supplied facts")}
    assert set(facts) == {"LO 7/2026 · 1", "LO 7/2026 · 2", "LO 9/2022 · 1"}
    assert "laudo do forno" in facts["LO 7/2026 · 2"]
    paper = export(firm, run, "run.pdf")
    assert "Vale do Buriti LO 9/2022 · 1 Supplied by" in printed(paper)
    with pymupdf.open(paper) as pdf:
        assert any(title.endswith("Supplied facts") for _, title, _ in pdf.get_toc())
    for name in ("mine.pdf", "mine.xlsx"):
        text = everything_in(export(firm, run, name, site="Mina"))
        assert all(kept in text for kept in ("Supplied facts", "Entregue em mãos", "counts from 20/08/2026"))
        assert [secret for secret in ("Buriti", "Sigilo", "9/2022") if secret in text] == []
        # The fact came after the signature.
        assert "DRAFT" in text
    assert "DRAFT" not in everything_in(export(firm, run, "other.xlsx", site="Vale do Buriti"))
    alone = ask(firm, "conditions", sites=("Mina",), fresh=False)
    assert "Sigilo" not in everything_in(export(firm, alone, "alone.xlsx"))


def test_a_conclusion_is_marked_once_documents_or_facts_have_changed(firm):
    def is_marked():
        return "changed since this was written" in text_of(exported(firm, ".docx", site="Mina"))

    update(firm)
    firm.workspace.register.conclude("Mina", "Tudo em ordem.", by=BY)
    update(firm, {"Pedreira/nota.txt": "Nada a relatar."})
    assert not is_marked()
    update(firm, {"Mina/Laudos/junho.csv": HEAD + "10/06/2026;P2;Zinco;0,5;mg/L;0,18"})
    assert is_marked()
    firm.workspace.register.conclude("Mina", "Zinco acima do limite.", by=BY)
    supply(firm, item(firm, 2), "start", "01/04/2026")
    assert is_marked()
