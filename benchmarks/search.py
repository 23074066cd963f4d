"""Both thresholds with `fit_rule`, against one F1 cut with score-analysis."""

import tracemalloc
from functools import partial

import numpy as np
from scipy.special import expit
from score_analysis import Scores
from timing import header, race, row

import reticent as rt

SHAPES = {
    "piled near 0": lambda z: expit(2 * z - 7),
    "piled near both ends": lambda z: expit(8 * (z - 1)),
    "narrow range": lambda z: 0.5 + 1e-6 * z,
    "logits": lambda z: 2 * z - 3,
    "tied, 2 decimals": lambda z: np.round(expit(z - 3), 2),
    "tied, whole numbers": np.round,
}


def best_f1_cut(y, s):
    scores = Scores.from_labels(y, s)
    c = scores.cm(scores.pos)
    return scores.pos[np.argmax(2 * c.tp() / (2 * c.tp() + c.fp() + c.fn()))]


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    header(__doc__, "rows", "positives", "scores", "peer", "reticent", "ratio", "extra memory")
    rng = np.random.default_rng(0)
    for rows in (1_000_000, 10_000_000):
        for share in (0.01, 0.3):
            y = (rng.random(rows) < share).astype(int)
            z = rng.normal(size=rows) + 2 * y
            for name, shape in SHAPES.items():
                s = shape(z)
                fit = partial(rt.fit_rule, y, s)
                peer, ours = race(partial(best_f1_cut, y, s), fit, rounds=50_000_000 // rows)
                memory = peak_bytes(fit) / (y.nbytes + s.nbytes)
                times = (f"{1000 * seconds:.3g} ms" for seconds in (peer, ours))
                row(
                    f"{rows:,}",
                    f"{share:.0%}",
                    name,
                    *times,
                    f"{peer / ours:.1f}x",
                    f"{memory:.0%}",
                )
