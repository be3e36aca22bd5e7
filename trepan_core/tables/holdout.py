"""Which rows are set aside to judge a tree."""

import numpy as np


def set_aside(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions of the three quarters to grow from, and of the quarter held out.

    No setting moves them, so runs can be compared, and a network trained here never sees the held-out rows.
    """
    # The legacy generator is the one whose stream numpy promises never to change.
    order = np.random.RandomState(0).permutation(n_rows)
    return np.sort(order[n_rows // 4 :]), np.sort(order[: n_rows // 4])
