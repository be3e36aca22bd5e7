"""From each older format version to the next, on the plain JSON values."""

from collections.abc import Callable
from typing import Any


def _from_1(value: Any) -> Any:
    """Version 1 knew only trees of classes, so nothing said what shape or kind it was."""
    if isinstance(value, list):
        return [_from_1(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {name: _from_1(item) for name, item in value.items()}
    if fields.keys() >= {"classes", "class_weights"}:
        fields["target"] = {
            "kind": "classes",
            "names": fields.pop("classes"),
            "weights": fields.pop("class_weights"),
        }
    if "schema" in fields or "max_nodes" in fields:
        fields["shape"] = "tree"
    if "max_nodes" in fields:
        fields["pairs"] = False
    return fields | {"kind": "share"} if "hits" in fields else fields


MIGRATIONS: dict[int, Callable[[Any], Any]] = {1: _from_1}
"""By the version that each one reads."""
