"""One sentence for each step of growth."""

from trepan_core.growth.steps import Action, Step
from trepan_core.phrases import counted, percent, value_words
from trepan_core.settings import Settings
from trepan_core.tree import Test, Tree


def fidelity(tree: Tree) -> float:
    """On the rows that the tree grew from."""
    return min(1.0, sum(leaf.reach * leaf.fidelity for leaf in tree.leaves))


def sentence(step: Step, earlier: Tree | None, settings: Settings) -> str:
    tree, wrong = step.tree, percent(round(1 - step.fidelity, 9))
    leaf = f"the leaf that holds {percent(step.reach)} of the rows and is wrong on {wrong} of them"
    evidence = f"{step.n_real:,} real and {step.n_synthetic:,} synthetic rows"
    match step.action:
        case Action.START:
            answer = value_words(tree.classes[tree.root.label])
            return (
                f'Start with one leaf that always answers "{answer}". It differs from '
                f"the model on {wrong} of {counted(step.n_real, 'real row')}."
            )
        case Action.SPLIT:
            why = " It came next as it held the most mistakes." if step.path else ""
            return f"Split {leaf}, using {evidence}{_drawn(step, settings)}.{why}"
        case Action.CLOSE:
            stop = tree[step.path].stop
            return f"Keep {leaf}, judged on {evidence}{_drawn(step, settings)}. {stop.reason if stop else ''}"
    assert earlier is not None
    size = f"{counted(tree.n_nodes, 'node')} and {counted(tree.n_conditions, 'condition')}"
    if step.action is Action.REFINE:
        old = set(map(_columns_of, earlier.tests))
        n_new = sum(_columns_of(test) not in old for test in tree.tests)
        return (
            f"Refine the whole tree: {n_new} of {counted(len(tree.tests), 'test')} took other columns, "
            f"leaving {size}. On the rows that it grew from, mistakes went "
            f"from {1 - step.fidelity:.1%} to {1 - fidelity(tree):.1%}."
        )
    merged = len(earlier.tests) - len(tree.tests)
    merging = f", after merging {counted(merged, 'pair')} of leaves that gave one class" if merged else ""
    return f"Finish with {size}{merging}. The model gave its answer for {counted(step.n_queries, 'row')}."


def _columns_of(test: Test) -> frozenset[str]:
    return frozenset(condition.column for condition in test.conditions)


def _drawn(step: Step, settings: Settings) -> str:
    if not step.n_drawn:
        return ", which were enough"
    is_pool = step.n_real + step.n_synthetic > settings.min_examples_per_node
    purpose = "so that later nodes too can reach" if is_pool else "to reach"
    return f"; {step.n_drawn:,} were drawn just now {purpose} MIN_EXAMPLES_PER_NODE"
