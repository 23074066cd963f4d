"""Counting rows that share a few distinct scores, which no grid could tell apart from many."""

import numpy as np

from reticent.arrays import Floats, Indices
from reticent.inputs.rows import Chunk, Rows
from reticent.metrics.counts import Counts

_SLOT_BITS = 12
_MULTIPLIERS = (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93)


def count_ties(rows: Rows, common: Floats, repeats: Indices) -> Counts:
    """Count each distinct score: the `common` ones in a hash table, and the rest by sorting."""
    # Zero has two signs, which are equal but hash apart.
    zero = common == 0
    common, repeats = np.append(common, -common[zero]), np.append(repeats, repeats[zero])
    common, repeats = common[repeats.argsort()], np.sort(repeats)
    multiplier = max(
        _MULTIPLIERS, key=lambda m: repeats @ (_table(common, m)[_slots(common, m)] == common)
    )
    table = _table(common, multiplier)

    def count_chunk(chunk: Chunk) -> tuple[Floats, Chunk]:
        slots = _slots(chunk.score, multiplier)
        strays = np.flatnonzero(table.take(slots) != chunk.score)
        slots[strays] = len(table)  # a spare slot, dropped below
        positive = np.flatnonzero(chunk.positive)
        weight = None if chunk.weight is None else chunk.weight[positive]
        both = np.bincount(slots, chunk.weight, minlength=len(table) + 1)
        positives = np.bincount(slots[positive], weight, minlength=len(table) + 1)
        return np.array([both - positives, positives])[:, :-1], chunk.take(strays)

    totals, strays = np.zeros((2, len(table))), []
    for counted, others in rows.map(count_chunk):
        totals += counted
        strays.append(others)
    known = Counts(table, table, *totals)[totals.sum(axis=0) > 0]
    return known.merged(Counts.of(Chunk.joined(strays)))


def _table(scores: Floats, multiplier: int) -> Floats:
    """Where two scores collide, the later one keeps the slot."""
    table = np.full(1 << _SLOT_BITS, np.nan)
    table[_slots(scores, multiplier)] = scores
    return table


def _slots(scores: Floats, multiplier: int) -> Indices:
    slots = scores.view(np.uint64) * multiplier
    slots >>= 64 - _SLOT_BITS
    return slots.view(np.intp)
