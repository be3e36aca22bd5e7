"""What torch.save was given: a network or its weights, and whatever was saved beside it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from trepan_core.errors import ModelError
from trepan_core.models.formats import File
from trepan_core.models.formats.saved_arrays import SavedArray
from trepan_core.models.formats.weights import rebuild
from trepan_core.models.libraries.torch_modules import torch_predictor
from trepan_core.models.predictor import Predictor
from trepan_core.phrases import listed

USUAL_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net")
TRAINING_KEYS = re.compile("(?i)optimi[sz]er|schedul")
# These mark the state of an optimiser, a scheduler, and a GradScaler, which is often saved as "scaler".
TRAINING_FIELDS = {"param_groups", "last_epoch", "growth_factor"}

Path = tuple[Any, ...]


def unpacked(saved: Any, file: File, in_saved_order: bool = True) -> Any:
    """The same nested entries, with a Predictor in place of the network, and numpy in place of torch."""
    networks = dict(_networks(saved, ()))
    if not networks:
        return _plain(saved)
    path = _chosen(list(networks), file)
    network = networks[path]
    if isinstance(network, torch.nn.Module):
        return _placed(torch_predictor(network), path, _plain(saved))
    predictor = rebuild({key: one for key, one in network.items() if torch.is_tensor(one)}, in_saved_order)
    return _placed(predictor, path, _plain(saved))


def _networks(entry: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if _is_network(entry):
        yield path, entry
    elif isinstance(entry, Mapping):
        for key, inner in entry.items():
            if not _serves_training(key, inner):
                yield from _networks(inner, (*path, key))


def _is_network(entry: Any) -> bool:
    if isinstance(entry, torch.nn.Module):
        return any(True for _ in entry.parameters())
    return isinstance(entry, Mapping) and any(
        torch.is_tensor(one) and one.ndim > 1 and "weight" in str(key).rpartition(".")[2].split("_")
        for key, one in entry.items()
    )


def _chosen(paths: list[Path], file: File) -> Path:
    names = {path: ".".join(map(str, path)) for path in paths}
    if len(paths) == 1:
        return paths[0]
    usual = next((path for key in USUAL_KEYS for path in paths if path == (key,)), None)
    if usual is None:
        raise ModelError(f"{file.name} holds several networks: {listed(names.values())}. Save one of them.")
    file.notes.append(
        f"{file.name} holds several networks, and {listed([names.pop(usual)])} is used. "
        f"To explain {listed(names.values())} instead, save that alone."
    )
    return usual


def _placed(predictor: Predictor, path: Path, others: Any) -> Any:
    if path:
        return others | {path[0]: _placed(predictor, path[1:], others.get(path[0]))}
    # Entries are sometimes added to the state_dict itself.
    return others | {"state_dict": predictor} if isinstance(others, dict) and others else predictor


def _serves_training(key: Any, entry: Any) -> bool:
    fields = entry if isinstance(entry, Mapping) else getattr(entry, "__dict__", {})
    return bool(TRAINING_KEYS.search(str(key)) or TRAINING_FIELDS & fields.keys())


def _plain(entry: Any) -> Any:
    if isinstance(entry, SavedArray):
        return entry.values
    if torch.is_tensor(entry):
        values = (entry.double() if entry.is_floating_point() else entry).detach().numpy()
        return values if values.ndim else values.item()
    if type(entry) in (list, tuple):
        return type(entry)(map(_plain, entry))
    if not isinstance(entry, Mapping):
        return entry
    are_weights = _is_network(entry)
    kept = {
        key: one
        for key, one in entry.items()
        if not (callable(one) or _serves_training(key, one) or (are_weights and torch.is_tensor(one)))
    }
    plain = {key: _plain(one) for key, one in kept.items()}
    return {key: one for key, one in plain.items() if not _is_network(kept[key]) or one}
