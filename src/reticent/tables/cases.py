"""From a table's columns to labels, scores and weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reticent.arrays import Floats, Mask
from reticent.errors import InputError, listing
from reticent.inputs.labels import Label, SplitLabels, class_key, find_class
from reticent.tables.numbers import MISSING_WORDS, check_styles, number_sql
from reticent.tables.table import Table, is_among

_MOST_SPELLINGS = 1000
_TOTAL = re.compile(r"\s*(grand )?(total[es]?|totaal|sum|summe|somme|gesamt)[\s:]*", re.IGNORECASE)


@dataclass(frozen=True)
class Cases:
    """The labelled rows of a file."""

    labels: SplitLabels
    score: Floats
    weight: Floats | None
    dropped: int


def read_scores(table: Table, score: str) -> tuple[Floats, Mask]:
    """The score in each row of the view, NaN where missing, and which rows are empty."""
    [values] = _load(table, None, [score])
    return values, _empty_rows(table, np.isnan(values))


def total_row(table: Table, scores: Floats) -> int | None:
    """The last scored row, if it calls itself a total and its score is the sum of the others."""
    scored = np.flatnonzero(np.isfinite(scores))
    if len(scored) < 3 or not np.isclose(scores[scored[:-1]].sum(), scores[scored[-1]], rtol=1e-3):
        return None
    [cells] = table.run(
        f"SELECT COLUMNS(*)::VARCHAR FROM source LIMIT 1 OFFSET {scored[-1]}"
    ).fetchall()
    return int(scored[-1]) if any(_TOTAL.fullmatch(cell or "") for cell in cells) else None


def read_cases(
    table: Table,
    label: str,
    score: str,
    weight: str | None,
    *,
    drop_missing: bool,
    classes: Sequence[Label] = (),
) -> Cases:
    """Read the labelled rows. `classes` are those to expect, if a rule names them."""
    if table.column(label) == table.column(score):
        raise InputError(f"The label and the score are both the column {label!r}. Name two.")
    values, *weights = _load(table, label, [score, *([weight] if weight else [])])
    labels, no_label = _read_labels(table, label, classes)
    no_score = np.isnan(values)
    kept = ~_empty_rows(table, no_label & no_score)
    cases = int(np.count_nonzero(kept))
    for name, missing in ((label, no_label), (score, no_score)):
        if not drop_missing and (lacking := missing & kept).any():
            raise InputError(
                f"{table.file}: {name!r} is missing in {np.count_nonzero(lacking):,} of {cases:,} "
                f"rows, first in {table.locate(int(lacking.argmax()))}. Fill them in, or leave "
                "them out with `drop_missing`."
            )
    kept &= ~(no_label | no_score)
    if not kept.any():
        raise InputError(f"{table.file} has no row with both a label and a score. Add cases.")
    if weights and (bad := kept & ~(np.isfinite(weights[0]) & (weights[0] >= 0))).any():
        index = int(bad.argmax())
        value = "missing" if np.isnan(weights[0][index]) else f"{weights[0][index]:g}"
        raise InputError(
            f"{table.file}: the weight {weight!r} is {value} in {table.locate(index)}. "
            "Give each case a finite weight of 0 or more."
        )
    rows = slice(None) if kept.all() else kept
    is_second = labels.is_second[rows]
    return Cases(
        SplitLabels(labels.found, is_second),
        values[rows],
        weights[0][rows] if weights else None,
        dropped=cases - len(is_second),
    )


def _load(table: Table, label: str | None, numbers: list[str]) -> list[Floats]:
    """Read the file once into the table ``cells``, and return its columns of numbers."""
    types = {name: kind for name, kind, *_ in table.run("DESCRIBE source").fetchall()}
    cells = [table.column(name) for name in numbers]
    columns = [f"{table.column(label)}::VARCHAR AS label"] if label else []
    columns += [number_sql(c, types[c] == "VARCHAR", table.decimal) for c in dict.fromkeys(cells)]
    table.run(f"CREATE OR REPLACE TABLE cells AS SELECT {', '.join(columns)} FROM source")
    loaded = []
    for name, cell in zip(numbers, cells, strict=True):
        query = f"SELECT coalesce({cell}_value, 'nan') AS value, {cell}_style AS style FROM cells"
        column = table.run(query).fetchnumpy()
        check_styles(table, name, np.asarray(column["style"]))
        loaded.append(np.asarray(column["value"]))
    return loaded


def _empty_rows(table: Table, candidates: Mask) -> Mask:
    """Which rows are empty. Finding out reads every column, so it waits for a candidate."""
    if not candidates.any():
        return candidates
    query = f"SELECT {table.is_empty_row} AS empty FROM source"
    return np.asarray(table.run(query).fetchnumpy()["empty"])


def _read_labels(table: Table, name: str, classes: Sequence[Label]) -> tuple[SplitLabels, Mask]:
    """The label of each row, and which rows have none."""
    spellings = _spellings(table, name, classes)
    if spellings.keys() <= {"-1", "0", "1"}:
        found: list[Label] = [int(key) for key in spellings]
    else:
        found = [texts[0].strip() for texts in spellings.values()]
    first, second = [*spellings.values(), [], []][:2]
    rows = table.run(
        f"""SELECT coalesce({is_among("label", first)}, false) AS is_first,
        coalesce({is_among("label", second)}, false) AS is_second FROM cells"""
    ).fetchnumpy()
    is_first, is_second = np.asarray(rows["is_first"]), np.asarray(rows["is_second"])
    return SplitLabels(found, is_second), ~(is_first | is_second)


def _spellings(table: Table, name: str, classes: Sequence[Label]) -> dict[str, list[str]]:
    """How each of the two classes is written, commonest first."""
    texts = table.run(
        f"""SELECT label, min(rowid) FROM cells WHERE label IS NOT NULL
        GROUP BY label ORDER BY count(*) DESC, label LIMIT {_MOST_SPELLINGS}"""
    ).fetchall()
    spellings: dict[str, list[str]] = {}
    for text, _ in texts:
        spellings.setdefault(class_key(text), []).append(text)
    spellings.pop("", None)
    # A word such as "None" is a class only if the rule says so, or the column has no two others.
    if classes or len(spellings.keys() - set(MISSING_WORDS)) >= 2:
        for word in MISSING_WORDS:
            if find_class(word, classes) is None:
                spellings.pop(word, None)
    if len(spellings) > 2 or len(texts) == _MOST_SPELLINGS:
        names = [written[0] for written in spellings.values()] or [texts[-1][0]]
        raise InputError(
            f"{table.file}: the column {name!r} holds more than two classes: {listing(names)}. "
            f"{names[-1]!r:.80} first occurs in {table.locate(dict(texts)[names[-1]])}. Correct "
            "the strays, or merge the classes into two."
        )
    return spellings
