import re
import string
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

import veredas_desktop
from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import Origin
from veredas_desktop.domain.plans import Reach
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.i18n import language
from veredas_desktop.i18n.language import Language, catalogue, system_language
from veredas_desktop.models.replies import Fault
from veredas_desktop.shipped import recipe_files, resource


def placeholders(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def test_both_languages_word_every_message_with_the_same_placeholders():
    for code, wording in catalogue().items():
        assert set(wording) == {"en", "pt"}, code
        assert placeholders(wording["en"]) == placeholders(wording["pt"]), code


def test_every_code_in_the_source_has_words():
    sections = "|".join({code.partition(".")[0] for code in catalogue()})
    source = "\n".join(
        path.read_text("utf-8") for path in Path(veredas_desktop.__file__).parent.rglob("*.py")
    )
    used = set(re.findall(rf"""["']((?:{sections})\.[a-z_]+)["']""", source))
    named = {"outcome": Outcome, "status": DocumentStatus, "origin": Origin, "destination": Reach}
    named |= {"run_status": RunStatus, "call": Fault}
    used |= {f"{section}.{value}" for section, values in named.items() for value in values}
    assert len(used) > 200
    assert {
        code
        for code in used - set(catalogue())
        if not code.endswith((".ini", ".json", ".xml", ".toml", ".safetensors", ".onnx"))
    } == set()


def test_no_code_is_worded_in_two_files():
    files = [*resource("translations").glob("*.toml"), *recipe_files("translations.toml")]
    tables = (tomllib.loads(file.read_text("utf-8")) for file in files)
    assert sum(len(list(language._entries(table, ""))) for table in tables) == len(catalogue())


def test_plurals_numbers_and_nested_messages():
    nested = message("answer.incomplete", reason=message("answer.findings", count=1200, documents=1))
    assert Language("en").say(nested) == "The run is incomplete. 1,200 findings in 1 document."
    assert Language("pt").say(nested) == "A execução está incompleta. 1.200 achados em 1 documento."


def test_a_parameter_is_never_read_as_a_template():
    assert Language()("citation.page_says", text="{text.__class__}") == "The page says: {text.__class__}"


@pytest.mark.parametrize(
    ("amount", "shown"),
    [("0", "0,00"), ("0.25", "0,25"), ("0.00001", "0,0001"), ("1.4225", "1,43"), ("1234.5", "1.234,50")],
)
def test_money_is_never_shown_as_less_than_it_is(amount, shown):
    assert Language("pt").money(Decimal(amount)) == f"US$ {shown}"


@pytest.mark.parametrize(
    ("variable", "fallback", "code"), [("pt_BR.UTF-8", "", "pt"), ("fr_FR", "pt", "en"), ("", "pt-BR", "pt")]
)
def test_the_language_follows_the_system(monkeypatch, variable, fallback, code):
    for name in ("VEREDAS_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", variable)
    assert system_language(fallback).code == code
