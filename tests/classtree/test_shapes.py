import pickle
import subprocess
import sys
from contextlib import suppress
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.classtree import naive
from trepan_core import BinClassTree, TrepanError
from trepan_core.classtree.branch_names import branch_words
from trepan_core.classtree.typed import write_list

PETS = ["cat", "dog", "ant", "bee"]
AWKWARD = ["R&D <b>", 'a"b\\', "it's", "$x$ *y*", "=1+1", "年齢", "<i>", "&lt;", r"\N"]


@pytest.mark.parametrize(
    ("tree", "brackets"),
    [
        (BinClassTree([1, 1, 1]), "(0, (1, (2, 3)))"),
        (BinClassTree([3, 2, 1]), "(((0, 1), 2), 3)"),
        (BinClassTree([2, 1, 1]), "((0, 1), (2, 3))"),
        (BinClassTree.balanced(3), "((0, 1), 2)"),
        (BinClassTree.chain(4, order=["bee", 0, "ant", 1], names=PETS), "(bee, (cat, (ant, dog)))"),
    ],
)
def test_split_points_nest_the_classes(tree, brackets):
    assert str(tree) == brackets


def test_balanced_and_chain_have_the_documented_split_points():
    assert BinClassTree.balanced(8) == BinClassTree([4, 2, 1, 1, 2, 1, 1])
    assert BinClassTree.chain(4) == BinClassTree(np.ones(3, int)) == BinClassTree(torch.tensor([1, 1, 1]))


def test_exactly_the_real_shapes_are_accepted():
    accepted = []
    for points in product(range(6), repeat=4):
        with suppress(TrepanError):
            accepted.append(list(BinClassTree(points).split_points))
    assert accepted == naive.shapes(5)


def test_a_tree_is_a_value_whose_repr_rebuilds_it():
    tree = BinClassTree([2, 1, 1], [3, 0, 2, 1], PETS)
    assert repr(tree) == "BinClassTree([2, 1, 1], order=[3, 0, 2, 1], names=['cat', 'dog', 'ant', 'bee'])"
    assert {tree, eval(repr(tree)), pickle.loads(pickle.dumps(tree))} == {tree}
    assert repr(BinClassTree.chain(1_000)).endswith("1, 1, … 983 more])")


def test_shapes_need_no_torch():
    code = "import sys, trepan_core; trepan_core.BinClassTree([1]).to_svg(); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[4, 1, 1]], "Split point 1 is 4, but its branch holds 4 classes.* from 1 to 3"),
        ([[2, 1, 2]], r"Split point 3 is 2, but its branch holds 2 classes.* Give 1\."),
        ([[1, 0, 1]], "Split point 2 is 0"),
        ([[1, 1.5]], "Split point 2 is 1.5. Give a whole number"),
        ([[True]], "Split point 1 is True"),
        ([4], "split_points is 4. Give a list"),
        (["211"], "split_points is '211'. Give a list"),
        ([[1, 1], [0, 1, 1]], "Entry 3 of the class order is 1, which came earlier"),
        ([[1, 1], [0, 1, 3]], "Entry 3 of the class order is 3, which is not a class. Give one of 0 to 2"),
        ([[1, 1], [0, -1, 1]], "Entry 2 of the class order is -1"),
        ([[1, 1], ["cat", "cow"], PETS[:3]], "Entry 2 of the class order is 'cow'.*'dog'"),
        ([[1, 1], ["cat", "ant"], PETS[:3]], r"lacks \['dog'\]"),
        ([[1, 1], None, PETS], "for 3 classes, not for the 4"),
    ],
)
def test_a_wrong_shape_names_the_wrong_entry(arguments, message):
    with pytest.raises(TrepanError, match=message):
        BinClassTree(*arguments)


@pytest.mark.parametrize("make", [BinClassTree.balanced, BinClassTree.chain])
@pytest.mark.parametrize("count", [0, -1, 2.5, "3", None])
def test_a_wrong_number_of_classes_is_named(make, count):
    with pytest.raises(TrepanError, match=f"number of classes is {count!r}"):
        make(count)


@pytest.mark.parametrize("text", ["2, 1, 1", "[2,1,1]", " 2 1\n1 ", "(2; 1; 1;)", "２ １ １"])
def test_typed_split_points_may_be_spelt_in_many_ways(text):
    assert BinClassTree.parse(text, " bee ,cat,\nant, dog,", PETS) == BinClassTree(
        [2, 1, 1], [3, 0, 2, 1], PETS
    )


def test_a_typed_order_goes_by_name_even_when_names_are_numbers():
    assert BinClassTree.parse("1 1", "3, 1, 2", names=[1, 2, 3]).order == (2, 0, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2, x, 1", "Split point 2 is 'x'"),
        ("2 1.0 1", "Split point 2 is '1.0'"),
        ("2, 1", "for 3 classes, not for the 4"),
        ("9" * 5_000 + " 1 1", "Split point 1 is '999"),
    ],
    ids=["word", "fraction", "short", "huge"],
)
def test_a_wrong_typed_list_names_the_wrong_entry(text, message):
    with pytest.raises(TrepanError, match=message):
        BinClassTree.parse(text, names=PETS)


@settings(deadline=None, max_examples=400, derandomize=True, database=None)
@given(
    st.text() | st.text("0123,; -+[]²٣_.") | st.sampled_from(["2 1 1", "1,1,1"]),
    st.text() | st.lists(st.sampled_from([*PETS, *"0123", '"', "\0", "\r", ""])).map(",".join),
    st.sampled_from([None, PETS]),
)
def test_any_typed_text_gives_a_real_shape_or_a_trepan_error(points, order, names):
    with suppress(TrepanError):
        tree = BinClassTree.parse(points, order, names)
        assert sorted(tree.order) == list(range(len(tree.split_points) + 1))
        assert all(left and right for left, right in naive.sides(tree.split_points, tree.order))


@settings(deadline=None, max_examples=200, derandomize=True, database=None)
@given(st.lists(st.text() | st.text(' ,"\r\na'), min_size=2, max_size=5, unique=True))
def test_any_names_can_be_typed_back(names):
    tree = BinClassTree.chain(len(names), order=names[::-1], names=names)
    assert BinClassTree.parse(write_list(tree.split_points), write_list(names[::-1]), names) == tree


def test_a_branch_is_named_by_as_many_classes_as_fit():
    tree = BinClassTree([3, 1, 1], names=[*PETS[:3], "hippopotamus"])
    assert branch_words(tree, tree.branches[0], room=9) == "cat, dog +1 more vs hippop…us"


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_the_drawing_keeps_names_as_text_and_needs_no_dot_program(monkeypatch):
    monkeypatch.setenv("PATH", "")
    drawn = texts(BinClassTree.balanced(10, names=[*AWKWARD, "two\nlines"]).to_svg())
    assert sorted(drawn) == sorted([*AWKWARD, "two lines", *(f"z[{number}]" for number in range(9))])


def test_the_drawing_shows_each_side_its_share():
    source = BinClassTree([2, 1, 1], order=[3, 0, 1, 2]).to_graphviz([0.2, 0, 0, 0.6]).source
    assert 'branch0 -> branch1 [label=" 100%" penwidth=8.00]' in source
    assert 'branch1 -> class3 [label=" 75%" penwidth=6.25]' in source
    assert 'branch2 -> class1 [label="" penwidth=1.00]' in source
