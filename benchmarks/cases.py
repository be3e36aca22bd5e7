"""The tables and models that the fidelity benchmarks explain."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

DATA = Path(__file__).parent / "data"
MODEL_KINDS = {
    "heart": "mlp",
    "wdbc": "mlp",
    "credit": "mlp",
    "churn": "gbm",
    "vehicle": "mlp",
    "segment": "gbm",
    "satellite": "mlp",
    "splice": "mlp",
    "car": "mlp",
    "nursery": "gbm",
    "digits": "mlp",
    "page-blocks": "gbm",
}


@dataclass(frozen=True)
class Case:
    name: str
    train: pd.DataFrame
    test: pd.DataFrame
    model: Pipeline


def labelled_rows(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(path)
    return table.iloc[:, :-1], table.iloc[:, -1]


def trained(classifier: object, rows: pd.DataFrame, labels: pd.Series) -> Pipeline:
    inputs = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            make_column_selector(dtype_exclude="number"),
        ),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(inputs, classifier).fit(rows, labels)


def make_case(path: Path, kind: str, split: int = 0) -> Case:
    train, test, labels, _ = train_test_split(*labelled_rows(path), test_size=0.3, random_state=split)
    if kind == "gbm":
        classifier = HistGradientBoostingClassifier(max_iter=60, early_stopping=False, random_state=0)
    else:
        alpha, iterations = (1, 300) if len(train) <= 1_500 else (0.01, 60)
        classifier = MLPClassifier((64, 32), alpha=alpha, max_iter=iterations, random_state=0)
    return Case(path.stem, train, test, trained(classifier, train, labels))
