"""What each field of a rule file may hold."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from reticent.errors import InputError
from reticent.inputs.labels import Label

_Threshold = Annotated[float, BeforeValidator(lambda v: float(v) if v in ("inf", "-inf") else v)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Columns(_Strict):
    label: str
    score: str


class _Rule(_Strict):
    low: _Threshold
    cut: _Threshold
    high: _Threshold
    classes: Annotated[list[Label], Field(min_length=2, max_length=2)] | None
    greater_is_positive: bool
    columns: _Columns | None


def check_fields(fields: dict[str, Any], path: str) -> dict[str, Any]:
    """Check a rule file's fields, and return them as arguments for `Rule`."""
    try:
        rule = _Rule.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path} is damaged at {first['loc'][0]!r}: {first['msg'].lower()}. "
            "Correct that field, or fit the rule again."
        ) from None
    # Each nested object becomes the tuple of its values, in the order declared above.
    return {
        name: tuple(value.values()) if isinstance(value, dict) else value
        for name, value in rule.model_dump().items()
    }
