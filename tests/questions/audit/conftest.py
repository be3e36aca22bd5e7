import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def loans():
    rng, n = np.random.default_rng(0), 2_400
    sex = rng.choice(["female", "male"], n)
    return pd.DataFrame(
        {
            "income": rng.integers(10, 100, n),
            "debt": rng.uniform(0, 50, n).round(1),
            "height": (rng.normal(168, 6, n) + 12 * (sex == "male")).round(),
            "town": rng.choice(["Avon", "Bray", "Cork"], n),
            "sex": sex,
        }
    )
