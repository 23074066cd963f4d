"""Mean regret of `exact` over that of `stable`, with about 50 positives."""

import numpy as np
import populations
from scipy.stats import gmean
from timing import header, row

import reticent as rt

POSITIVES, SAMPLES = 50, 400


def regret_ratio(population, review):
    rng = np.random.default_rng(0)
    best = population.truth(population.best_rule(review=review)).information
    regret = {"exact": 0, "stable": 0}
    for _ in range(SAMPLES):
        y, s = population.sample(rng, round(POSITIVES / population.share))
        for method in regret:
            rule = rt.fit_rule(y, s, method=method, review=review)
            regret[method] += best - population.truth(rule).information
    return regret["exact"] / regret["stable"]


def main():
    header(__doc__, "population", "with review", "one threshold")
    for group in (populations.synthetic, populations.real, populations.steps):
        ratios = []
        for name, population in group().items():
            ratios.append([regret_ratio(population, review) for review in (True, False)])
            row(name, *(f"{ratio:.2f}x" for ratio in ratios[-1]))
        if ratios:
            means = (f"**{ratio:.2f}x**" for ratio in gmean(ratios))
            row(f"**{group.__name__}, geometric mean**", *means)
