"""Iterated local search for a list: drop a few rules, insert others, tune them all, and keep what pays."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import numpy as np
from numba import config

from trepan_core.growth.rule_list.moves import ListMoves
from trepan_core.growth.rule_list.rules import Rules

_LANES = 4
"""Searches side by side. It is fixed, so that the list does not depend on the number of threads."""
_EPOCHS, _ROUNDS = 8, 2
_SEARCHED_ROWS = 6_000
_PATIENCE = 2
_DROPPED = 2.5
"""Rules in a round, on average."""


def best_list(moves: ListMoves, most_rules: int, price_at: Callable[[float], float], cancel: Event) -> Rules:
    """In each epoch every lane sets out from the best list so far, on a sample of its own."""
    best = Rules((), moves.objective.best_answer(moves.objective.everywhere))
    with ThreadPoolExecutor(min(_LANES, config.NUMBA_NUM_THREADS)) as pool:  # type: ignore[attr-defined]
        for _ in range(_EPOCHS):
            if cancel.is_set() or not moves.layout.sizes.any():
                break
            lanes = [replace(moves, rng=rng) for rng in moves.rng.spawn(_LANES)]
            found = pool.map(_explored, lanes, [best] * _LANES, [most_rules] * _LANES)
            best = min([best, *found], key=moves.cost)
            moves = replace(moves, price=price_at(moves.loss(best)))
    return best


def _explored(whole: ListMoves, start: Rules, most_rules: int) -> Rules:
    moves, rng = replace(whole, objective=whole.objective.sample(_SEARCHED_ROWS, whole.rng)), whole.rng
    # Which answer is left to "otherwise" shapes the whole list, so the lanes begin with different ones.
    best = _filled(
        moves, start if start.rules else Rules((), rng.choice(moves.objective.answers)), most_rules
    )
    for _ in range(_ROUNDS):
        kept = tuple(rule for rule in best.rules if rng.random() > _DROPPED / len(best.rules))
        best = min(best, _filled(moves, Rules(kept, best.otherwise), most_rules), key=moves.cost)
    return whole.tune(best)


def _filled(moves: ListMoves, rules: Rules, most_rules: int) -> Rules:
    """It gets a rule too many, and then loses the one that is missed least."""
    n_futile = 0
    while len(rules.rules) <= most_rules and n_futile < _PATIENCE:
        longer = moves.insert(rules)
        rules, n_futile = longer, n_futile + (longer is rules)
    rules = moves.tune(rules)
    if len(rules.rules) > most_rules:
        rules = rules.without(int(np.argmin([*moves.worths(rules)])))
    if rules.rules:
        rules = moves.move(rules, int(moves.rng.integers(len(rules.rules))))
    return moves.tune(rules)
