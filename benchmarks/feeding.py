"""How often a model that was saved as people save them gives a right tree, a stop, or a wrong tree.

python -m benchmarks.feeding              300 made-up projects
python -m benchmarks.feeding 1000 1100    those with other seeds
"""

import io
import sys
import time
import warnings
from collections import Counter

import numpy as np
from sklearn.metrics import r2_score

from benchmarks.habits import Project, made_up_project
from trepan_core import explain, read_table
from trepan_core.errors import FixableError, TrepanError
from trepan_core.models import Model
from trepan_core.models.formats import open_files
from trepan_core.models.options import ModelOptions
from trepan_core.tables.division import set_aside

QUICK = {"max_nodes": 15, "min_examples_per_node": 50, "max_conditions": 3}
SLACK = 0.02
"""By how much the fidelity that we print may differ from that against the original model."""
MOST_CLICKS = 4


def verdict(project: Project, table, **options) -> str:
    trusting = ModelOptions(trust=True)
    result = explain(
        table, Model(open_files(project.files, trusting), trusting), project.label, **QUICK, **options
    )
    held_out = set_aside(len(table))[1]
    ours, theirs = result.tree.predict(project.rows.iloc[held_out]), project.answers[held_out]
    true = np.mean(ours.astype(str) == theirs.astype(str)) if result.tree.classes else r2_score(theirs, ours)
    if abs(true - result.fidelity) <= SLACK:
        return "right" if result.is_confirmed else "right, marked unconfirmed"
    return "WRONG" if result.is_confirmed else "wrong, marked unconfirmed"


def outcomes(project: Project) -> dict[str, str]:
    """Under default settings; after the first way out of each stop; and with a column of predictions."""
    table, found, options = read_table(io.BytesIO(project.csv)), {}, {}
    for stage in ["by default", *["accepting guesses"] * MOST_CLICKS]:
        try:
            found[stage] = verdict(project, table, **options)
            break
        except TrepanError as error:
            found[stage] = "stops"
            # Rows that are left out would change which are held out.
            fixes = [fix for fix in getattr(error, "fixes", ()) if fix.options.get("gaps") != "drop"]
            if not (isinstance(error, FixableError) and fixes):
                break
            options |= fixes[0].options
    try:
        found["with predictions"] = verdict(
            project, table.assign(answer=project.column), predictions="answer"
        )
    except TrepanError:
        found["with predictions"] = "stops"
    return found


def main() -> None:
    warnings.simplefilter("ignore")
    counts: Counter[tuple[str, str]] = Counter()
    for seed in range(*map(int, sys.argv[1:] or [300])):
        project, start = made_up_project(seed), time.perf_counter()
        found = outcomes(project)
        counts.update(found.items())
        if (
            "WRONG" in found.values()
            or found["with predictions"] != "right"
            or time.perf_counter() - start > 8
        ):
            print(seed, f"{time.perf_counter() - start:.0f} s", found, "; ".join(project.habits), flush=True)
    for (stage, outcome), count in sorted(counts.items()):
        print(f"{stage}: {outcome}: {count}")


if __name__ == "__main__":
    main()
