"""How often limits set at 95% confidence are broken on the population."""

import warnings

import numpy as np
from populations import N, Population, U
from timing import header, row

import reticent as rt
from reticent.rules.limits.limits import RATES

SAMPLES = 2000
POPULATIONS = {
    "50 positives": (Population.of(N(), N(2.5), 0.05), 1000),
    "500 positives": (Population.of(N(), N(2.5), 0.1), 5000),
    "tied": (Population.of(N(), N(2.5), 0.1, step=0.5), 1000),
    # Precision is just under its limit along the whole top, so that any flag there breaks it.
    "plateau": (Population.of([(0.9, U()), (0.1, U(1, 1))], U(1, 1), 0.125), 2000),
}
GOALS = [
    {"objective": "specificity", "max_miss": 0.1},
    {"objective": "automation", "max_miss": 0.1, "max_false_alarm": 0.02},
    {"objective": "accuracy", "max_review": 0.05},
    {"objective": "recall", "max_workload": 0.1},
    {"objective": "recall", "min_precision": 0.6},
    {"objective": "automation", "max_error": 0.02},
    {"max_miss": 0.2, "max_review": 0.3, "min_precision": 0.5},
]


def is_broken(limits, truth):
    rates = {name: getattr(truth, RATES[name]) for name in limits}
    return any(
        rates[name] < limit if name == "min_precision" else rates[name] > limit
        for name, limit in limits.items()
    )


def outcome(population, rows, options):
    rng = np.random.default_rng(0)
    broken = refused = 0
    for _ in range(SAMPLES):
        try:
            rule = rt.fit_rule(*population.sample(rng, rows), **options)
            broken += is_broken(rule.limits.given, population.truth(rule))
        except rt.LimitError:
            refused += 1
    return f"{broken / SAMPLES:.1%}" + (f" ({refused / SAMPLES:.0%} refused)" if refused else "")


def main():
    header(__doc__, "limits", *POPULATIONS)
    with warnings.catch_warnings(action="ignore", category=rt.RuleWarning):
        for options in GOALS:
            limits = ", ".join(
                f"{name}={value}" for name, value in options.items() if name in RATES
            )
            row(limits, *(outcome(*case, options) for case in POPULATIONS.values()))
