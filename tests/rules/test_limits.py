import re
import warnings
from functools import partial

import numpy as np
import pytest
from oracle import normal_sample
from scipy import stats

import reticent as rt
from reticent.rules.limits.limits import RATES
from reticent.rules.limits.walks import walk

on_these_rows = partial(rt.fit_rule, method="exact", confidence=None)


def suggested(message, name):
    """The last value that a message gives for a limit."""
    return float(re.findall(rf"{name}=([\d.e-]+)", str(message))[-1])


def test_a_queue_takes_the_cases_that_no_cut_gets_right():
    y, s = [0, 0, 0, 1, 0, 1, 1, 1], range(1, 9)
    rule = on_these_rows(y, s, objective="accuracy", max_review=0.25)
    assert np.flatnonzero(rule.decide(s).review).tolist() == [3, 4]
    table = on_these_rows(y, s, objective="accuracy", max_review=0.125).evaluate(y, s).confusion
    assert table[0, 1] + table[1, 0] == 1


def test_a_precision_floor_looks_past_the_first_dip():
    y, s = [0, 1, 1, 1, 0, 1], range(1, 7)
    rule = on_these_rows(y, s, objective="recall", min_precision=0.8)
    assert 1 < rule.low == rule.high <= 2
    assert rule.evaluate(y, s).precision == 0.8


@pytest.mark.parametrize("function", [rt.fit_rule, rt.cross_evaluate, rt.threshold_intervals])
def test_a_misspelt_limit_is_named(function):
    with pytest.raises(TypeError, match="max_mis"):
        function([0, 1], [0, 1], max_mis=0.05)


def test_too_few_positives_are_refused_with_the_number_needed():
    y, s = [0] * 100 + [1] * 58, range(158)
    with pytest.raises(rt.LimitError, match="at least 59 positives") as refusal:
        rt.fit_rule(y, s, max_miss=0.05)
    assert rt.fit_rule(y, s, max_miss=suggested(refusal.value, "max_miss")).low == 99.5
    with pytest.raises(rt.LimitError, match="at least 36 positives"):
        rt.fit_rule(y[:130], s[:130], max_miss=0.1, max_false_alarm=0.1)


def test_tied_separable_classes_are_certified():
    rule = rt.fit_rule([0] * 100 + [1] * 100, [0.1] * 100 + [0.9] * 100, max_miss=0.05)
    assert rule.low == rule.high == 0.5


def test_a_miss_guarantee_allows_exactly_the_order_statistic():
    y, s = [1] * 100 + [0] * 100, [*range(100), *np.arange(100) - 50.5]
    rule = rt.fit_rule(y, s, objective="specificity", max_miss=0.05, method="exact")
    assert rule.evaluate(y, s).confusion[1, 0] == 1


def test_a_share_of_rows_is_not_lost_to_rounding():
    y, s = [0] * 35 + [1, 0] * 15 + [1] * 35, range(100)
    rule = on_these_rows(y, s, objective="accuracy", max_review=0.29)
    assert rule.evaluate(y, s).error_rate == pytest.approx(1 / 72)
    y = [0] * 35 + [1, 0] * 14 + [0] + [1] * 36
    assert on_these_rows(y, s, objective="accuracy", max_review=0.29).decide(s).review.sum() == 29


def test_a_conflict_names_the_smallest_queue_that_works():
    y, s = normal_sample(0, 5000, 0.1)
    limits = {"max_miss": 0.05, "max_false_alarm": 0.02}
    with pytest.raises(rt.LimitError, match="smallest queue") as refusal:
        rt.fit_rule(y, s, max_review=0.05, **limits)
    queue = suggested(refusal.value, "max_review")
    assert rt.fit_rule(y, s, max_review=queue, **limits).evaluate(y, s).review_rate < queue
    with pytest.raises(rt.LimitError):
        rt.fit_rule(y, s, max_review=queue - 0.001, **limits)
    with pytest.raises(rt.LimitError, match="allow review"):
        rt.fit_rule(y, s, review=False, **limits)


def test_an_unreachable_precision_is_refused_with_one_that_works():
    y, s = normal_sample(0, 2000, 0.1, distance=1)
    with pytest.raises(rt.LimitError, match="flags nobody") as refusal:
        rt.fit_rule(y, s, objective="recall", min_precision=0.95)
    floor = suggested(refusal.value, "min_precision")
    assert (
        rt.fit_rule(y, s, objective="recall", min_precision=floor).evaluate(y, s).precision > floor
    )


@pytest.mark.parametrize("limit", [{"min_precision": 0.9995}, {"max_error": 0.0005}])
def test_advice_for_too_few_rows_works_when_followed(limit):
    y, s = normal_sample(0, 4000, 0.05)
    [name] = limit
    with pytest.raises(rt.LimitError, match="takes at least") as refusal:
        rt.fit_rule(y, s, objective="recall", **limit)
    rule = rt.fit_rule(y, s, objective="recall", **{name: suggested(refusal.value, name)})
    assert 0 < rule.evaluate(y, s).workload < 1


def test_a_workload_that_allows_no_case_says_so():
    with pytest.warns(rt.RuleWarning, match="reviews or flags nobody"):
        rt.fit_rule(*normal_sample(0, 4000, 0.05), max_workload=0.001)


def test_varying_weights_get_no_guarantee():
    y, s = normal_sample(0, 1000, 0.2)
    with pytest.raises(rt.LimitError, match="confidence=None"):
        rt.fit_rule(y, s, max_miss=0.1, sample_weight=np.arange(1000))


def test_guarantees_count_rows_and_not_weights():
    y, s = [0] * 100 + [1] * 20, range(120)
    with pytest.raises(rt.LimitError, match="there are 20"):
        rt.fit_rule(y, s, max_miss=0.1, sample_weight=[1] * 100 + [50] * 20)


def test_a_guarantee_that_clears_nobody_says_what_would(data):
    rows = np.genfromtxt(data / "scores/aSAH.csv", delimiter=",", names=True, dtype=None)
    y, s = rows["outcome"], rows["s100b"]
    with pytest.warns(rt.RuleWarning, match="clears nobody") as notes:
        rt.fit_rule(y, s, max_miss=0.1)
    useful = suggested(notes[0].message, "max_miss")
    assert useful == pytest.approx(stats.beta.ppf(0.95, 2, 40), abs=0.001)
    assert rt.fit_rule(y, s, max_miss=useful).evaluate(y, s).confusion[:, 0].sum() > 0


def test_a_base_rate_equals_weighting_the_classes():
    y, s = normal_sample(0, 2000, 0.5)
    weights = np.where(y, 0.02 / y.sum(), 0.98 / (1 - y).sum())
    rule = rt.fit_rule(y, s, base_rate=0.02, max_review=0.1)
    weighted = rt.fit_rule(y, s, sample_weight=weights, max_review=0.1)
    assert (rule.low, rule.high) == (weighted.low, weighted.high)
    live = rule.evaluate(y, s, base_rate=0.02)
    assert live.precision == pytest.approx(rule.evaluate(y, s, weights).precision)
    assert live.confusion[1].sum() == pytest.approx(0.02 * 2000)


def test_a_walk_stops_at_its_first_failure():
    p_values = stats.binom.sf(np.array([20, 37, 52, 71, 80]) - 1, [20, 40, 60, 80, 100], 0.8)
    assert walk(p_values, np.array([0]), [0.05]).tolist() == [True, True, False, False, False]


def true_rates(rule, share, tied):
    """A rule's rates on the population that `normal_sample` draws from."""
    thresholds = np.array([rule.low, rule.high])
    low, high = np.ceil(2 * thresholds) / 2 if tied else thresholds
    below = stats.norm.cdf([[low, high], [low - 2, high - 2]])
    table = np.column_stack([below[:, 0], 1 - below[:, 1], below[:, 1] - below[:, 0]])
    return rt.Evaluation(table * [[1 - share], [share]], (0, 1), (1, 1), True)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"objective": "specificity", "max_miss": 0.1},
        {"objective": "automation", "max_miss": 0.15, "max_false_alarm": 0.05},
        {"objective": "accuracy", "max_review": 0.1},
        {"objective": "recall", "max_workload": 0.15},
        {"objective": "recall", "min_precision": 0.5},
        {"objective": "automation", "max_error": 0.04},
        {"objective": "accuracy", "max_review": 0.2, "max_workload": 0.3, "base_rate": 0.02},
        {"objective": "recall", "min_precision": 0.1, "base_rate": 0.02},
        {"objective": "automation", "max_error": 0.15, "base_rate": 0.3},
    ],
    ids=lambda options: "-".join(options),
)
def test_limits_hold_on_new_data(options, tied):
    """At 80% confidence, so that few samples would show a guarantee that is too bold."""
    samples, fitted, broken = 100, 0, 0
    for seed in range(samples):
        y, s = normal_sample(seed, 500, 0.1)
        try:
            with warnings.catch_warnings(action="ignore", category=rt.RuleWarning):
                scores = np.floor(2 * s) / 2 if tied else s
                rule = rt.fit_rule(y, scores, confidence=0.8, method="exact", **options)
        except rt.LimitError:
            continue
        truth = true_rates(rule, options.get("base_rate", 0.1), tied)
        rates = {name: getattr(truth, RATES[name]) for name in rule.limits.given}
        fitted += 1
        broken += any(
            rate < options[name] if name == "min_precision" else rate > options[name]
            for name, rate in rates.items()
        )
    assert fitted > samples / 2
    assert broken <= stats.binom.ppf(0.99, samples, 0.2)
