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
        rule = {"order": tree.rule_numbers[leaf.path]} | rule if tree.is_list else rule
        rule |= (
            {"value": amount.value, "low": amount.low, "high": amount.high}
            if amount
            else {"class": dict(tree.target.display_classes).get(name := tree.prediction(leaf), name)}
        )
        rule["reach"] = leaf.reach
        if held_out:
            score, figure = held_out.by_node[tree.positions[leaf.path]], "miss" if amount else "fidelity"
            low, high = score.interval if score.count and score.interval[1] < inf else (nan, nan)
            rule |= {
                "held_out_rows": score.count,
                figure: score.value,
                f"{figure}_low": low,
                f"{figure}_high": high,
            }
        if held_out and held_out.outcomes:
            outcome = held_out.outcomes[tree.positions[leaf.path]]
            rule |= {"labelled_rows": outcome.count, "outcome": outcome.mean if outcome.count else nan}
        rules[leaf.path] = rule | ({"note": tree.target.note} if tree.target.note else {})
    return pd.DataFrame.from_dict(rules, orient="index").rename_axis("path")


def to_csv(rules: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return rules.map(_defused).to_csv(lineterminator="\r\n")


def _defused(cell: Any) -> Any:
    return _FORMULA_START.sub(r"\1'", cell) if isinstance(cell, str) else cell
