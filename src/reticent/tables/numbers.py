"""Cells to numbers, however they are written, and never by a guess."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reticent.errors import InputError
from reticent.tables.names import position
from reticent.tables.table import Table, literal

MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")


class _Style(IntEnum):
    """What a cell says about the decimal mark."""

    NOTHING = 0
    POINT = 1
    COMMA = 2
    POINT_OR_THOUSANDS = 3
    COMMA_OR_THOUSANDS = 4
    NOT_A_NUMBER = 5


def number_sql(cell: str, is_text: bool, decimal: str | None) -> tuple[str, str]:
    """SQL for a cell's value, NaN if it is missing, and for the style it is written in."""
    if not is_text:
        value = f"try_cast({cell} AS DOUBLE)"
        wrong = f"{value} IS NULL AND {cell} IS NOT NULL"
        return f"coalesce({value}, 'nan')", f"({wrong})::UTINYINT * {_Style.NOT_A_NUMBER}"

    bare = f"trim(replace({cell}, '\N{MINUS SIGN}', '-'), ' \t\N{NO-BREAK SPACE}')"
    pointed = f"replace({bare}, ',', '.')"
    if decimal:
        other = "," if decimal == "." else "."
        grouped = rf"[+-]?\d{{1,3}}(\{other}\d{{3}})+(\{decimal}\d*)?%?"
        pointed = f"""replace(CASE WHEN NOT contains({cell}, '{other}') THEN {bare}
            WHEN regexp_full_match({bare}, '{grouped}') THEN replace({bare}, '{other}', '') END,
            ',', '.')"""
    # The exponent keeps 12.3% the very float that 0.123 is.
    value = f"""coalesce({"" if decimal else f"try_cast({cell} AS DOUBLE),"}
        try_cast({pointed} AS DOUBLE),
        try_cast(regexp_replace({pointed}, '[ \N{NO-BREAK SPACE}]?%$', 'e-2') AS DOUBLE))"""
    missing = f"coalesce(lower({bare}), '') IN ({', '.join(map(literal, MISSING_WORDS))})"

    def marked(mark: str, sure: _Style, unsure: _Style) -> str:
        thousands = rf"regexp_full_match({cell}, '\s*[+-]?[1-9]\d?\d?\{mark}\d\d\d\s*')"
        return f"""WHEN contains({cell}, '{mark}') THEN
            CASE WHEN strlen({cell}) > 10 OR starts_with({cell}, '0') THEN {sure}
            WHEN {thousands} THEN {unsure} ELSE {sure} END"""

    style = f"""CASE WHEN {cell}_value IS NULL THEN
        CASE WHEN {missing} THEN {_Style.NOTHING} ELSE {_Style.NOT_A_NUMBER} END
        {marked(".", _Style.POINT, _Style.POINT_OR_THOUSANDS)}
        {marked(",", _Style.COMMA, _Style.COMMA_OR_THOUSANDS)}
        ELSE {_Style.NOTHING} END::UTINYINT"""
    return value, style


def check_styles(table: Table, name: str, styles: NDArray[Any]) -> None:
    """Refuse a column that holds something else than numbers, or that reads in two ways."""
    present = {style for style in _Style if np.any(styles == style.value)}

    def example(*among: _Style) -> str:
        index = int(np.isin(styles, among).argmax())
        query = f"SELECT {table.column(name)}::VARCHAR FROM source LIMIT 1 OFFSET {index}"
        return f"{table.run(query).fetchall()[0][0]!r:.80} in {table.locate(index)}"

    column = f"{table.file}: the column {name!r}"
    if _Style.NOT_A_NUMBER in present:
        others = np.count_nonzero(styles == _Style.NOT_A_NUMBER) - 1
        raise InputError(
            f"{column} holds {example(_Style.NOT_A_NUMBER)}, which is not a number"
            f"{f' (nor are {others:,} more cells)' if others else ''}. Correct it or leave it "
            "empty. For numbers with thousands separators, name the decimal mark with `decimal`."
        )
    if table.decimal:
        return
    points, commas = (
        (_Style.POINT, _Style.POINT_OR_THOUSANDS),
        (_Style.COMMA, _Style.COMMA_OR_THOUSANDS),
    )
    if present & set(points) and present & set(commas):
        raise InputError(
            f"{column} holds both {example(*points)} and {example(*commas)}. Use one decimal "
            "mark, or name it with `decimal` if the other separates thousands."
        )
    in_doubt = position(name, table.header, table.file) in table.points_in_doubt
    for sure, unsure in (commas, points) if in_doubt else (commas,):
        if unsure in present and sure not in present:
            raise InputError(
                f"{column} holds {example(unsure)}, where the mark may separate decimals or "
                "thousands. Name the decimal mark with `decimal`."
            )
