"""Writing a trained network as ONNX, with one input a column. torch's exporter cannot take text."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from trepan_core.models.training.encoding import Encoding, Scale
from trepan_core.models.training.network import Layers
from trepan_core.tables.schema import Category

ML = "ai.onnx.ml"


class Graph:
    """Collects nodes, and names their outputs."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [
            one if isinstance(one, str) else self.add("Constant", value=numpy_helper.from_array(one))
            for one in inputs
        ]
        output = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


def to_onnx(encoding: Encoding, layers: Layers, label: Sequence[Category] | Scale) -> bytes:
    """`label` is the classes, or how to bring a number back to its own units."""
    # Column names can be anything, so they go in the metadata, where they cannot clash with a node's.
    ports = {name: f"column_{position}" for position, name in enumerate(encoding.names)}
    graph = Graph()
    x = _encoded(graph, encoding, ports)
    for position, (weights, biases) in enumerate(layers):
        x = graph.add(
            "Gemm", graph.add("Relu", x) if position else x, weights.numpy(), biases.numpy(), transB=1
        )
    metadata = {"feature_names": json.dumps(encoding.names)}
    if isinstance(label, Scale):
        x = graph.add("Mul", graph.add("Cast", x, to=TensorProto.DOUBLE), np.array(label.spread))
        x = graph.add("Add", x, np.array(label.mean))
        output = helper.make_tensor_value_info("number", TensorProto.DOUBLE, ["rows", 1])
        metadata["outputs"] = "number"
    else:
        x = graph.add("Softmax", x)
        output = helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["rows", len(label)])
        metadata["class_names"] = json.dumps(label)
    graph.nodes.append(helper.make_node("Identity", [x], [output.name]))

    inputs = [
        helper.make_tensor_value_info(
            port, TensorProto.STRING if name in encoding.categories else TensorProto.DOUBLE, ["rows", 1]
        )
        for name, port in ports.items()
    ]
    model = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "network", inputs, [output]),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(ML, 3)],
        producer_name="trepan-dashboard",
    )
    helper.set_model_props(model, metadata)
    return model.SerializeToString()


def _encoded(graph: Graph, encoding: Encoding, ports: dict[str, str]) -> str:
    parts = []
    if encoding.numbers:
        numbers = graph.add("Concat", *(ports[name] for name in encoding.numbers), axis=1)
        # Centred in double precision, which a large offset such as a timestamp needs.
        centred = graph.add("Cast", graph.add("Sub", numbers, encoding.means), to=TensorProto.FLOAT)
        factors = encoding.factors.tolist()
        scaled = graph.add("Scaler", centred, offset=[0.0] * len(factors), scale=factors, domain=ML)
        parts.append(
            graph.add("Imputer", scaled, replaced_value_float=np.nan, imputed_value_floats=[0.0], domain=ML)
        )
        if len(encoding.gaps):
            missing = graph.add("IsNaN", graph.add("Gather", scaled, encoding.gaps.astype(np.int64), axis=1))
            parts.append(graph.add("Cast", missing, to=TensorProto.FLOAT))
    for name, known in encoding.categories.items():
        parts.append(
            graph.add("Flatten", graph.add("OneHotEncoder", ports[name], cats_strings=known, domain=ML))
        )
    return graph.add("Concat", *parts, axis=1)
