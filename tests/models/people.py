"""A small table with a known rule, and short ways to train on it and to judge what comes of that."""

import io

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from trepan_core import explain, read_table

N = 1_200
TEXT = ["plan", "city"]
QUICK = {"max_nodes": 15, "min_examples_per_node": 100}


def people(plans=("basic", "plus", "max"), cities=("Lima", "Oslo", "Rome", "Kyiv")):
    """The label is "risk" on the first plan, in the first city, or over 70."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "age": rng.integers(18, 80, N),
            "income": rng.normal(50, 15, N).round(1),
            "plan": rng.choice(plans, N),
            "city": rng.choice(cities, N),
        }
    )
    is_risk = (rows.plan == plans[0]) | (rows.city == cities[0]) | (rows.age > 70)
    return rows, pd.Series(np.where(is_risk, "risk", "fine"))


def pipeline(rows, y):
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), TEXT), remainder=StandardScaler()
    )
    return make_pipeline(encoder, LogisticRegression(C=100)).fit(rows, y)


def forest(rows, y):
    return RandomForestClassifier(20, random_state=0).fit(rows, y)


def as_file(rows, encoding="utf-8"):
    return io.BytesIO(rows.to_csv(index=False).encode(encoding))


def through_a_file(rows, y):
    return read_table(as_file(rows.assign(y=y)))


def agreement(result, rows, truth):
    return np.mean(result.tree.predict(rows).astype(str) == np.asarray(truth).astype(str))


def assert_right(table, model, truth, **options):
    """`truth` holds the original model's answers, fed as in training."""
    result = explain(table, model, "y", **QUICK, **options)
    assert agreement(result, table, truth) >= 0.97
    assert result.is_confirmed
    assert "unconfirmed" not in result.to_text()
    return result
