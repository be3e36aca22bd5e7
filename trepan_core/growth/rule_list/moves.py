"""What the search does to a list: tune its rules, insert one, move one, and drop those that do not pay."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from trepan_core.binning.bins import Layout
from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.growth.rule_list.conjunction import best_conjunction
from trepan_core.growth.rule_list.rules import Rule, Rules
from trepan_core.growth.search.items import reading_cost
from trepan_core.growth.search.objective import Objective, select
from trepan_core.targets.target import Answer

_ALL_ROWS = 2**40
_SEEDING_ROWS = 1_000
_BAN = 0.25
_TRIES = 3
_MOST_RAISED = 5


@dataclass(frozen=True)
class ListMoves:
    objective: Objective
    layout: Layout
    most_conditions: int
    budget: int
    """Of conditions in all."""
    price: float
    rng: np.random.Generator

    def cost(self, rules: Rules) -> float:
        return self.loss(rules) + self.price * sum(
            reading_cost(rule.test, self.layout) for rule in rules.rules
        )

    def loss(self, rules: Rules) -> float:
        return self.objective.weighed(self._losses_from(rules)[0], self.objective.everywhere)

    def tune(self, rules: Rules) -> Rules:
        """Revisit each rule from the top, holding the rest still. One that does not pay is dropped."""
        objective, later, reach = self.objective, self._losses_from(rules)[1:], self.objective.everywhere
        spare, tuned = self.budget - rules.n_conditions, []
        for rule, otherwise in zip(rules.rules, later, strict=True):
            spare += rule.test.n
            stakes = objective.saved(otherwise, rule.answer, reach)
            test = self._climbed(rule.test.masks, stakes, spare, [1.0], [_ALL_ROWS], self.layout)
            covered, rest = objective.divide(test, reach)
            answer = objective.best_answer(covered)
            gain = objective.weighed(otherwise, covered) - objective.loss_of(answer, covered)
            if not rest.any():
                break
            if gain > self.price * reading_cost(test, self.layout):
                tuned.append(Rule(test, answer))
                spare, reach = spare - test.n, rest
        return Rules(tuple(tuned), objective.best_answer(reach))

    def insert(self, rules: Rules) -> Rules:
        """The best of a few new rules, each begun for the answer of a row that the list serves badly."""
        objective, rng, spare = self.objective, self.rng, self.budget - rules.n_conditions
        losses, firsts = self._losses_from(rules)[0], self._firsts(rules)
        cumulative = np.cumsum(objective.costs * losses)
        if not (cumulative[-1] > 0 and spare > 0):
            return rules
        best, found = 0.0, rules
        for row in np.searchsorted(cumulative, rng.random(_TRIES) * cumulative[-1]).tolist():
            reach = firsts >= rng.integers(firsts[row] + 1) if rng.random() < 0.5 else firsts >= firsts[row]
            if rule := self._begun(rules, objective.answers[row], losses, reach, spare):
                gain, place = self._best_place(rule, losses, firsts)
                if (gain := gain - self.price * reading_cost(rule.test, self.layout)) > best:
                    best, found = gain, rules.having(rule, min(place, len(rules.rules)))
        return found

    def move(self, rules: Rules, place: int) -> Rules:
        rest = rules.without(place)
        _, new_place = self._best_place(rules.rules[place], self._losses_from(rest)[0], self._firsts(rest))
        return rest.having(rules.rules[place], new_place)

    def paying(self, rules: Rules) -> Rules:
        """Without the rules that gain less than they cost, or leave no row for "otherwise"."""
        if (last := int(self._firsts(rules).max())) < len(rules.rules):
            rules = Rules(rules.rules[:last], rules.rules[last].answer)
        while (worths := [*self.worths(rules)]) and min(worths) <= 0:
            rules = rules.without(int(np.argmin(worths)))
        return rules

    def largest_first(self, rules: Rules) -> Rules:
        """Each place gets the rule that would decide most rows there, if that costs next to nothing."""
        objective, reach, rules = self.objective, self.objective.everywhere, self.paying(rules)
        for place in range(len(rules.rules)):
            sizes = [objective.weight(reach & objective.passes(rule.test)) for rule in rules.rules[place:]]
            bearable = self.loss(rules) + self.price / 4
            for later in place + np.argsort(sizes)[::-1][:_MOST_RAISED]:
                raised = rules.without(later).having(rules.rules[later], place)
                if self.loss(raised) <= bearable:
                    rules = raised
                    break
            reach = objective.divide(rules.rules[place].test, reach)[1]
        return self.paying(rules)

    def worths(self, rules: Rules) -> Iterator[float]:
        """What the cost would rise by without each rule."""
        objective, reach = self.objective, self.objective.everywhere
        for rule, otherwise in zip(rules.rules, self._losses_from(rules)[1:], strict=True):
            covered, reach = objective.divide(rule.test, reach)
            gain = objective.weighed(otherwise, covered) - objective.loss_of(rule.answer, covered)
            yield gain - self.price * reading_cost(rule.test, self.layout)

    def _begun(
        self, rules: Rules, answer: Answer, losses: np.ndarray, reach: np.ndarray, spare: int
    ) -> Rule | None:
        objective, rng = self.objective, self.rng
        stakes = objective.saved(losses, answer, reach)
        gains = float(stakes.clip(0).sum())
        if not gains > 0:
            return None
        tilt = max(1.0, (gains - float(stakes.sum())) / gains) ** rng.uniform(0.4, 1)
        some = self.layout.without(np.flatnonzero(rng.random(len(self.layout.sizes)) < _BAN))
        test = self._climbed((), stakes, spare, [tilt], [_SEEDING_ROWS], some)
        test = self._climbed(
            test.masks, stakes, spare, [tilt**0.5, 1.0], [2 * _SEEDING_ROWS, _ALL_ROWS], self.layout
        )
        return Rule(test, objective.best_answer(objective.divide(test, reach)[0])) if test.n else None

    def _climbed(
        self,
        start: Sequence[Mask],
        stakes: np.ndarray,
        spare: int,
        tilts: list[float],
        most_rows: list[int],
        layout: Layout,
    ) -> MaskTest:
        masks = np.zeros((min(self.most_conditions, spare), 2), np.int64)
        if start:
            masks[: len(start)] = start
        n = best_conjunction(
            self.objective.binned,
            stakes,
            masks,
            len(start),
            self.price,
            np.array(tilts),
            np.array(most_rows),
            self.rng.random(),
            layout.sizes,
            layout.is_category,
            layout.surcharges,
        )
        return MaskTest(n, tuple(Mask(*mask) for mask in masks[:n].tolist()))

    def _best_place(self, rule: Rule, losses: np.ndarray, firsts: np.ndarray) -> tuple[float, int]:
        """At any place a rule takes the rows that no earlier one decides."""
        saved = self.objective.saved(losses, rule.answer, self.objective.passes(rule.test))
        gains = np.bincount(firsts, saved)[::-1].cumsum()[::-1]
        return float(gains.max()), int(gains.argmax())

    def _losses_from(self, rules: Rules) -> list[np.ndarray]:
        """For each place, every row's loss if the list began there."""
        objective = self.objective
        losses = [objective.losses_of(rules.otherwise)]
        for test, answer in reversed(rules.rules):
            losses.append(select(objective.passes(test), objective.losses_of(answer), losses[-1]))
        return losses[::-1]

    def _firsts(self, rules: Rules) -> np.ndarray:
        """The place of the rule that decides each row."""
        firsts, reach = np.zeros(len(self.objective.costs), np.int16), self.objective.everywhere
        for rule in rules.rules:
            reach = reach > self.objective.passes(rule.test)
            firsts += reach
        return firsts
