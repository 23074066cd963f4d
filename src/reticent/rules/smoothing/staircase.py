"""A model for ROC curves with true corners, which a smooth one would blur."""

import numpy as np

from reticent.arrays import Floats

_STEP_EDGES = 88  # the places tried for a step, which bounds the time


def fit_staircase(positives: Floats, rows: Floats, smooth: Floats) -> tuple[Floats, float]:
    """The share per interval and the log evidence of three rising levels, over all step pairs."""
    # A step is as likely at an edge as the smooth fit mixes the classes on either side of it.
    mixing = np.convolve(rows * smooth * (1 - smooth) + 1e-12, [0.5, 0.5])
    edges = np.union1d([0, len(rows)], np.argsort(-mixing, kind="stable")[:_STEP_EDGES])
    # Each matrix has an entry per pair of edges, for the one level that lies between them.
    below = (np.append(0, np.cumsum(counts))[edges] for counts in (positives, rows))
    hits, size = (abs(counts - counts[:, None]) for counts in below)
    level = (hits + 0.5) / (size + 1)
    fit = hits * np.log(level) + (size - hits) * np.log(1 - level)
    fit -= np.log(1 + 4 * size * level * (1 - level)) / 2  # the cost of fitting the level

    log_prior = np.log(mixing[edges] / mixing.sum())
    first, second = level - level[0, :, None], level[-1] - level
    log_weight = (fit[0] + log_prior)[:, None] + fit + (fit[-1] + log_prior)
    log_weight -= 10 * ((first < 0) | (second < 0))  # falling steps are all but ruled out
    log_weight[np.tri(len(edges), dtype=bool)] = -np.inf
    weight = np.exp(log_weight - log_weight.max())
    rises = np.bincount(edges, (weight * first).sum(axis=1) + (weight * second).sum(axis=0))
    share = (level[0] @ weight.sum(axis=1) + np.cumsum(rises[:-1])) / weight.sum()
    return share, log_weight.max() + np.log(weight.sum())
