"""A folder that is common to all sites is read with any of them."""

import pymupdf
import pytest

from tests.support.custody import load


@pytest.fixture(autouse=True)
def _corpus(firm):
    texts = {
        "Norte": "Enviar o laudo em 10 dias.",
        "Sul": "Podar em 20 dias.",
        "Normas": "Recorrer em 30 dias.",
    }
    load(firm, {f"{site}/texto.txt": text for site, text in texts.items()})
    assert firm.command("common", "normas", "--json").json == ["Normas"]


def selected(plan):
    return {entry.site for entry in plan.coverage.selected}


def test_it_is_read_with_a_site_and_named_until_it_is_unmarked(firm):
    assert "Norte, with Normas (common to all)" in firm.command("plan", "Prazos no Norte?").out
    run = firm.ask("Prazos no Norte?")
    assert {finding.site for finding in run.findings} == {"Norte", "Normas"}
    assert [hit.path for hit in firm.workspace.index.search("recorrer", site="Sul").hits] == [
        "Normas/texto.txt"
    ]
    assert firm.command("common", "Normas", "--off", "--json").json == []
    assert selected(firm.plan("Prazos no Norte?")) == {"Norte"}
    assert (firm.workspace.run(run.id).request.common_sites, firm.workspace.run(run.id).stale) == (
        ("Normas",),
        False,
    )
    assert "Normas" in firm.command("common", "Norms").err


def test_a_judging_recipe_and_a_question_that_excepts_it_leave_it_out(firm):
    assert firm.plan("Prazos no Norte?", recipe="conditions").request.common_sites == ()
    assert selected(firm.plan("Liste os prazos, exceto nas Normas", kind="list")) == {"Norte", "Sul"}


def test_a_site_s_extract_has_the_common_findings_and_no_other_site_s(firm, tmp_path):
    run = firm.ask(sites=("Norte", "Sul"))
    firm.workspace.export(run.id, tmp_path / "norte.pdf", site="Norte")
    with pymupdf.open(tmp_path / "norte.pdf") as pdf:
        text = " ".join(page.get_text() for page in pdf)
    assert ["10 dias" in text, "30 dias" in text, "20 dias" in text] == [True, True, False]
