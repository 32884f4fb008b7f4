import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from tests.support.firm import pdf_of
from veredas_desktop.domain.pages import Box
from veredas_desktop.ui.corpus.actions import CorrectionDialog, PasswordDialog, TranscriptionDialog
from veredas_desktop.ui.corpus.results import ColumnsDialog, WaterClassDialog
from veredas_desktop.ui.viewer.place import upright_box

pytestmark = pytest.mark.slow


def corpus_of(app, firm, files):
    firm.load(files)
    app.start()
    return app.go("corpus")


def choose(app, corpus, path):
    corpus.table.choose(app.firm.workspace.corpus.document(path).id)
    app.settle()


def test_search_opens_the_page_at_the_hit(app, firm):
    corpus = corpus_of(app, firm, {"A/a.pdf": pdf_of("Capa", "Nível dos poços"), "A/b.txt": "Nada"})
    app.type(corpus.search, "POCO")
    app.until(lambda: corpus.viewer.page)
    assert [(hit.path, hit.page) for hit in corpus.hits.rows][:1] == [("A/a.pdf", 2)]
    assert len(corpus.viewer.picture.cited_boxes(2)) == 1
    app.click(corpus.viewer.previous)
    app.settle()
    assert (corpus.viewer.page.text, corpus.viewer.picture.cited_boxes(1)) == ("Capa", [])


def test_the_attention_queue_empties_as_a_password_and_a_transcription_are_given(app, firm):
    files = {
        "A/ok.txt": "Lido",
        "A/senha.pdf": pdf_of("Segredo", password="abre"),
        "A/borrão.pdf": pdf_of(None),
    }
    corpus = corpus_of(app, firm, files)
    assert "Read: 1 · Illegible: 1 · Needs a password: 1" in corpus.totals.text()
    corpus.filters.shown.setCurrentIndex(1)
    assert len(corpus.table.rows) == 2

    choose(app, corpus, "A/senha.pdf")
    app.click(corpus.document_actions.unlock)
    dialog = app.dialog(PasswordDialog)
    app.type(dialog.password, "abre")
    app.submit(dialog)

    choose(app, corpus, "A/borrão.pdf")
    app.click(corpus.document_actions.transcribe)
    dialog = app.dialog(TranscriptionDialog)
    app.type(dialog.name, "Auditora de Teste")
    dialog.text.setPlainText("Ata sem deliberações")
    app.submit(dialog)
    assert corpus.table.placeholder == "Every document was read in full."

    corpus.filters.shown.setCurrentIndex(0)
    choose(app, corpus, "A/senha.pdf")
    assert corpus.viewer.stack.currentWidget() is corpus.viewer.picture


def test_a_bulk_correction_sets_only_the_fields_that_were_changed(app, firm):
    corpus = corpus_of(app, firm, {"A/laudo.txt": "x", "B/ata.txt": "y"})
    corpus.table.selectAll()
    app.click(corpus.document_actions.correct)
    dialog = app.dialog(CorrectionDialog)
    app.type(dialog.fields["date"], "31/02/2026")
    app.submit(dialog)
    assert "is not a date" in dialog.error.text()
    app.type(dialog.fields["date"], "28/02/2026")
    app.submit(dialog)
    assert [(d.site, d.type, str(d.date)) for d in corpus.table.rows] == [
        ("A", "lab_report", "2026-02-28"),
        ("B", "minutes", "2026-02-28"),
    ]


def test_another_folder_replaces_the_corpus_only_after_a_warning(app, firm, tmp_path, monkeypatch):
    corpus = corpus_of(app, firm, {"A/a.txt": "x"})
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    app.click(corpus.load_button)
    assert "replaces them" in app.dialog(QMessageBox).text()
    assert not app.window.desk.busy


def test_the_tree_and_the_filters_narrow_the_list_and_the_search(app, firm):
    firm.load({"A/Atas/ata 2020-03-04.txt": "O poço secou.", "A/laudo.txt": "O poço tem ferro."})
    corpus = corpus_of(app, firm, {"B/ata.txt": "O poço de B."})
    filters = corpus.filters

    def listed():
        app.settle()
        return [document.path for document in corpus.table.rows]

    filters.shown.setCurrentText("New (1)")
    assert listed() == ["B/ata.txt"]
    filters.shown.setCurrentIndex(0)
    filters.date.setCurrentText("2020")
    assert listed() == ["A/Atas/ata 2020-03-04.txt"]
    filters.date.setCurrentIndex(0)
    filters.tree.setCurrentItem(filters.tree.topLevelItem(1))
    filters.type.setCurrentIndex(filters.type.findData("minutes"))
    assert listed() == ["A/Atas/ata 2020-03-04.txt"]

    app.type(corpus.search, "poço ferro")
    app.until(lambda: corpus.hits.rows)
    assert [hit.path for hit in corpus.hits.rows] == ["A/Atas/ata 2020-03-04.txt"]
    corpus.exact.setChecked(True)
    app.until(lambda: not corpus.hits.rows)
    filters.type.setCurrentIndex(0)
    app.until(lambda: [hit.path for hit in corpus.hits.rows] == ["A/laudo.txt"])


def test_a_folder_marked_as_common_is_read_with_any_site(app, firm):
    corpus = corpus_of(app, firm, {"Mina/a.txt": "Em 5 dias.", "Normas/n.txt": "Em 9 dias."})
    corpus.filters.tree.setCurrentItem(corpus.filters.tree.topLevelItem(2))
    corpus.common.click()
    app.settle()
    assert corpus.filters.tree.currentItem().text(0) == "Normas (common)"
    assert len(firm.plan(sites=("Mina",)).coverage.selected) == 2


def test_the_model_that_ranks_by_meaning_is_not_fetched_without_consent(app, firm):
    corpus = corpus_of(app, firm, {"A/a.txt": "O poço secou."})
    app.until(lambda: corpus.index.links)
    app.click(corpus.index.links["Turn on…"])
    assert "MB" in app.dialog(QMessageBox).text()
    assert firm.workspace.index.status().download_bytes


def test_a_column_map_is_corrected_and_a_point_is_given_a_class(app, firm):
    corpus = corpus_of(
        app, firm, {"A/r.csv": "Ponto;Data;Ferro;Obs\nP1;01/02/2026;0,5;7\nP2;01/02/2026;0,1;8\n"}
    )
    choose(app, corpus, "A/r.csv")
    corpus.document_actions.columns.trigger()
    columns = app.dialog(ColumnsDialog)
    app.settle()
    columns.roles[4].setCurrentIndex(columns.roles[4].findData("context"))
    app.type(columns.units[3], "mg/L")
    app.type(columns.name, "Ana")
    app.submit(columns)
    (kept,) = firm.workspace.tables.maps()
    assert (kept.confirmed_by, kept.columns[2].unit, kept.columns[3].role) == ("Ana", "mg/L", "context")

    app.choose("classes_view.open")
    classes = app.dialog(WaterClassDialog)
    app.type(classes.point, "P1")
    classes.number.setCurrentText("2")
    app.submit(classes)
    assert [(c.site, c.point, c.number) for c in firm.workspace.tables.water_classes()] == [("A", "P1", 2)]


def test_a_file_is_split_at_the_page_on_show_and_joined_again(app, firm):
    corpus = corpus_of(app, firm, {"A/p.pdf": pdf_of("Ofício um", "Parecer dois", "Fim")})
    choose(app, corpus, "A/p.pdf")
    app.click(corpus.viewer.next)
    app.settle()
    corpus.document_actions.split.trigger()
    app.settle()
    assert [document.pages for document in corpus.table.rows] == [0, 1, 2]
    corpus.table.choose(corpus.table.rows[0].id)
    app.until(lambda: corpus.viewer.number.text() == "1 of 3")
    corpus.document_actions.join.trigger()
    app.settle()
    assert [document.pages for document in corpus.table.rows] == [3]


def test_a_highlight_turns_with_a_sideways_page():
    top_left = Box(0.0, 0.0, 0.25, 0.5)
    assert upright_box(top_left, 90) == Box(0.5, 0.0, 1.0, 0.25)
    assert upright_box(top_left, 180) == Box(0.75, 0.5, 1.0, 1.0)
