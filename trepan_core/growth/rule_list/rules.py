"""A list as its search holds it."""

from typing import NamedTuple

from trepan_core.binning.masks import MaskTest
from trepan_core.growth.search.tree import Fork, Leaf, Subtree
from trepan_core.targets.target import Answer


class Rule(NamedTuple):
    test: MaskTest
    answer: Answer


class Rules(NamedTuple):
    rules: tuple[Rule, ...]
    otherwise: Answer

    @classmethod
    def of(cls, tree: Subtree) -> "Rules":
        rules = []
        while isinstance(tree, Fork):
            assert isinstance(tree.yes, Leaf)
            rules.append(Rule(tree.test, tree.yes.answer))
            tree = tree.no
        return cls(tuple(rules), tree.answer)

    def without(self, place: int) -> "Rules":
        return Rules(self.rules[:place] + self.rules[place + 1 :], self.otherwise)

    def having(self, rule: Rule, place: int) -> "Rules":
        return Rules((*self.rules[:place], rule, *self.rules[place:]), self.otherwise)

    @property
    def n_conditions(self) -> int:
        return sum(rule.test.n for rule in self.rules)

    def as_tree(self) -> Subtree:
        tree: Subtree = Leaf(self.otherwise)
        for test, answer in reversed(self.rules):
            tree = Fork(test, Leaf(answer), tree)
        return tree
