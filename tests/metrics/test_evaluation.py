import numpy as np
import pytest
from scipy import stats

import reticent as rt
from reticent.metrics.binomial import fewest_trials, most_events, upper_bound


def evaluation(table, **options):
    y, s = np.repeat([0, 0, 0, 1, 1, 1], np.ravel(table)), np.repeat([0, 2, 1] * 2, np.ravel(table))
    return rt.Rule(low=1, high=2, classes=(0, 1)).evaluate(y, s, **options)


def test_each_rate_has_its_own_denominator():
    result = evaluation([[850, 20, 80], [5, 30, 15]])
    assert (result.miss_rate, result.false_alarm_rate, result.precision) == (0.1, 20 / 950, 0.6)
    assert (result.review_rate, result.workload, result.error_rate) == (0.095, 0.145, 25 / 905)
    assert evaluation([[990, 0, 0], [10, 0, 0]]).miss_rate == 1
    assert evaluation([[5, 0, 0], [1, 6, 3]]).miss_rate == 0.1


@pytest.mark.parametrize(
    ("rate", "events", "trials"),
    [("miss_rate", 0, 20), ("precision", 18, 20), ("review_rate", 7, 77), ("error_rate", 2, 70)],
)
def test_intervals_match_scipy(rate, events, trials):
    expected = stats.binomtest(events, trials).proportion_ci(0.9)
    estimate = evaluation([[50, 2, 5], [0, 18, 2]]).interval(rate, confidence=0.9)
    assert estimate == pytest.approx((events / trials, expected.low, expected.high))


def test_intervals_at_another_base_rate_cover_the_truth():
    rng, covered = np.random.default_rng(0), 0
    truth = 0.01 * 0.7 / (0.01 * 0.7 + 0.99 * 0.05)
    for _ in range(200):
        table = [rng.multinomial(200, [0.85, 0.05, 0.1]), rng.multinomial(200, [0.1, 0.7, 0.2])]
        _, lower, upper = evaluation(table, base_rate=0.01).interval("precision")
        covered += lower <= truth <= upper < 0.9
    assert covered >= 190


def test_diagnostic_accuracy_at_each_threshold():
    accuracy = evaluation([[850, 20, 80], [5, 30, 15]]).diagnostic_accuracy()
    values = {end: [estimate.value for estimate in figures] for end, figures in accuracy.items()}
    assert values["low"] == pytest.approx([0.9, 85 / 95, 45 / 145, 850 / 855, 8.55, 9.5 / 85])
    assert values["high"] == pytest.approx([0.6, 93 / 95, 0.6, 930 / 950, 28.5, 38 / 93])
    risk_ratio = stats.contingency.relative_risk(30, 50, 20, 950).confidence_interval()
    assert accuracy["high"].positive_likelihood_ratio[1:] == pytest.approx(tuple(risk_ratio))


def test_diagnostic_accuracy_follows_mirrored_thresholds():
    result = rt.Rule(low=1, high=2, greater_is_positive=False).evaluate([1, 1, 0], [1, 2, 3])
    accuracy = result.diagnostic_accuracy()
    assert (accuracy["low"].sensitivity.value, accuracy["high"].sensitivity.value) == (0.5, 1)
    assert accuracy["low"].positive_likelihood_ratio.upper == np.inf


def test_a_tiny_weight_leaves_the_ratios_defined():
    result = rt.Rule(low=0.5, high=0.5).evaluate([0, 0, 1, 1], [0, 1, 0, 1], [1, 1e-6, 1, 1])
    value, lower, upper = result.diagnostic_accuracy()["high"].positive_likelihood_ratio
    assert 0 < lower < value <= upper


def test_binomial_reference_values():
    assert [fewest_trials(rate, 0.05) for rate in (0.2, 0.1, 0.05, 0.01)] == [14, 29, 59, 299]
    sizes = (28, 29, 45, 46, 100, 300, 1000)
    assert [most_events(n, 0.1, 0.05) for n in sizes] == [-1, 0, 0, 1, 4, 21, 84]
    assert upper_bound(0, 20, 0.05) == pytest.approx(0.1391, abs=1e-4)


@pytest.mark.parametrize("n", [50, 700, 20_000])
def test_the_allowance_for_any_window(n):
    k = np.arange(n)
    passing = k[(n - k + 1) * stats.binom.cdf(k, n, 0.1) <= 0.05]
    assert most_events(n, 0.1, 0.05, windows=True) == passing[passing < n / 2].max(initial=-1)
