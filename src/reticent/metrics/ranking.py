"""How well scores rank positives above negatives."""

import numpy as np
from numpy.typing import ArrayLike

from reticent.inputs.rows import Chunk, check_rows
from reticent.metrics.counts import Counts


def auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    greater_is_positive: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The area under the ROC curve: the chance that a positive outranks a negative.

    A tie counts half. The arguments are those of `fit_rule`.

    Examples
    --------
    >>> auc([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9])
    0.875
    """
    rows = check_rows(
        y_true, y_score, sample_weight, pos_label=pos_label, greater_is_positive=greater_is_positive
    )
    return auc_of_counts(Counts.of(Chunk.joined(list(rows))))


def auc_of_counts(counts: Counts) -> float:
    """The area under the ROC curve, with the scores within a cell taken as tied."""
    outranked = np.cumsum(counts.negatives) - counts.negatives / 2
    pairs = counts.negatives.sum() * counts.positives.sum()
    return float((counts.positives * outranked).sum() / pairs)
