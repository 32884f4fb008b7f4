import pytest

from tests.support.in_process import read_in_this_process  # noqa: F401
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import Settings
from veredas_desktop.search.ranking import rank_passages

FILLER = "A reunião tratou de assuntos gerais da unidade e do calendário.\n" * 30


@pytest.fixture
def rank(firm):
    for name, text in {
        "Norte/ata.txt": FILLER,
        "Norte/parecer.txt": f"{FILLER}As renovações serão requeridas 120 dias antes.\n{FILLER}",
        "Sul/auto.txt": "Multa por lançar efluente no córrego.",
        "Sul/auto (cópia).txt": "Multa por lançar efluente no córrego.",
    }.items():
        (firm.folder / name).parent.mkdir(exist_ok=True)
        (firm.folder / name).write_text(text, "utf-8")
    firm.workspace.ingest(firm.folder)

    def ranked(question, limit=3, **options):
        store = firm.workspace._store
        return rank_passages(store, Settings(), question, limit=limit, cancel=CancelToken(), **options)

    return ranked


def text_of(firm, passage):
    return firm.workspace.pages(passage.doc)[passage.page - 1].text[passage.start : passage.end]


def test_other_forms_of_the_words_find_the_passage_with_no_index_built(firm, rank):
    ranking = rank("Quando devo requerer a renovacao?")
    assert "120 dias" in text_of(firm, ranking.passages[0])
    assert ranking.by_meaning == 0


def test_a_scope_is_ranked_whole_even_where_no_word_matches(firm, rank):
    minutes = firm.workspace.corpus.document("Norte/ata.txt")
    ranking = rank("multa", documents=[minutes.id], limit=100)
    assert len(ranking.passages) == ranking.total > 1
    assert "\n".join(text_of(firm, passage) for passage in ranking.passages) == FILLER.strip()
    assert rank("multa", documents=[]).total == 0


def test_extra_words_find_what_the_question_does_not_say_and_a_copy_takes_no_place(firm, rank):
    first, second, _ = rank("O que houve?", extra_words=["multa"]).passages
    assert "Multa" in text_of(firm, first)
    assert len(first.copies) == 1
    assert "Multa" not in text_of(firm, second)


@pytest.mark.parametrize("whole_scope_up_to", [10**6, 0])
def test_a_synonym_finds_a_passage_but_the_word_itself_comes_first(
    firm, rank, monkeypatch, whole_scope_up_to
):
    monkeypatch.setattr("veredas_desktop.search.ranking._SMALL_SCOPE_CHARS", whole_scope_up_to)
    firm.load({"Sul/nota.txt": "Esgoto tratado.", "Sul/outra.txt": "Efluente, dejeto e despejo."})
    assert "Multa" in text_of(firm, rank("Foi punida por sujar o rio?").passages[0])
    assert text_of(firm, rank("esgotos").passages[0]) == "Esgoto tratado."


@pytest.mark.parametrize("question", ["", "???", "de a o", '" OR NEAR(* ^'])
def test_a_question_without_telling_words_ranks_nothing_above_the_rest(rank, question):
    assert [passage.score for passage in rank(question).passages] == [0, 0, 0]
