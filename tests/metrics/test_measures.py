import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from oracle import small_cases
from sklearn.metrics import mutual_info_score, roc_auc_score

import reticent as rt


@pytest.mark.parametrize(
    ("table", "information", "full"),
    [
        ([[850, 20, 80], [5, 30, 15]], 0.428841340288, 0.467145838293),
        ([[50, 900], [40, 10]], 0.4112291451432, 0.4112291451432),
        ([[0, 0, 95], [0, 0, 5]], 0, 0),
        ([[90, 0, 0], [0, 9, 1]], 0.929169311177, 1),
        ([[70, 3, 1, 6], [2, 10, 0, 3], [0, 1, 3, 1]], 0.4772229539404, 0.4942983079709),
    ],
)
def test_information_of_known_tables(table, information, full):
    assert rt.metrics.information(table) == pytest.approx(information, abs=1e-11)
    assert rt.metrics.full_information(table) == pytest.approx(full, abs=1e-11)


def test_full_information_matches_scikit_learn():
    table = np.random.default_rng(0).integers(0, 50, (4, 5))
    entropy = mutual_info_score(None, None, contingency=np.diag(table.sum(axis=1)))
    expected = mutual_info_score(None, None, contingency=table) / entropy
    assert rt.metrics.full_information(table) == pytest.approx(expected)


def test_information_is_undefined_with_one_class():
    assert np.isnan(rt.metrics.information([[5, 1, 0], [0, 0, 0]]))


@pytest.mark.parametrize("table", [[1, 2], [[1, 2, 3, 4]] * 2, [[1, -1], [1, 1]]])
def test_other_arrays_are_not_tables(table):
    with pytest.raises(rt.InputError, match="confusion table"):
        rt.metrics.information(table)


@given(small_cases())
def test_auc_matches_scikit_learn(case):
    y, s, w = case
    assert rt.metrics.auc(y, s, sample_weight=w) == pytest.approx(
        roc_auc_score(y, s, sample_weight=w)
    )


def test_auc_gives_the_published_values(data, manifest):
    checked = 0
    for name, entry in manifest.items():
        figures = [figure for figure in entry["published"] if figure["figure"] == "AUC"]
        if "auc" in entry.get("measured", {}):
            figures.append({"score": "score", "value": entry["measured"]["auc"]})
        for figure in figures if name.startswith("scores/") else []:
            rows = pd.read_csv(data / name)
            positive = figure.get("event", entry["positive"])
            area = rt.metrics.auc(rows[entry["label"]], rows[figure["score"]], pos_label=positive)
            digits = min(len(str(figure["value"])) - 2, 12)
            assert area == pytest.approx(figure["value"], abs=0.6 * 10**-digits), name
            checked += 1
    assert checked == 15
