"""Tables whose rows obey hard rules: the default tree beside one from the real rows alone.

python -m benchmarks.rule_bound [--seeds 0 1 2]
"""

import argparse
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.cases import Case, case_of
from trepan_core import TrepanClassifier

Table = tuple[pd.DataFrame, np.ndarray]


def _games(rng: np.random.Generator, height: int, width: int, run: int, drops: bool, n_games: int) -> Table:
    """The last positions of random games, and whether the first player won."""
    lines = [
        [(row + step * down) * width + column + step * across for step in range(run)]
        for row, column, (down, across) in product(
            range(height), range(width), [(0, 1), (1, 0), (1, 1), (1, -1)]
        )
        if row + (run - 1) * down < height and 0 <= column + (run - 1) * across < width
    ]
    boards = set()
    for _ in range(n_games):
        board = np.full(height * width, "-")
        for turn in range(height * width):
            free = np.flatnonzero(board == "-")
            free = [at for at in free if not drops or at < width or board[at - width] != "-"]
            board[rng.choice(free)] = player = "xo"[turn % 2]
            if (board[lines] == player).all(axis=1).any():
                break
        boards.add(tuple(board))
    cells = np.array(sorted(boards))
    return pd.DataFrame(cells).add_prefix("square "), (cells[:, lines] == "x").all(axis=2).any(axis=1)


def noughts_and_crosses(rng: np.random.Generator) -> Table:
    return _games(rng, 3, 3, 3, False, 8_000)


def three_in_a_row(rng: np.random.Generator) -> Table:
    """Counters drop, so no square is filled above an empty one."""
    return _games(rng, 4, 4, 3, True, 4_000)


def budget(rng: np.random.Generator) -> Table:
    """Parts that add up to a total, with each as a share too."""
    parts = rng.lognormal([6, 5, 4, 4], 0.7, (2_000, 4)).round()
    rows = pd.DataFrame(parts, columns=["rent", "food", "travel", "fun"]).assign(total=parts.sum(axis=1))
    rows = rows.join((100 * rows.iloc[:, :4].div(rows["total"], axis=0)).round(1).add_suffix(" %"))
    return rows, ((rows["rent %"] > 60) ^ (rows["fun"] > rows["travel"])).to_numpy()


def shipping(rng: np.random.Generator) -> Table:
    """Days in order, with the waits between them."""
    waits = rng.geometric([0.3, 0.2, 0.15], (2_000, 3))
    days = rng.integers(365, size=(2_000, 1)) + np.c_[np.zeros(2_000, int), waits.cumsum(axis=1)]
    rows = pd.DataFrame(days, columns=["ordered", "packed", "sent", "arrived"])
    rows = rows.assign(
        packing=waits[:, 0], waiting=waits[:, 1], transit=waits[:, 2], overall=waits.sum(axis=1)
    )
    return rows, ((rows["overall"] > 18) | ((rows["ordered"] > 300) & (rows["transit"] > 4))).to_numpy()


def survey(rng: np.random.Generator) -> Table:
    """Follow-up questions that are asked only after a yes."""
    rows, risk = pd.DataFrame(), rng.normal(0, 0.3, 2_000)
    for topic in "smokes", "drinks", "drives", "works", "runs":
        yes = rng.random(2_000) < 0.5
        often, years = rng.choice(["daily", "weekly", "seldom"], 2_000), rng.integers(1, 30, 2_000)
        rows[topic], rows[f"{topic}: how often"] = (
            np.where(yes, "yes", "no"),
            np.where(yes, often, "not asked"),
        )
        rows[f"{topic}: years"] = years * yes
        risk += yes * (rng.normal() + rng.normal() * (often == "daily") + rng.normal() * (years > 15))
    return rows, risk > np.median(risk)


def poker(rng: np.random.Generator) -> Table:
    """Five different cards in order of rank, and whether they hold a pair."""
    cards = np.sort(rng.random((3_000, 52)).argsort(axis=1)[:, :5], axis=1)
    ranks, suits = cards // 4 + 2, np.array([*"♣♦♥♠"])[cards % 4]
    rows = pd.DataFrame(ranks).add_prefix("rank ").join(pd.DataFrame(suits).add_prefix("suit "))
    return rows, (np.diff(ranks) == 0).any(axis=1)


TABLES: tuple[Callable[[np.random.Generator], Table], ...] = (
    noughts_and_crosses,
    three_in_a_row,
    budget,
    shipping,
    survey,
    poker,
)


def case_for(table: Callable[[np.random.Generator], Table], kind: str, seed: int) -> Case:
    rows, labels = table(np.random.default_rng(seed))
    return case_of(table.__name__, rows, pd.Series(labels), kind, seed)


def measure(case: Case, seed: int) -> dict[str, float]:
    answers = case.model.predict(case.test)

    def disagreement(predict: peers.Predict) -> float:
        return 100 * float(np.mean(predict(case.test) != answers))

    trees = {
        name: TrepanClassifier(case.model, random_state=seed, **settings).fit(case.train)
        for name, settings in {"real rows alone": {"min_examples_per_node": 0}, "default": {}}.items()
    }
    ours = {name: disagreement(tree.predict) for name, tree in trees.items()}
    return {"CART": min(map(disagreement, peers.carts(case))), **ours}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    seeds = parser.parse_args().seeds
    results = pd.DataFrame(
        {
            f"{table.__name__} ({kind})": pd.DataFrame(
                measure(case_for(table, kind, seed), seed) for seed in seeds
            ).mean()
            for table, kind in product(TABLES, ("mlp", "gbm"))
        }
    ).T
    print(results.assign(behind=results["default"] - results["real rows alone"]).round(1).to_string())


if __name__ == "__main__":
    main()
