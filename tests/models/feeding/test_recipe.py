import json

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.preprocessing import StandardScaler

from tests.models.people import QUICK, assert_right, forest, people
from tests.models.samples import upload
from trepan_core import Recipe, explain, load_model
from trepan_core.errors import FixableError, ModelError, TrepanError
from trepan_core.models import check_model
from trepan_core.models.feeding.worked import worked_through

ROWS, Y = people()
TABLE, PLANS = ROWS.assign(y=Y), {"plus": 0, "max": 1, "basic": 2}
SCALER = StandardScaler().fit(ROWS[["income"]])
INPUTS = pd.get_dummies(
    ROWS.assign(plan=ROWS.plan.map(PLANS), income=SCALER.transform(ROWS[["income"]]))
).to_numpy(float)
PARTS = {"model": forest(INPUTS, Y), "scaler": SCALER}
TRUTH = PARTS["model"].predict(INPUTS)
STATED = check_model(TABLE, PARTS, codes={"plan": PLANS}, one_hot=["city"])


def test_it_prints_each_input_with_its_steps_and_their_source():
    assert STATED.recipe.to_frame().to_numpy().tolist()[:4] == [
        ["age", "as it is", "read"],
        ["income", 'passed through "scaler"', "read"],
        ["plan", 'coded "plus" = 0, "max" = 1, "basic" = 2', "stated"],
        ["city_Kyiv", '1 where "city" is "Kyiv"', "stated"],
    ]
    assert "city_Kyiv    stated   1 where" in str(STATED.recipe)


def test_one_row_is_worked_through():
    row = pd.DataFrame({"age": [30], "income": SCALER.mean_, "plan": ["basic"], "city": ["Oslo"]})
    worked = worked_through(STATED.recipe, row, STATED.model.predictor)
    assert [(one.column, one.inputs) for one in worked] == [
        ("age", "30"),
        ("income", "0"),
        ("plan", "2"),
        ("city", "0, 0, 1, 0"),
    ]


def test_a_saved_recipe_is_one_more_part_of_the_model(tmp_path):
    STATED.recipe.save(tmp_path / "recipe.json")
    files = [upload(skops.io.dumps(part), name) for name, part in PARTS.items()]
    with load_model(*files, tmp_path / "recipe.json") as model:
        assert "How the model was fed" in assert_right(TABLE.iloc[:, ::-1], model, TRUTH).to_html()
    assert_right(TABLE, {**PARTS, "recipe": STATED.recipe}, TRUTH)


def test_a_guess_stays_one_in_its_file_until_the_user_edits_that():
    guess = check_model(TABLE.drop(columns="y"), PARTS).recipe
    assert not explain(TABLE, {**PARTS, "recipe": Recipe.from_json(guess.to_json())}, **QUICK).is_confirmed
    edited = json.loads(guess.to_json().replace('"guessed"', '"stated"'))
    edited |= {key: json.loads(STATED.recipe.to_json())[key] for key in ("steps", "inputs")}
    assert_right(TABLE, {**PARTS, "recipe": Recipe.from_json(json.dumps(edited))}, TRUTH)


def test_it_still_minds_unknown_categories():
    with pytest.raises(FixableError, match='does not know "BASIC'):
        explain(TABLE.assign(plan=ROWS.plan.replace("basic", "BASIC!")), {**PARTS, "recipe": STATED.recipe})


@pytest.mark.parametrize(
    ("table", "parts", "message"),
    [
        (TABLE.drop(columns="age"), PARTS, 'takes "age", which the table lacks'),
        (TABLE, {"model": PARTS["model"]}, 'needs the part "scaler"'),
        (TABLE, PARTS | {"model": forest(INPUTS[:, :3], Y)}, "gives 7 columns where 3"),
    ],
)
def test_one_that_does_not_fit_says_why(table, parts, message):
    with pytest.raises(ModelError, match=message):
        explain(table, {**parts, "recipe": STATED.recipe}, "y")


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.data())
def test_a_damaged_file_is_followed_or_refused(data):
    recipe = place = json.loads(STATED.recipe.to_json())
    while True:
        key = data.draw(st.sampled_from(list(place) if isinstance(place, dict) else range(len(place))))
        if not (isinstance(place[key], dict | list) and place[key] and data.draw(st.integers(0, 4))):
            break
        place = place[key]
    place[key] = data.draw(st.sampled_from([None, 0, -1.5, "", "age", "city", [], ["age"], {}, True]))
    try:
        check = check_model(TABLE[:40], {**PARTS, "recipe": Recipe.from_json(json.dumps(recipe))}, "y")
    except TrepanError as error:
        assert "recipe" in str(error)
    else:
        assert not check.passed or np.shape(check.model.predict(ROWS[:3])) == (3,)
