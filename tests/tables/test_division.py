"""Rows count as new only if growth saw neither them, nor a copy, nor their group."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from trepan_core import Explanation, Study, TrepanError, explain, load_model, read_table
from trepan_core.cli import main
from trepan_core.errors import TrepanWarning
from trepan_core.models.training import train_network
from trepan_core.tables.copies import originals
from trepan_core.tables.division import divide, set_aside
from trepan_core.targets.scores import design_effect

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.normal(size=(400, 3)).round(3), columns=["a", "b", "c"])
QUICK = {"max_nodes": 7, "min_examples_per_node": 0}


def model(rows):
    return np.where(rows.a + rows.b > 0, "up", "down")


def as_set(rows):
    return set(rows.itertuples(index=False))


def test_without_copies_the_quarter_is_that_of_the_first_release():
    assert set_aside(400)[1].tolist() == sorted(np.random.RandomState(0).permutation(400)[:100])


def test_a_table_repeated_six_times_reads_as_fresh_rows_do(demos):
    """One table's 37 held-out rows say little, so four are pooled."""
    rows, network = read_table(demos / "vehicle.csv"), load_model(demos / "vehicle.onnx")
    fresh, overstatements = rows[600:], []
    for start in range(0, 600, 150):
        result = explain(pd.concat([rows[start : start + 150]] * 6, ignore_index=True), network, max_nodes=15)
        overstatements.append(result.fidelity - np.mean(result.tree.predict(fresh) == network.predict(fresh)))
        assert result.held_out.fidelity.count in (37, 38)
        assert "750" in result.provenance.about_held_out
    assert abs(np.mean(overstatements)) < 0.07  # two standard errors


@pytest.mark.parametrize("share", [0.02, 0.3, 1])
@pytest.mark.parametrize(
    "table", [ROWS, ROWS.mask(ROWS > 1), pd.DataFrame(RNG.integers(4, size=(150, 9))).astype(str)]
)
def test_copies_stay_on_one_side(table, share):
    table = pd.concat([table, table.sample(frac=share, random_state=0)]).sample(frac=1, random_state=0)
    growing, held_out = (table.iloc[part].fillna(99) for part in divide(table)[:2])
    assert not as_set(growing) & as_set(held_out)
    assert len(as_set(held_out)) == len(held_out) > len(table) / 10


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(RNG.integers(3, size=(1_000, 3))),
        pd.DataFrame(RNG.integers(4, size=(5_000, 5))).astype(str),
        pd.get_dummies(pd.DataFrame(RNG.integers(3, size=(1_000, 3))).astype(str)),
        pd.DataFrame(RNG.integers(20, 80, size=(4_000, 2))),
        pd.DataFrame({"city": (city := RNG.integers(10, size=500)), "country": city // 3}),
        ROWS.where(ROWS.a > -0.5, 0, axis=0),
    ],
)
def test_repeats_that_chance_explains_are_split_like_any_rows(table):
    assert table.duplicated().sum() > 100
    assert originals(table).tolist() == list(range(len(table)))


def test_a_table_of_one_row_repeated_a_few_times_is_refused():
    with pytest.raises(TrepanError, match="copies of each other"):
        explain(pd.concat([ROWS[:1]] * 6), model)


class TestATestTableThatRepeatsTheMainOne:
    def study(self, main, test, said):
        with pytest.warns(TrepanWarning, match=said):
            study = Study(main, model, test=test)
        assert not as_set(study.growth.rows) & as_set(study.held_out.rows)
        return len(study.growth), len(study.held_out), study.provenance.has_test_table

    def test_a_part_of_it_is_left_out_of_growth(self):
        assert self.study(ROWS, ROWS[:80], "80 repeat.*Growth went without") == (320, 80, True)

    def test_all_of_it_and_more_is_judged_by_the_rest(self):
        assert self.study(ROWS[:300], ROWS, "300 repeat.*Only the others") == (300, 100, True)

    def test_the_same_rows_give_way_to_a_quarter(self):
        assert self.study(ROWS, ROWS[::-1], "A quarter") == (300, 100, False)


class TestHoldOutBy:
    VISITS = pd.concat([ROWS[:50].assign(patient=np.arange(50) * 7)] * 8, ignore_index=True)
    VISITS["c"] = ROWS.c

    @pytest.mark.parametrize("names", [True, False])
    def test_no_patient_is_on_both_sides(self, names):
        inputs = self.VISITS[["a", "b", "c"]]
        fitted = LogisticRegression().fit(inputs if names else inputs.to_numpy(), model(inputs))
        study = Study(self.VISITS, fitted, hold_out_by="patient")
        growing, held_out = (
            set(self.VISITS.patient[part.rows.index]) for part in (study.growth, study.held_out)
        )
        assert not growing & held_out
        assert len(held_out) in (12, 13)
        assert study.check.features == ["a", "b", "c"]

    def test_the_column_stays_an_input_if_the_model_takes_it(self):
        forest = RandomForestClassifier(5, random_state=0).fit(self.VISITS, model(self.VISITS))
        study = Study(self.VISITS, forest, hold_out_by="patient")
        assert "patient" in study.check.features
        assert study.provenance.warnings == ()

    def test_the_interval_counts_patients_and_is_saved(self):
        result = explain(self.VISITS, model, hold_out_by="patient", **QUICK)
        share = result.held_out.fidelity
        assert share.design_effect == pytest.approx(8, rel=0.15)
        assert share.interval[0] < type(share)(share.hits, share.count).interval[0] - 0.05
        assert Explanation.from_json(result.to_json()) == result

    def test_rows_that_fare_independently_count_in_full(self):
        assert design_effect(RNG.random(4_000), np.arange(4_000) // 8) == pytest.approx(1, abs=0.2)

    def test_a_network_trained_here_never_sees_the_held_out_patients(self):
        table = self.VISITS.assign(label=model(self.VISITS))
        held_out = Study(table, model, "label", hold_out_by="patient").held_out.rows.index
        spoilt = table.assign(label=table.label.mask(table.index.isin(held_out), "up"))
        networks = (train_network(one, "label", hold_out_by="patient").content for one in (table, spoilt))
        assert len(set(networks)) == 1

    @pytest.mark.parametrize(("name", "said"), [("ward", 'no column "ward"'), ("site", 'together by "site"')])
    def test_a_column_that_cannot_part_the_rows_is_refused(self, name, said):
        with pytest.raises(TrepanError, match=said):
            explain(ROWS.assign(site="north"), model, hold_out_by=name)

    def test_the_command_line_has_it(self, demos, capsys):
        assert main([str(demos / "heart.csv"), str(demos / "heart.onnx"), "--hold-out-by", "age"]) == 0
        assert 'of "age" that growth never saw' in capsys.readouterr().err
