"""The audience's words, divided leaves and real outcomes."""

import json

import numpy as np
import pandas as pd
import pytest

from trepan_core import Explanation, TrepanError, explain
from trepan_core.cli import main
from trepan_core.phrases import with_unit
from trepan_core.tables.division import set_aside

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "inc": RNG.integers(1, 90, 800),
        "emp": RNG.choice(["f", "p", "u"], 800),
        "own": RNG.integers(2, size=800),
    }
)
HELD_OUT = set_aside(len(ROWS))[1]
WORDS = {
    "names": {"inc": "Income <b>", "emp": "Work"},
    "units": {"inc": "€"},
    "categories": {"emp": {"u": "unemployed"}, "own": {"1": "a home"}},
    "classes": {"N": "decline"},
}


def model(rows):
    return np.where((rows.inc <= 30) & (rows.emp == "u") & (rows.own == 1), "N", "Y")


LABEL = np.where(RNG.random(800) < 0.2, "N", model(ROWS))


@pytest.fixture(scope="module", params=["tree", "list"])
def result(request):
    return explain(ROWS.assign(said=LABEL), model, "said", shape=request.param)


def test_every_view_has_the_words_and_code_keeps_the_table_s(result):
    worded = result.with_words(**WORDS)
    tree, row = worded.tree, {"inc": 5, "emp": "u", "own": 1}
    for text in worded.to_text(), worded.to_csv(), tree.to_svg(), tree.to_dot(), worded.to_html():
        assert all(words in text for words in ("≤ €30", "Work is unemployed", "own is a home", "decline"))
    assert all("Income <b>" not in page for page in (tree.to_svg(), worded.to_html()))
    assert "Income <b> is €5 (at most €30)" in tree.reasons(row)
    assert tree.n_nodes == 3
    assert (tree.to_sql(), tree.to_python()) == (result.tree.to_sql(), result.tree.to_python())
    assert tree.predict(ROWS).tolist() == model(ROWS).tolist()


def test_the_words_are_saved_and_can_be_taken_back(result):
    worded = result.with_words(classes={"Y": "approve"}, names=WORDS["names"])
    assert 'always answers "approve"' in worded.steps[0].sentence
    assert Explanation.from_json(worded.to_json()) == worded
    assert worded.with_words() == result


def test_a_number_gets_its_name_and_unit():
    def rent(rows):
        return np.where(rows.inc > 40, 1_500.0, 500.0) + rows.own * 100

    result = explain(ROWS.assign(rent=rent(ROWS)), rent, "rent", outputs="number", max_nodes=3)
    text = result.with_words(names={"rent": "monthly rent"}, units={"rent": "$"}).to_text()
    assert all(
        words in text for words in ("model's monthly rent", "typical miss of $5", "mostly $1,500 to $1,600")
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ({"names": {"income": "Income"}}, 'no column "income"'),
        ({"categories": {"emp": {"x": "other"}}}, 'no category "x"'),
        ({"classes": {"maybe": "refer"}}, 'no class "maybe"'),
        ({"classes": {"N": "Y"}}, "two things"),
        ({"names": {"inc": "emp"}}, "two things"),
        ({"names": {"inc": 3}}, "Give text"),
        ({"categories": {"emp": "u"}}, "Give a mapping"),
        ({"labels": {}}, 'kind "labels"'),
    ],
)
def test_words_that_fit_nothing_or_would_mislead_are_refused(result, words, said):
    with pytest.raises(TrepanError, match=said):
        result.with_words(**words)


@pytest.mark.parametrize(
    ("number", "unit", "words"), [("-5", "$", "-$5"), ("12", "%", "12%"), ("54", "years", "54 years")]
)
def test_a_unit_stands_where_it_is_usually_written(number, unit, words):
    assert with_unit(number, unit) == words


def test_the_command_line_reads_them_from_a_file(demos, tmp_path, capsys):
    (path := tmp_path / "words.json").write_text(json.dumps({"classes": {"disease": "refer"}}))
    files = [str(demos / "heart.csv"), str(demos / "heart.onnx"), "--max-nodes", "3", "--words", str(path)]
    assert main(files) == 0
    assert "→ refer" in capsys.readouterr().out
    path.write_text("refer")
    assert main(files) == 2
    assert "is not JSON" in capsys.readouterr().err


def test_each_rule_gives_the_label_s_own_rate_on_its_held_out_rows(result):
    tree, rules = result.tree, result.to_rules()
    for leaf in tree.leaves:
        labels = LABEL[HELD_OUT][tree.apply(ROWS.iloc[HELD_OUT]) == tree.positions[leaf.path]]
        hits = (labels == tree.prediction(leaf)).sum()
        assert result.outcome_at(leaf).endswith(f'"{tree.words(leaf)}" ({hits} of {len(labels)})')
        assert rules.outcome[leaf.path] == pytest.approx(hits / len(labels))
    assert "in reality" not in explain(ROWS, model).to_text()


def test_a_leaf_where_the_model_is_divided_is_no_verdict():
    def leaning(rows):
        return np.where((rows.inc > 45) & (rows.inc % 5 < 3), "N", "Y")

    tree = explain(ROWS, leaning, max_nodes=3, max_conditions=1).tree
    assert [leaf.is_divided for leaf in sorted(tree.leaves, key=tree.words)] == [True, False]
    assert tree.to_text().count("model divided") == tree.to_svg().count("stroke-dasharray") == 1
