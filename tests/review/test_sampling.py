"""The sample of what gave no finding, and its bound."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

from tests.support.reviews import BY, quick_loading  # noqa: F401
from veredas_desktop import VeredasError
from veredas_desktop.domain.findings import Excerpt
from veredas_desktop.domain.review import draw, upper_bound

pytestmark = pytest.mark.usefixtures("quick_loading")


# From SciPy 1.17: the largest M with hypergeom.cdf(missed, population, M, size) above 1 - confidence.
@pytest.mark.parametrize(
    ("population", "size", "missed", "confidence", "bound"),
    [
        (5888, 59, 0, 95, 290),
        (5888, 59, 1, 95, 456),
        (5888, 300, 3, 95, 148),
        (6400, 59, 0, 99, 478),
        (200, 59, 2, 90, 15),
        (100_000, 1000, 25, 95, 3469),
        (30, 29, 0, 95, 0),
        (500, 10, 10, 95, 500),
    ],
)
def test_the_bound_is_scipys(population, size, missed, confidence, bound):
    assert upper_bound(population, size, missed, confidence) == bound


def test_the_bound_is_that_of_listing_every_sample():
    dice = random.Random(530)
    for _ in range(60):
        population = dice.randint(1, 11)
        size, confidence = dice.randint(1, population), dice.choice((50, 80, 95))
        missed, samples = dice.randint(0, size), list(combinations(range(population), size))
        chances = [
            Fraction(sum(sum(doc < misses for doc in sample) <= missed for sample in samples), len(samples))
            for misses in range(population + 1)
        ]
        allowed = [
            misses for misses, chance in enumerate(chances) if chance > Fraction(100 - confidence, 100)
        ]
        assert upper_bound(population, size, missed, confidence) == max(allowed)


def test_a_draw_is_that_of_sha256sum_and_favours_no_document():
    assert draw([f"d{n}" for n in (6, 5, 4, 3, 2, 1)], 4, "audit") == ("d2", "d1", "d6", "d5")
    counts = Counter(doc for seed in range(2000) for doc in draw("abcdefghij", 3, str(seed)))
    assert all(530 < counts[doc] < 670 for doc in "abcdefghij")


def test_a_sample_is_drawn_checked_and_bounded(firm):
    files = {f"A/ata {n}.txt": f"Reunião {n}: cercar a lagoa." for n in range(18)}
    files |= {
        "A/lida.txt": "Sem prazo.",
        "A/achada.txt": "Prazo de 5 dias.",
        "A/vazia.pdf": b"",
        "B/b.txt": "Ata.",
    }
    firm.load(files)
    workspace, run = firm.workspace, firm.ask(terms=("prazo",), sites=("A",))

    everything = workspace.review.draw_sample(run.id, by=BY)
    assert {item.path for item in everything.items} == set(files) - {"A/achada.txt", "A/vazia.pdf", "B/b.txt"}
    sample = workspace.review.draw_sample(run.id, by=BY, size=8, seed="1")
    assert (sample.number, sample.population, sample.bound) == (2, 19, None)
    assert tuple(item.doc for item in sample.items) == draw((item.doc for item in everything.items), 8, "1")
    with pytest.raises(VeredasError, match="nothing to undo"):
        workspace.review.undo(run.id, by=BY)
    with pytest.raises(VeredasError, match="not in the sample"):
        workspace.review.check_sample(run.id, "A/achada.txt", missed=False, by=BY)

    for item in sample.items:
        sample = workspace.review.check_sample(run.id, item.path, missed=False, by=BY)
    assert (sample.missed, sample.bound) == (0, 4)
    workspace.review.undo(run.id, by=BY)
    assert workspace.run(run.id).samples[1].bound is None

    last = sample.items[-1]
    workspace.review.add_finding(run.id, [Excerpt(last.doc, 1, ranges=((0, 3),))], "Cerca", by=BY)
    with pytest.raises(VeredasError, match="counts as a miss"):
        workspace.review.check_sample(run.id, last.doc, missed=False, by=BY)
    sample = workspace.run(run.id).samples[1]
    assert (sample.missed, sample.bound, workspace.verify().ok) == (1, 7, True)
