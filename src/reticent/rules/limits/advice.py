"""What to tell a user whose limits cannot be kept, or only by a rule that decides nothing."""

import math
from bisect import bisect_left
from dataclasses import replace
from functools import cache

import numpy as np

from reticent.arrays import Floats, Mask
from reticent.errors import LimitError
from reticent.metrics.binomial import fewest_trials
from reticent.rules.counting.cells import Cells, Source
from reticent.rules.counting.curve import Boxes
from reticent.rules.limits.checks import AllLimits, Check, counts_rows_alike, trials_of
from reticent.rules.limits.limits import Limits, largest_share
from reticent.rules.search import search


def _clears(cells: Cells, boxes: Boxes) -> Mask:
    return boxes.low_end > 0


def _flags(cells: Cells, boxes: Boxes) -> Mask:
    return boxes.high < cells.last


def _decides(cells: Cells, boxes: Boxes) -> Mask:
    return _clears(cells, boxes) | _flags(cells, boxes)


def _passes_on(cells: Cells, boxes: Boxes) -> Mask:
    return boxes.low < cells.last


# Each of these limits is trivially kept by never making the decision that it is about.
_USES: dict[str, tuple[Check, str]] = {
    "max_workload": (_passes_on, "reviews or flags"),
    "max_miss": (_clears, "clears"),
    "max_false_alarm": (_flags, "flags"),
    "min_precision": (_flags, "flags"),
    "max_error": (_decides, "decides"),
}
_TRIALS = {"max_miss": "positives", "max_false_alarm": "negatives"}


def require_enough_rows(source: Source, limits: Limits) -> None:
    """Refuse a guarantee that these rows could not give even if the score were perfect."""
    if limits.risk is None or not limits.given:
        return
    if source.weights.vary:
        raise LimitError(
            "A guarantee counts rows, so it needs weights that are constant within each class, "
            "and these vary. Use `confidence=None` to keep the limits on the weighted rows given."
        )
    for name, needed in short_of_rows(source, limits).items():
        trials, unit = trials_of(name, source.weights), _TRIALS.get(name, "rows")
        useful = _tightest_useful(source, limits, name)
        cause = (
            f"takes at least {needed:,} {unit}, and there are {trials:,}. Add {unit}"
            if math.isfinite(needed)
            else f"is more than any number of {unit} can show. Allow for some errors"
        )
        loosen = "" if useful is None else f", or loosen it to {_setting(name, useful)}"
        raise LimitError(
            f"To guarantee {_setting(name, limits.given[name])}{_terms(limits)} {cause}{loosen}, "
            "or use `confidence=None` to keep it on these rows only."
        )


def short_of_rows(source: Source, limits: Limits) -> dict[str, float]:
    """The guarantees for which there are too few rows, and how many each takes."""
    if limits.risk is None:
        return {}
    needed = {
        name: fewest_trials(largest_share(name, value), limits.risk)
        for name, value in limits.given.items()
        # A rule with no band keeps `max_review` for certain.
        if name != "max_review" and counts_rows_alike(name, source.weights)
    }
    return {name: rows for name, rows in needed.items() if trials_of(name, source.weights) < rows}


def conflict(source: Source, limits: Limits, review: bool) -> LimitError:
    """The error for limits that no rule keeps together."""
    ways = [
        f"use {_setting(name, value)}" + " (the smallest queue that works)" * (name == "max_review")
        for name in limits.given
        if (value := _tightest(source, limits, name, review, _USES.get(name, (None,))[0]))
        is not None
    ]
    if not review and _any_rule(source, limits, review=True):
        ways.append("allow review, by leaving out `review=False`")
    on_these_rows = replace(limits, confidence=None)
    if limits.confidence is not None and _any_rule(source, on_these_rows, review):
        ways.append("use `confidence=None`, which keeps the limits on these rows only")
    settings = " and ".join(_setting(name, value) for name, value in limits.given.items())
    advice = "; or ".join(ways) or "loosen two or more of them"
    return LimitError(f"No rule keeps {settings}{_terms(limits)}. To get one, {advice}.")


def idle_limits(source: Source, limits: Limits, ranks: Floats) -> list[str]:
    """A note for each limit that these ranks keep only by never making its kind of decision.

    Precision and the error rate are then undefined, which is an error if nothing else is decided.
    """
    notes = {}
    for name in filter(_USES.__contains__, limits.given):
        use, verb = _USES[name]
        low, _, high = source.cells.edges_at(ranks)[:, None]
        if use(source.cells, Boxes.points(low, high)).all():
            continue
        value = _tightest_useful(source, limits, name)
        if value == limits.given[name]:
            continue  # this limit is not the cause
        advice = (
            "No looser limit would help: the score needs to be better."
            if value is None
            else f"The tightest limit that {verb} anyone is {_setting(name, value)}."
        )
        notes[name] = (
            f"To keep {_setting(name, limits.given[name])}{_terms(limits)}, the rule {verb} "
            f"nobody. {advice}"
        )
    treats_all_alike = {ranks[0], ranks[-1]} <= {0, source.cells.ranks[-1]}
    if treats_all_alike and notes.keys() & {"min_precision", "max_error"}:
        raise LimitError(" ".join(["Every case would get the same decision.", *notes.values()]))
    return list(notes.values())


def _tightest_useful(source: Source, limits: Limits, name: str) -> float | None:
    """Where one limit, with its present part of the risk, first allows its kind of decision."""
    others = {other: largest_share(other, 1) for other in limits.given if other != name}
    return _tightest(source, replace(limits, **others), name, True, _USES[name][0])


def _tightest(
    source: Source, limits: Limits, name: str, review: bool, use: Check | None = None
) -> float | None:
    """The tightest value of one limit, no tighter than it is, at which some rule keeps them all."""
    current = largest_share(name, limits.given[name])
    values = [
        limits.given[name],
        *(largest_share(name, s) for s in _round_shares()[:-1] if s > current),
    ]

    def works(value: float) -> bool:
        return _any_rule(source, replace(limits, **{name: value}), review, use)

    return values[bisect_left(values, True, key=works)] if works(values[-1]) else None


@cache
def _round_shares() -> list[float]:
    """Advice is rounded outwards to one of these, so that it works when typed as shown."""
    return sorted({digits / 10**places for places in range(3, 9) for digits in range(100, 1001)})


def _any_rule(source: Source, limits: Limits, review: bool, use: Check | None = None) -> bool:
    check = AllLimits(limits, source)

    def step(cells: Cells) -> tuple[bool, Mask]:
        def allowed(boxes: Boxes) -> Mask:
            return check(cells, boxes) & (use(cells, boxes) if use else True)

        found = search(lambda boxes: [], cells.divisible, pairs=review, allowed=allowed)
        return found.exists, found.undecided & np.logical_not(found.exists)

    return source.settle(step)


def _setting(name: str, value: float) -> str:
    return f"`{name}={value:.8g}`"


def _terms(limits: Limits) -> str:
    if limits.confidence is None:
        return " on these rows"
    shared = f", shared among {len(limits.given)} limits" if len(limits.given) > 1 else ""
    return f" on new data ({100 * limits.confidence:g}% confidence{shared})"
