"""Fitting a small ReLU network, with no use of torch's global random state."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.nn import functional

HIDDEN_WIDTHS = (64, 32)
BATCH_ROWS = 256
STEPS_PER_ROUND = 20

Layers = Sequence[tuple[torch.Tensor, torch.Tensor]]
"""The weights and biases of each linear layer."""


def fit(
    inputs: np.ndarray, labels: np.ndarray, n_outputs: int, progress: Callable[[float], object]
) -> Layers:
    """The rows must be shuffled. The first seventh is kept back, to choose the round to stop at.

    The labels are the codes of classes; or, for one output, standardised numbers in a column.
    """
    # Threads gain nothing on a network this small, and on a busy machine they spin, many times slower.
    # torch.set_num_threads would reach other threads too. torch sets up each thread's count on first use.
    torch.get_num_threads()
    with threadpool_limits(1, "openmp"):
        return _fit(torch.tensor(inputs), torch.tensor(labels), n_outputs, progress)


def _fit(x: torch.Tensor, y: torch.Tensor, n_outputs: int, progress: Callable[[float], object]) -> Layers:
    random = torch.Generator().manual_seed(0)
    loss_of = functional.mse_loss if n_outputs == 1 else functional.cross_entropy
    n_kept_back = min(len(x) // 7, 5_000)
    # Too few rows cannot choose a round, and are better spent on training.
    start, checked = (n_kept_back, slice(n_kept_back)) if n_kept_back >= 20 else (0, slice(None))
    layers = [
        (torch.randn(n_out, n_in, generator=random) / n_in**0.5, torch.zeros(n_out))
        for n_in, n_out in pairwise((x.shape[1], *HIDDEN_WIDTHS, n_outputs))
    ]
    optimiser = torch.optim.AdamW(
        [part.requires_grad_() for layer in layers for part in layer], 0.005, weight_decay=0.1
    )

    n_rounds = int(np.clip(len(x) // 100, 30, 100))
    best, lowest_loss = layers, np.inf
    for done in range(n_rounds):
        progress(done / n_rounds)
        for batch in torch.randint(start, len(x), (STEPS_PER_ROUND, BATCH_ROWS), generator=random):
            optimiser.zero_grad()
            loss_of(_outputs(layers, x[batch]), y[batch]).backward()
            optimiser.step()
        snapshot = [(weights.detach().clone(), biases.detach().clone()) for weights, biases in layers]
        loss = loss_of(_outputs(snapshot, x[checked]), y[checked]).item()
        if loss < lowest_loss:
            best, lowest_loss = snapshot, loss
    progress(1.0)
    return best


def predict(layers: Layers, inputs: np.ndarray) -> np.ndarray:
    return _outputs(layers, torch.tensor(inputs)).numpy()


def _outputs(layers: Layers, x: torch.Tensor) -> torch.Tensor:
    for weights, biases in layers[:-1]:
        x = functional.linear(x, weights, biases).relu()
    return functional.linear(x, *layers[-1])
