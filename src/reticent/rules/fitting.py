"""`fit_rule`: from labels and scores to a rule."""

import math
from typing import Literal

from numpy.typing import ArrayLike

from reticent.errors import InputError
from reticent.inputs.rows import Rows, check_rows
from reticent.metrics.counts import Counts
from reticent.metrics.ranking import auc_of_counts
from reticent.rules.curve import Curve
from reticent.rules.exact import best_edges
from reticent.rules.objectives import Objective, check_objective
from reticent.rules.rule import Rule
from reticent.rules.tally import Tally
from reticent.rules.thresholds import threshold_at


def fit_rule(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    objective: str = "information",
    review: bool = True,
    method: Literal["exact"] = "exact",
    pos_label: object = None,
    greater_is_positive: bool = True,
    sample_weight: ArrayLike | None = None,
) -> Rule:
    """Find the thresholds that split cases into negative, review and positive."""
    goal = check_objective(objective)
    rows = check_rows(
        y_true, y_score, sample_weight, pos_label=pos_label, greater_is_positive=greater_is_positive
    )
    return fit_rows(rows, goal, review)


def fit_rows(rows: Rows, objective: Objective, review: bool) -> Rule:
    tally = Tally(rows)
    while True:
        counts = tally.counts
        divisible = counts.divisible
        curve = Curve.of(counts).scaled(rows.weights.scale)
        edges, wanted = best_edges(curve, divisible, objective, review)
        for edge in edges:  # a threshold needs the score on either side of it
            wanted[max(edge - 1, 0) : edge + 1] = True
        wanted &= divisible
        if not wanted.any():
            break
        tally.refine(wanted)
    _refuse_backwards(counts, rows)
    low, cut, high = (threshold_at(counts, edge) for edge in edges)
    if not rows.greater_is_positive:
        low, cut, high = -high, -cut, -low
    return Rule(
        low=low, cut=cut, high=high, classes=rows.classes, greater_is_positive=rows.greater_is_positive
    )


def _refuse_backwards(counts: Counts, rows: Rows) -> None:
    """Refuse a score that ranks backwards by more than chance or a trifle would explain."""
    area = auc_of_counts(counts)
    negatives, positives = rows.weights.effective_rows
    chance = math.sqrt((negatives + positives + 1) / (12 * negatives * positives))
    if area < 0.5 - max(0.05, 3.5 * chance):
        negative, positive = rows.classes
        side = "lower" if rows.greater_is_positive else "higher"
        raise InputError(
            f"The score ranks backwards: the positive class, {positive!r}, has the {side} scores "
            f"(AUC {area:.2f}). If {negative!r} is the positive class, name it with `pos_label`. "
            f"If {side} scores do mean {positive!r}, "
            f"use `greater_is_positive={not rows.greater_is_positive}`."
        )
