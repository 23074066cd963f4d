"""The few edges at which a convex objective can peak."""

import numpy as np

from reticent.arrays import Indices, Mask
from reticent.rules.counting.curve import Curve

_ROUNDS = 40


def hull_candidates(curve: Curve, divisible: Mask) -> tuple[Indices, Mask]:
    """Edges that include every vertex of the ROC convex hull, and the cells that may hide one."""
    negatives, positives = curve.negatives, curve.positives
    edges = np.arange(len(negatives))
    # Each round drops the edges at which the share of positives does not rise. Stopping early
    # only leaves more candidates.
    for _ in range(_ROUNDS):
        across, up = np.diff(negatives[edges]), np.diff(positives[edges])
        rises = up[:-1] * across[1:] < up[1:] * across[:-1]
        if rises.all():
            break
        edges = edges[np.concatenate([[True], rises, [True]])]

    # At best a cell holds its negatives first, and that corner must reach past the chord above it.
    cells = np.flatnonzero(divisible)
    stop = edges.searchsorted(cells, side="right")
    start, stop = edges[stop - 1], edges[stop]
    corner = (negatives[cells + 1] - negatives[start], positives[cells] - positives[start])
    chord = (negatives[stop] - negatives[start], positives[stop] - positives[start])
    cells = cells[corner[1] * chord[0] < chord[1] * corner[0]]
    edges = np.unique(np.concatenate([edges, cells, cells + 1]))
    return edges, np.isin(edges[:-1], cells)
