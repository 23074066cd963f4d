"""What a threshold on raw scores means as a probability of the positive class."""

import numpy as np

from reticent.arrays import Floats, Mask
from reticent.rules.costs import Posteriors
from reticent.rules.counting.cells import Cells, Source
from reticent.rules.counting.curve import BestCase, Boxes, Curve
from reticent.rules.goal import Goal
from reticent.rules.objectives import Value

_MANY_ROWS = 100_000


def posteriors_at(source: Source, goal: Goal, ranks: Floats) -> Posteriors:
    """The posteriors at the ranks of `low`, `cut` and `high`.

    Any posterior between the shares of positives in two neighbouring blocks of the ROC hull
    selects the vertex between them. With many rows that range is narrow and would take another
    pass to find, but a free optimum gives a point inside it for nothing.
    """
    if sum(source.weights.rows) > _MANY_ROWS and not goal.limits.given:
        return _break_even(source.cells, goal.objective.value, ranks) or _on_hull(source, ranks)
    return _on_hull(source, ranks)


def _break_even(cells: Cells, value: Value, ranks: Floats) -> Posteriors | None:
    """For each threshold, the mix of cases that could cross it without changing the objective."""
    low, cut, high = cells.edges_at(ranks)
    below = np.array([cells.weighted.negatives, cells.weighted.positives])
    if np.diff(below[:, [0, *sorted({low, high}), -1]]).min() <= 0:
        return None  # the slope of information is infinite at a pure column

    # Each threshold in turn gets a little more and a little less of each class below it.
    # Axes: class, threshold, nudge.
    at, totals = below[:, [low, cut, high], None], below[:, -1:]
    steps = 1e-6 * np.minimum(at, totals[..., None] - at)
    nudged = at + steps * np.array([[[1, -1, 0, 0]], [[0, 0, 1, -1]]])
    lows, highs = nudged.copy(), nudged.copy()
    if low < high:
        highs[:, 0], lows[:, 2] = at[:, 2], at[:, 0]
    curve = Curve(*np.hstack([lows.reshape(2, -1), highs.reshape(2, -1), totals]))
    rules = np.arange(nudged[0].size)
    values = value(BestCase(curve, Boxes.points(rules, rules + len(rules)))).reshape(3, 2, 2)
    slopes = (values[..., 0] - values[..., 1]) / steps[..., 0].T
    gain, loss = slopes.T  # from a negative more below the threshold, and from a positive more
    if not ((gain > 0) & (loss < 0)).all():
        return None
    found = Posteriors(*(gain / (gain - loss)).tolist())
    return found if found.clear <= found.cut <= found.flag else None


def _on_hull(source: Source, ranks: Floats) -> Posteriors:
    """The middle of each threshold's range, or a quarter off for a vertex shared with `cut`."""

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
    if upwards:
        good, bad = negatives[edge:] - negatives[anchor], positives[edge:] - positives[anchor]
        passed = unsure[edge:]
    else:
        good, bad = positives[anchor] - positives[edge::-1], negatives[anchor] - negatives[edge::-1]
        passed = unsure[edge - 1 :: -1]
    purity = good[1:] / (good[1:] + bad[1:])
    steps = len(purity) - int(purity[::-1].argmax())
    # At best, a cell holds all of its good class first.
    passed |= good[1:] * bad[steps] > bad[:-1] * good[steps]
    passed[steps : steps + 1] = True  # the block may go on into the next cell
    return edge + steps if upwards else edge - steps


def _share(cells: Cells, start: int, stop: int) -> float:
    curve = cells.weighted
    positives = curve.positives[stop] - curve.positives[start]
    negatives = curve.negatives[stop] - curve.negatives[start]
    return float(positives / (positives + negatives))
