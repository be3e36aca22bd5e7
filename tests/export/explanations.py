"""Explanations for the tests, with held-out figures that are made up but consistent."""

from tests.export.trees import steps_to
from trepan_core.evaluation import Scorecard
from trepan_core.result import Explanation, Provenance
from trepan_core.settings import Settings
from trepan_core.targets.scores import Share

DIGEST = "ab" * 32


def explained(tree, name="heart.csv"):
    """Each leaf agrees with the model on 8 of 10 rows, except the last, which no row reaches."""
    steps, reached = tuple(steps_to(tree)), tree.leaves[:-1] or tree.leaves
    below = [sum(leaf.path.startswith(node.path) for leaf in reached) for node in tree.nodes]
    card = Scorecard(
        confusion=((0, 0, 8 * len(reached)), (0, 1, 2 * len(reached))),
        by_node=tuple(Share(8 * n_leaves, 10 * n_leaves) for n_leaves in below),
        by_class=(Share(8 * len(reached), 10 * len(reached)), *[Share(0, 0)] * (len(tree.classes) - 1)),
        by_step=(Share(5, 10),) * len(steps),
        commonest=Share(5, 10),
        cart_by_size=(Share(5, 10), Share(7, 10)),
        cart_same_nodes=Share(7, 10),
        cart_same_conditions=Share(7, 10),
        importance=tuple((column, 0.1) for column in tree.tested_columns),
    )
    provenance = Provenance(
        files=((name, DIGEST),),
        options=(("class_names", name),),
        label=name,
        n_growth_rows=90,
        has_test_table=False,
        warnings=(f"Mind {name}",),
        version="0.1.0",
    )
    return Explanation(steps, Settings(random_state=7, exclude=(name,)), card, provenance)
