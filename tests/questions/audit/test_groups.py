import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate
from sklearn.metrics import accuracy_score, roc_auc_score, zero_one_loss

from trepan_core import Study, TrepanError


def refuses(rows):
    return (rows["income"] < np.where((rows["sex"] == "female") & (rows["debt"] > 30), 60, 30)).to_numpy(int)


def test_the_rates_are_fairlearns(loans):
    loans = pd.concat([loans, loans[:200]], ignore_index=True)  # Copies count in the table's own rates.
    loans["truth"] = refuses(loans) ^ (np.random.default_rng(1).random(len(loans)) < 0.2)
    study = Study(loans, refuses, "truth")
    tree, held_out = (
        study.explain(max_nodes=3, min_examples_per_node=0).tree,
        loans.loc[study.held_out.rows.index],
    )
    ours = study.groups("town", tree=tree).to_frame()
    for measure, metric, rows, truth in (
        ('Answered "1"', selection_rate, loans, loans["truth"]),
        ("Wrong, held out", zero_one_loss, held_out, held_out["truth"]),
        ('Wrong if really "0", held out', false_positive_rate, held_out, held_out["truth"]),
        ('Wrong if really "1", held out', false_negative_rate, held_out, held_out["truth"]),
        ("The tree agrees, held out", accuracy_score, held_out, tree.predict(held_out)),
    ):
        theirs = MetricFrame(
            metrics=metric, y_true=truth, y_pred=refuses(rows), sensitive_features=rows["town"]
        )
        assert ours[measure].to_dict() == pytest.approx(theirs.by_group.add_prefix("town is ").to_dict())


def test_it_counts_and_places_the_answers_that_change_with_the_column_alone(loans):
    audit = Study(loans, refuses, exclude=["sex", "debt"]).groups("sex")
    changes = refuses(loans.assign(sex="male")) != refuses(loans.assign(sex="female"))
    refused_women = (loans["sex"] == "female") & (refuses(loans) == 1)
    share = audit.figures["sex is female"]['"1" changes with the column alone']
    assert (share.hits, share.count) == (changes[refused_women].sum(), refused_women.sum())
    assert f"changes {changes.sum()} of the 2,400 answers" in audit.text
    assert (audit.segments[0].covers(loans) == changes).mean() > 0.98
    assert "fair or lawful" in audit.notes[-1]


def test_a_column_that_the_model_lacks_has_its_rates_and_its_stand_in(loans):
    study = Study(loans, lambda rows: (rows["height"] > 175).to_numpy(int), roles={"sex": "ignored"})
    audit, held_out = study.groups("sex"), loans.loc[study.held_out.rows.index]
    assert "The model is not given sex" in audit.text
    assert audit.stand_ins == {
        "height": pytest.approx(roc_auc_score(held_out["sex"], held_out["height"]), abs=0.02)
    }
    assert not study.groups("town").stand_ins


def test_a_small_group_and_the_empty_cells_get_wide_intervals(loans):
    loans.loc[:2, "town"], loans.loc[3, "town"] = "Deal", None
    figures = Study(loans, refuses).groups("town").figures
    assert [line['Answered "1"'].count for line in figures.values()][-2:] == [3, 1]
    assert np.ptp(figures["town is Deal"]['Answered "1"'].interval) > 0.5


@pytest.mark.parametrize("column", ["debt", "day"])
def test_numbers_and_dates_fall_into_quarters(loans, column):
    loans["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(loans.index // 3, "D")
    audit = Study(loans, lambda rows: 1.5 * rows["debt"], outputs="number").groups(column)
    means = [line["Mean answer"] for line in audit.figures.values()]
    assert [mean.count for mean in means] == pytest.approx([600] * 4, rel=0.25)
    assert sum(mean.value * mean.count for mean in means) == pytest.approx(1.5 * loans["debt"].sum())


def test_one_hot_columns_change_together(loans):
    def model(rows):
        assert (rows.filter(like="town_").sum(axis=1) == 1).all()
        return (rows["income"] + 10 * rows["town_Cork"] > 50).to_numpy(int)

    audit = Study(pd.get_dummies(loans, columns=["town"], dtype=int), model).groups("town_Cork")
    assert f"changes {loans['income'].between(41, 50).sum()} of the" in audit.text


@pytest.mark.parametrize(
    ("column", "words"), [("race", "no column"), ("truth", "holds answers"), ("name", "2 to 100")]
)
def test_a_column_that_forms_no_groups_is_refused(loans, column, words):
    table = loans.assign(truth=refuses(loans), name=[f"person {at}" for at in loans.index])
    with pytest.raises(TrepanError, match=words):
        Study(table, refuses, "truth").groups(column)


def test_the_models_own_importance_shows_what_a_small_tree_leaves_out(loans):
    importance = Study(loans, refuses).importance()
    assert next(iter(importance)) == "income"
    # Half of the shuffled rows get the other sex.
    changes = refuses(loans.assign(sex="male")) != refuses(loans.assign(sex="female"))
    assert importance["sex"] == pytest.approx(changes.mean() / 2, abs=0.02)
    assert importance["height"] == importance["town"] == 0
