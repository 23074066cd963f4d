import numpy as np
import oracle
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import reticent as rt


@pytest.mark.parametrize(
    ("matrix", "thresholds"),
    [
        ([[0, 1, 0.2], [1, 0, 0.2]], (0.2, 0.5, 0.8)),
        ([[0, 1, 0.2], [10, 0, 1.5]], (0.02298850574713, 0.09090909090909, 0.3478260869565)),
        ([[5, 8, 5.6], [28, -2, 2.5]], (0.02298850574713, 0.09090909090909, 0.3478260869565)),
        ([[0, 2, 0.5], [10, 0, 0]], (0.04761904761905, 0.1666666666667, 1)),
        ([[0, 1], [3, 0]], (0.25, 0.25, 0.25)),
    ],
)
def test_bayes_rule(matrix, thresholds):
    rule = rt.Costs.from_matrix(matrix).bayes_rule()
    assert (rule.low, rule.cut, rule.high) == pytest.approx(thresholds)


@given(st.lists(st.floats(0.01, 10), min_size=4, max_size=4))
def test_bayes_rule_has_the_least_expected_cost(prices):
    costs = rt.Costs(miss=prices[0], false_alarm=prices[1], review=(prices[2] / 9, prices[3] / 9))
    assume(costs.has_band)
    p = np.linspace(0, 1, 101)
    decisions = costs.bayes_rule().decide(p)
    risks = np.column_stack([1 - p, p]) @ costs.matrix
    chosen = risks[np.arange(101), np.where(decisions.review, 2, decisions.label)]
    assert chosen == pytest.approx(risks.min(axis=1))


def test_costs_with_no_room_for_review_say_so():
    costs = rt.Costs.from_matrix([[0, 1, 0.7], [10, 0, 4]])
    with pytest.warns(rt.RuleWarning, match="no room for review"):
        rule = costs.bayes_rule()
    assert rule.low == rule.high == pytest.approx(1 / 11)
    with pytest.warns(rt.RuleWarning, match="no room for review"):
        rt.fit_rule([0, 1], [0, 1], objective=costs)


@pytest.mark.parametrize(
    "prices",
    [{"miss": 0}, {"miss": np.nan}, {"review": -1}, {"review": (1, 2, 3)}, {"review": "1"}],
)
def test_impossible_costs_are_refused(prices):
    with pytest.raises(rt.InputError, match="must cost"):
        rt.Costs(**{"miss": 1, "false_alarm": 1} | prices)


def test_implied_costs_of_probabilities_give_the_rule_back():
    costs = rt.Rule(low=0.004, cut=0.02, high=0.15).implied_costs()
    expected = [[0, 0.02040816326531, 0.003634330444507], [1, 0, 0.09505171931786]]
    assert costs.matrix == pytest.approx(np.array(expected))
    rule = costs.bayes_rule()
    assert (rule.low, rule.cut, rule.high) == pytest.approx((0.004, 0.02, 0.15))
    assert rt.Rule(low=0.2, high=0.2).implied_costs() == rt.Costs(miss=1, false_alarm=0.25)


def test_raw_thresholds_imply_no_costs_without_rows():
    with pytest.raises(rt.InputError, match="must be probabilities"):
        rt.Rule(low=-1, high=3).implied_costs()


def test_implied_costs_of_raw_scores_come_from_the_hull():
    y, s, w = oracle.TIED
    costs = rt.fit_rule(y, s, sample_weight=w, method="exact").implied_costs()
    expected = [[0, 0.5114503816794, 0.01674604237655], [1, 0, 0.7530849496394]]
    assert costs.matrix == pytest.approx(np.array(expected))


@pytest.mark.parametrize("rows", [40, 600, 80_000, 200_000])
@pytest.mark.parametrize("seed", range(5))
def test_fitting_with_implied_costs_costs_the_same(rows, seed):
    y, s = oracle.normal_sample(seed, rows, 0.2, distance=1.5)
    rule = rt.fit_rule(y, s, method="exact")
    costs = rule.implied_costs()
    cheapest = rt.fit_rule(y, s, objective=costs, method="exact")
    totals = [oracle.value(costs, r.evaluate(y, s).confusion.tolist()) for r in (rule, cheapest)]
    assert totals[0] == pytest.approx(totals[1], rel=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_a_rule_under_the_hull_still_implies_costs(seed):
    y, s = oracle.normal_sample(seed, 1000, 0.05)
    assert 0.005 < rt.fit_rule(y, s, max_review=0.1).implied_costs().false_alarm < 2


def test_many_rows_imply_the_costs_that_they_were_fitted_with():
    y, s = oracle.normal_sample(0, 200_000, 0.1)
    costs = rt.Costs(miss=1, false_alarm=0.2, review=(0.03, 0.2))
    implied = rt.fit_rule(y, s, objective=costs).implied_costs()
    assert implied.matrix == pytest.approx(costs.matrix, rel=1e-5)
