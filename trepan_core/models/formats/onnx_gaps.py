"""Which inputs of an ONNX graph may be missing. Relu and ArgMax swallow a NaN, and answer nonsense."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from onnx import numpy_helper

from trepan_core.models.libraries.ports import Port

KEEP_COLUMNS = {"Cast", "Identity", "Scaler"}
# What these give is never missing, nor is it an accident of how NaN compares.
TEST_FOR_GAPS = {"IsNaN", "Equal", "Shape"}


class Carried(NamedTuple):
    """The inputs whose missing values reach a tensor."""

    inputs: Sequence[int]
    are_its_columns: bool = False


def unprotected_inputs(model: Any, ports: Sequence[Port]) -> set[int]:
    """Those from which a NaN reaches an output, past no imputer and no tree that routes it."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    carried, tests, start = {}, set[str](), 0
    for port in ports:
        stop = start + (port.width or 1)
        carried[port.name] = Carried(range(start, stop) if port.dtype.kind != "O" else (), bool(port.width))
        start = stop
    for node in graph.node:
        reaching = [carried.get(name, Carried(())) for name in node.input]
        is_tested = bool(tests.intersection(node.input[:1]))
        if node.op_type in TEST_FOR_GAPS or (is_tested and node.op_type in ("Not", "Or", "And", "Cast")):
            tests.update(node.output)
        elif not (_handles_gaps(node, model.producer_name) or (is_tested and node.op_type == "Where")):
            carried |= dict.fromkeys(node.output, _passed_on(node, reaching, constants))
    return {position for output in graph.output for position in carried.get(output.name, Carried(())).inputs}


def _handles_gaps(node: Any, producer: str) -> bool:
    attributes = {attribute.name: attribute for attribute in node.attribute}
    if node.op_type == "Imputer":
        replaced = attributes.get("replaced_value_float")
        return replaced is not None and replaced.f != replaced.f
    if not node.op_type.startswith("TreeEnsemble"):
        return False
    # skl2onnx writes "right" for every split of a tree or a forest, whichever way scikit-learn sends NaN.
    to_the_left = attributes.get("nodes_missing_value_tracks_true")
    return to_the_left is not None and (any(to_the_left.ints) or producer != "skl2onnx")


def _passed_on(node: Any, reaching: list[Carried], constants: dict[str, Any]) -> Carried:
    if node.op_type in KEEP_COLUMNS:
        return reaching[0]
    if node.op_type in ("Gather", "ArrayFeatureExtractor") and node.input[1] in constants:
        inputs, are_its_columns = reaching[0]
        chosen = numpy_helper.to_array(constants[node.input[1]]).ravel()
        if are_its_columns and all(0 <= column < len(inputs) for column in chosen):
            return Carried([inputs[column] for column in chosen], True)
    inputs = [position for one in reaching for position in one.inputs]
    if node.op_type == "Concat" and all(one.are_its_columns and one.inputs for one in reaching):
        return Carried(inputs, True)
    return Carried(list(set(inputs)))
