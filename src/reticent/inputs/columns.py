"""Columns from any array or data frame library, as NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reticent.errors import InputError


def as_series(values: Any) -> Any:
    """A narwhals series for a pandas, Polars or Arrow column, and None for anything else."""
    if isinstance(values, np.ndarray | list | tuple | int | float):
        return None
    import narwhals  # slow to import, and the command line never needs it

    series = narwhals.from_native(values, allow_series=True, pass_through=True)
    return series if isinstance(series, narwhals.Series) else None


def as_column(values: Any, name: str) -> NDArray[Any]:
    """A one-dimensional array, with masked entries as None. Copies only where it must."""
    if np.ma.is_masked(values):
        values = np.where(values.mask, np.array(None), values.data)
    series = as_series(values)
    try:
        column = np.asarray(values if series is None else series.to_numpy())
    except ValueError as error:
        raise InputError(f"{name} must hold one value per row: {error}") from None
    if column.ndim == 2 and column.shape[1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        advice = " Pass one column; of probabilities, the positive class's." * (column.ndim == 2)
        raise InputError(f"{name} must hold one value per row; got shape {column.shape}.{advice}")
    return column


def is_missing(value: object) -> bool:
    """Whether one value is None, NaN or pandas' NA."""
    same = value == value
    return value is None or not isinstance(same, bool | np.bool_) or not same


def as_numbers(values: Any, name: str) -> NDArray[Any]:
    """A column of real numbers, with NaN for missing ones. Keeps a narrow type such as float32."""
    column = as_column(values, name)
    if column.dtype.kind in "biuf":
        return column
    numbers = np.empty(len(column))
    for row, value in enumerate(column.tolist()):
        if is_missing(value):
            numbers[row] = np.nan
        elif hasattr(value, "__float__") and not isinstance(value, str):
            numbers[row] = value
        else:
            raise InputError(
                f"{name} must hold real numbers, but position {row} holds {value!r}. "
                "Convert the column to numbers first."
            )
    return numbers
