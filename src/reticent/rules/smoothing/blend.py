"""Averaging models of the share of positives by rank, as far as the data agree with each."""

from collections.abc import Callable

import numpy as np

from reticent.arrays import Floats, Mask
from reticent.metrics.ranking import auc_of_counts
from reticent.rules.counting.cells import Cells, Source
from reticent.rules.counting.curve import Curve
from reticent.rules.smoothing.curves import MODELS, NORMAL_AXIS, NORMAL_CDF, fit_curves
from reticent.rules.smoothing.staircase import fit_staircase

ENOUGH_ROWS = 800
"""With this many rows of each class, the counts are taken as they are."""

_RANKS = 48  # per class; more gain next to nothing
# The curves, then the staircase.
_PRIOR = np.array([*(model.prior for model in MODELS), 0.6])
# Each fit moves towards the raw counts as the rarer class grows, and is replaced by them at this
# many rows: sooner for large departures and steps, since smoothing blurs sharp bends.
_RAW_ROWS = np.array([*(ENOUGH_ROWS if model.departure < 1 else 200 for model in MODELS), 200])


def smoothed_curve(source: Source, exact: Floats) -> Callable[[Cells], Curve]:
    """Smooth the exact counts at a bounded set of ranks, among them the exact rule's."""
    rows = source.weights.effective_rows

    def lattice(cells: Cells) -> tuple[Floats, Mask]:
        curve = cells.counted
        classes = zip((curve.negatives, curve.positives), rows, strict=True)
        reaching = np.concatenate(
            [below.searchsorted(_lattice_ranks(below[-1], size)) for below, size in classes]
        )
        edges = np.concatenate([reaching - 1, reaching, [0, cells.last], cells.edges_at(exact)])
        return cells.ranks[np.unique(edges)], cells.beside(reaching)

    ranks = source.settle(lattice)
    edges, curve = source.cells.edges_at(ranks), source.cells.weighted
    negatives, positives = _smooth_counts(curve.negatives[edges], curve.positives[edges], *rows)
    return lambda cells: Curve(
        np.interp(cells.ranks, ranks, negatives), np.interp(cells.ranks, ranks, positives)
    )


def _lattice_ranks(total: float, rows: float) -> Floats:
    """One class's cumulative counts to look up: evenly spaced normal scores, then the total."""
    lowest = np.interp(0.5 / rows, NORMAL_CDF, NORMAL_AXIS)
    shares = np.interp(np.linspace(lowest, -lowest, _RANKS), NORMAL_AXIS, NORMAL_CDF)
    return total * np.append(shares, 1)


def _smooth_counts(
    negatives_below: Floats, positives_below: Floats, negative_rows: float, positive_rows: float
) -> tuple[Floats, Floats]:
    """The cumulative counts to expect of new data at the same edges, with the same totals.

    Every interval between two edges must hold some weight.
    """
    negative_cdf = negatives_below / negatives_below[-1]
    positive_cdf = positives_below / positives_below[-1]
    raw_weight = np.minimum(min(negative_rows, positive_rows) / _RAW_ROWS, 1)
    if np.any((negative_cdf == 1) & (positive_cdf == 0)):  # separable
        return negatives_below, positives_below

    auc = auc_of_counts(np.diff(negative_cdf), np.diff(positive_cdf))
    positives = np.diff(positive_cdf) * positive_rows
    rows = np.diff(negative_cdf) * negative_rows + positives
    shares, log_evidence = fit_curves(positives, rows, auc)
    stairs, stairs_evidence = fit_staircase(positives, rows, shares[log_evidence.argmax()])
    shares, log_evidence = np.vstack([shares, stairs]), np.append(log_evidence, stairs_evidence)
    shares += raw_weight[:, None] * (positives / rows - shares)
    # No model is exactly right, so the evidence counts at its square root.
    weights = _PRIOR * np.exp((log_evidence - log_evidence.max()) / 2)
    share = (weights @ shares / weights.sum()).clip(0, 1)
    return (
        _accumulate(rows * (1 - share), negatives_below[-1]),
        _accumulate(rows * share, positives_below[-1]),
    )


def _accumulate(counts: Floats, total: float) -> Floats:
    below = np.append(0, np.cumsum(counts))
    return below / below[-1] * total
