"""What each field of a rule file may hold."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from reticent.errors import InputError
from reticent.inputs.labels import Label
from reticent.rules.limits.limits import RATES

_Threshold = Annotated[float, BeforeValidator(lambda v: float(v) if v in ("inf", "-inf") else v)]
_Share = Annotated[float, Field(ge=0, le=1)]
_LimitName = Annotated[str, Field(pattern=f"^({'|'.join(RATES)}|confidence)$")]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Columns(_Strict):
    label: str
    score: str


class _Posteriors(_Strict):
    clear: _Share
    cut: _Share
    flag: _Share


class _Rule(_Strict):
    low: _Threshold
    cut: _Threshold
    high: _Threshold
    classes: Annotated[list[Label], Field(min_length=2, max_length=2)] | None
    greater_is_positive: bool
    limits: dict[_LimitName, _Share | None] | None
    posteriors: _Posteriors | None
    columns: _Columns | None


def check_fields(fields: dict[str, Any], path: str) -> dict[str, Any]:
    """Check a rule file's fields."""
    try:
        return _Rule.model_validate(fields).model_dump()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path} is damaged at {first['loc'][0]!r}: {first['msg'].lower()}. "
            "Correct that field, or fit the rule again."
        ) from None
