"""Ways in which a document could fall out of an answer, or stay behind an erasure, without a word."""

import pytest

from tests.support.custody import places_with, zip_of
from tests.support.firm import pdf_of
from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.model_server import completion
from tests.support.readings import ask, reader
from tests.support.signing import PREPARER, confirm_all, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.i18n.language import Language

SHEET = "Ponto;Parâmetro;Resultado;Unidade;VMP;Data\nP-0{n};Chumbo;0,9;mg/L;0,01;10/03/2026\n"
TABLE = "Ponto | Parâmetro | Resultado | Unidade | VMP\nP-09 | Chumbo | 0,9 | mg/L | 0,01"


@pytest.mark.parametrize(("recipe", "state"), [("exceedances", "violates"), ("cross", "result_unmatched")])
def test_results_are_not_lost_to_a_word_in_their_file_s_name(firm, server, recipe, state):
    names = ("Laudos/LO 412 - laudo abril.csv", "Laudos/Poços - Resolução 396.csv", "Protocolos/abril.csv")
    mistyped = "Mina/Licença 2 - anexo.txt"
    firm.load(
        {f"Mina/{name}": SHEET.format(n=n) for n, name in enumerate(names)}
        | {mistyped: f"Anexo\nI\nII\n{TABLE}"}
    )
    server.script = reader()
    findings = ask(firm, recipe).findings
    assert sorted(f.citations[0].path for f in findings if f.state == state) == [f"Mina/{n}" for n in names]
    assert [f.statement for f in findings if "unread_document" in f.flags and not f.citations] == [mistyped]


def test_a_site_that_holds_another_s_file_gets_a_row_for_it(firm, server):
    firm.load(dict.fromkeys(("Alfa/laudo.csv", "Beta/laudo.csv", "Beta/cópia.csv"), SHEET.format(n=1)))
    server.script = reader()
    found = [(finding.site, finding.state) for finding in ask(firm, "exceedances").findings]
    assert found == [("Alfa", "violates"), ("Beta", "inconclusive")]


def test_documents_with_no_site_are_told_of_wherever_sites_are_chosen(firm):
    firm.load({"Serra/a.txt": "Em 10 dias.", "Serra.zip": zip_of({"b.txt": "Em 20 dias."})})
    firm.load({"Serra - laudo.pdf": pdf_of("Laudo", password="x")})
    printed = firm.command("ask", "Prazos?", "--site", "Serra", "--yes", "--json")
    assert ("Serra - laudo.pdf" in printed.err, "3 documents have no site" in printed.json["answer"]) == (
        True,
        True,
    )
    confirm_all(firm.workspace, run := firm.workspace.run(printed.json["id"]))
    with pytest.raises(VeredasError, match="1 document has no site"):
        sign(firm.workspace, run.id, PREPARER)
    assert "Serra.zip/b.txt" in firm.command("erase", "--site", "Serra", "--by", PREPARER, "--yes").out


def test_a_run_that_selected_nothing_is_signed_only_with_a_reservation(firm):
    firm.load({"A/a.txt": "Em 10 dias."})
    with pytest.raises(VeredasError, match="No document was read"):
        sign(firm.workspace, firm.ask(terms=("ausente",)).id, PREPARER)


@pytest.mark.parametrize("other", ["A/a.txt", "Z/a.txt"])
def test_a_record_with_no_line_outlives_another_s_change_and_not_its_own_erasure(firm, server, other):
    def misplaces(request):
        said = [{"subject": "zqsigilo deve pagar", "value": "", "line": 99}] * ("zqsigilo" in request.text)
        return completion(request, said)

    server.script = misplaces
    firm.load({other: "Nada.", "A/b.txt": "zqsigilo deve pagar."})
    firm.ask(fresh=False)
    firm.load({other: "Nada ainda."})
    assert len(firm.ask(fresh=False).findings) == 1
    firm.workspace.custody.erase(firm.workspace.custody.plan_erasure(document="A/b.txt"), by=PREPARER)
    assert (places_with(firm.workspace.folder, "zqsigilo"), firm.ask(fresh=False).findings) == ([], ())
    assert firm.workspace.verify().problems == ()


def test_a_note_goes_with_its_source_however_the_path_was_typed(firm):
    firm.load({"A/b.txt": "Sigiloso."})
    firm.command("memory", "add", "É sigiloso.", "--by", PREPARER, "--source", "A\\b.txt")
    assert len(firm.workspace.notes.all()) == 1
    firm.workspace.custody.erase(firm.workspace.custody.plan_erasure(document="A/b.txt"), by=PREPARER)
    assert firm.workspace.notes.all() == []


def test_a_workspace_among_the_documents_hides_only_its_own_files(firm):
    firm.write({"Alfa/a.txt": "Um.", "Beta/b.txt": "Dois."})
    with Workspace(firm.folder / "Alfa") as inside:
        inside.ingest(firm.folder)
        inside.backup()
        inside.ingest(firm.folder)
        assert [document.path for document in inside.documents()] == ["Alfa/a.txt", "Beta/b.txt"]


def test_the_second_reviewer_hears_that_a_run_went_stale(firm, tmp_path):
    firm.load({"A/a.txt": "Em 10 dias."})
    run, dossier = firm.ask(), tmp_path / "run.zip"
    with Workspace(tmp_path / "theirs") as theirs:
        for change, stale in (({}, False), ({"A/a.txt": "Em 99 dias."}, True)):
            firm.load(change)
            firm.workspace.export(run.id, dossier)
            assert theirs.run(theirs.import_dossier(dossier).run).stale is stale
        assert theirs.verify().problems == ()
    firm.workspace.close()
    (firm.workspace.folder / "veredas.sqlite").write_bytes(b"damaged" * 1000)
    printed = firm.command("verify", dossier)
    assert (printed.status, Language()("run.stale") in printed.out) == (0, True)


def test_a_damaged_original_spares_a_backup_elsewhere_and_is_restored_from_its_source(firm, tmp_path):
    firm.load({"A/a.txt": "Em 10 dias."})
    assert "inside the folder of documents" in firm.command("backup", firm.folder / "A").err
    backup = firm.workspace.backup(tmp_path / "usb")
    next((firm.workspace.folder / "originals").glob("*/*")).write_bytes(b"Em 99 dias.")
    with Workspace(backup) as copy:
        assert (copy.verify().ok, firm.workspace.verify().ok) == (True, False)
    assert firm.command("ingest", firm.folder, "--recheck", "--json").json["unchanged"] == 1
    assert firm.workspace.verify().ok
