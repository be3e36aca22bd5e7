"""From the evidence to a finished list. It draws rows, prices items and tidies as the refined method does."""

from dataclasses import replace
from threading import Event

import numpy as np

from trepan_core.binning.masks import Mask, MaskTest
from trepan_core.growth.refined.method import Refined
from trepan_core.growth.refined.moves import Moves
from trepan_core.growth.refined.pricing import item_price, least_price
from trepan_core.growth.refined.simplifying import without_padding
from trepan_core.growth.rule_list.moves import ListMoves
from trepan_core.growth.rule_list.rules import Rule, Rules
from trepan_core.growth.rule_list.search import best_list
from trepan_core.growth.search.objective import Objective
from trepan_core.growth.search.thresholds import polish_thresholds
from trepan_core.growth.search.tidying import tidied
from trepan_core.growth.search.tree import Leaf, Subtree
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings

_MOST_COLUMNS = 64
_SCOUTING_LEAVES = 32
_SURCHARGE = 2
"""On the price of an item, as people choose a list for its brevity."""


def find_list(evidence: Evidence, settings: Settings, rng: np.random.Generator, cancel: Event) -> Subtree:
    refined = Refined(evidence, settings, rng)
    refined.prepare()
    refined.pair_up()
    rules = _searched(moves := _moves(evidence, settings, rng), evidence, settings, cancel)
    if settings.pairs and rules.rules:
        refined.pair_up(rules.as_tree())
        paired = _searched(moves := _moves(evidence, settings, rng), evidence, settings, cancel)
        rules = min(rules, paired, key=moves.cost)
    if cancel.is_set() or not rules.rules:
        return rules.as_tree()
    tree, price = (
        tidied(rules.as_tree(), evidence, refined.top_up),
        item_price(evidence, settings, _SURCHARGE * moves.loss(rules)),
    )
    polish_thresholds(evidence, tree, price)
    # Rows have been added, and bins have moved.
    moves, rules = replace(_moves(evidence, settings, rng), price=price), Rules.of(tree)
    tree = without_padding(_tree_moves(moves), moves.tune(rules).as_tree(), moves.objective.everywhere)
    tree = moves.largest_first(Rules.of(tree)).as_tree()
    return tidied(tree, evidence, refined.top_up, settings.min_examples_per_node)


def _moves(evidence: Evidence, settings: Settings, rng: np.random.Generator) -> ListMoves:
    budget = settings.max_total_conditions or settings.max_nodes * settings.max_conditions
    objective, layout = Objective.of(evidence, rng), evidence.bins.layout
    return ListMoves(objective, layout, settings.max_conditions, budget, least_price(evidence), rng)


def _tree_moves(moves: ListMoves) -> Moves:
    return Moves(moves.objective, moves.layout, moves.most_conditions, moves.price, moves.rng)


def _searched(moves: ListMoves, evidence: Evidence, settings: Settings, cancel: Event) -> Rules:
    """The search passes over its columns thousands of times, so a wide table is narrowed first."""
    columns, whole = _useful_columns(moves), moves.objective
    objective = Objective(
        whole.target, np.ascontiguousarray(whole.binned[:, columns]), whole.answers, whole.costs
    )
    layout = moves.layout.take(columns)
    found = best_list(
        replace(moves, objective=objective, layout=layout),
        (settings.max_nodes - 1) // 2,
        lambda loss: item_price(evidence, settings, _SURCHARGE * loss),
        cancel,
    )
    rules = (
        Rule(MaskTest(test.m, tuple(Mask(int(columns[place]), bits) for place, bits in test.masks)), answer)
        for test, answer in found.rules
    )
    return Rules(tuple(rules), found.otherwise)


def _useful_columns(moves: ListMoves) -> np.ndarray:
    """Of many, those that a quick tree tests, the highest first."""
    columns, objective = np.flatnonzero(moves.layout.sizes), moves.objective
    if len(columns) <= _MOST_COLUMNS:
        return columns
    start = Leaf(objective.best_answer(objective.everywhere))
    tree = _tree_moves(moves).grow(start, objective.everywhere, _SCOUTING_LEAVES)
    forks = sorted(objective.forks(tree, objective.everywhere), key=lambda place: -objective.weight(place[2]))
    tested = dict.fromkeys(mask.column for _, fork, _ in forks for mask in fork.test.masks)
    return np.array(sorted([*tested][:_MOST_COLUMNS]), np.intp)
