"""Running an ONNX model."""

import json
import math
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import onnx
import onnxruntime

from trepan_core.errors import ModelError
from trepan_core.models.formats import File, onnx_graph
from trepan_core.models.messages import blaming_the_model
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Output, Predictor, Signature, in_fixed_batches
from trepan_core.phrases import listed

REGRESSORS = {"LinearRegressor", "SVMRegressor", "TreeEnsembleRegressor"}
# Relu and ArgMax can swallow a NaN, so a graph with none of these would answer nonsense in silence.
HANDLES_NAN = {"Imputer", "IsNaN", "Equal", "TreeEnsemble", "TreeEnsembleClassifier", "TreeEnsembleRegressor"}


@dataclass(frozen=True)
class Port:
    """One input of the graph."""

    name: str
    dtype: np.dtype
    batch_size: int | None
    row_shape: tuple[int, ...]
    """Holds -1 if the graph takes any width."""

    @classmethod
    def of(cls, value: Any) -> Self:
        tensor = value.type.tensor_type
        sizes = [
            dimension.dim_value if dimension.dim_value > 0 else -1 for dimension in tensor.shape.dim
        ] or [-1, -1]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        return cls(value.name, dtype, sizes[0] if sizes[0] > 0 else None, tuple(sizes[1:]))

    @property
    def width(self) -> int | None:
        return None if -1 in self.row_shape else math.prod(self.row_shape)

    def tensor(self, columns: list[np.ndarray]) -> np.ndarray:
        values = np.stack(columns, axis=1)
        if self.dtype.kind in "iub" and not (values == np.round(values)).all():
            raise ModelError(
                f'The model takes whole numbers for "{self.name}", but there are fractions or empty cells. '
                "Export it with float inputs."
            )
        return values.astype(self.dtype, copy=False).reshape(len(values), *self.row_shape)


def read(file: File, _: ModelOptions) -> Predictor:
    model = onnx.load_model_from_string(file.content)
    onnx_graph.embed_weights(model, file)  # First, or onnx itself might fetch them from disk.
    graph = model.graph
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    classes = json.loads(metadata["class_names"]) if "class_names" in metadata else onnx_graph.classes(graph)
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
    ports = [Port.of(value) for value in graph.input if value.name not in weights]
    widths = [port.width or 0 for port in ports]
    names = [port.name for port in ports] if len(ports) > 1 and set(widths) == {1} else None
    names = json.loads(metadata["feature_names"]) if "feature_names" in metadata else names
    dtypes = [port.dtype for port in ports for _ in range(port.width or 0)]
    known = onnx_graph.categories(graph) if names and len(names) == len(ports) else {}
    signature = Signature(
        "columns",
        names,
        sum(widths) if all(widths) else None,
        text_inputs=[position for position, dtype in enumerate(dtypes) if dtype.kind == "O"],
        categories={
            name: known[port.name]
            for name, port in zip(names or [], ports, strict=False)
            if port.name in known
        },
        takes_missing=bool(operators & HANDLES_NAN),
        scaling=onnx_graph.scaling(graph),
        classes=classes,
        outputs="number" if is_regressor and not classes else None,
    )
    return Predictor(signature, partial(_run, _session(model), ports, outputs))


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
    advice = "Export it again; with skl2onnx, give every number column the type float32."
    with blaming_the_model("ONNX Runtime cannot run this model", advice):
        return onnxruntime.InferenceSession(
            model.SerializeToString(), settings, providers=["CPUExecutionProvider"]
        )


def _run(session: Any, ports: list[Port], outputs: list[str], columns: list[np.ndarray]) -> Output:
    names = [port.name for port in ports]

    def run(tensors: list[np.ndarray]) -> list[np.ndarray]:
        return session.run(outputs, dict(zip(names, tensors, strict=True)))

    tensors, start = [], 0
    for port in ports:
        stop = start + (port.width or len(columns))
        tensors.append(port.tensor(columns[start:stop]))
        start = stop
    size = ports[0].batch_size
    return Output(*(in_fixed_batches(run, tensors, size) if size else run(tensors)))
