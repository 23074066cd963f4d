"""What a threshold on raw scores means as a probability, read from the ROC convex hull."""

import numpy as np

from reticent.arrays import Floats, Mask
from reticent.rules.costs import Posteriors
from reticent.rules.counting.cells import Cells, Source
from reticent.rules.counting.curve import Boxes
from reticent.rules.search import Keys, search

_TINY = np.finfo(np.float64).tiny


def posteriors_at(source: Source, ranks: Floats) -> Posteriors:
    """The posteriors at the ranks of `low`, `cut` and `high`.

    Any posterior between the shares of positives in two neighbouring blocks of the hull selects
    the vertex between them. This takes the middle, or a quarter off for a vertex shared with `cut`.
    """

    def step(cells: Cells) -> tuple[Posteriors, Mask]:
        low, cut, high = cells.edges_at(ranks).tolist()
        unsure = np.zeros(cells.last, dtype=bool)
        shares = {edge: _block_shares(cells, edge, unsure) for edge in {low, cut, high}}
        shift = 0.25 * (low < high)
        ways = (0.5 - shift * (low == cut), 0.5, 0.5 + shift * (high == cut))
        found = [
            float(np.interp(way, (0, 1), shares[edge]))
            for way, edge in zip(ways, (low, cut, high), strict=True)
        ]
        return Posteriors(min(found[:2]), found[1], max(found[1:])), unsure

    return source.settle(step)


def _block_shares(cells: Cells, edge: int, unsure: Mask) -> tuple[float, float]:
    """The shares of positives in the blocks below and above an edge; within a block, its share."""
    start = _tangent(cells, edge, edge, unsure, upwards=False) if edge else edge
    stop = _tangent(cells, edge, edge, unsure, upwards=True) if edge < cells.last else edge
    below = _share(cells, start, edge) if edge else 0.0
    above = _share(cells, edge, stop) if edge < cells.last else 1.0
    if below < above or edge in (0, cells.last):
        return below, above
    # The edge lies under the hull. Widen the chord from each end in turn until it is on it.
    tried = set()
    while (start, stop) not in tried:
        tried.add((start, stop))
        stop = _tangent(cells, start, edge, unsure, upwards=True)
        start = _tangent(cells, stop, edge, unsure, upwards=False)
    # A pure block would imply an infinite cost, so it counts as holding half a case of the other.
    share = _share(cells, start, stop)
    if share in (0, 1):
        size = cells.ranks[stop] - cells.ranks[start]
        rows = size / cells.ranks[-1] * sum(cells.weights.effective_rows)
        share = (share * rows + 0.5) / (rows + 1)
    return share, share


def _tangent(cells: Cells, anchor: int, edge: int, unsure: Mask, *, upwards: bool) -> int:
    """The edge past `edge` that gives a block from `anchor` the fewest positives, if `upwards`;
    else the edge before it that gives a block up to `anchor` the most. Marks `unsure` cells.
    """
    negatives, positives = cells.counted.negatives, cells.counted.positives

    def ranking(boxes: Boxes) -> Keys:
        more_negatives = negatives[boxes.low_end] - negatives[anchor]
        more_positives = positives[boxes.low] - positives[anchor]
        if upwards:
            allowed, good, bad = boxes.low_end > edge, more_negatives, more_positives
        else:
            allowed, good, bad = boxes.low < edge, -more_positives, -more_negatives
        purity = good / (np.abs(good) + np.maximum(bad, 0) + _TINY)
        return [allowed, purity, boxes.low_end if upwards else -boxes.low]

    found = search(ranking, cells.divisible, pairs=False)
    unsure |= found.undecided
    return found.low


def _share(cells: Cells, start: int, stop: int) -> float:
    curve = cells.weighted
    positives = curve.positives[stop] - curve.positives[start]
    return float(positives / (positives + curve.negatives[stop] - curve.negatives[start]))
