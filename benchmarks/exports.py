"""Times each export of a 127-node tree. Run with `python -m benchmarks.exports`; it fails past a second."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

from sklearn.ensemble import RandomForestClassifier

from trepan_core import Explanation, explain, read_table
from trepan_core.export import FORMATS

N_NODES, TARGET_SECONDS = 127, 1.0


def large_explanation() -> Explanation:
    rows = read_table(Path(__file__).parent / "data" / "digits.csv")
    label = rows.columns[-1]
    model = RandomForestClassifier(20, random_state=0).fit(rows.drop(columns=label), rows[label])
    # Leaves of one class are merged at the end, so a tree may come out smaller than its limit.
    results = (explain(rows, model, label=label, max_nodes=limit) for limit in range(N_NODES, 2 * N_NODES, 4))
    return next(result for result in results if result.tree.n_nodes >= N_NODES)


def main() -> int:
    result = large_explanation()
    jobs: dict[str, Callable[[], object]] = {
        name: partial(entry.render, result) for name, entry in FORMATS.items()
    }
    jobs["load"] = partial(Explanation.from_json, result.to_json())

    print(f"{result.tree}\n\n| format | first call, s | median of 3 more, s |\n|---|---:|---:|")
    too_slow = []
    for name, job in jobs.items():
        first, *later = repeat(job, number=1, repeat=4)
        print(f"| {name} | {first:.3f} | {median(later):.3f} |")
        if median(later) > TARGET_SECONDS:
            too_slow.append(name)
    print(f"\nOver {TARGET_SECONDS:g} s: {', '.join(too_slow) or 'none'}")
    return int(bool(too_slow))


if __name__ == "__main__":
    sys.exit(main())
