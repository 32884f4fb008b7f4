"""The answer that is kept between acts of review is always the one that would be worked out afresh."""

import random
from contextlib import suppress

import pytest

from tests.support.custody import load
from tests.support.model_server import finds_deadlines
from tests.support.readings import AS_OF, reader
from tests.support.reviews import BY, LICENCE
from veredas_desktop import VeredasError
from veredas_desktop.questions.answer import answered


@pytest.mark.parametrize("recipe", ["conditions", "generic"])
@pytest.mark.parametrize("kind", [None, "count", "lookup", "yes_no", "documents"])
def test_after_any_acts(firm, recipe, kind):
    load(firm, {"A/licença.txt": LICENCE})
    firm.server.script = reader() if recipe == "conditions" else finds_deadlines
    workspace, chance = firm.workspace, random.Random(f"{recipe} {kind}")
    run = firm.ask("Prazos", recipe=recipe, kind=kind, as_of=AS_OF)
    acts = (
        lambda key: workspace.decide(run.id, key, "confirm", by=BY),
        lambda key: workspace.decide(run.id, key, "reject", by=BY, reason="não"),
        lambda key: workspace.review.correct_finding(
            run.id, key, by=BY, state=chance.choice(["met", "found"])
        ),
        lambda key: workspace.review.note(run.id, key, "visto", by=BY),
        lambda key: workspace.review.undo(run.id, by=BY),
    )
    for _ in range(25):
        with suppress(VeredasError):
            chance.choice(acts)(chance.choice(run.findings).id)
        run = workspace.review.reread(run)
        assert run == answered(run)
        # Correcting a row's state does not undo the calculation of the others.
        assert recipe == "generic" or "answer.only_extracted" not in [part.code for part in run.answer]
    assert len(run.acts) > 10
