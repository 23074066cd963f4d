"""Random folds, as an array of counts by fold, class and cell."""

import numpy as np

from reticent.arrays import Floats
from reticent.inputs.rows import Rows
from reticent.metrics.counts import Counts

FOLDS = 10


def split_counts(counts: Counts, rng: np.random.Generator) -> Floats:
    """Split each class's counts as a random split of its rows would, ties included."""
    folds = np.zeros((FOLDS, 2, len(counts)))
    for side, left in enumerate(np.array([counts.negatives, counts.positives], dtype=np.int64)):
        for fold in range(FOLDS):
            drawn = rng.multivariate_hypergeometric(left, left.sum() // (FOLDS - fold))
            folds[fold, side] = drawn
            left -= drawn
    return folds


def split_rows(rows: Rows, counts: Counts, rng: np.random.Generator) -> Floats:
    """A row's weight must stay in one fold, which the counts alone cannot ensure."""
    folds = np.zeros((FOLDS, 2, len(counts)))
    dealt = [0, 0]
    for chunk in rows:
        cells = counts.lowest[1:].searchsorted(chunk.score, side="right")
        fold = np.empty(len(cells), dtype=np.intp)
        for side, in_class in enumerate((~chunk.positive, chunk.positive)):
            size = int(np.count_nonzero(in_class))
            fold[in_class] = (dealt[side] + rng.permutation(size)) % FOLDS
            dealt[side] += size
        index = np.ravel_multi_index((fold, chunk.positive, cells), folds.shape)
        np.add.at(folds.reshape(-1), index, np.asarray(chunk.weight))
    return folds
