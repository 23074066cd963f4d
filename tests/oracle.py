"""Independent answers: every rule tried one by one, in plain Python."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
from hypothesis import strategies as st

# Labels, scores and how often each occurs, with known optima and implied costs.
TIED = (
    [0] * 10 + [1] * 10,
    [*range(1, 11)] * 2,
    [*[30, 22, 14, 9, 7, 3, 3, 1, 1, 0], *[0, 1, 0, 1, 2, 3, 2, 3, 4, 2]],
)


def table_of(y, s, w, low, high):
    table = [[0, 0, 0], [0, 0, 0]]
    for label, score, weight in zip(y, s, w, strict=True):
        table[label][0 if score < low else 1 if score >= high else 2] += weight
    return table


def every_table(y, s, w, *, review=True):
    """The table of every rule, lowest thresholds first."""
    edges = [*sorted({score for score, weight in zip(s, w, strict=True) if weight}), math.inf]
    pairs = combinations_with_replacement(edges, 2) if review else zip(edges, edges, strict=True)
    return [table_of(y, s, w, low, high) for low, high in pairs]


def _information(table, columns):
    rows = [sum(row) for row in table]
    n = sum(rows)
    terms = (
        row[j] * math.log(row[j] * n / (total * (table[0][j] + table[1][j])))
        for row, total in zip(table, rows, strict=True)
        for j in columns
        if row[j]
    )
    return sum(terms) / sum(total * math.log(n / total) for total in rows)


def value(objective, table):
    (tn, fp, r0), (fn, tp, r1) = table
    if not isinstance(objective, str):
        of_negative, of_positive = objective.review or (0, 0)
        return -(
            objective.miss * fn + objective.false_alarm * fp + of_negative * r0 + of_positive * r1
        )
    tn, tp = tn + r0, tp + r1
    recall, specificity = tp / (tp + fn), tn / (tn + fp)
    return {
        "information": _information(table, (0, 1)),
        "full_information": _information(table, (0, 1, 2)),
        "accuracy": (tn + tp) / (tn + tp + fn + fp),
        "balanced_accuracy": (recall + specificity) / 2,
        "f1": 2 * tp / (2 * tp + fn + fp),
        "gmean": math.sqrt(recall * specificity),
        "recall": recall,
        "specificity": specificity,
        "automation": -(r0 + r1),
    }[objective]


def is_oriented(objective, table):
    (tn, fp, r0), (fn, tp, r1) = table
    if objective not in ("information", "full_information"):
        return True
    middle = (r0, r1) if objective == "full_information" else (tn + fp + r0, fn + tp + r1)
    shares = [Fraction(p) / Fraction(n + p) for n, p in ((tn, fn), middle, (fp, tp)) if n + p]
    return shares == sorted(shares)


def reviewed(table):
    return table[0][2] + table[1][2]


def keeps(limits, table):
    (tn, fp, r0), (fn, tp, r1) = table
    n = tn + fp + r0 + fn + tp + r1
    shares = {
        "max_review": (r0 + r1, n),
        "max_workload": (r0 + r1 + fp + tp, n),
        "max_miss": (fn, fn + tp + r1),
        "max_false_alarm": (fp, tn + fp + r0),
        "max_error": (fn + fp, n - r0 - r1),
        "min_precision": (fp, fp + tp),
    }
    for name, limit in limits.items():
        part, whole = shares[name]
        if part > (1 - limit if name == "min_precision" else limit) * whole + 1e-9:
            return False
    return True


@st.composite
def small_cases(draw, most=14):
    """Labels, scores and whole weights, with ties and zeros, and both classes present."""
    row = st.tuples(st.integers(0, 1), st.integers(0, 9), st.sampled_from([1, 1, 1, 0, 2, 7]))
    rows = [(0, draw(st.integers(0, 9)), 1), (1, draw(st.integers(0, 9)), 1)]
    y, s, w = map(list, zip(*rows, *draw(st.lists(row, max_size=most)), strict=True))
    return y, s, draw(st.sampled_from([w, [1] * len(y), [1 + 2 * label for label in y]]))


def normal_sample(seed, rows, share, distance=2.0):
    """Negatives from N(0, 1) and positives from N(distance, 1)."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < share).astype(int)
    return y, rng.normal(size=rows) + distance * y
