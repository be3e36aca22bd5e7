"""Trees for the tests: one small enough to check by hand, and random ones of any size."""

import random
from dataclasses import replace
from math import inf, nextafter

import pandas as pd
from hypothesis import strategies as st

from trepan_core.growth.steps import Action, Step
from trepan_core.tables.schema import Column, Schema
from trepan_core.targets import Classes
from trepan_core.tree import Condition, Node, Op, Stop, Test, Tree

AWKWARD = (
    *("R&D <b>", 'a"b\\', "it's", "$x$ *y*", "=1+1", "年齢", "two\nlines", "&lt;\\N{0}%s"),
    *("</script><!--", "<img src=x onerror=alert(1)>", "'); DROP TABLE t; --"),
)

PATIENTS = Schema((
    Column("age", "number", low=20, high=90, decimals=0),
    Column("cholesterol", "number", has_missing=True, low=120, high=400, decimals=1),
    Column("smoker", "number", low=0, high=1, decimals=0),
    Column("sex", "category", categories=("female", "male")),
    Column("pain", "category", has_missing=True, categories=("dull", "sharp", "burning", "none")),
))  # fmt: skip

AWKWARD_SCHEMA = Schema((
    *(Column(name, "number", index % 2 == 0, low=-5, high=5) for index, name in enumerate(AWKWARD[::2])),
    *(Column(name, "category", index % 2 == 0, AWKWARD) for index, name in enumerate(AWKWARD[1::2])),
    Column("code", "category", True, (1, 2, 30)),
    Column("insured", "category", False, (False, True)),
    Column("huge", "number", low=-1e18, high=1e18),
    Column("tiny", "number", True, low=0, high=1e-9),
))  # fmt: skip


def node(path, label, reach, test=None):
    shares = (0.9, 0.1) if label == 0 else (0.2, 0.8)
    counts = tuple(round(100 * share) for share in shares)
    return Node(path, label, reach, shares, counts, 40, test=test, stop=None if test else Stop.NO_GAIN)


def single(column, op, threshold=0.0, **rest):
    return Test(1, (Condition(column, op, threshold, **rest),))


SIGNS = Test(2, (
    Condition("cholesterol", Op.ABOVE, 240.5, if_missing=True),
    Condition("smoker", Op.ABOVE, 0.5),
    Condition("sex", Op.NOT_ONE_OF, categories=("female",)),
))  # fmt: skip

HEART = Tree(
    (
        node("", 0, 1.0, single("age", Op.ABOVE, 54)),
        node("y", 1, 0.6, single("age", Op.AT_MOST, 70)),
        node("yy", 1, 0.45, SIGNS),
        node("yyy", 1, 0.3),
        node("yyn", 0, 0.15),
        node("yn", 1, 0.15),
        node("n", 0, 0.4),
    ),
    PATIENTS,
    Classes(("healthy", "sick")),
)
PATIENT = {"age": 63, "cholesterol": 200.0, "smoker": 1, "sex": "male", "pain": "dull"}


def named_after(text):
    """A tree of one test, whose column, category and first class all have this name."""
    schema = Schema((Column(text, "category", categories=(text, "b", "c")),))
    nodes = (
        node("", 0, 1.0, single(text, Op.ONE_OF, categories=(text,))),
        node("y", 0, 0.5),
        node("n", 1, 0.5),
    )
    return Tree(nodes, schema, Classes((text, "other")))


def random_tree(n_nodes, seed=0, schema=PATIENTS, classes=("healthy", "sick"), max_conditions=3, deep=False):
    chance = random.Random(seed)
    reaches, tests = {"": 1.0}, {}
    while len(reaches) + 2 <= n_nodes:
        leaves = [path for path in reaches if path not in tests]
        path = chance.choice(leaves[-2:]) if deep else max(leaves, key=reaches.get)
        columns = chance.choices(schema.columns, k=chance.randint(1, max_conditions))
        tests[path] = Test(
            chance.randint(1, len(columns)), tuple(_condition(column, chance) for column in columns)
        )
        share = chance.uniform(0.25, 0.75)
        reaches |= {path + "y": reaches[path] * share, path + "n": reaches[path] * (1 - share)}

    nodes = []
    for path in sorted(reaches, key=lambda path: path.replace("y", "a")):
        counts = [chance.randint(1, 200 // len(classes)) for _ in classes]
        label = chance.randrange(len(classes))
        counts[label] += 400
        shares = tuple(count / sum(counts) for count in counts)
        stop = None if path in tests else Stop.MAX_NODES
        nodes.append(
            Node(path, label, reaches[path], shares, tuple(counts), 61, test=tests.get(path), stop=stop)
        )
    return Tree(tuple(nodes), schema, Classes(tuple(classes)))


def _condition(column, chance):
    if column.has_missing and chance.random() < 0.15:
        condition = Condition(column.name, Op.MISSING)
    elif column.kind == "number":
        threshold = chance.uniform(column.low, column.high)
        digits = chance.choice([3, 17]) if column.decimals is None else 3
        condition = Condition(column.name, Op.AT_MOST, float(f"{threshold:.{digits}g}"))
    else:
        size = chance.randint(1, min(3, len(column.categories) - 1))
        condition = Condition(
            column.name, Op.ONE_OF, categories=tuple(chance.sample(column.categories, size))
        )
    condition = replace(condition, if_missing=chance.random() < 0.5)
    return condition.negated() if chance.random() < 0.5 else condition


def random_trees(schema, classes=("healthy", "sick")):
    sizes, seeds = st.integers(1, 41), st.integers(0, 2**32)
    return st.builds(
        random_tree, sizes, seeds, st.just(schema), st.just(classes), st.integers(1, 5), st.booleans()
    )


def rows_for(tree, n_rows, like_the_table=False):
    """Values on and beside every threshold. Unless `like_the_table`, also new gaps and categories."""
    chance = random.Random(0)
    conditions = [condition for test in tree.tests for condition in test.conditions]
    cells = {}
    for column in tree.schema.columns:
        if column.kind == "category":
            unseen = {str: ["unseen"], int: [99], bool: []}[type(column.categories[0])]
            values = [*column.categories, *([] if like_the_table else unseen)]
        elif like_the_table and (column.low, column.high) == (0, 1):
            values = [0.0, 1.0]
        else:
            edges = {condition.threshold for condition in conditions if condition.column == column.name} - {0}
            values = [float(column.low), float(column.high)]
            values += [
                near for edge in edges for near in (nextafter(edge, -inf), float(edge), nextafter(edge, inf))
            ]
        gaps = 0.15 if column.has_missing or not like_the_table else 0
        cells[column.name] = [
            None if chance.random() < gaps else chance.choice(values) for _ in range(n_rows)
        ]
    return pd.DataFrame(cells, dtype=object)


def steps_to(tree):
    """Steps that grow the tree, the test with most rows first."""
    as_leaf = {node.path: replace(node, test=None) if node.test else node for node in tree.nodes}
    order = sorted((node for node in tree.nodes if node.test), key=lambda node: -node.reach)
    split, steps = set(), []
    for acted in [None, *order]:
        split |= {acted.path} if acted else set()
        shown = [node for node in tree.nodes if not node.path or node.path[:-1] in split]
        now = replace(tree, nodes=tuple(node if node.path in split else as_leaf[node.path] for node in shown))
        action, path, test = (Action.SPLIT, acted.path, acted.test) if acted else (Action.START, "", None)
        steps.append(Step(action, now, path, 1.0, 0.5, 61, 939, 0, 1000, f"Split number {len(split)}.", test))
    return steps
