"""How a rule did: its confusion table and the rates that follow from it."""

import math
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from reticent.inputs.labels import Classes
from reticent.metrics.mutual_information import full_information, information

_FIGURES = (
    "information",
    "full_information",
    "review_rate",
    "workload",
    "miss_rate",
    "false_alarm_rate",
    "precision",
    "error_rate",
)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A confusion table and its figures. A rate with nothing to divide by is NaN.

    Attributes
    ----------
    confusion : array of shape (2, 3)
        Rows: truly negative, truly positive. Columns: decided negative, decided positive, review.
    classes : tuple
        The negative class, then the positive one.
    """

    confusion: NDArray[Any]
    classes: Classes

    def __post_init__(self) -> None:
        self.confusion.setflags(write=False)

    @property
    def information(self) -> float:
        """See `metrics.information`."""
        return information(self.confusion)

    @property
    def full_information(self) -> float:
        """See `metrics.full_information`."""
        return full_information(self.confusion)

    @property
    def review_rate(self) -> float:
        """Reviewed / all."""
        return _ratio(self.confusion[:, 2].sum(), self.confusion.sum())

    @property
    def workload(self) -> float:
        """(Reviewed + decided positive) / all."""
        return _ratio(self.confusion[:, 1:].sum(), self.confusion.sum())

    @property
    def miss_rate(self) -> float:
        """Positives decided negative / all positives."""
        return _ratio(self.confusion[1, 0], self.confusion[1].sum())

    @property
    def false_alarm_rate(self) -> float:
        """Negatives decided positive / all negatives."""
        return _ratio(self.confusion[0, 1], self.confusion[0].sum())

    @property
    def precision(self) -> float:
        """True positives / all decided positive."""
        return _ratio(self.confusion[1, 1], self.confusion[:, 1].sum())

    @property
    def error_rate(self) -> float:
        """Decided wrongly / all decided."""
        return _ratio(self.confusion[0, 1] + self.confusion[1, 0], self.confusion[:, :2].sum())

    def to_dict(self) -> dict[str, Any]:
        """The table and its figures as JSON values, with None for NaN."""
        figures = {name: getattr(self, name) for name in _FIGURES}
        defined = {name: None if math.isnan(value) else value for name, value in figures.items()}
        return {"confusion": self.confusion.tolist(), **defined}

    def __repr__(self) -> str:
        names = ("information", "review_rate", "miss_rate", "false_alarm_rate", "precision")
        figures = ", ".join(f"{name}={getattr(self, name):.3g}" for name in names)
        return f"Evaluation({figures}, positive={self.classes[1]!r})"


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
