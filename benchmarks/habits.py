"""Training scripts made up from the habits of real ones, with the files that each would leave behind."""

import io
import pickle
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, neural_network, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

DATA = Path(__file__).parent / "data"
TABLES = ("heart", "credit", "churn", "penguins", "diamonds", "car")
MOST_ROWS, MOST_COLUMNS = 1_200, 8


@dataclass
class Project:
    habits: list[str]
    csv: bytes
    rows: pd.DataFrame
    """As the script read them."""
    label: str
    files: dict[str, bytes]
    answers: np.ndarray
    """The original model's, fed as in training."""
    column: np.ndarray
    """What its owner would add to the table when asked for predictions."""


@dataclass
class Script:
    """Each method is one stage of a training script, written in one of the usual ways."""

    rng: np.random.Generator
    habits: list[str] = field(default_factory=list)
    parts: dict = field(default_factory=dict)

    def pick(self, stage, *ways):
        way = ways[self.rng.integers(len(ways))]
        self.habits.append(f"{stage}: {way}")
        return way

    def keep(self, name, part):
        if self.pick(name, "saved", "saved", "lost") == "saved":
            self.parts[name] = part
        return part

    def write_table(self):
        table = pd.read_csv(DATA / f"{self.pick('table', *TABLES)}.csv")
        table = table.sample(min(len(table), MOST_ROWS), random_state=self.rng).reset_index(drop=True)
        self.label, others = table.columns[-1], table.columns[:-1]
        table = table[[*others[np.sort(self.rng.permutation(len(others))[:MOST_COLUMNS])], self.label]]
        text = [name for name in table.columns[:-1] if table[name].dtype == "str"]
        oddity = self.pick("cells", "clean", "clean", "?", "None", "zeros", "padding") if text else None
        name = text and self.rng.choice(text)
        if oddity in ("?", "None"):
            table[name] = table[name].replace(table[name].value_counts().index[1], oddity)
        elif oddity == "zeros":
            table[name] = pd.Series(table[name].factorize()[0] * 311 + 4124).astype(str).str.zfill(5)
        elif oddity == "padding":
            table[name] = " " + table[name]
        if self.pick("identifier", "none", "none", "first") == "first":
            table.insert(0, "customer_id", np.arange(len(table)) + 1)
        csv = table.to_csv(index=False).encode()
        return csv, pd.read_csv(io.BytesIO(csv), dtype={name: str} if oddity == "zeros" else None)

    def choose_columns(self, rows):
        X = rows.drop(columns=["customer_id", self.label], errors="ignore")
        way = self.pick("columns", "all", "all", "all", "all", "one dropped", "two swapped", "one renamed")
        names, (first, second) = list(X), self.rng.permutation(X.shape[1])[:2]
        if way == "two swapped":
            names[first], names[second] = names[second], names[first]
        X = X[names].drop(columns=[names[first]] * (way == "one dropped"))
        X = X.rename(columns={names[first]: "renamed"} if way == "one renamed" else {})
        self.text = [name for name in X if X[name].dtype == "str"]
        self.numbers = [name for name in X if name not in self.text]
        self.train = self.rng.permutation(len(X))[: len(X) * 4 // 5]
        return X

    def fill(self, X, takes_gaps):
        if X[self.numbers].isna().any(axis=None):
            way = self.pick("gaps", "median", "mean", "zero", "imputer", *["kept"] * 2 * takes_gaps)
            if way == "imputer":
                imputer = SimpleImputer(strategy="median").fit(X[self.numbers].iloc[self.train])
                X[self.numbers] = self.keep("imputer", imputer).transform(X[self.numbers])
            elif way != "kept":
                X = X.fillna(
                    dict.fromkeys(self.numbers, 0) if way == "zero" else getattr(X[self.numbers], way)()
                )
        if X[self.text].isna().any(axis=None) and self.pick("text gaps", "kept", "commonest") != "kept":
            X = X.fillna(X[self.text].mode().iloc[0])
        return X

    def encode(self, X, y, takes_categories):
        ways = ["dummies", "dummies less one", "dummies in another order", "label encoders", "by hand"]
        ways += [
            "ordinal encoder",
            "one-hot encoder",
            "target encoder",
            *["categories"] * 4 * takes_categories,
        ]
        text, way = self.text, self.pick("encoding", *ways) if self.text else None
        if way and way.startswith("dummies"):
            columns = list(self.rng.permutation(text)) if way.endswith("order") else text
            X = pd.get_dummies(X, columns=columns, drop_first=way.endswith("one"), dtype=float)
        elif way == "label encoders":
            encoders = {name: preprocessing.LabelEncoder().fit(X[name]) for name in text}
            X = X.assign(
                **{name: one.transform(X[name]) for name, one in self.keep("encoders", encoders).items()}
            )
        elif way == "by hand":
            for name in text:
                levels = self.rng.permutation(X[name].dropna().unique().tolist())
                X[name] = X[name].map(dict(zip(levels, range(len(levels)), strict=True))).fillna(-1)
        elif way == "ordinal encoder":
            encoder = preprocessing.OrdinalEncoder(encoded_missing_value=-1).fit(X[text])
            X[text] = self.keep("encoder", encoder).transform(X[text])
        elif way == "target encoder" and y.nunique() == 2:
            self.parts["encoder"] = preprocessing.TargetEncoder().fit(X[text], y)
            X[text] = self.parts["encoder"].transform(X[text])
        elif way == "categories":
            X = X.astype(dict.fromkeys(text, "category"))
        elif way:
            encoder = preprocessing.OneHotEncoder(sparse_output=False).set_output(transform="pandas")
            blocks = [X[self.numbers], self.keep("encoder", encoder.fit(X[text])).transform(X[text])]
            X = pd.concat(
                blocks if self.pick("first", "numbers", "categories") == "numbers" else blocks[::-1], axis=1
            )
        return X

    def scale(self, X, needs_it):
        way = self.pick("scaling", "all", "all", "numbers", *["none"] * (1 if needs_it else 8))
        names = list(X.select_dtypes("number")) if way == "all" else self.numbers
        if way == "none" or not names:
            return X
        kind = getattr(
            preprocessing, self.pick("scaler kind", "StandardScaler", "StandardScaler", "MinMaxScaler")
        )
        values = (
            X[names]
            if self.pick("scaler fitted on", "names", "names", "array") == "names"
            else X[names].values
        )
        X[names] = self.keep("scaler", kind().fit(values.take(self.train, axis=0))).transform(values)
        return X

    def in_pipeline(self, X, estimator):
        text = make_pipeline(preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False))
        numbers = make_pipeline(SimpleImputer(), preprocessing.StandardScaler())
        return make_pipeline(make_column_transformer((text, self.text), (numbers, self.numbers)), estimator)

    def save(self, kind, model, threshold):
        parts = self.parts | ({"best_thr": threshold} if threshold else {})
        if kind == "torch":
            return {"net.pt": model.saved(parts)}
        if (
            kind in ("xgboost", "lightgbm", "catboost")
            and hasattr(model, "get_params")
            and not hasattr(model, "steps")
        ):
            others = {"parts.pkl": pickle.dumps(parts)} if parts else {}
            return {kind: _own_file(kind, model), **others}
        if threshold or self.pick("files", "one", "several") == "one":
            return {"all.pkl": pickle.dumps({"model": model, **parts})}
        return {f"{name}.pkl": pickle.dumps(part) for name, part in {"model": model, **parts}.items()}


class Network:
    """A torch network of which only the weights are saved."""

    def __init__(self, script, is_regression):
        from torch import nn

        activations = {
            "relu": nn.ReLU,
            "tanh": nn.Tanh,
            "leaky 0.2": lambda: nn.LeakyReLU(0.2),
            "gelu": nn.GELU,
        }
        self.activation = activations[script.pick("activation", "relu", *activations)]
        self.is_regression = is_regression

    def fit(self, X, y):
        import torch
        from torch import nn

        torch.manual_seed(0)
        n_out, X = 1 if self.is_regression else y.max() + 1, torch.tensor(np.asarray(X, np.float32))
        layers = [nn.Linear(X.shape[1], 16), self.activation(), nn.Linear(16, 8), self.activation()]
        self.module = nn.Sequential(*layers, nn.Linear(8, n_out))
        y = torch.tensor(y[:, None], dtype=torch.float32) if self.is_regression else torch.tensor(y)
        loss = nn.MSELoss() if self.is_regression else nn.CrossEntropyLoss()
        optimiser = torch.optim.Adam(self.module.parameters(), 0.2 if self.is_regression else 0.02)
        for _ in range(150):
            optimiser.zero_grad()
            loss(self.module(X), y).backward()
            optimiser.step()
        return self

    def _outputs(self, X):
        import torch

        return self.module(torch.tensor(np.asarray(X, np.float32))).detach()

    def predict(self, X):
        return (self._outputs(X)[:, 0] if self.is_regression else self._outputs(X).argmax(1)).numpy()

    def predict_proba(self, X):
        return self._outputs(X).softmax(1).numpy()

    def saved(self, parts):
        import torch

        torch.save(
            {"model_state_dict": self.module.state_dict(), "epoch": 150, **parts}, file := io.BytesIO()
        )
        return file.getvalue()


def _estimator(script, kind, is_regression):
    if kind == "torch":
        return Network(script, is_regression)
    import catboost
    import lightgbm
    import xgboost

    library, name, settings = {
        "forest": (ensemble, "RandomForest", {"n_estimators": 20, "max_depth": 7, "random_state": 0}),
        "boosting": (ensemble, "HistGradientBoosting", {"max_iter": 25}),
        "network": (
            neural_network,
            "MLP",
            {"hidden_layer_sizes": 12, "solver": "lbfgs", "max_iter": 80, "random_state": 0},
        ),
        "xgboost": (
            xgboost,
            "XGB",
            {"n_estimators": 20, "max_depth": 4, "enable_categorical": True, "n_jobs": 1},
        ),
        "lightgbm": (lightgbm, "LGBM", {"n_estimators": 25, "verbose": -1, "n_jobs": 1}),
        "catboost": (
            catboost,
            "CatBoost",
            {"iterations": 30, "depth": 4, "verbose": 0, "allow_writing_files": False},
        ),
        "linear": (linear_model, "", {"max_iter": 500}),
    }[kind]
    if kind == "linear":
        return linear_model.Ridge() if is_regression else linear_model.LogisticRegression(**settings)
    return getattr(library, name + ("Regressor" if is_regression else "Classifier"))(**settings)


def _own_file(kind, model):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json" if kind == "xgboost" else "model")
        (model.booster_ if kind == "lightgbm" else model).save_model(str(path))
        return path.read_bytes()


def made_up_project(seed: int) -> Project:
    """One whose model has learnt something: a constant one would be right however it is fed."""
    rng = np.random.default_rng(seed)
    projects = (_project(Script(rng)) for _ in count())
    return next(one for one in projects if len(set(one.answers)) > 1)


def _project(script: Script) -> Project:
    csv, rows = script.write_table()
    X, label = script.choose_columns(rows), rows[script.label]
    kind = script.pick(
        "model", "linear", "forest", "boosting", "network", "xgboost", "lightgbm", "catboost", "torch"
    )
    is_regression, is_booster = label.nunique() > 20, kind in ("boosting", "xgboost", "lightgbm")
    names = None if is_regression else preprocessing.LabelEncoder().fit(label)
    y = label.to_numpy(float) if is_regression else script.keep("label_encoder", names).transform(label)
    model = _estimator(script, kind, is_regression)

    if kind != "torch" and script.pick("preparation", "pipeline", "steps", "steps", "steps") == "pipeline":
        model = script.in_pipeline(X, model)
    else:
        X = script.fill(X, takes_gaps=is_booster or kind in ("forest", "catboost"))
        X = script.encode(X, label, takes_categories=is_booster)
        X = script.scale(X, needs_it=kind in ("linear", "network", "torch"))
        X.columns = [name.replace("[", "(").replace("<", "under") for name in X]
        if (
            not len(X.select_dtypes("category").columns)
            and script.pick("fitted on", "names", "array") == "array"
        ):
            X = X.to_numpy(float)
    model.fit(X.take(script.train, axis=0), y[script.train])

    answers, is_two = np.ravel(model.predict(X)), names is not None and len(names.classes_) == 2
    threshold = script.pick("cut-off", None, None, None, 0.3) if is_two else None
    answers = (model.predict_proba(X)[:, 1] >= threshold) * 1 if threshold else answers
    answers = answers if is_regression else names.inverse_transform(answers)
    if is_regression:
        column = answers.round(script.pick("decimals", 0, 2, 8))
    elif script.pick("predictions", "labels", "probabilities") == "labels":
        column = answers
    else:
        column = model.predict_proba(X)[:, 1].round(script.pick("decimals", 3, 8))
    return Project(
        script.habits, csv, rows, script.label, script.save(kind, model, threshold), answers, column
    )
