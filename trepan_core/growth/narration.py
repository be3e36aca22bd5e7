"""Reports each change to the tree as a step, with one sentence on what happened and why."""

from collections.abc import Iterator
from dataclasses import replace

from trepan_core.growth.search.tree import Fork, Place, Subtree
from trepan_core.growth.snapshots import Snapshots, closed
from trepan_core.growth.steps import Action, Step
from trepan_core.phrases import counted, percent
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings
from trepan_core.tree import Stop, Test, Tree
from trepan_core.tree.conditions import columns_in
from trepan_core.tree.nodes import ROOT


class Narrator:
    def __init__(self, evidence: Evidence, settings: Settings) -> None:
        self._evidence, self._floor = evidence, settings.min_examples_per_node
        self._snapshots = Snapshots(evidence, settings.shape)
        self._reported_rows = len(evidence)

    def start(self, root: Subtree) -> Step:
        step = self._step(Action.START, tree := self._snapshots.take(root))
        rows = counted(step.n_real, "real row")
        why = (
            f", the model's mean on {rows}"
            if tree.root.amount
            else f". It differs from the model on {_wrong(step)} of {rows}"
        )
        return replace(
            step, sentence=f"Start with one leaf that always answers {tree.quoted(tree.root)}{why}."
        )

    def expansion(self, tree: Subtree, changed: list[Place]) -> Step:
        """A leaf, the first of the changed nodes, was split or closed."""
        path, node, _ = changed[0]
        action = Action.SPLIT if isinstance(node, Fork) else Action.CLOSE
        step = self._step(action, self._snapshots.take(tree, changed), path)
        amount = step.tree[path].amount
        leaf = f"the leaf that holds {percent(step.reach)} of the rows"
        if amount:
            answer = step.tree.target.range_words(amount) or step.tree.words(step.tree[path])
            leaf += f", where the model's answer is {answer}"
        else:
            leaf += f" and is wrong on {_wrong(step)} of them"
        rows = f"{step.n_real:,} real and {step.n_synthetic:,} synthetic rows{self._drawn(step)}"
        if stop := step.tree[path].stop:
            return replace(step, sentence=f"Keep {leaf}, judged on {rows}. {stop.reason}")
        why = f" It came next as it held the most {'variation' if amount else 'mistakes'}." if path else ""
        return replace(step, sentence=f"Split {leaf}, using {rows}.{why}", test=step.tree[path].test)

    def next_rule(self, tree: Subtree, changed: list[Place]) -> Step:
        """The first of the changed nodes got a rule, whose answer is the second."""
        path = changed[0].path
        step = self._step(Action.SPLIT, self._snapshots.take(tree, changed), path)
        decided, left = (percent(step.tree[place.path].reach) for place in changed[1:])
        rows = f"{step.n_real:,} real and {step.n_synthetic:,} synthetic rows"
        added = f"Add rule {len(path) + 1}, which decides {decided} of the rows and leaves {left}"
        sentence = f"{added}. It rests on {rows}."
        return replace(step, sentence=sentence, test=step.tree[path].test)

    def ending(self, tree: Subtree, was_refined: bool, limit: Stop | None) -> Iterator[Step]:
        grown, final = self._last, self._snapshots.take(tree)
        if was_refined and grown.tests:
            old = set(map(_columns_of, grown.tests))
            lost = "the variation missed" if final.root.amount else "mistakes"
            n_new = sum(_columns_of(test) not in old for test in final.tests)
            yield replace(
                self._step(Action.REFINE, final),
                fidelity=_fidelity(grown),
                sentence=f"Refine the whole tree: {n_new} of {counted(len(final.tests), 'test')} took other "
                f"columns, leaving {_size(final)}. On the rows that it grew from, {lost} went "
                f"from {1 - _fidelity(grown):.1%} to {1 - _fidelity(final):.1%}.",
            )
        step = self._step(Action.FINISH, closed(final, limit))
        merged = len(final.tests) - len(step.tree.tests)
        merging = (
            f", after merging {counted(merged, 'pair')} of leaves that gave one answer" if merged else ""
        )
        asked = f"{counted(step.n_queries, 'row')}, {len(self._evidence):,} of them for growth"
        yield replace(
            step,
            fidelity=_fidelity(final),
            sentence=f"Finish with {_size(step.tree)}{merging}. The model was asked about {asked}.",
        )

    def _step(self, action: Action, tree: Tree, path: str = ROOT) -> Step:
        node, evidence, self._last = tree[path], self._evidence, tree
        drawn, self._reported_rows = len(evidence) - self._reported_rows, len(evidence)
        counts = node.n_real, node.n_synthetic, drawn, evidence.n_queries
        return Step(action, tree, path, node.reach, node.fidelity, *counts, sentence="")

    def _drawn(self, step: Step) -> str:
        if not step.n_drawn:
            return ", which were enough"
        is_pool = step.n_real + step.n_synthetic > self._floor
        purpose = "so that later nodes too can reach" if is_pool else "to reach"
        return f"; {step.n_drawn:,} were drawn just now {purpose} MIN_EXAMPLES_PER_NODE"


def _fidelity(tree: Tree) -> float:
    """On the rows that the tree grew from."""
    return min(1.0, sum(leaf.reach * leaf.fidelity for leaf in tree.leaves))


def _wrong(step: Step) -> str:
    return percent(round(1 - step.fidelity, 9))


def _size(tree: Tree) -> str:
    size = counted(len(tree.tests), "rule") if tree.is_list else counted(tree.n_nodes, "node")
    return f"{size} and {counted(tree.n_conditions, 'condition')}"


def _columns_of(test: Test) -> frozenset[str]:
    return frozenset(columns_in(test.conditions))
