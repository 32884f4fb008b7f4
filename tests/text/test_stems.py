from concurrent.futures import ThreadPoolExecutor

import pytest

from veredas_desktop.text.stems import stem, stems

FAMILIES = [
    "licença licenças licenciamento licenciado",
    "condição condições",
    "condicionante condicionantes",
    "operação operações operar operando",
    "renovação renovações renovar renovada",
    "emissão emissões",
    "ambiental ambientais",
    "nível níveis",
    "barragem barragens",
    "item itens",
    "órgão órgãos",
    "exigência exigências",
    "responsável responsáveis",
    "vazão vazões",
    "lençol lençóis",
    "mês meses",
    "mensal mensais mensalmente",
    "apresentação apresentar apresentará apresentarão apresentado",
    "limite limites",
    "plan plans planned planning",
    "terminate terminated termination",
    "party parties",
]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_forms_of_a_word_share_a_stem(family):
    assert len(set(stems(family))) == 1


def test_different_words_keep_different_stems():
    assert len({stems(family)[0] for family in FAMILIES}) == len(FAMILIES)


def test_stop_words_go_and_codes_stay():
    assert stems("Qual é o pH do PM01 in the 2024?") == ["ph", "pm01", "2024"]


def test_threads_get_the_same_stems():
    words = [f"{'a' * (n % 40)}monitoramentos" for n in range(2000)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(stem.__wrapped__, words)) == [stem(word) for word in words]
