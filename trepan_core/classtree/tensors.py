"""Both directions in torch. The classes come first while we work, so that a look-up copies whole rows."""

from math import inf
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus, threshold

from trepan_core.classtree.checks import check_probabilities, check_width
from trepan_core.classtree.paths import Paths
from trepan_core.errors import TrepanError

_CELLS_IN_CACHE = 240_000


def log_odds_to_log_probs(given: Any, paths: Paths) -> Tensor:
    log_odds = _as_floats(given, "log-odds")
    check_width(log_odds.shape, len(paths.order) - 1, "log-odds", "branch")
    paths = Paths(*(torch.as_tensor(indices, device=log_odds.device) for indices in paths))
    wide = _widened(log_odds)
    offsets = _offsets(paths, wide)
    if _goes_whole(wide):
        return _descend(wide - offsets, paths).to(log_odds.dtype)
    parts = wide.flatten(end_dim=-2).split(_CELLS_IN_CACHE // len(paths.order) + 1)
    log_probs = torch.cat([_descend(part - offsets, paths) for part in parts])
    return log_probs.unflatten(0, wide.shape[:-1]).to(log_odds.dtype)


def probs_to_log_odds(given: Any, paths: Paths) -> Tensor:
    probs = _as_floats(given, "probabilities")
    check_width(probs.shape, len(paths.order), "probabilities", "class")
    check_probabilities(probs)
    # The plain log of 0 has the right value, but would turn the gradient into NaN.
    impossible = probs == 0
    log_probs = _widened(probs).masked_fill(impossible, 1).log().masked_fill(impossible, -inf)
    return _log_odds(log_probs, paths).to(probs.dtype)


def log_probs_to_log_odds(given: Any, paths: Paths) -> Tensor:
    log_probs = _as_floats(given, "log probabilities")
    check_width(log_probs.shape, len(paths.order), "log probabilities", "class")
    check_probabilities(log_probs, logs=True)
    return _log_odds(_widened(log_probs), paths).to(log_probs.dtype)


def _goes_whole(values: Tensor) -> bool:
    """A CPU is faster with a few rows at a time, but an exported graph must take any number of them."""
    is_recorded = torch.compiler.is_compiling() or torch.jit.is_tracing()
    return is_recorded or not values.is_cpu or values.ndim == 1 or values.numel() <= _CELLS_IN_CACHE


def _descend(logits: Tensor, paths: Paths) -> Tensor:
    edges = _edge_costs(logits.movedim(-1, 0).contiguous())
    # Each round doubles the stretch of the way to the root that a branch has added up.
    branches = edges.index_select(0, paths.edge_to_branch)
    for ancestors in paths.ancestors:
        branches += branches.index_select(0, ancestors)
    classes = branches.index_select(0, paths.branch_of_class)
    classes += edges.index_select(0, paths.edge_to_class)
    return classes.neg_().movedim(0, -1).contiguous()


def _edge_costs(logits: Tensor) -> Tensor:
    """Minus the log probability of each edge: softplus(∓logit), with the slow part done once for both."""
    # The seam lies just below 0. With relu or abs, a logit of exactly 0 would get no gradient.
    seam = torch.finfo(logits.dtype).tiny
    above, below = threshold(logits, -seam, 0), threshold(logits.neg(), seam, 0, inplace=True)
    shared = softplus(above.add(below).neg_())
    return torch.cat([below + shared, above.add_(shared), logits.new_zeros((1, *logits.shape[1:]))])


def _log_odds(log_probs: Tensor, paths: Paths) -> Tensor:
    # The lowest finite number stands in for -inf, of which two make logaddexp's gradient NaN.
    lowest = torch.finfo(log_probs.dtype).min
    sides = paths.side_totals(log_probs.clamp(min=lowest).movedim(-1, 0).contiguous(), torch.logaddexp)
    left, right = (side.masked_fill(side == lowest, -inf).movedim(0, -1) for side in sides)
    log_odds = left - right + _offsets(paths, log_probs)
    return log_odds.masked_fill(left.isinf() & right.isinf(), 0).contiguous()


def _offsets(paths: Paths, like: Tensor) -> Tensor:
    n_left, n_right = torch.as_tensor(paths.stops - paths.starts).to(like).view(2, len(paths.order) - 1)
    return (n_right / n_left).log()


def _widened(values: Tensor) -> Tensor:
    """Half precision would lose too much over a long path."""
    return values.to(torch.promote_types(values.dtype, torch.float32))


def _as_floats(given: Any, what: str) -> Tensor:
    try:
        # torch can share neither a reversed array nor a read-only one, which is what pandas gives.
        values = given if isinstance(given, Tensor) else torch.as_tensor(_own_copy(given))
    except (TypeError, ValueError, RuntimeError) as error:
        raise TrepanError(
            f"The {what} cannot be read ({error}). Give a tensor or an array of numbers."
        ) from None
    if values.is_complex():
        raise TrepanError(f"The {what} are {values.dtype}. Give real numbers.")
    return values if values.is_floating_point() else values.to(torch.get_default_dtype())


def _own_copy(given: Any) -> Any:
    return np.array(given) if hasattr(given, "__array__") else given
