"""A plan counts plain pages from their stored sizes. It must come to what the prompts really hold."""

import tempfile
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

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
