"""The smallest queue for a guarantee at 95% confidence, against MAPIE's risk control."""

import warnings
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
from mapie.risk_control import BinaryClassificationController, BinaryRisk, abstention_rate
from scipy.special import expit
from timing import header, race, row

import reticent as rt

# 30 thresholds make 465 pairs. A finer grid costs MAPIE time and, through Holm's correction, power.
PAIRS = np.array(list(combinations_with_replacement(expit(np.linspace(-9, 3, 30)), 2)))
RISKS = {
    "max_miss": BinaryRisk(lambda y, d: d == 0, lambda y, d: y == 1, higher_is_better=False),
    "max_false_alarm": BinaryRisk(lambda y, d: d == 1, lambda y, d: y == 0, higher_is_better=False),
    "min_precision": BinaryRisk(lambda y, d: y == 1, lambda y, d: d == 1, higher_is_better=True),
    "max_error": BinaryRisk(lambda y, d: d != y, lambda y, d: d == d, higher_is_better=False),
}
LIMITS = [
    {"max_miss": 0.1, "max_false_alarm": 0.02},
    {"max_miss": 0.1, "min_precision": 0.7},
    {"max_error": 0.02},
]


def decide(s, low, high):
    return np.where(s >= high, 1, np.where(s < low, 0, np.nan))


def with_mapie(y, s, limits):
    controller = BinaryClassificationController(
        decide,
        [RISKS[name] for name in limits],
        list(limits.values()),
        confidence_level=0.95,
        best_predict_param_choice=abstention_rate,
        list_predict_params=PAIRS,
    )
    return controller.calibrate(s, y).best_predict_param or (0, 2)


def with_reticent(y, s, limits):
    try:
        rule = rt.fit_rule(y, s, objective="automation", **limits)
    except rt.LimitError:
        return 0, 2
    return rule.low, rule.high


def sample(rng, rows):
    y = (rng.random(rows) < 0.1).astype(int)
    return y, expit(2 * (rng.normal(size=rows) + 2 * y) - 4.2)


def main():
    header(__doc__, "limits", "rows", "MAPIE's queue", "reticent's", "ever larger", "faster")
    rng = np.random.default_rng(0)
    for limits in LIMITS:
        for rows, samples in ((2000, 20), (10_000, 10), (100_000, 3)):
            queues = []
            with warnings.catch_warnings(action="ignore"):
                for _ in range(samples):
                    y, s = sample(rng, rows)
                    fits = [partial(fit, y, s, limits) for fit in (with_mapie, with_reticent)]
                    queues.append([np.isnan(decide(s, *fit())).mean() for fit in fits])
                theirs, ours = race(*fits, rounds=3)
            row(
                ", ".join(f"{name}={value}" for name, value in limits.items()),
                f"{rows:,}",
                *(f"{queue:.1%}" for queue in np.mean(queues, axis=0)),
                f"{np.count_nonzero(np.diff(queues) > 0)} of {samples}",
                f"{theirs / ours:.0f}x",
            )
