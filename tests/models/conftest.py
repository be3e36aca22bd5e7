import os

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from tests.models.samples import DATA

os.environ.setdefault("KERAS_BACKEND", "torch")


@pytest.fixture(scope="session")
def heart():
    """Numbers and text; the label is "diagnosis"."""
    return pd.read_csv(DATA / "heart.csv")


@pytest.fixture(scope="session")
def penguins():
    """Numbers and text, both with missing values; the label is "species"."""
    return pd.read_csv(DATA / "penguins.csv")


@pytest.fixture(scope="session")
def birds(penguins):
    """Four numbers on very different scales, and three classes."""
    return penguins.drop(columns=["island", "sex"]).dropna().reset_index(drop=True)


@pytest.fixture(scope="session")
def sizes(birds):
    return birds.drop(columns="species")


@pytest.fixture(scope="session")
def standardised(sizes):
    return StandardScaler().fit_transform(sizes)


@pytest.fixture(scope="session")
def bare_network(birds, standardised):
    """Trained on standardised columns and class codes, and saved with neither."""
    codes = np.unique(birds.species, return_inverse=True)[1]
    return MLPClassifier((8,), solver="lbfgs", alpha=1, random_state=0).fit(standardised, codes)


@pytest.fixture
def points():
    torch.manual_seed(0)
    return 3 * np.random.default_rng(0).normal(size=(101, 4))
