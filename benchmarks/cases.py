"""The tables and models that the fidelity benchmarks explain."""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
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
REGRESSION_KINDS = {
    "concrete": "mlp",
    "diamonds": "gbm",
    "ames": "gbm",
    "hotel": "gbm",
    "airfoil": "gbm",
    "wine": "mlp",
}


@dataclass(frozen=True)
class Case:
    name: str
    train: pd.DataFrame
    test: pd.DataFrame
    model: Pipeline


def labelled_rows(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(path).drop(columns="arrival_date", errors="ignore")  # hotel's date
    return table.iloc[:, :-1], table.iloc[:, -1]


def trained(estimator: object, rows: pd.DataFrame, labels: pd.Series) -> Pipeline:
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
        return make_pipeline(inputs, estimator).fit(rows, labels)


def make_case(path: Path, kind: str, split: int = 0, numbers: bool = False) -> Case:
    return case_of(path.stem, *labelled_rows(path), kind, split, numbers)


def case_of(
    name: str, rows: pd.DataFrame, labels: pd.Series, kind: str, split: int, numbers: bool = False
) -> Case:
    train, test, labels, _ = train_test_split(rows, labels, test_size=0.3, random_state=split)
    if kind == "gbm":
        boosting = HistGradientBoostingRegressor if numbers else HistGradientBoostingClassifier
        estimator = boosting(max_iter=60, early_stopping=False, random_state=0)
    else:
        alpha, iterations = (1, 300) if len(train) <= 1_500 else (0.01, 60)
        network = (MLPRegressor if numbers else MLPClassifier)(
            hidden_layer_sizes=(64, 32), alpha=alpha, max_iter=iterations, random_state=0
        )
        estimator = TransformedTargetRegressor(network, transformer=StandardScaler()) if numbers else network
    return Case(name, train, test, trained(estimator, train, labels))


def cases_from_arguments(
    description: str | None, kinds: dict[str, str], numbers: bool = False
) -> Iterator[list[Case]]:
    """For each table on the command line, or else each of `kinds`, a case for each split."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "tables", nargs="*", default=[f"{DATA / name}.csv:{kind}" for name, kind in kinds.items()]
    )
    parser.add_argument("--splits", nargs="+", type=int, default=[0])
    arguments = parser.parse_args()
    for table in arguments.tables:
        path = Path(table.removesuffix(":gbm").removesuffix(":mlp"))
        yield [
            make_case(path, "gbm" if table.endswith(":gbm") else "mlp", split, numbers)
            for split in arguments.splits
        ]
