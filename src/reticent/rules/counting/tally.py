"""Counting rows: first on a coarse grid, then closely in the cells that matter."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reticent.arrays import Floats, Indices, Mask
from reticent.inputs.rows import Chunk, Rows
from reticent.metrics.counts import Counts
from reticent.rules.counting.cells import Source
from reticent.rules.counting.grid import MOST_CELLS, Grid, from_ordinal, to_ordinal
from reticent.rules.counting.ties import count_ties

_FEW_ROWS = 1 << 15  # up to here, sorting them all is quickest
_SAMPLE_ROWS = 1 << 11
_LEAST_SPLIT = 16


def count(rows: Rows) -> Source:
    """Count the rows in one pass: each distinct score if those are few, and else on a grid."""
    if len(rows) <= _FEW_ROWS:
        return Source(Counts.of(Chunk.joined(list(rows))), rows.weights)
    sampled, repeats = np.unique(rows.sample(_SAMPLE_ROWS), return_counts=True)
    # The share of scores seen once estimates the share of rows with a score not seen at all.
    if np.count_nonzero(repeats == 1) < _SAMPLE_ROWS / 50:
        return Source(count_ties(rows, sampled, repeats), rows.weights)
    tally = _Tally(rows, Grid.spanning(sampled, min(16 * math.isqrt(len(rows)), MOST_CELLS)))
    return Source(tally.counts, rows.weights, tally.refine)


class _Tally:
    """Counts on a grid, made finer on request by reading the rows again."""

    def __init__(self, rows: Rows, grid: Grid) -> None:
        self._rows, self._grid = rows, grid
        # The most rows or cells to hold at once, which keeps memory below the input's size.
        self._budget = min(max(len(rows) // 32, _FEW_ROWS), 1 << 20)
        # Each row's cell and class in two bytes, which later passes read in place of the scores.
        self._codes: list[NDArray[np.uint16]] = []
        totals = np.zeros(2 * grid.size)
        for codes, counted in rows.map(self._count_chunk):
            self._codes.append(codes)
            totals += counted

        negatives, positives = totals[0::2], totals[1::2]
        self._grid_cells = np.flatnonzero(negatives + positives)  # one for each cell of `counts`
        unmeasured = np.full(grid.size, np.nan)
        self.counts = Counts(unmeasured, unmeasured, negatives, positives)[self._grid_cells]

    def refine(self, wanted: Mask) -> Counts:
        """Split these cells into their distinct scores or, if those are too many, into parts."""
        cells, grid_cells = self.counts[wanted], self._grid_cells[wanted]
        lowest, highest = np.fmax(cells.lowest, -np.inf), np.fmin(cells.highest, np.inf)

        def spans(finer: Counts) -> tuple[Indices, Indices]:
            """Where each wanted cell starts and stops among finer ones."""
            homes, scores = self._grid.cells(finer.lowest).astype(np.intp), finer.lowest
            return (
                np.maximum(homes.searchsorted(grid_cells), scores.searchsorted(lowest)),
                np.minimum(
                    homes.searchsorted(grid_cells + 1), scores.searchsorted(highest, "right")
                ),
            )

        found, edges = cells[:0], None
        for batch in self._rows_in(grid_cells):
            part = Counts.of(batch)
            part = part[_in_runs(*spans(part), len(part))]
            if edges is None and len(found) + len(part) > self._budget:
                least, most = self._grid.bounds(grid_cells)
                pieces = max(self._budget // len(cells), _LEAST_SPLIT)
                edges = _split(np.maximum(least, lowest), np.minimum(most, highest), pieces)
            found = found.merged(part, edges=edges) if len(found) or edges is not None else part

        parts = np.diff(spans(found)[0], append=len(found))
        starts = np.flatnonzero(wanted) + np.cumsum(parts - 1) - (parts - 1)
        is_new = _in_runs(starts, starts + parts, len(wanted) - len(parts) + len(found))

        def spliced(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
            both = np.empty(len(is_new), old.dtype)
            both[is_new], both[~is_new] = new, old[~wanted]
            return both

        self.counts = Counts(*map(spliced, self.counts.fields, found.fields))
        self._grid_cells = spliced(self._grid_cells, grid_cells.repeat(parts))
        return self.counts

    def _count_chunk(self, chunk: Chunk) -> tuple[NDArray[np.uint16], NDArray[Any]]:
        codes = self._grid.cells(chunk.score)
        codes += codes
        codes += chunk.positive
        return codes, np.bincount(codes, chunk.weight, minlength=2 * self._grid.size)

    def _rows_in(self, grid_cells: Indices) -> Iterator[Chunk]:
        """The rows in these cells of the grid, in batches of about the budget."""
        chosen = np.zeros((self._grid.size, 2), dtype=bool)
        chosen[grid_cells] = True
        batch, size = [], 0
        for chunk, codes in zip(self._rows, self._codes, strict=True):
            batch.append(chunk.take(np.flatnonzero(chosen.take(codes))))
            size += len(batch[-1].score)
            if size >= self._budget:
                yield Chunk.joined(batch)
                batch, size = [], 0
        if size:
            yield Chunk.joined(batch)


def _in_runs(starts: Indices, stops: Indices, size: int) -> Mask:
    lengths = np.diff(np.column_stack([starts, stops]).ravel(), prepend=0, append=size)
    return (np.arange(len(lengths)) % 2 == 1).repeat(lengths)


def _split(lowest: Floats, highest: Floats, parts: int) -> Floats:
    """Edges that cut each interval into parts with equally many floats."""
    first, last = to_ordinal(lowest)[:, None], to_ordinal(highest)[:, None]
    steps = ((last - first) // parts + 1) * np.arange(parts, dtype=np.uint64)
    return from_ordinal(first + np.minimum(steps, last - first)).ravel()
