"""The limits that a user sets."""

from dataclasses import dataclass

from reticent.errors import check_share

RATES = {
    "max_review": "review_rate",
    "max_workload": "workload",
    "max_miss": "miss_rate",
    "max_false_alarm": "false_alarm_rate",
    "max_error": "error_rate",
    "min_precision": "precision",
}
"""Each limit, and the figure of an `Evaluation` that it bounds."""


@dataclass(frozen=True, repr=False)
class Limits:
    """Bounds on a rule's rates. They hold together on new data with probability `confidence`,
    or on the rows given if that is None.
    """

    max_review: float | None = None
    max_workload: float | None = None
    max_miss: float | None = None
    max_false_alarm: float | None = None
    max_error: float | None = None
    min_precision: float | None = None
    confidence: float | None = 0.95

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None:
                vars(self)[name] = check_share(name, value, ends=name != "confidence")

    @property
    def given(self) -> dict[str, float]:
        """The limits that are set, by name."""
        return {name: value for name in RATES if (value := getattr(self, name)) is not None}

    @property
    def risk(self) -> float | None:
        """The chance that one limit may fail: an equal part of what `confidence` leaves."""
        return None if self.confidence is None else (1 - self.confidence) / max(len(self.given), 1)

    def __repr__(self) -> str:
        given = "".join(f"{name}={value:g}, " for name, value in self.given.items())
        return f"Limits({given}confidence={self.confidence})"


def largest_share(name: str, value: float) -> float:
    """A limit as the largest share of bad cases that it allows. It is its own inverse."""
    return 1 - value if name == "min_precision" else value
