"""Given the user's own cells, the tree and its exports answer as for the categories that those stand for."""

import pandas as pd
import pytest

from tests.export.code.running import by_duckdb, by_pandas_in_sqlite, by_python
from tests.export.trees import node, single
from trepan_core.binning.bins import Bins
from trepan_core.errors import SavedFileError
from trepan_core.tables.coding import encode_table
from trepan_core.targets import Classes
from trepan_core.tree import Op, Tree

# The spellings, the cells as written, and what each stands for.
CASES = {
    "case": ((("Basic", "basic"),), ["Basic", "basic", "plus", None], ["basic", "basic", "plus", None]),
    "gap words": ((("None", None), ("?", None)), ["None", "?", "a", "b", None], [None, None, "a", "b", None]),
    "a gap is a category": (((None, "?"),), [None, "?", "a"], ["?", "?", "a"]),
    "lost zeros": (((4124, "04124"), (80331, "80331")), [4124, 80331], ["04124", "80331"]),
    "lost zeros and gaps": (((4124, "04124"), (7, "007")), [4124, 7, None], ["04124", "007", None]),
    "kept zeros": ((("04124", 4124), ("80331", 80331)), ["04124", "80331"], [4124, 80331]),
    "codes for words": (((1, "yes"), (0, "no")), [1, 0, None], ["yes", "no", None]),
    "truth for words": (((True, "yes"), (False, "no")), [True, False], ["yes", "no"]),
    "a word among codes": ((("?", None), ("1", 1), ("2", 2)), ["1", "2", "?"], [1, 2, None]),
}


def stump(spellings, cells, op, **rest):
    schema = encode_table(pd.DataFrame({"x": cells}), spellings={"x": spellings})[0].schema
    nodes = node("", 0, 1, single("x", op, **rest)), node("y", 1, 0.5), node("n", 0, 0.5)
    return Tree(nodes, schema, Classes((0, 1)))


@pytest.mark.parametrize("case", CASES)
def test_every_kind_of_condition_honours_them_everywhere(case):
    spellings, written, meant = CASES[case]
    rows, first = pd.DataFrame({"x": written}), next(filter(None, meant))
    conditions = [
        (Op.MISSING, {}, [cell is None for cell in meant]),
        (Op.KNOWN, {}, [cell is not None for cell in meant]),
        (Op.ONE_OF, {"categories": (first,)}, [cell == first for cell in meant]),
        (Op.ONE_OF, {"categories": (first,), "if_missing": True}, [cell in (first, None) for cell in meant]),
        (Op.NOT_ONE_OF, {"categories": (first,)}, [cell not in (first, None) for cell in meant]),
    ]
    for op, rest, expected in conditions:
        tree = Tree.from_json(stump(spellings, meant, op, **rest).to_json())
        assert tree.schema == stump(spellings, written, op, **rest).schema
        assert list(tree.predict(rows)) == expected
        assert [tree.trace({"x": cell}).leaf.label for cell in written] == expected
        for run in by_python, by_duckdb, by_pandas_in_sqlite:
            assert run(tree, rows) == expected


def test_words_use_one_spelling():
    tree = stump(*CASES["case"][:2], Op.ONE_OF, categories=("basic",))
    assert tree.reasons({"x": "Basic"}) == 'The tree answers "1" because x is basic.'


def test_sql_lists_a_code_as_text_alone():
    assert "\"x\" IN ('04124')" in stump(*CASES["lost zeros"][:2], Op.ONE_OF, categories=("04124",)).to_sql()


def test_a_column_with_no_other_spellings_still_holds_categories():
    assert encode_table(pd.DataFrame({"x": range(50)}), spellings={"x": ()})[0].schema["x"].kind == "category"


def test_a_category_cannot_be_a_spelling_of_another():
    with pytest.raises(ValueError, match='"b" cannot be both'):
        stump((("a", "b"), ("b", "c")), ["a"], Op.KNOWN)
    saved = stump(*CASES["case"][:2], Op.KNOWN).to_json()
    with pytest.raises(SavedFileError, match="spellings"):
        Tree.from_json(saved.replace('"Basic"', '"plus"'))


def test_a_tree_keeps_no_spellings_of_identifiers():
    names = [f"name {number}" for number in range(20)]
    spellings = (*((name.title(), name) for name in names), ("?", None))
    coding, values = encode_table(pd.DataFrame({"x": names}), spellings={"x": spellings})
    assert Bins(coding, values, values[:, 0].astype(int) % 2, None, ()).schema["x"].spellings == (
        ("?", None),
    )
