"""Smooth models of the log-odds by rank: a template ROC curve plus a Gaussian process."""

from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

from reticent.arrays import Floats


class Model(NamedTuple):
    """A template of two normal classes with the sample's AUC, and how far to trust it."""

    prior: float
    spread: float = 1
    """The positives' standard deviation over the negatives'."""
    stray_positives: float = 0
    """The share that score like the other class, per unit of 1 - AUC."""
    stray_negatives: float = 0
    obvious: float = 0
    """The share of positives far above the rest, per unit of 2 AUC - 1."""
    departure: float = 0.4
    """The prior standard deviation of the process, in log-odds."""


# Chosen by simulation; benchmarks/regret.py measures the result.
MODELS = (
    Model(prior=2, spread=0.55),
    Model(prior=0.5),
    Model(prior=2, spread=1.8),
    Model(prior=1, stray_positives=1.3, stray_negatives=0.1),
    Model(prior=1, stray_positives=0.6, stray_negatives=0.05),
    Model(prior=0.5, stray_positives=0.7, stray_negatives=0.7),
    Model(prior=1, spread=0.7, obvious=0.55),
    Model(prior=1, spread=0.55, departure=4),
    Model(prior=1, departure=4),
    Model(prior=2, spread=1.8, departure=4),
)
# The process is Matérn 3/2 on the templates' axis, as a cosine series from 6 units below
# the positives' mean to 4 above.
_FREQUENCIES = np.arange(1, 11) * np.pi / 10
_AMPLITUDES = 1 / (1 + _FREQUENCIES**2)
_AMPLITUDES /= np.sqrt(_AMPLITUDES @ _AMPLITUDES / 2)
# A fit that is still far off after these steps has low evidence and drops out of the average.
_NEWTON_STEPS = 6

NORMAL_AXIS = np.linspace(-8, 14, 221)
NORMAL_CDF = np.array([erfc(-x / sqrt(2)) / 2 for x in NORMAL_AXIS])


def fit_curves(positives: Floats, rows: Floats, auc: float) -> tuple[Floats, Floats]:
    """Each model's share of positives in each interval, and its log evidence."""
    return _fit(positives, rows, *_templates(rows, positives.sum() / rows.sum(), auc))


def _templates(rows: Floats, base_rate: float, auc: float) -> tuple[Floats, Floats]:
    """For each template and interval: where its mid-rank lies on the axis, and the log-odds."""
    _, spread, stray_positives, stray_negatives, obvious, _ = np.transpose(MODELS)[..., None]
    obvious = obvious * max(2 * auc - 1, 0)
    rest_auc = (auc - obvious) / (1 - obvious)
    overlap = np.minimum(1 - rest_auc, 0.3)  # so that most of each class stays in its own curve
    stray_positives, stray_negatives = stray_positives * overlap, stray_negatives * overlap
    own_auc = 0.5 + (rest_auc - 0.5) / (1 - stray_positives - stray_negatives)
    distance = sqrt(2) * np.interp(np.clip(own_auc, 0.5, 0.9999), NORMAL_CDF, NORMAL_AXIS)

    sd = np.sqrt(2 / (1 + spread**2))
    lower, upper = _bell(0, sd), _bell(distance, sd * spread)
    negative = (1 - base_rate) * ((1 - stray_negatives) * lower + stray_negatives * upper)
    positive = (1 - stray_positives) * upper + stray_positives * lower
    positive = base_rate * ((1 - obvious) * positive + obvious * _bell(distance + 3.5, 0.7))

    ranks = _mid_ranks(rows)
    grids = _mid_ranks(negative + positive)
    curves = np.log(positive / negative)
    position = np.array([np.interp(ranks, grid, NORMAL_AXIS) for grid in grids])
    log_odds = np.array(
        [np.interp(ranks, grid, curve) for grid, curve in zip(grids, curves, strict=True)]
    )
    return position, log_odds


def _bell(mean: Floats | float, sd: Floats | float) -> Floats:
    return np.exp(-0.5 * ((NORMAL_AXIS - mean) / sd) ** 2) / sd


def _mid_ranks(mass: Floats) -> Floats:
    return (np.cumsum(mass, axis=-1) - mass / 2) / mass.sum(axis=-1, keepdims=True)


def _fit(
    positives: Floats, rows: Floats, position: Floats, template: Floats
) -> tuple[Floats, Floats]:
    """Logistic regression by Newton's method, with the evidence by Laplace's."""
    # Axes: model, coefficient, interval. Every coefficient's prior is N(0, 1).
    # The trend frees the level, and lets the slope and the template's own strength vary.
    position = position - (position @ positives / positives.sum())[:, None]
    trend = np.stack([np.full_like(position, 10), position, 0.3 * template], axis=1)
    angles = ((position[:, None] + 6) * _FREQUENCIES[:, None]).astype(np.float32)  # for speed
    waves = np.outer([model.departure for model in MODELS], _AMPLITUDES)[..., None] * np.cos(angles)
    design = np.concatenate([trend, waves], axis=1)
    transposed = design.swapaxes(1, 2).copy()
    prior = np.eye(design.shape[1])

    log_odds = np.log((positives + 0.1) / (rows - positives + 0.5))
    for _ in range(_NEWTON_STEPS):
        share = _sigmoid(log_odds)
        weight = rows * share * (1 - share)
        precision = (design * weight[..., None, :]) @ transposed + prior
        response = weight * (log_odds - template) + positives - rows * share
        coefficients = np.linalg.solve(precision, design @ response[..., None])
        log_odds = template + (transposed @ coefficients)[..., 0]

    log_likelihood = log_odds @ positives - np.logaddexp(0, log_odds) @ rows
    complexity = (coefficients**2).sum(axis=(1, 2)) + np.linalg.slogdet(precision)[1]
    return _sigmoid(log_odds), log_likelihood - complexity / 2


def _sigmoid(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
