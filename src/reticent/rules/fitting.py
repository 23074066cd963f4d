"""`fit_rule`: from labels and scores to a rule."""

import inspect
import warnings
from typing import Any, Literal

from numpy.typing import ArrayLike

from reticent.errors import RuleWarning
from reticent.inputs.rows import check_rows
from reticent.rules.costs import Costs
from reticent.rules.goal import Goal
from reticent.rules.limits.limits import Limits
from reticent.rules.problem import Problem
from reticent.rules.rule import Rule


def fit_rule(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    objective: str | Costs = "information",
    review: bool = True,
    method: Literal["stable", "exact"] = "stable",
    max_review: float | None = None,
    max_workload: float | None = None,
    max_miss: float | None = None,
    max_false_alarm: float | None = None,
    max_error: float | None = None,
    min_precision: float | None = None,
    confidence: float | None = 0.95,
    pos_label: object = None,
    greater_is_positive: bool = True,
    sample_weight: ArrayLike | None = None,
    base_rate: float | None = None,
) -> Rule:
    """Find the thresholds that split cases into negative, review and positive.

    Parameters
    ----------
    y_true : array of shape (n,)
        The true class of each case. There must be two classes.
    y_score : array of shape (n,)
        Any real numbers, from a model that was not trained on these rows.
    objective : str or Costs
        ``"information"`` and ``"full_information"`` choose the size of the queue themselves, and
        so do `Costs` with a price for review. ``"automation"`` is the smallest queue that keeps
        the limits. ``"accuracy"``, ``"balanced_accuracy"``, ``"f1"``, ``"gmean"``, ``"recall"``
        and ``"specificity"`` use one threshold, unless the limits need a band or `max_review`
        gives them a queue; a reviewed case then counts as decided rightly.
    review : bool
        False gives one threshold.
    method : {"stable", "exact"}
        ``"exact"`` is the optimum on the rows given. ``"stable"`` smooths the ROC curve first,
        which does better on new data; from 800 cases of each class they are the same.
    max_review, max_workload : float, optional
        The largest share of all cases to review, and to review or flag.
    max_miss, max_false_alarm : float, optional
        The largest share of positives to clear, and of negatives to flag.
    max_error, min_precision : float, optional
        The largest share of decided cases that are wrong, and the least share of flagged cases
        that are positive.
    confidence : float or None
        The probability that all limits hold on new data. None keeps them on the rows given.
    pos_label : optional
        The positive class. By default 1 or True where the labels are 0/1, -1/1 or boolean, and
        otherwise the rarer class.
    greater_is_positive : bool
        False if low scores point to the positive class.
    sample_weight : array of shape (n,), optional
        How much each row counts. A guarantee needs weights that are constant within each class.
    base_rate : float, optional
        The live share of positives, if these rows have another.

    Raises
    ------
    InputError
        If labels or scores are missing, a class is absent, or the score clearly ranks backwards.
    LimitError
        If no rule keeps the limits.

    Examples
    --------
    >>> labels = ["ok", "ok", "ok", "ok", "fraud", "ok", "fraud", "fraud"]
    >>> fit_rule(labels, [1, 2, 3, 4, 5, 6, 7, 8], method="exact")
    Rule(low=4.5, cut=4.5, high=6.5, classes=('ok', 'fraud'))
    """
    problem, goal = prepare(**locals())
    rule, notes, _ = problem.fit(goal)
    for note in notes:
        warnings.warn(note, RuleWarning, stacklevel=2)
    return rule


_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(fit_rule).parameters.items()
    if parameter.kind is parameter.KEYWORD_ONLY
}


def prepare(y_true: Any, y_score: Any, **given: Any) -> tuple[Problem, Goal]:
    """Check the arguments of `fit_rule`, and count the rows."""
    for name in given.keys() - _DEFAULTS.keys():
        raise TypeError(f"{name!r} is not an option of fit_rule, which has {', '.join(_DEFAULTS)}.")
    options = _DEFAULTS | given
    limits = Limits(**{name: options.pop(name) for name in Limits.__dataclass_fields__})
    goal = Goal(options.pop("objective"), options.pop("review"), options.pop("method"), limits)
    return Problem(check_rows(y_true, y_score, **options)), goal
