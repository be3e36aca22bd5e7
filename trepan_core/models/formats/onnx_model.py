"""Running an ONNX model."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnxruntime

from trepan_core.errors import ModelError
from trepan_core.models.formats import File, onnx_graph
from trepan_core.models.formats.onnx_gaps import unprotected_inputs
from trepan_core.models.libraries.ports import Port, tensors_for, width_of, with_codes
from trepan_core.models.messages import blaming_the_model, cannot_take_missing
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Output, Predictor, Signature, in_fixed_batches
from trepan_core.phrases import listed

REGRESSORS = {"LinearRegressor", "SVMRegressor", "TreeEnsembleRegressor"}


def read(file: File, _: ModelOptions) -> Predictor:
    model = onnx.load_model_from_string(file.content)
    onnx_graph.embed_weights(model, file)  # First, or onnx itself might fetch them from disk.
    graph = model.graph
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    classes = onnx_graph.classes(graph)
    class_names = json.loads(metadata["class_names"]) if "class_names" in metadata else None
    onnx_graph.remove_zip_maps(graph)
    operators = {node.op_type for node in graph.node}
    outputs = _outputs(graph)
    # skl2onnx calls the answer of any regressor "variable", and our own networks say what theirs is.
    is_regressor = (
        (bool(operators & REGRESSORS) and not operators & {"Sigmoid", "Softmax", "ArgMax"})
        or (model.producer_name == "skl2onnx" and outputs == ["variable"])
        or metadata.get("outputs") == "number"
    )

    weights = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in weights]
    ports = [_port(value) for value in inputs]
    widths = [port.width or 0 for port in ports]
    names = [port.name for port in ports] if len(ports) > 1 and set(widths) == {1} else None
    names = json.loads(metadata["feature_names"]) if "feature_names" in metadata else names
    dtypes = [port.dtype for port in ports for _ in range(port.width or 0)]
    known = onnx_graph.categories(graph) if names and len(names) == len(ports) else {}
    unprotected = unprotected_inputs(model, ports)
    numbers = {position for position, dtype in enumerate(dtypes) if dtype.kind != "O"} or {0}
    signature = Signature(
        "columns",
        names,
        width_of(ports),
        text_inputs=[position for position, dtype in enumerate(dtypes) if dtype.kind == "O"],
        categories={
            name: known[port.name]
            for name, port in zip(names or [], ports, strict=False)
            if port.name in known
        },
        takes_missing=bool(numbers - unprotected),
        scaling=onnx_graph.scaling(graph),
        classes=classes or (list(range(len(class_names))) if class_names else None),
        class_names=class_names,
        outputs="number" if is_regressor and not (classes or class_names) else None,
    )
    batch_size = max(_sizes(inputs[0])[0], 0)
    run: Callable[..., Output] = partial(_run, _session(model), ports, batch_size, outputs)
    if guarded := {
        position: label for position, label in enumerate(signature.labels) if position in unprotected
    }:
        run = partial(_run_without_gaps, run, guarded)
    return with_codes(Predictor(signature, run), onnx_graph.embedding_sizes(graph))


def _sizes(value: Any) -> list[int]:
    """The shape of an input, with -1 for any size."""
    return [one.dim_value if one.dim_value > 0 else -1 for one in value.type.tensor_type.shape.dim] or [
        -1,
        -1,
    ]


def _port(value: Any) -> Port:
    dtype = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
    return Port(value.name, dtype, tuple(_sizes(value)[1:]))


def _outputs(graph: Any) -> list[str]:
    """The labels and then the scores, or whichever of them the graph has."""
    kinds = {value.name: value.type.tensor_type.elem_type for value in graph.output}
    tensors = {name: onnx.helper.tensor_dtype_to_np_dtype(kind) for name, kind in kinds.items() if kind}
    labels = [name for name, dtype in tensors.items() if dtype.kind != "f" and name != "class_labels"]
    scores = [name for name, dtype in tensors.items() if dtype.kind == "f"]
    for hint in ("prob", "logit"):
        scores = [name for name in scores if hint in name.lower()] or scores
    if len(labels) > 1 or (not labels and len(scores) != 1):
        raise ModelError(
            f"The model has the outputs {listed(kinds)}, and nothing says which holds the answer. "
            'Export it with that one alone, or name it "probabilities" or "logits".'
        )
    return labels + (scores if len(scores) == 1 else [])


def _session(model: Any) -> Any:
    settings = onnxruntime.SessionOptions()
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    settings.log_severity_level = 4  # It would print every error as well as raise it.
    advice = "Export it again; with skl2onnx, give every number column the type float32."
    with blaming_the_model("ONNX Runtime cannot run this model", advice):
        return onnxruntime.InferenceSession(
            model.SerializeToString(), settings, providers=["CPUExecutionProvider"]
        )


def _run_without_gaps(
    run: Callable[..., Output], labels: Mapping[int, str], columns: list[np.ndarray]
) -> Output:
    if gaps := [label for position, label in labels.items() if np.isnan(columns[position]).any()]:
        raise cannot_take_missing(gaps)
    return run(columns)


def _run(
    session: Any, ports: list[Port], batch_size: int, outputs: list[str], columns: list[np.ndarray]
) -> Output:
    names = [port.name for port in ports]

    def run(tensors: list[np.ndarray]) -> list[np.ndarray]:
        return session.run(outputs, dict(zip(names, tensors, strict=True)))

    tensors = tensors_for(ports, columns)
    return Output(*(in_fixed_batches(run, tensors, batch_size) if batch_size else run(tensors)))
