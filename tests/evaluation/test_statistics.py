"""Against published values, and against the definitions worked out by other means."""

import itertools
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veredas_desktop.domain.evaluations import Score
from veredas_desktop.domain.scores import Paired, Share, summary_of


# The score method's rows in Newcombe, Statistics in Medicine 17 (1998), 857–872.
@pytest.mark.parametrize(
    ("hits", "total", "interval"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_published_intervals(hits, total, interval):
    assert Share(hits, total).interval == pytest.approx(interval, abs=5e-5)


@given(st.integers(0, 500), st.integers(0, 500))
def test_each_end_of_an_interval_is_where_the_score_test_starts_to_reject(hits, misses):
    total = hits + misses
    low, high = Share(hits, total).interval
    assert (low == 0, high == 1) == (hits == 0, misses == 0)
    for end in {low, high} - {0, 1}:
        assert low <= hits / total <= high
        assert abs(hits - total * end) / (total * end * (1 - end)) ** 0.5 == pytest.approx(1.959964)


@pytest.mark.parametrize(("first", "second"), [(0, 0), (0, 5), (6, 0), (1, 9), (4, 4), (7, 3)])
def test_the_paired_test_is_the_share_of_coin_tosses_as_lopsided(first, second):
    tosses = list(itertools.product((1, -1), repeat=first + second))
    as_lopsided = sum(abs(sum(toss)) >= abs(first - second) for toss in tosses)
    assert Paired(5, first, second, 5).p_value == as_lopsided / len(tosses)


@pytest.mark.parametrize("only_first", range(11))
def test_38_against_40_of_50_is_a_tie_however_they_overlap(only_first):
    assert Paired(38 - only_first, only_first, only_first + 2, 10 - only_first).winner is None


def test_six_to_none_is_the_least_that_wins():
    assert [Paired(0, *pair, 0).winner for pair in ((5, 0), (6, 0), (0, 6), (900, 1100))] == [None, 0, 1, 1]
    assert Paired.of([(True, False), (True, False), (False, False)]) == (0, 2, 0, 1)


def test_a_summary_pools_documents_and_takes_the_worst_of_costs_and_times():
    right = {"verdict": "right", "status": "complete", "found": ("a",), "citations": 1, "located": 1}
    wrong = {"verdict": "wrong_documents", "status": "partial", "found": ("b", "c"), "citations": 7}
    summary = summary_of(
        [
            Score(**right, usd="0.10", seconds=2),
            Score(**wrong, missed=("d",), extra=("e", "f", "g"), located=5, usd="0.40", seconds=9),
        ]
    )
    assert (summary.right, summary.precision, summary.recall, summary.located) == (
        (1, 2),
        (3, 6),
        (3, 4),
        (6, 8),
    )
    assert (summary.mean_cost, summary.worst_cost, summary.incomplete) == (Decimal("0.25"), Decimal("0.4"), 1)
    assert (summary.mean_seconds, summary.worst_seconds, summary.time_ratio) == (5.5, 9, 4.5)
    assert (summary_of([]).precision.rate, summary_of([]).time_ratio) == (None, None)
