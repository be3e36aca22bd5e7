"""A table of any size, for timing."""

import numpy as np
import pandas as pd


def made_up(n_rows: int, n_columns: int, n_classes: int) -> pd.DataFrame:
    """Correlated amounts with some gaps, a quarter of them cut into words, and a label that follows them."""
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(n_rows, 6))
    values = causes @ rng.normal(size=(6, n_columns)) + rng.normal(size=(n_rows, n_columns))
    words = np.array(["lowest", "low", "middling", "high", "highest"], object)
    columns = {
        f"field {index}": words[np.digitize(column, [-3, -1, 1, 3])]
        if index % 4 == 3
        else np.where(rng.random(n_rows) < 0.05 * (index % 4 == 1), np.nan, (50 + 10 * column).round(1))
        for index, column in enumerate(values.T)
    }
    label = (np.tanh(causes) @ rng.normal(size=(6, n_classes))).argmax(axis=1)
    return pd.DataFrame(columns | {"label": np.char.add("class ", label.astype(str))})
