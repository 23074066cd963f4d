"""Counting rows: first on a coarse grid, then closely in the cells that matter."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from reticent.arrays import Floats, Indices, Mask
from reticent.inputs.rows import Chunk, Rows
from reticent.metrics.counts import Counts
from reticent.rules.counting.grid import MOST_CELLS, Grid, from_ordinal, to_ordinal

_FEW_ROWS = 1 << 15  # up to here, sorting them all is quickest
_SAMPLE_ROWS = 1 << 11
_LEAST_SPLIT = 16


class Tally:
    """The counts of some rows, made finer on request by reading the rows again."""

    counts: Counts
    _grid_cells: Indices
    """For each cell of `counts`, the cell of the grid that it is part of."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        # The most rows or cells to hold at once, which keeps memory below the input's size.
        self._budget = min(max(len(rows) // 24, _FEW_ROWS), 1 << 20)
        if len(rows) <= _FEW_ROWS:
            self.counts = Counts.of(Chunk.joined(list(rows)))
        else:
            self._count_on_grid()

    def refine(self, wanted: Mask) -> Counts:
        """Split these cells into their distinct scores or, if those are too many, into parts."""
        lowest, highest = self._bounds(wanted)
        found, edges = self.counts[:0], None
        for batch in self._rows_in(self._grid_cells[wanted]):
            part = Counts.of(batch)
            part = part[_inside(part.lowest, lowest, highest)]
            if edges is None and len(found) + len(part) > self._budget:
                edges = _split(lowest, highest, max(self._budget // len(lowest), _LEAST_SPLIT))
            found = found.merged(part, edges=edges) if len(found) or edges is not None else part

        sizes = np.ones(len(wanted), dtype=np.intp)
        sizes[wanted] = np.diff(found.lowest.searchsorted(lowest), append=len(found))
        is_new = wanted.repeat(sizes)
        self.counts = Counts(*(field.repeat(sizes) for field in self.counts.fields))
        for field, new in zip(self.counts.fields, found.fields, strict=True):
            field[is_new] = new
        self._grid_cells = self._grid_cells.repeat(sizes)
        return self.counts

    def _count_on_grid(self) -> None:
        sampled, repeats = np.unique(self._rows.sample(_SAMPLE_ROWS), return_counts=True)
        self._grid = Grid.spanning(sampled, min(8 * math.isqrt(len(self._rows)), MOST_CELLS))
        # With heavy ties most cells hold one score. Checking that now saves sorting them later.
        only_score = np.full((self._grid.size, 2), np.nan)
        tied = np.count_nonzero(repeats == 1) < _SAMPLE_ROWS // 16
        if tied:
            only_score[self._grid.cells(sampled)] = sampled[:, None]

        totals = np.zeros(2 * self._grid.size)
        self._codes: list[NDArray[np.uint16]] = []
        for chunk in self._rows:
            codes = self._grid.cells(chunk.score)
            codes += codes
            codes += chunk.positive
            self._codes.append(codes)
            index = codes.astype(np.intp)
            np.add.at(totals, index, 1.0 if chunk.weight is None else chunk.weight)
            if tied:
                others = np.flatnonzero(only_score.take(index) != chunk.score)
                only_score[index[others] // 2] = np.nan

        negatives, positives = totals[0::2], totals[1::2]
        self._grid_cells = np.flatnonzero(negatives + positives)
        self.counts = Counts(only_score[:, 0], only_score[:, 0], negatives, positives)[
            self._grid_cells
        ]

    def _bounds(self, wanted: Mask) -> tuple[Floats, Floats]:
        cells = self.counts[wanted]
        lowest, highest = self._grid.bounds(self._grid_cells[wanted])
        return np.fmax(cells.lowest, lowest), np.fmin(cells.highest, highest)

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


def _inside(ordered: Floats, lowest: Floats, highest: Floats) -> Mask:
    """Which sorted scores lie in one of the sorted, disjoint intervals."""
    ends = np.column_stack([ordered.searchsorted(lowest), ordered.searchsorted(highest, "right")])
    lengths = np.diff(ends.ravel(), prepend=0, append=len(ordered))
    return (np.arange(len(lengths)) % 2 == 1).repeat(lengths)


def _split(lowest: Floats, highest: Floats, parts: int) -> Floats:
    """Edges that cut each interval into parts with equally many floats."""
    first, last = to_ordinal(lowest)[:, None], to_ordinal(highest)[:, None]
    steps = ((last - first) // parts + 1) * np.arange(parts, dtype=np.uint64)
    return from_ordinal(first + np.minimum(steps, last - first)).ravel()
