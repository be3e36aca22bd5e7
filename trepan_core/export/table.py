"""The rules as a table, one row a leaf."""

import re
from math import nan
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
        rule = {"rule": str(tree.rule(leaf)), "class": tree.prediction(leaf), "reach": leaf.reach}
        if held_out:
            share = held_out.by_node[tree.positions[leaf.path]]
            low, high = share.interval if share.count else (nan, nan)
            rule |= {
                "held_out_rows": share.count,
                "fidelity": share.value,
                "fidelity_low": low,
                "fidelity_high": high,
            }
        rules[leaf.path] = rule
    return pd.DataFrame.from_dict(rules, orient="index").rename_axis("path")


def to_csv(rules: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return rules.map(_defused).to_csv(lineterminator="\r\n")


def _defused(cell: Any) -> Any:
    return _FORMULA_START.sub(r"\1'", cell) if isinstance(cell, str) else cell
