"""TREPAN's statistical stop."""

from scipy.special import bdtr

EPSILON = DELTA = 0.05


def is_pure(fidelity: float, n_rows: int) -> bool:
    """Whether one class covers more than 1 − ε of a node, by the exact binomial bound at 1 − δ."""
    return bool(bdtr(round((1 - fidelity) * n_rows), n_rows, EPSILON) <= DELTA)
