"""The rule file: versioned, strict JSON."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reticent.errors import InputError
from reticent.files import replacing
from reticent.rules.costs import Posteriors
from reticent.rules.limits.limits import Limits

FORMAT = "reticent-rule"
VERSION = 1
_LARGEST_FILE = 1 << 20


class Columns(NamedTuple):
    """The names of the columns that a rule was fitted on."""

    label: str
    score: str


def rule_fields(rule: Mapping[str, Any]) -> dict[str, Any]:
    """A rule's attributes as the JSON values of its file."""
    fields: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    for name, value in rule.items():
        if isinstance(value, float) and math.isinf(value):
            fields[name] = str(value)  # JSON has no infinity
        elif isinstance(value, Limits):
            fields[name] = {**value.given, "confidence": value.confidence}
        elif isinstance(value, Columns | Posteriors):
            fields[name] = value._asdict()
        else:
            fields[name] = list(value) if isinstance(value, tuple) else value
    return fields


def write_rule(fields: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    with replacing(path) as draft:
        text = json.dumps(fields, indent=2, ensure_ascii=False, allow_nan=False)
        draft.write_text(text + "\n", encoding="utf-8")


def read_rule(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments for `Rule` that a file holds."""
    from reticent.rules.rule_schema import check_fields  # pydantic is slow to import

    with Path(path).open("rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    advice = "Give the file that `reticent fit -o` or `Rule.save` wrote."
    if len(content) > _LARGEST_FILE:
        raise InputError(f"{path} is over 1 MB, so it is not a rule file. {advice}")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). {advice}") from None
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise InputError(f"{path} is not a rule file. {advice}")
    version = fields.pop("version", None)
    if version != VERSION:
        raise InputError(
            f"{path} has format version {version!r}, and this reticent reads version {VERSION}. "
            "Upgrade reticent."
        )
    fields = check_fields(fields, str(path))
    for name, kind in (("limits", Limits), ("posteriors", Posteriors), ("columns", Columns)):
        fields[name] = None if fields[name] is None else kind(**fields[name])
    return fields
