"""Labels, scores and weights, checked together and served in chunks."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from reticent.arrays import Floats, Indices, Mask
from reticent.errors import InputError, check_share, listing
from reticent.inputs.columns import as_numbers
from reticent.inputs.labels import Classes, Label, choose_positive, find_class, split_labels
from reticent.inputs.weights import Weights, check_weights

# Small enough that a chunk and the arrays made from it stay in the processor's cache.
CHUNK_ROWS = 1 << 17
_MOST_THREADS = 4  # more would only wait for the interpreter lock

T = TypeVar("T")


class Chunk(NamedTuple):
    """Some rows. A greater score means positive, and every weight is above zero."""

    score: Floats
    positive: Mask
    weight: Floats | None

    def take(self, rows: Indices) -> "Chunk":
        weight = None if self.weight is None else self.weight[rows]
        return Chunk(self.score[rows], self.positive[rows], weight)

    @staticmethod
    def joined(chunks: "list[Chunk]") -> "Chunk":
        scores, positives, weights = zip(*chunks, strict=True)
        weight = None if weights[0] is None else np.concatenate(weights)
        return Chunk(np.concatenate(scores), np.concatenate(positives), weight)


@dataclass(frozen=True)
class Rows:
    """Checked rows. Iterating gives the same chunks each time."""

    classes: Classes
    greater_is_positive: bool
    weights: Weights
    _score: NDArray[Any]
    _positive: Mask

    def __len__(self) -> int:
        return len(self._score)

    def __iter__(self) -> Iterator[Chunk]:
        return map(self._chunk, range(0, len(self), CHUNK_ROWS))

    def map(self, function: Callable[[Chunk], T]) -> Iterator[T]:
        """A function's value for each chunk, in order, on a few threads if there are many."""
        starts = range(0, len(self), CHUNK_ROWS)
        threads = min(len(starts) // 3, os.cpu_count() or 1, _MOST_THREADS)
        if threads < 2:
            yield from map(function, self)
            return
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(lambda start: function(self._chunk(start)), starts)

    @property
    def are_probabilities(self) -> bool:
        return bool(self._score.min() >= 0 and self._score.max() <= 1)

    def sample(self, size: int) -> Floats:
        """Scores from all over the rows, spaced so as not to fall in step with a pattern."""
        golden_ratio = (1 + math.sqrt(5)) / 2
        spaced = (np.arange(size) * golden_ratio % 1 * len(self)).astype(int)
        return oriented(self._score[spaced], self.greater_is_positive)

    def _chunk(self, start: int) -> Chunk:
        part = slice(start, start + CHUNK_ROWS)
        kept, weight = self.weights.of(part)
        score = oriented(self._score[part][kept], self.greater_is_positive)
        return Chunk(score, self._positive[part][kept], weight)


def oriented(score: NDArray[Any], greater_is_positive: bool) -> Floats:
    """Scores as float64, turned so that greater is positive."""
    wide = np.asarray(score, dtype=np.float64)
    return wide if greater_is_positive else -wide


def check_rows(
    y_true: Any,
    y_score: Any,
    sample_weight: Any = None,
    *,
    pos_label: object = None,
    classes: Classes | None = None,
    greater_is_positive: bool = True,
    base_rate: float | None = None,
) -> Rows:
    """Check users' columns. With `classes` given, one of the two may be absent."""
    if greater_is_positive not in (True, False):
        raise InputError(f"`greater_is_positive` is {greater_is_positive!r}. Give True or False.")
    found, is_second = split_labels(y_true)
    score = as_numbers(y_score, "y_score")
    if len(score) != len(is_second):
        raise InputError(
            f"y_true has {len(is_second):,} rows and y_score has {len(score):,}. "
            "Pass one score per label."
        )
    if not len(score):
        raise InputError("There are no rows. Pass at least one case of each class.")
    if score.dtype.kind == "f" and np.isnan(score.min()):
        raise InputError(
            f"y_score is missing in {np.count_nonzero(np.isnan(score)):,} of {len(score):,} rows. "
            "Leave those rows out; a rule sends a missing score to review."
        )
    weights = check_weights(sample_weight, is_second)

    if classes is None:
        _require_both(found, weights, pos_label)
        # Weights that balance the classes do not make the rare one common.
        sizes = weights.rows if math.isclose(*weights.totals) else weights.totals
        index = choose_positive(found, sizes, pos_label)
        classes, second_is_positive = (found[1 - index], found[index]), index == 1
    else:
        sides = [_side(label, classes) for label in found]
        if sides[1:] == sides[:1]:
            raise InputError(f"The labels {listing(found)} are one class. Spell them alike.")
        second_is_positive = sides[0] == 0
    positive = is_second if second_is_positive else ~is_second
    weights = weights if second_is_positive else weights.swapped()
    if base_rate is not None:
        weights = weights.at_base_rate(check_share("base_rate", base_rate))
    return Rows(classes, greater_is_positive, weights, score, positive)


def _require_both(found: list[Label], weights: Weights, pos_label: object) -> None:
    if len(found) == 1:
        other = {0: "class 1 (True)", 1: "class 0 (False)", None: "a second class"}
        missing = other[find_class(found[0], [0, 1])]
        if pos_label is not None and find_class(pos_label, found) is None:
            missing = f"class {pos_label!r}"
        raise InputError(f"Every label is {found[0]!r}: {missing} is missing. Add cases of it.")
    for label, rows in zip(found, weights.rows, strict=True):
        if not rows:
            raise InputError(
                f"Every case of class {label!r} has weight 0, so the class is missing. "
                "Give some of them a weight above 0."
            )


def _side(label: Label, classes: Classes) -> int:
    side = find_class(label, classes)
    if side is None:
        raise InputError(
            f"The label {label!r} is not one of the rule's classes, {listing(classes)}. "
            "Recode the labels to match."
        )
    return side
