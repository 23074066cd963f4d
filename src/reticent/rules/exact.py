"""The rule that is best on the counts at hand."""

from typing import NamedTuple

import numpy as np

from reticent.arrays import Floats, Mask
from reticent.rules.curve import BestCase, Boxes, Curve
from reticent.rules.objectives import Objective
from reticent.rules.search import Found, Keys, search


class Edges(NamedTuple):
    """A rule's thresholds, as edges between cells."""

    low: int
    cut: int
    high: int


def best_edges(
    curve: Curve, divisible: Mask, objective: Objective, review: bool
) -> tuple[Edges, Mask]:
    """The best edges, and the cells to refine before they are known to be the best rule."""
    band = _best_band(curve, divisible, objective, review and objective.prices_review)
    cut = _best_cut(curve, divisible, objective, band) if band.low < band.high else band
    return Edges(band.low, cut.low, band.high), band.undecided | cut.undecided


def _best_band(curve: Curve, divisible: Mask, objective: Objective, review: bool) -> Found:
    if review and objective.sides:
        below, above = objective.sides
        low = search(
            lambda boxes: [_rounded(below(BestCase(curve, boxes))), boxes.low_end],
            divisible,
            pairs=False,
        )
        high = search(
            lambda boxes: [_rounded(above(BestCase(curve, boxes)))], divisible, pairs=False
        )
        # The two cross only if no threshold carries any information.
        return Found(min(low.low, high.high), high.high, low.undecided | high.undecided)

    def ranking(boxes: Boxes) -> Keys:
        case = BestCase(curve, boxes)
        orientation = [objective.oriented(case)] if objective.oriented else []
        return [*orientation, _rounded(objective.value(case)), -np.add(*case.reviews)]

    return search(ranking, divisible, pairs=review)


def _best_cut(curve: Curve, divisible: Mask, objective: Objective, band: Found) -> Found:
    def ranking(boxes: Boxes) -> Keys:
        within = (boxes.low_end >= band.low) & (boxes.low <= band.high)
        return [within, _rounded(objective.value(BestCase(curve, boxes)))]

    return search(ranking, divisible, pairs=False)


def _rounded(value: Floats) -> Floats:
    """Drop the digits that are rounding noise, so that equally good rules tie."""
    return np.rint(value * 2.0**43)
