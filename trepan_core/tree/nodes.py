"""A node of a tree, with the evidence behind it."""

from dataclasses import dataclass
from enum import StrEnum

from trepan_core.targets.target import Amount, Answer
from trepan_core.tree.conditions import Test

ROOT, YES, NO = "", "y", "n"
_DIVIDED = 2 / 3


def way_to(path: str) -> set[str]:
    """The paths of a node and of all above it."""
    return {path[:depth] for depth in range(len(path) + 1)}


class Stop(StrEnum):
    """Why a leaf stayed a leaf."""

    PURE = "pure"
    NO_GAIN = "no gain"
    MAX_NODES = "max nodes"
    MAX_TOTAL_CONDITIONS = "max total conditions"
    THIN = "thin"
    MERGED = "merged"

    @property
    def reason(self) -> str:
        return _REASONS[self]


_REASONS = {
    Stop.PURE: "The model gives one answer almost everywhere here.",
    Stop.NO_GAIN: "No test here adds enough to be worth reading.",
    Stop.MAX_NODES: "The tree reached MAX_NODES.",
    Stop.MAX_TOTAL_CONDITIONS: "The tree used all the conditions that it is allowed.",
    Stop.THIN: "This region is too thin to fill with MIN_EXAMPLES_PER_NODE rows.",
    Stop.MERGED: "The leaves below it all gave the same answer, so they were merged.",
}


@dataclass(frozen=True)
class Node:
    path: str
    """The answers that lead here from the root, such as "yn". It names the node from step to step."""
    label: int
    """The place of the tree's answer in the target's legend: a position in `Tree.classes`, or a band."""
    reach: float
    """The estimated share of all rows that come here."""
    shares: tuple[float, ...]
    """How the model's answers here divide among those places, with each row weighted as in `reach`."""
    counts: tuple[int, ...]
    """The number of rows here, real and synthetic, in each of those places."""
    n_real: int
    probabilities: tuple[float, ...] | None = None
    """The model's mean probabilities here, if it gives any."""
    test: Test | None = None
    stop: Stop | None = None
    """None for a node with a test, and for a leaf that may yet be split."""
    amount: Amount | None = None
    """In a tree of numbers."""

    @property
    def answer(self) -> Answer:
        return self.amount.value if self.amount else self.label

    @property
    def is_divided(self) -> bool:
        """Whether the model gives another class here so often that the leaf is no verdict."""
        return self.is_leaf and not self.amount and self.fidelity < _DIVIDED

    def commonest(self, most: int) -> list[tuple[int, float]]:
        """The largest of `shares`, each with its place in the legend."""
        return sorted((pair for pair in enumerate(self.shares) if pair[1]), key=lambda pair: -pair[1])[:most]

    @property
    def is_leaf(self) -> bool:
        return self.test is None

    @property
    def depth(self) -> int:
        return len(self.path)

    @property
    def n_synthetic(self) -> int:
        return sum(self.counts) - self.n_real

    @property
    def fidelity(self) -> float:
        """Agreement with the model on the rows that the tree grew from: not a held-out figure."""
        return 1 - self.amount.loss if self.amount else self.shares[self.label]
