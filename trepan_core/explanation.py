"""The whole job in one call."""

from collections.abc import Mapping
from typing import Any

from trepan_core.result import Explanation
from trepan_core.study import Study
from trepan_core.tables.roles import Role


def explain(
    rows: Any,
    model: Any = None,
    label: str | None = None,
    test: Any = None,
    roles: Mapping[str, Role] | None = None,
    hold_out_by: str | None = None,
    **options: Any,
) -> Explanation:
    """Grow a tree that imitates the model, and judge it on rows that it has not seen. See `Study`."""
    return Study(rows, model, label, test, roles, hold_out_by, **options).explain()
