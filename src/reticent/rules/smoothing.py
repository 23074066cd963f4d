"""Smoothed class counts, on which the exact search finds stable thresholds.

The log-odds of a positive is modelled as a function of a row's rank: a template ROC curve
with the sample's AUC, plus a Gaussian process. Several such models are averaged by their
evidence. The result estimates the counts of new data, so it serves every objective.
"""

from math import erfc, sqrt

import numpy as np

from reticent.arrays import Floats

# Ranks read per class: 64 gain about 1% in regret, and 24 lose about 6%.
_RANKS = 48
# Each template is a pair of normal curves: the positives' spread over the negatives', then
# the shares of positives and of negatives that score like the other class, per unit of 1 - AUC.
_TEMPLATES = np.array([[0.55, 0, 0], [1, 0, 0], [1.8, 0, 0], [1, 1.3, 0.1]])
# Prior standard deviations of the departure from a template, in log-odds: it fits, or it does not.
_DEPARTURES = np.array([0.4, 4.0])
# The process is Matérn 3/2 on the templates' axis, as a cosine series from 6 units below
# the positives' mean to 4 above.
_FREQUENCIES = np.arange(1, 15) * np.pi / 10
_AMPLITUDES = 1 / (1 + _FREQUENCIES**2)
_AMPLITUDES /= np.sqrt(_AMPLITUDES @ _AMPLITUDES / 2)
# A fit that is still far off after these steps has low evidence and drops out of the average.
_NEWTON_STEPS = 6
# Each fit moves towards the raw counts as the rarer class grows, and is replaced by them at this
# many rows: sooner for the large departure, since smoothing blurs the sharp bends that it signals.
ENOUGH_ROWS = 1000
_RAW_ROWS = np.array([ENOUGH_ROWS, 200])

_AXIS = np.linspace(-8, 14, 221)
_NORMAL_CDF = np.array([erfc(-x / sqrt(2)) / 2 for x in _AXIS])


def lattice_ranks(total: float, rows: float) -> Floats:
    """One class's cumulative counts to look up: evenly spaced normal scores, then the total."""
    lowest = np.interp(0.5 / rows, _NORMAL_CDF, _AXIS)
    shares = np.interp(np.linspace(lowest, -lowest, _RANKS), _AXIS, _NORMAL_CDF)
    return total * np.append(shares, 1)


def smooth_counts(
    negatives_below: Floats, positives_below: Floats, negative_rows: float, positive_rows: float
) -> tuple[Floats, Floats]:
    """The cumulative counts to expect of new data at the same edges, with the same totals.

    Every interval between two edges must hold some weight.
    """
    negative_cdf = negatives_below / negatives_below[-1]
    positive_cdf = positives_below / positives_below[-1]
    raw_weight = np.minimum(min(negative_rows, positive_rows) / _RAW_ROWS, 1)
    separable = np.any((negative_cdf == 1) & (positive_cdf == 0))
    if separable or raw_weight.min() == 1:
        return negatives_below, positives_below

    auc = 1 - np.diff(negative_cdf) @ (positive_cdf[1:] + positive_cdf[:-1]) / 2
    positives = np.diff(positive_cdf) * positive_rows
    rows = np.diff(negative_cdf) * negative_rows + positives
    position, log_odds = _templates(rows, positive_rows / rows.sum(), auc)
    shares, probabilities = _fit(positives, rows, position, log_odds)
    shares += raw_weight[:, None, None] * (positives / rows - shares)
    share = np.tensordot(probabilities, shares).clip(0, 1)
    return (
        _accumulate(rows * (1 - share), negatives_below[-1]),
        _accumulate(rows * share, positives_below[-1]),
    )


def _accumulate(counts: Floats, total: float) -> Floats:
    below = np.append(0, np.cumsum(counts))
    return below / below[-1] * total


def _templates(rows: Floats, base_rate: float, auc: float) -> tuple[Floats, Floats]:
    """For each template and interval: where its mid-rank lies on the axis, and the log-odds."""
    spread, stray_positives, stray_negatives = _TEMPLATES.T[..., None]
    overlap = min(1 - auc, 0.3)  # Capped so that most of each class stays in its own curve.
    stray_positives, stray_negatives = stray_positives * overlap, stray_negatives * overlap
    own_auc = 0.5 + (auc - 0.5) / (1 - stray_positives - stray_negatives)
    distance = sqrt(2) * np.interp(np.clip(own_auc, 0.5, 0.9999), _NORMAL_CDF, _AXIS)

    sd = np.sqrt(2 / (1 + spread**2))
    lower = np.exp(-0.5 * (_AXIS / sd) ** 2) / sd
    upper = np.exp(-0.5 * ((_AXIS - distance) / (sd * spread)) ** 2) / (sd * spread)
    negative = (1 - base_rate) * ((1 - stray_negatives) * lower + stray_negatives * upper)
    positive = base_rate * ((1 - stray_positives) * upper + stray_positives * lower)

    ranks = _mid_ranks(rows)
    grids = _mid_ranks(negative + positive)
    curves = np.log(positive / negative)
    position = np.array([np.interp(ranks, grid, _AXIS) for grid in grids])
    log_odds = np.array(
        [np.interp(ranks, grid, curve) for grid, curve in zip(grids, curves, strict=True)]
    )
    return position, log_odds


def _mid_ranks(mass: Floats) -> Floats:
    return (np.cumsum(mass, axis=-1) - mass / 2) / mass.sum(axis=-1, keepdims=True)


def _fit(
    positives: Floats, rows: Floats, position: Floats, template: Floats
) -> tuple[Floats, Floats]:
    """Each model's share of positives per interval, and its probability by Laplace's method."""
    # Axes: departure, template, interval, coefficient. Every coefficient's prior is N(0, 1).
    # The trend frees the level, and lets the slope and the template's own strength vary.
    position = position - (position @ positives / positives.sum())[:, None]
    trend = np.stack([np.full_like(position, 10), position, 0.3 * template], axis=-1)
    waves = _AMPLITUDES * np.cos((position[..., None] + 6) * _FREQUENCIES)
    design = np.array([np.concatenate([trend, sd * waves], axis=-1) for sd in _DEPARTURES])
    transposed = design.swapaxes(-1, -2)
    prior = np.eye(design.shape[-1])

    log_odds = np.log((positives + 0.1) / (rows - positives + 0.5))
    for _ in range(_NEWTON_STEPS):
        share = _sigmoid(log_odds)
        weight = rows * share * (1 - share)
        precision = (transposed * weight[..., None, :]) @ design + prior
        response = weight * (log_odds - template) + positives - rows * share
        coefficients = np.linalg.solve(precision, transposed @ response[..., None])
        log_odds = template + (design @ coefficients)[..., 0]

    log_likelihood = log_odds @ positives - np.logaddexp(0, log_odds) @ rows
    complexity = (coefficients**2).sum(axis=(-1, -2)) + np.linalg.slogdet(precision)[1]
    log_evidence = log_likelihood - complexity / 2
    evidence = np.exp(log_evidence - log_evidence.max())
    return _sigmoid(log_odds), evidence / evidence.sum()


def _sigmoid(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
