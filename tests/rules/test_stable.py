import numpy as np
import pytest
from oracle import normal_sample
from scipy.stats import norm

import reticent as rt


def true_information(low, high, share):
    below = norm.cdf([[low, high], [low - 2, high - 2]])
    table = np.column_stack([below[:, 0], 1 - below[:, 1], below[:, 1] - below[:, 0]])
    return rt.metrics.information(table * [[1 - share], [share]])


def test_less_than_half_the_regret_of_exact_on_normal_scores():
    lows, highs = np.linspace(0, 1.2, 40), np.linspace(1.3, 2.8, 40)
    best = max(true_information(low, high, 0.05) for low in lows for high in highs)
    regret = {"exact": 0, "stable": 0}
    for seed in range(100):
        for method in regret:
            rule = rt.fit_rule(*normal_sample(seed, 1000, 0.05), method=method)
            regret[method] += best - true_information(rule.low, rule.high, 0.05)
    assert regret["exact"] > 2 * regret["stable"] > 0


@pytest.mark.parametrize("rows", [300, 100_000])
@pytest.mark.parametrize("limits", [{}, {"max_review": 0.1}])
def test_an_increasing_transform_changes_no_decision(rows, limits):
    y, s = normal_sample(1, rows, 60 / rows)
    plain, bent = (rt.fit_rule(y, t, **limits).decide(t) for t in (s, np.exp(3 * s)))
    assert np.array_equal(plain.review, bent.review)
    assert np.array_equal(plain.label, bent.label)


@pytest.mark.parametrize("positives", [1, 5, 200])
@pytest.mark.parametrize("objective", ["information", "full_information", "f1"])
def test_separable_classes_are_separated(positives, objective):
    y = [0] * 500 + [1] * positives
    rule = rt.fit_rule(y, range(len(y)), objective=objective)
    assert rule.low == rule.high == 499.5


def test_it_is_exact_once_data_are_plentiful():
    y, s = normal_sample(0, 30_000, 0.1)
    assert rt.fit_rule(y, s) == rt.fit_rule(y, s, method="exact")


@pytest.mark.parametrize("seed", range(10))
def test_limits_are_kept_on_the_rows_and_not_on_their_smoothing(seed):
    y, s = normal_sample(seed, 600, 0.1)
    limits = {"max_miss": 0.12, "min_precision": 0.5, "max_review": 0.4}
    result = rt.fit_rule(y, s, confidence=None, **limits).evaluate(y, s)
    assert result.miss_rate <= 0.12
    assert result.precision >= 0.5
    assert result.review_rate <= 0.4


def test_tiny_tied_and_weighted_inputs_give_a_rule():
    rng = np.random.default_rng(0)
    for _ in range(200):
        size = rng.integers(2, 12)
        y, s = [0, 1, *rng.integers(0, 2, size - 2)], rng.integers(0, 4, size)
        weights = 10.0 ** rng.integers(-4, 5, size)
        result = rt.fit_rule(y, s, sample_weight=weights).evaluate(y, s, weights)
        assert 0 <= result.information <= 1
