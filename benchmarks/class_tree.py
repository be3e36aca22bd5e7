"""The class tree's speed and memory, beside hierarchicalsoftmax and a flat log_softmax.

    make benchmark-peers
    python -m benchmarks.class_tree [layers | frames] [--threads N]

Forward is every class's probability. With backward is the gradient of the loss on random labels.
Frames are timed in Chromium while a slider of the dashboard is dragged.
"""

import argparse
import os
import sys
from collections.abc import Callable
from itertools import accumulate, product
from statistics import median

import torch
from hierarchicalsoftmax import HierarchicalSoftmaxLoss, SoftmaxNode
from hierarchicalsoftmax.inference import leaf_probabilities
from playwright.sync_api import Page
from torch import nn

from benchmarks.browsing import chromium, newcomer
from benchmarks.timing import timed
from tests.browser.serving import serving
from trepan_core.classtree import BinClassTree, ClassTreeHead

BATCH = 1_024
FEW_ROWS = 32
SECONDS_EACH = 0.5

# A message posted from an animation frame arrives once that frame is painted.
WATCH_FRAMES = """slider => {
  window.delays = [];
  slider.addEventListener("pointermove", ({ timeStamp }) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => delays.push(performance.now() - timeStamp);
    port2.postMessage(null);
  }));
}"""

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
        times.append(timed(job)[1])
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


def drag_delays(page: Page) -> list[float]:
    """Milliseconds from each move of the mouse to its painted frame. The root changes every class."""
    slider = page.locator('[data-branch="0"] input')
    slider.hover()
    slider.evaluate(WATCH_FRAMES)
    box = slider.bounding_box()
    page.mouse.down()
    for fraction in (0.1, 0.9, 0.1, 0.9):
        page.mouse.move(box["x"] + fraction * box["width"], box["y"] + box["height"] / 2, steps=40)
    delays = page.evaluate("delays")
    page.mouse.up()
    return delays


def frames(port: int) -> None:
    print("| classes | sliders shown | median ms | slowest ms |\n" + "|---" * 4 + "|")
    with serving(port=port) as server, chromium() as browser:
        for k, unfold in ((2, False), (10, False), (100, False), (100, True)):
            visitor = newcomer(browser, server.url).arrive()
            page = visitor.page
            visitor.go_to("Class probabilities")
            page.get_by_label("Classes", exact=True).fill(str(k))
            page.keyboard.press("Enter")
            page.wait_for_timeout(3_000)  # for Plotly to load, and the server to warm up
            if unfold:
                visitor.click("Unfold all")
                page.wait_for_timeout(1_000)
            delays, n_sliders = drag_delays(page), page.locator("[data-branch]").count()
            print(f"| {k} | {n_sliders} | {median(delays):.1f} | {max(delays):.1f} |", flush=True)
            page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--port", type=int, default=0, help="for the dashboard; by default any free one")
    parser.add_argument("only", nargs="?", choices=("layers", "frames"))
    given = parser.parse_args()
    torch.set_num_threads(given.threads)
    sys.setrecursionlimit(20_000)  # hierarchicalsoftmax recurses down a chain
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or the profiler announces each start and stop
    if given.only != "frames":
        layers()
    if given.only != "layers":
        frames(given.port)


if __name__ == "__main__":
    main()
