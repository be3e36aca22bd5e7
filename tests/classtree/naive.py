"""The definitions, by plain recursion on Python floats."""

from math import exp, log


def shapes(n_classes):
    if n_classes == 1:
        return [[]]
    return [
        [n_left, *left, *right]
        for n_left in range(1, n_classes)
        for left in shapes(n_left)
        for right in shapes(n_classes - n_left)
    ]


def sides(points, classes):
    """The classes on the left and on the right of each branch, in pre-order."""
    if not points:
        return []
    n = points[0]
    left, right = classes[:n], classes[n:]
    return [(left, right), *sides(points[1:n], left), *sides(points[n:], right)]


def log_odds(points, order, p):
    return [
        log(sum(p[c] for c in left) / sum(p[c] for c in right)) + log(len(right) / len(left))
        for left, right in sides(points, order)
    ]


def probabilities(points, order, z):
    p = [1.0] * len(order)
    for (left, right), value in zip(sides(points, order), z, strict=True):
        odds = exp(value) * len(left) / len(right)
        for c in left:
            p[c] *= odds / (1 + odds)
        for c in right:
            p[c] *= 1 / (1 + odds)
    return p


def random_shape(n_classes, rng):
    if n_classes == 1:
        return []
    n_left = int(rng.integers(1, n_classes))
    return [n_left, *random_shape(n_left, rng), *random_shape(n_classes - n_left, rng)]
