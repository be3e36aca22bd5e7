"""The class tree: K probabilities as K − 1 free numbers, and back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from trepan_core.classtree.checks import checked_count, checked_names, checked_order, checked_points
from trepan_core.classtree.paths import Paths
from trepan_core.classtree.shape import Branch, Side, balanced_branches, branches_of

if TYPE_CHECKING:
    import graphviz
    from torch import Tensor

Names = Iterable[Any] | None
Order = Iterable[int | str] | None


# The methods import what they need: torch and scipy take seconds, and a shape needs neither.
@dataclass(frozen=True, init=False, repr=False)
class BinClassTree:
    """A binary tree whose leaves are the classes. Each branch has one balanced log-odds, after Sean E. Lake:

        z = log(P_left / P_right) + log(n_right / n_left)

    where n counts the classes on a side. So z is 0 everywhere exactly when all classes are equally likely.

    Args:
        split_points: For each branch in pre-order, the number of classes on its left.
        order: The classes from the leftmost leaf to the rightmost, by position or by name.
        names: One a class. Names and probabilities always stay in the caller's order.
    """

    split_points: tuple[int, ...]
    order: tuple[int, ...]
    names: tuple[str, ...]
    branches: tuple[Branch, ...] = field(compare=False)

    def __init__(self, split_points: Iterable[int], order: Order = None, names: Names = None) -> None:
        points = checked_points(split_points)
        names = checked_names(names, len(points) + 1)
        vars(self).update(
            split_points=points, branches=branches_of(points), order=checked_order(order, names), names=names
        )

    @classmethod
    def balanced(cls, n_classes: int, order: Order = None, names: Names = None) -> Self:
        """Each branch halves its classes. An odd one goes left."""
        branches = balanced_branches(checked_count(n_classes))
        return cls([branch.middle - branch.start for branch in branches], order, names)

    @classmethod
    def chain(cls, n_classes: int, order: Order = None, names: Names = None) -> Self:
        """Each branch sets one class against all that follow it."""
        return cls([1] * (checked_count(n_classes) - 1), order, names)

    @classmethod
    def from_probabilities(cls, probabilities: Any, names: Names = None) -> Self:
        """From a model's probabilities, a row for each example. Classes that it confuses become siblings."""
        from trepan_core.classtree.clustering import cluster

        return cls(*cluster(probabilities), names)

    @classmethod
    def parse(cls, split_points: str, order: str = "", names: Names = None) -> Self:
        """From typed lists, such as "2, 1, 1" and "cat, dog, ant, bee". The order goes by name."""
        from trepan_core.classtree.typed import read_order, read_points

        points = read_points(split_points)
        names = checked_names(names, len(points) + 1)
        return cls(points, read_order(order, names), names)

    @property
    def n_classes(self) -> int:
        return len(self.order)

    @cached_property
    def paths(self) -> Paths:
        return Paths.of(self.branches, self.order)

    def classes_on(self, side: Side) -> list[int]:
        return list(self.order[side.start : side.stop])

    def probs_to_log_odds(self, probs: Any) -> "Tensor":
        """(..., K) to (..., K − 1). An impossible side gives ±inf, and an impossible branch 0."""
        from trepan_core.classtree import tensors

        return tensors.probs_to_log_odds(probs, self.paths)

    def log_probs_to_log_odds(self, log_probs: Any) -> "Tensor":
        """The same from log probabilities, or from the logits of a softmax. Nothing underflows."""
        from trepan_core.classtree import tensors

        return tensors.log_probs_to_log_odds(log_probs, self.paths)

    def log_odds_to_log_probs(self, log_odds: Any) -> "Tensor":
        """(..., K − 1) to (..., K)."""
        from trepan_core.classtree import tensors

        return tensors.log_odds_to_log_probs(log_odds, self.paths)

    def log_odds_to_probs(self, log_odds: Any) -> "Tensor":
        return self.log_odds_to_log_probs(log_odds).exp()

    def to_graphviz(self, probs: Any = None) -> "graphviz.Digraph":
        """With one row of probabilities, each edge shows its share, and is as wide as its probability."""
        from trepan_core.classtree.drawing import to_graphviz

        return to_graphviz(self.branches, self.paths, self.names, probs)

    def to_svg(self, probs: Any = None) -> str:
        from trepan_core.export.pictures.layout import run_graphviz

        return run_graphviz(self.to_graphviz(probs), "svg")

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self.n_classes <= 100 else None

    def __repr__(self) -> str:
        plain = range(self.n_classes)
        parts = [_abridged(self.split_points)]
        if self.order != tuple(plain):
            parts.append(f"order={_abridged(self.order)}")
        if self.names != tuple(map(str, plain)):
            parts.append(f"names={_abridged(self.names)}")
        return f"BinClassTree({', '.join(parts)})"

    def __str__(self) -> str:
        """The classes in nested brackets, such as ((cat, dog), bee)."""
        leaves = [self.names[position] for position in self.order]
        for branch in self.branches:
            leaves[branch.start] = f"({leaves[branch.start]}"
            leaves[branch.stop - 1] += ")"
        return ", ".join(leaves)


def _abridged(values: tuple[Any, ...], most: int = 16) -> str:
    rest = [f"… {len(values) - most:,} more"] if len(values) > most else []
    return f"[{', '.join([*map(repr, values[:most]), *rest])}]"
