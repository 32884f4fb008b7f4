from hypothesis import given
from hypothesis import strategies as st

from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.models import tokens

MODEL = ModelLimits(name="m")
PROSE = "O empreendedor deverá apresentar o relatório de monitoramento ao órgão ambiental. " * 300
TABLE = "PM-01 | 12/03/2024 | 0,005 | <0,01 | 7,2\n" * 300


def prompt(text):
    return [{"role": "user", "content": text}]


@given(st.text())
def test_the_safe_bound_covers_a_token_per_byte(text):
    assert tokens.safe_bound(prompt(text), None) > len(text.encode())


def test_a_table_is_estimated_as_denser_than_prose():
    assert 3.3 < len(PROSE) / tokens.estimate_text(PROSE, MODEL) < 4
    assert 1.4 < len(TABLE) / tokens.estimate_text(TABLE, MODEL) < 2


def test_a_cut_prompt_shows_in_the_count():
    assert tokens.was_cut(prompt(PROSE), len(PROSE) // 8)
    assert tokens.was_cut(prompt(PROSE), 4096)
    assert not tokens.was_cut(prompt(PROSE), 4500)
    assert not tokens.was_cut(prompt(TABLE), len(TABLE) // 4)


def test_dotted_leaders_that_take_few_tokens_are_not_a_cut():
    assert not tokens.was_cut(prompt(("Anexo" + "." * 80 + " 12\n") * 50), 300)


def test_ollama_keeping_half_its_window_shows_even_in_a_table_that_takes_a_token_a_digit():
    assert tokens.was_cut(prompt(TABLE[:6000]), 2051)
    assert not tokens.was_cut(prompt(TABLE[:3500]), 2051)


def test_half_of_a_mixed_prompt_shows_whatever_the_window():
    mixed = prompt(PROSE[:6000] + TABLE[:6000])
    assert tokens.was_cut(mixed, 2300)
    assert not tokens.was_cut(mixed, 3900)
