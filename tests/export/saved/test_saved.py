import json
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.export.explanations import explained
from tests.export.trees import AWKWARD, AWKWARD_SCHEMA, HEART, random_tree, random_trees
from trepan_core import Explanation, Tree, TrepanError, explain
from trepan_core.errors import SavedFileError
from trepan_core.export import FORMATS
from trepan_core.export.view import GrowthFrames

OF_NUMBERS, VERSION_1 = (
    (Path(__file__).parent / "fixtures" / name).read_text("utf-8")
    for name in ("numbers-v2.json", "late-class-v1.json")
)
SAVED = explained(HEART).to_json()
GONE = object()


def places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*place, key))


def edited(text, place, value):
    file = json.loads(text)
    holder = reduce(getitem, place[:-1], file)
    if value is GONE:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return json.dumps(file)


def use(tree):
    typical = {column.name: (*column.categories, column.low)[0] for column in tree.schema.columns}
    rows = pd.DataFrame([typical, dict.fromkeys(typical)])
    assert not tree.classes or tree.predict_proba(rows).sum(axis=1) == pytest.approx(1)
    assert tree.apply(rows).max() < tree.n_nodes
    assert tree.reasons(typical).startswith("The tree answers")
    assert tree.to_svg().count("data-path") == tree.n_nodes


@settings(deadline=None, max_examples=30)
@given(random_trees(AWKWARD_SCHEMA, (*AWKWARD, 7, 0.5, True)))
def test_a_tree_comes_back_with_the_same_values_and_types(tree):
    assert repr(vars(Tree.from_json(tree.to_json()))["nodes"]) == repr(tree.nodes)
    assert Explanation.from_json(explained(tree).to_json()) == explained(tree)


@pytest.mark.parametrize("options", [{}, {"method": "paper"}, {"class_weight": "balanced"}, {"max_nodes": 1}])
def test_a_grown_explanation_comes_back_whole(tmp_path, options):
    chance = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"x": chance.normal(size=200).astype("float32"), "empty": np.nan, "flag": [True, False] * 100}
    )
    rows["kind"] = chance.choice(np.array(["a", "b", None]), 200)
    result = explain(
        rows, lambda rows: (rows.x > 0) * 1 + (rows.kind == "a"), min_examples_per_node=100, **options
    )
    result.save(tmp_path / "saved.json")
    assert Explanation.load(tmp_path / "saved.json") == result
    assert Tree.load(tmp_path / "saved.json") == result.tree


def test_steps_add_to_the_size_in_proportion_to_the_tree():
    tree = random_tree(255)
    assert len(explained(tree).to_json()) < 5 * len(tree.to_json())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a saved tree"),
        ("age,sex\n1,2", "not a saved tree"),
        ('{"learner": {}}', "not a saved tree"),
        (SAVED[:500], "damaged: Input data was truncated"),
        (b'{"format": "\xff"}', "damaged"),
        ('{"a":' * 100_000, "damaged"),
        (HEART.to_json(), "without its growth steps"),
        (edited(SAVED, ["version"], 3), "format version 3.*Upgrade"),
        (edited(SAVED, ["tree", "nodes", 6], GONE), "nodes are missing"),
        (edited(SAVED, ["tree", "nodes", 3, "label"], 2), "'yyy' answers an unknown class"),
        (edited(SAVED, ["tree", "nodes", 0, "test", "m"], 0), "asks for 0 of 1"),
        (
            edited(SAVED, ["tree", "nodes", 0, "test", "conditions", 0, "threshold"], GONE),
            'field "threshold" is missing',
        ),
        (
            edited(SAVED, ["tree", "nodes", 0, "test", "conditions", 0, "threshold"], 55),
            "do not lead to its tree",
        ),
        (edited(SAVED, ["explanation", "settings", "max_nodes"], 0), "damaged: The option `max_nodes` is 0"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_gets_a_message_that_names_the_flaw(text, message):
    with pytest.raises(SavedFileError, match=message):
        Explanation.from_json(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SavedFileError, match=r"absent\.json.*No such file"):
        Explanation.load(tmp_path / "absent.json")


def test_a_byte_order_mark_does_no_harm():
    assert Tree.from_json(HEART.to_json().encode("utf-8-sig")) == HEART


def edits_of(text):
    words = st.sampled_from(
        ["", "y", "nn", "age", "sex", "in", "missing", "category", "number", "\0", "\ud800"]
    )
    numbers = st.sampled_from([-1, 0, 1, 2, 0.5, 1e-320, 1e308, 2**63, 10**400, float("nan")])
    plain = (
        words | numbers | st.sampled_from([None, True, GONE, [], {}]) | st.lists(words | numbers, max_size=2)
    )
    return st.builds(edited, st.just(text), st.sampled_from(list(places(json.loads(text)))[1:]), plain)


@settings(deadline=None, max_examples=600)
@given(edits_of(HEART.to_json()))
def test_an_edited_tree_is_refused_or_else_predicts_and_draws(text):
    try:
        tree = Tree.from_json(text)
    except SavedFileError:
        return
    use(tree)


@settings(deadline=None, max_examples=900, derandomize=True)
@given(edits_of(SAVED) | edits_of(OF_NUMBERS) | edits_of(VERSION_1))
def test_an_edited_explanation_is_refused_or_else_plays_and_exports(text):
    try:
        result = Explanation.from_json(text)
    except SavedFileError:
        return
    use(result.steps[1].tree)
    assert len(GrowthFrames("run").scene(result.steps)["frames"]) == len(result.steps)
    for name in FORMATS.keys() - {"png", "pdf"}:
        with suppress(TrepanError):  # SQL refuses a NUL
            assert FORMATS[name].render(result)


@given(st.integers(0, len(SAVED)), st.binary(min_size=1, max_size=4))
def test_a_file_with_overwritten_bytes_is_refused_or_keeps_its_shape(at, noise):
    with suppress(SavedFileError):
        assert (
            Explanation.from_json(
                SAVED.encode()[:at] + noise + SAVED.encode()[at + len(noise) :]
            ).tree.n_nodes
            == 7
        )
