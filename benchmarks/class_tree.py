"""The class tree's speed and memory, beside hierarchicalsoftmax and a flat log_softmax.

    pip install hierarchicalsoftmax
    python -m benchmarks.class_tree [--threads N]

Forward is every class's probability. With backward is the gradient of the loss on random labels.
"""

import argparse
import os
import sys
from collections.abc import Callable
from itertools import accumulate, product
from statistics import median
from time import perf_counter

import torch
from hierarchicalsoftmax import HierarchicalSoftmaxLoss, SoftmaxNode
from hierarchicalsoftmax.inference import leaf_probabilities
from torch import nn

from trepan_core.classtree import BinClassTree, ClassTreeHead

BATCH = 1_024
FEW_ROWS = 32
SECONDS_EACH = 0.5

Job = Callable[[], object]


def layer_job(layer: nn.Module, width: int, n_classes: int, backward: bool) -> Job:
    inputs, labels = torch.randn(BATCH, width, requires_grad=backward), torch.randint(n_classes, [BATCH])
    if backward:
        return lambda: torch.autograd.grad(nn.functional.nll_loss(layer(inputs), labels), inputs)
    return lambda: layer(inputs)


def peer_job(root: SoftmaxNode, n_rows: int, backward: bool) -> Job:
    """Its probabilities have no gradient, so it trains through a loss of its own."""
    inputs = torch.randn(n_rows, root.layer_size, requires_grad=backward)
    if backward:
        loss, labels = (
            HierarchicalSoftmaxLoss(root),
            root.leaf_indexes[torch.randint(len(root.leaves), [n_rows])],
        )
        return lambda: torch.autograd.grad(loss(inputs, labels), inputs)
    return lambda: leaf_probabilities(inputs, root)


def peer_of(tree: BinClassTree) -> SoftmaxNode:
    """The same shape in hierarchicalsoftmax, checked to give the same probabilities."""
    nodes = {0: SoftmaxNode("root")}
    for branch in tree.branches:
        for side in branch.sides:
            node = SoftmaxNode(str(side), parent=nodes[branch.number])
            if side.branch:
                nodes[side.branch] = node
    nodes[0].set_indexes()

    log_odds = torch.randn(4, len(tree.branches))
    logits = log_odds - torch.tensor([branch.offset for branch in tree.branches])
    theirs = leaf_probabilities(torch.stack([logits, torch.zeros_like(logits)], -1).flatten(1), nodes[0])
    torch.testing.assert_close(theirs, tree.log_odds_to_probs(log_odds))
    return nodes[0]


def milliseconds(job: Job) -> float:
    """The median, after one run to warm up."""
    times: list[float] = []
    while len(times) < 4 or sum(times) < SECONDS_EACH:
        start = perf_counter()
        job()
        times.append(perf_counter() - start)
    return 1e3 * median(times[1:])


def megabytes(job: Job) -> float:
    """The most that torch holds at once, besides the input."""
    with torch.profiler.profile(profile_memory=True) as profile:
        job()
    events = [event for event in profile.profiler.kineto_results.events() if event.name() == "[memory]"]
    return max(accumulate(event.nbytes() for event in sorted(events, key=lambda one: one.start_ns()))) / 1e6


def layers() -> None:
    print(f"Batch {BATCH:,}, float32, threads: {torch.get_num_threads()}\n")
    print("| shape | K | pass | ours ms | peer ms | peer / ours | flat ms | ours MB | flat MB |")
    print("|---" * 9 + "|")
    for shape, k in product(("balanced", "chain"), (10, 100, 1_000)):
        tree = getattr(BinClassTree, shape)(k)
        root = peer_of(tree)
        for backward in (False, True):
            our_job = layer_job(ClassTreeHead(tree), k - 1, k, backward)
            flat_job = layer_job(nn.LogSoftmax(-1), k, k, backward)
            n_rows = FEW_ROWS if backward and shape == "chain" and k > 10 else BATCH
            ours, flat = milliseconds(our_job), milliseconds(flat_job)
            peer = milliseconds(peer_job(root, n_rows, backward)) * BATCH / n_rows
            print(
                f"| {shape} | {k:,} | {'with backward' if backward else 'forward'} | {ours:.2f} "
                f"| {peer:,.2f}{'*' * (n_rows < BATCH)} | {peer / ours:,.1f} | {flat:.2f} "
                f"| {megabytes(our_job):.2f} | {megabytes(flat_job):.2f} |",
                flush=True,
            )
    print(f"\n* Scaled up from {FEW_ROWS} rows: the peer's loss takes one row and one branch at a time.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    torch.set_num_threads(parser.parse_args().threads)
    sys.setrecursionlimit(20_000)  # hierarchicalsoftmax recurses down a chain
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or the profiler announces each start and stop
    layers()


if __name__ == "__main__":
    main()
