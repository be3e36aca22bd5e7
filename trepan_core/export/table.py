"""The rules as a table, one row a leaf."""

import pandas as pd

from trepan_core.tree import Tree
from trepan_core.tree.rules import rule_of


def to_rules(tree: Tree) -> pd.DataFrame:
    rows = [(str(rule_of(tree, leaf)), tree.classes[leaf.label], leaf.reach) for leaf in tree.leaves]
    return pd.DataFrame(
        rows, pd.Index([leaf.path for leaf in tree.leaves], name="path"), ["rule", "class", "reach"]
    )
