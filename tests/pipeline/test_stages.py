"""Plans as data: what is refused, and that whatever is accepted ends within its ceiling."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.firm import conditions
from tests.support.model_server import completion, deadline_records, error
from veredas_desktop import VeredasError
from veredas_desktop.domain.stages import FieldSpec, Stage
from veredas_desktop.pipeline.checking import check_stages
from veredas_desktop.pipeline.cookbook import recipes
from veredas_desktop.recipes import all_rules

pytestmark = pytest.mark.slow


def stage(name, op, *inputs, **settings):
    return Stage(name=name, op=op, inputs=inputs, **settings)


READ = (stage("c", "split", "scope"), stage("r", "map", "c"))


def listed(name):
    return stage("out", "reduce", name, rule="list")


@pytest.mark.parametrize("name", recipes())
def test_every_recipe_passes_the_check(name):
    assert check_stages(recipes()[name].stages, all_rules()) is None
    assert check_stages(recipes()[name].small_stages or recipes()[name].stages, all_rules()) is None


@pytest.mark.parametrize(
    ("stages", "reason"),
    [
        ((*READ, stage("again", "map", "r"), listed("again")), "no ceiling can be known"),
        (
            (*READ, stage("c2", "split", "r"), stage("r2", "map", "c2"), listed("r2")),
            "no ceiling can be known",
        ),
        (
            (*READ, stage("c2", "split", "scope", "r"), stage("r2", "map", "c2"), listed("r2")),
            "no ceiling can",
        ),
        ((stage("r", "map", "scope"), listed("r")), "bounded size"),
        ((*READ, stage("x", "concat", "r", "x"), listed("x")), "might never end"),
        ((*READ, stage("p", "cross", "r", "r", values=("site",)), listed("p")), "cap on its pairs"),
        (
            (*READ, stage("p", "cross", "r", "r", values=("mood",), cap=5), listed("p")),
            "keys that code knows",
        ),
        ((*READ, stage("spare", "map", "c"), listed("r")), "No later stage"),
        (READ, "must give findings"),
        ((*READ, listed("c")), "No later stage"),
        ((READ[0], stage("r", "map", "c", prompt="../x"), listed("r")), "no rule, field or prompt"),
        (
            (READ[0], stage("r", "map", "c", fields=(FieldSpec(name="line"),)), listed("r")),
            "cannot name a field",
        ),
    ],
)
def test_a_plan_is_refused_with_its_reason(stages, reason):
    with pytest.raises(VeredasError, match=reason):
        check_stages(stages, all_rules())


def test_a_cross_pairs_within_a_site_and_says_when_its_cap_is_reached(firm):
    firm.load(
        {
            "A/licença.txt": conditions(3),
            "A/recibo.txt": "Entregue em 12 dias.",
            "B/recibo.txt": "Em 11 dias.",
        }
    )

    def crossed(cap):
        stages = [
            made
            for side, kind in (("l", "licence"), ("r", "receipt"))
            for made in (
                stage(f"{side}d", "filter", "scope", rule="types", values=(kind,)),
                stage(f"{side}c", "split", f"{side}d"),
                stage(side, "map", f"{side}c"),
            )
        ]
        keys = ("site", "value") if cap > 2 else ("site",)
        return firm.ask(stages=(*stages, stage("p", "cross", "l", "r", values=keys, cap=cap), listed("p")))

    (pair,) = crossed(cap=10).findings
    assert {citation.path for citation in pair.citations} == {"A/licença.txt", "A/recibo.txt"}
    capped = crossed(cap=2)
    assert (capped.status, capped.reason.code, len(capped.findings)) == ("partial", "ended.pairs_capped", 2)


def random_plan(chance):
    """Mostly well typed, with now and then an input of any type."""
    kinds = {"documents": ["scope"], "chunks": [], "records": [], "pairs": []}
    shapes = [
        ("filter", ["documents"], "documents", {"rule": "terms"}),
        ("peek", ["documents"], "documents", {"rule": "near_hits"}),
        ("split", ["documents"], "chunks", {"row_tokens": chance.choice([0, 200])}),
        ("map", ["chunks"], "records", {}),
        ("filter", ["records"], "records", {"rule": "site", "values": ("A",)}),
        ("concat", ["records", "records"], "records", {}),
        ("cross", ["records", "records"], "pairs", {"values": ("site",), "cap": chance.randint(1, 40)}),
    ]
    stages = []
    while len(stages) < 5 or not kinds["records"] or chance.random() < 0.6:
        op, takes, gives, options = chance.choice([s for s in shapes if all(kinds[kind] for kind in s[1])])
        anything = [name for names in kinds.values() for name in names]
        inputs = [chance.choice(anything if chance.random() < 0.05 else kinds[kind]) for kind in takes]
        stages.append(stage(f"s{len(stages)}", op, *inputs, **options))
        kinds[gives].append(stages[-1].name)
    stages.append(listed((kinds["pairs"] or kinds["records"])[-1]))
    needed = {"out"}
    for each in reversed(stages):
        needed.update(each.inputs if each.name in needed else ())
    return tuple(each for each in stages if each.name in needed)


def test_any_plan_is_refused_or_ends_within_its_ceiling(firm, server):
    firm.load(
        {"A/a.txt": conditions(12), "A/b.csv": "Item;Prazo\n1;30 dias\n2;60 dias", "B/c.txt": conditions(2)}
    )
    statuses = set()

    @settings(max_examples=40)
    @given(st.integers())
    def holds(seed):
        chance = random.Random(seed)
        try:
            plan = firm.plan(
                terms=("dias",), stages=random_plan(chance), chunk_tokens=chance.choice([120, 9000])
            )
        except VeredasError as refusal:
            statuses.add(refusal.message.code)
            return
        server.requests.clear()
        server.script = lambda r: (
            error(500)
            if chance.random() < 0.2
            else completion(
                r,
                deadline_records(r),
                finish=chance.choice(["stop", "stop", "length"]),
                prompt_tokens=len(r.text),
            )
        )
        run = firm.workspace.ask(plan)
        statuses.add(run.status)
        assert run.spend.within(plan.ceiling.limit)
        assert len(server.requests) <= plan.ceiling.limit.calls
        assert sum(run.coverage.counts.values()) == 3

    holds()
    assert (
        {"error.plan_refused", "complete", "partial"}
        <= statuses
        <= {"error.plan_refused", "complete", "partial", "failed"}
    )
