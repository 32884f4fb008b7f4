"""A plan counts plain pages from their stored sizes. It must come to what the prompts really hold."""

import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.custody import load
from veredas_desktop import Request, Workspace
from veredas_desktop.corpus.parsers.base import from_pages
from veredas_desktop.domain.documents import Metadata
from veredas_desktop.domain.pages import Page, Table
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.models import tokens
from veredas_desktop.pipeline.prompts import prompt_size, show
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.store.documents import Listing
from veredas_desktop.store.index import words_to_index

PIECES = ["prazo", "ação — 日", " ", "\n", "\n\n", "12,5", " | ", '"', "\\", "\t", "\x01", "<|", "x" * 1100]
TEXTS = st.lists(st.sampled_from([*PIECES, "linha\n" * 60]), max_size=8).map("".join)
PAGES = st.lists(
    st.tuples(TEXTS, st.sampled_from(["", "", "", "Folha"]), st.booleans()), min_size=1, max_size=5
)


@settings(max_examples=60)
@given(pages=PAGES, chunk_tokens=st.sampled_from([60, 700, 30_000]), per_token=st.sampled_from([None, 4]))
@example(pages=[('ação "12"\n\n' * 40 + "fim", "", False)] * 30, chunk_tokens=30_000, per_token=None)
def test_the_planned_size_is_that_of_the_prompt(pages, chunk_tokens, per_token):
    made = [
        Page(number, text, name=name, tables=(Table(0, 0, "a | b"),) * (has_table and "|" in text))
        for number, (text, name, has_table) in enumerate(pages, 1)
    ]
    model = ModelLimits(name="any", chars_per_token=per_token)
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        store = workspace._store
        extraction = store.extractions.add("1", 1, from_pages("text", made), words_to_index(made))
        store.documents.replace_source("a", "", [Listing("a", "1", extraction, Metadata())])
        Path(folder, "veredas.toml").write_text(
            '[models.reader]\nname = "m"\nbase_url = "http://127.0.0.1:1"'
        )
        plan = workspace.plan(Request(question="Quais?", terms=(), chunk_tokens=chunk_tokens))
        sources = Sources(store, plan.coverage, plan.headers)
        stage = next(stage for stage in plan.request.stages if stage.op == "map")
        sent = "".join(sources.text(passage) for chunk in plan.chunks for passage in chunk.passages)
        assert "".join(sent.split()) == "".join("".join(page.text for page in made).split())
        for chunk in plan.chunks:
            prompt = show(chunk, stage, plan.request, sources).prompt
            planned = prompt_size(chunk, stage, plan.request, sources, (), model, {})
            # Only space at the very end, which the prompt drops, may be counted over.
            spare = 2 * (len(last := sources.text(chunk.passages[-1])) - len(last.rstrip()))
            assert 0 <= planned.safe_bound - tokens.safe_bound(prompt, {}) <= spare
            assert abs(planned.estimate - tokens.estimate_prompt(prompt, model)) <= 1 + spare


def long_text(chance, lines, per_page):
    words = "prazo ação 12,5 PM-01 | de relatório monitoramento".split()
    own = [" ".join(chance.choices(words, k=chance.randint(0, 25))) for _ in range(lines)]
    return "\f".join("\n".join(own[at : at + per_page]) for at in range(0, lines, per_page))


@pytest.mark.parametrize("chunk_tokens", [700, 3001])
def test_taking_lines_in_blocks_gives_the_chunks_of_taking_them_one_by_one(firm, monkeypatch, chunk_tokens):
    firm.use_model(chars_per_token=4)
    load(firm, {f"Sul/{n}.txt": long_text(random.Random(n), 400, 400) for n in range(3)})
    in_blocks = firm.plan(chunk_tokens=chunk_tokens)
    monkeypatch.setattr(Sources, "size_if_plain", lambda self, passage: None)
    one_by_one = firm.plan(chunk_tokens=chunk_tokens)
    assert (in_blocks.chunks, in_blocks.ceiling) == (one_by_one.chunks, one_by_one.ceiling)


@pytest.mark.parametrize("per_page", [15, 1000])
@pytest.mark.parametrize(("profile", "chunk_tokens"), [("capable", 8000), ("small", 1200)])
def test_a_large_alternative_is_estimated_closely_and_says_so(
    firm, monkeypatch, per_page, profile, chunk_tokens
):
    monkeypatch.setattr("veredas_desktop.pipeline.planning._SPLIT_TO_COMPARE_CHARS", 0)
    firm.use_model(profile=profile, chunk_tokens=chunk_tokens)
    load(firm, {f"{n % 2}/{n}.txt": long_text(random.Random(n), 300 + 40 * n, per_page) for n in range(12)})
    estimate = firm.workspace.asking.alternatives(firm.plan(terms=("nada",)))["everything"]
    exact = firm.plan().outline
    assert (estimate.is_estimate, exact.is_estimate, estimate.documents) == (True, False, 12)
    assert estimate.calls == pytest.approx(exact.calls, rel=0.06)
    assert float(estimate.ceiling.limit.usd) == pytest.approx(float(exact.ceiling.limit.usd), rel=0.06)
    assert "≈" in firm.command("plan", "Quais?", "--term", "nada").out
