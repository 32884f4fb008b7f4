"""One site's extract holds nothing of another's, anywhere in the file, and loses nothing of its own."""

import re
import shutil

import pytest

from tests.support import office
from tests.support.firm import conditions, pdf_of
from tests.support.papers import everything_in, export, ocr, page_texts, pictures, printed, records, sheets
from tests.support.programmer import Programmer, citing, finish
from tests.support.readings import ask, reader
from tests.support.signing import sign
from veredas_desktop.exports.withholding import Screen
from veredas_desktop.text.folding import fold

pytestmark = pytest.mark.slow

OWN, OTHER = "Serra Azul", "Vale do Buriti"
FILES = {
    f"{OWN}/licença.txt": conditions(2),
    f"{OWN}/ata.txt": "Reunião sem novidades.",
    f"{OTHER}/auto 77-2026.txt": "Remover o cianeto em 77 dias.\nIndenizar a vizinha em 78 dias.",
    f"{OTHER}/sigiloso.pdf": b"%PDF-1.7",
    f"{OTHER}/memorando.txt": "Sem prazos, mas com cianeto.",
}
SECRETS = ("buriti", "cianeto", "vizinha", "77 dias", "77-2026", "sigiloso", "memorando", "vazamento")
both_formats = pytest.mark.parametrize("name", ["x.pdf", "x.xlsx"])


def leaks(file, run):
    others = [entry for entry in run.coverage.documents if entry.site == OTHER]
    marks = [*SECRETS, *(e.doc for e in others), *(e.sha256[:12] for e in others)]
    marks += [finding.id for finding in run.findings if finding.site == OTHER]
    text = fold(everything_in(file))
    return {mark for mark in marks if mark in text}


@both_formats
def test_nothing_of_the_other_site_is_left(firm, name):
    firm.load(FILES)
    for text, site in (
        ("Houve um vazamento.", OTHER),
        ("No Buriti a regra difere.", None),
        ("Prazos são corridos.", OWN),
    ):
        assert (
            firm.command("memory", "add", text, "--by", "Ana", *(["--site", site] if site else [])).status
            == 0
        )
    workspace = firm.workspace
    run = firm.ask("Que prazos há, após o vazamento no Buriti?", ("dias", "cianeto", "prazos"), sites=())
    first, second, *others = run.findings
    workspace.decide(run.id, first.id, "reject", by="Ana", reason="Repete o auto 77-2026")
    workspace.review.correct_finding(
        run.id, second.id, by="Ana", statement="Como em VALE_DO_BURITI", reason="Bem lido"
    )
    workspace.review.note(run.id, second.id, "Conferido na pasta", by="Ana")
    workspace.review.note(run.id, second.id, f"Ver {others[0].id}", by="Ana")
    for finding in others:
        workspace.decide(run.id, finding.id, "confirm", by="Ana", reason="O vazamento é grave")
    workspace.review.draw_sample(run.id, by="Ana")
    sign(workspace, run.id, "Ana", "O arquivo sobre o vazamento não abre.")
    sign(workspace, run.id, "Bruno", f"Em {OWN} nada ficou por ler.")
    workspace.review.note(run.id, others[0].id, "A vizinha foi paga", by="Ana")
    firm.load({f"{OTHER}/novo vazamento.txt": "Conter em 5 dias."})

    assert leaks(export(firm, run, f"whole-{name}"), run) >= set(SECRETS)
    extract = export(firm, run, name, site=OWN)
    assert leaks(extract, run) == set()
    text = everything_in(extract)
    for kept in (
        "Condicionante 1: enviar",
        "Conferido na pasta",
        "Bem lido",
        "nada ficou por ler",
        "Prazos são corridos",
    ):
        assert kept in text
    assert "there is one, on the run as a whole" in text
    for of_the_other_site in (
        "DRAFT",
        "Out of date",
        "Not signed",
        "Spent",
        "Cost (US$)",
        "could change the answer",
    ):
        assert of_the_other_site not in text


@both_formats
def test_it_reads_the_same_however_much_the_other_site_holds(firm, name):
    def extract():
        file = export(firm, firm.ask(terms=("dias",)), name, site=OWN)
        text = printed(file) if name.endswith("pdf") else str(sheets(file))
        # Ids, heads and times differ between any two runs.
        return re.sub(r"r\d+-\w+|[0-9a-f]{16,}|\d\d:\d\d|datetime\(.*?\)", "", text)

    firm.load(FILES)
    before = extract()
    firm.load(
        {f"{OTHER}/mais {n}.txt": conditions(n) + "." for n in range(5)} | {"Amparo/a.txt": conditions(9)}
    )
    assert extract() == before


def test_it_is_marked_on_every_page_and_counted_anew(firm):
    firm.load(FILES)
    pages = page_texts(export(firm, firm.ask(), "x.pdf", site=OWN))
    assert all(f"Extract for {OWN}" in page and "DRAFT" in page for page in pages)
    assert "2 findings in 1 document." in pages[0]
    assert "2 of 2 documents read in full." in pages[0]


@both_formats
def test_a_free_code_answer_and_a_finding_on_both_sites_are_withheld(firm, name):
    firm.load(FILES)
    own, other = (
        (f"{OWN}/licença.txt", "enviar o laudo em 11 dias"),
        (f"{OTHER}/auto 77-2026.txt", "Remover o cianeto"),
    )
    both = {
        "statement": "Menor que o do vazamento",
        "citations": [{"doc": d, "quote": q} for d, q in (other, own)],
    }
    claims = [
        *citing("O laudo tem prazo", *own),
        *citing("Há cianeto", *other),
        both,
        {"statement": "A vizinha reclama"},
    ]
    run = Programmer(firm).ask(finish("O vazamento preocupa.", claims))
    (shared,) = (finding for finding in run.findings if len(finding.documents) > 1)
    firm.workspace.decide(run.id, shared.id, "reject", by="Ana", reason="A vizinha desmente")
    file = export(firm, run, name, site=OWN)
    assert leaks(file, run) - {shared.id} == set()
    text = everything_in(file)
    for expected in (
        "O laudo tem prazo",
        "1 finding was rejected",
        "also rests on text",
        "cannot be traced to a site",
    ):
        assert expected in text


def test_a_file_that_both_sites_hold_is_the_site_s_own(firm):
    firm.load({f"{site}/norma.txt": conditions(2) for site in (OWN, OTHER)})
    file = export(firm, firm.ask(), "x.xlsx", site=OTHER)
    assert [(row["Site"], row["Document"]) for row in records(file, "Findings")] == [
        (OTHER, f"{OTHER}/norma.txt")
    ] * 2
    assert [row["Outcome"] for row in records(file, "Coverage")] == ["Read"]
    assert OWN not in everything_in(file)


def test_a_misfiled_document_leaves_the_extract_once_its_site_is_corrected(firm):
    firm.load(FILES | {f"{OWN}/vazamento.txt": "Conter o cianeto em 3 dias."})
    run = firm.ask()
    firm.workspace.corpus.correct([f"{OWN}/vazamento.txt"], {"site": OTHER})
    file = export(firm, run, "x.pdf", site=OWN)
    assert leaks(file, run) == set()
    assert "Out of date" in printed(file)


def test_what_a_recipe_concluded_for_another_site_is_not_taken_over(firm):
    firm.server.script = reader()
    licence = "LICENÇA DE OPERAÇÃO Nº 12/2025\nItem;Condicionante;Prazo\n1;Apresentar o laudo;Até 10/03/2026"
    firm.load({f"{site}/LO 12-2025.csv": licence for site in (OWN, OTHER)})
    text = printed(export(firm, ask(firm, "conditions"), "x.pdf", site=OTHER))
    assert "1 selected but not read" in text
    assert "Overdue" not in text
    assert OWN not in text


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
@pytest.mark.parametrize("suffix", ["pdf", "txt", "xlsx"])
def test_a_picture_shows_no_neighbouring_line_about_another_site(firm, suffix):
    lines = [
        "Entregar o laudo em 30 dias.",
        f"No {OTHER} houve vazamento.",
        "",
        "",
        f"{OTHER}: remover em 77 dias.",
    ]
    content = {
        "pdf": pdf_of("\n".join(lines)),
        "txt": "\n".join(lines),
        "xlsx": office.saved(office.workbook_of(*([line] for line in lines))),
    }
    firm.load({f"{OWN}/ata.{suffix}": content[suffix], f"{OTHER}/a.txt": "Nada."})
    run = firm.ask()

    def seen(file):
        drawn = (ocr(image.resize((image.width * 2, image.height * 2))) for image in pictures(file))
        return " ".join(drawn) if suffix == "pdf" else printed(file)

    assert "vazamento" in seen(export(firm, run, "whole.pdf"))
    extract = export(firm, run, "x.pdf", site=OWN)
    shown = seen(extract)
    assert "30 dias" in shown
    assert not re.search("vazamento|Buriti|remover", shown)
    assert leaks(extract, run) == set()


@pytest.mark.parametrize(
    ("site", "other", "text", "named", "hinted"),
    [
        (OWN, OTHER, "em vale-do-buriti", True, True),
        (OWN, OTHER, "ValeDoBuriti", True, True),
        (OWN, OTHER, "no Vale do Bu-\nriti", True, True),
        (OWN, OTHER, "lá no buriti", False, True),
        (OWN, "Campo Sereno", "conferido em campo", False, False),
        (OWN, "Campo Sereno", "conferido no Campo", False, True),
        (OWN, "São João", "SAO JOAO", True, True),
        ("Serra Azul", "Serra", "em Serra Azul", False, False),
        ("Serra Azul", "Serra", "em Serra Azul e em Serra", True, True),
        ("Serra", "Serra Azul", "em Serra Azul", True, True),
        ("Mina Norte", "Mina Sul", "a mina foi vistoriada", False, False),
        ("Mina Norte", "Mina Sul", "como na Sul", False, True),
        ("B", "A", "a licença de B", False, False),
        ("B", "A", "como em A", True, True),
        (OWN, OTHER, "ver Auto 77-2026.pdf", True, True),
        (OWN, OTHER, "ver o auto 77/2026", False, True),
        (OWN, OTHER, "ver licença.pdf", False, False),
    ],
)
def test_what_speaks_of_another_site(site, other, text, named, hinted):
    paths = [f"{other}/Auto 77-2026.pdf", f"{other}/licença.pdf"]
    screen = Screen(site, [f"{site}/licença.pdf"], [other], paths, [], {"campo"}.__contains__)
    assert (screen.names_another(text), screen.hints_at_another(text)) == (named, hinted)
