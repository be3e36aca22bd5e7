"""The rules as a table, one row a leaf."""

import re
from math import inf, nan
from typing import TYPE_CHECKING, Any

import pandas as pd

from trepan_core.tree import Tree

if TYPE_CHECKING:
    from trepan_core.evaluation import Scorecard

# Where the list separator is a semicolon, a spreadsheet may start a new cell in the middle of ours.
_FORMULA_START = re.compile(r"(^\s*|[;\t\r\n])(?=[=+\-@])")


def to_rules(tree: Tree, held_out: "Scorecard | None" = None) -> pd.DataFrame:
    rules = {}
    for leaf in tree.leaves:
        amount, rule = leaf.amount, dict[str, Any](rule=str(tree.rule(leaf)))
        rule |= (
            {"value": amount.value, "low": amount.low, "high": amount.high}
            if amount
            else {"class": tree.prediction(leaf)}
        )
        rule["reach"] = leaf.reach
        if held_out:
            score, name = held_out.by_node[tree.positions[leaf.path]], "miss" if amount else "fidelity"
            low, high = score.interval if score.count and score.interval[1] < inf else (nan, nan)
            rule |= {
                "held_out_rows": score.count,
                name: score.value,
                f"{name}_low": low,
                f"{name}_high": high,
            }
        rules[leaf.path] = rule | ({"note": tree.target.note} if tree.target.note else {})
    return pd.DataFrame.from_dict(rules, orient="index").rename_axis("path")


def to_csv(rules: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return rules.map(_defused).to_csv(lineterminator="\r\n")


def _defused(cell: Any) -> Any:
    return _FORMULA_START.sub(r"\1'", cell) if isinstance(cell, str) else cell
