"""What can be read from an ONNX graph, and the two changes that it needs before it runs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import onnx
from google.protobuf.message import Message

from trepan_core.errors import ModelError
from trepan_core.models.formats import File

# These move cells about without changing them.
REARRANGING = {"Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}


def embed_weights(model: onnx.ModelProto, file: File) -> None:
    """Copy external weights in from the files that were given, so that the runtime never looks on disk."""
    for tensor in _tensors(model):
        if tensor.data_location != onnx.TensorProto.EXTERNAL:
            continue
        entry = {item.key: item.value for item in tensor.external_data}
        location = entry.get("location", "")
        if "/" in location or "\\" in location:
            raise ModelError(
                f'{file.name} looks for its weights outside the files given, at "{location}". '
                "Save it as one file, with external_data=False."
            )
        if location not in file.companions:
            raise ModelError(
                f"{file.name} keeps its weights in a second file, {location}. Give both files, under those names."
            )
        content, start = file.companions[location], int(entry.get("offset", 0))
        stop = start + int(entry["length"]) if "length" in entry else len(content)
        if not 0 <= start <= stop <= len(content):
            raise ModelError(
                f"{location} is cut short, or belongs to another model. Export both files again."
            )
        tensor.raw_data = content[start:stop]
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]


def _tensors(message: Message) -> Iterator[onnx.TensorProto]:
    """Every tensor, wherever it is: initializers, attributes, subgraphs, functions."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if isinstance(value, Message) else value:
                yield from _tensors(child)


def remove_zip_maps(graph: onnx.GraphProto) -> None:
    """skl2onnx makes a dict of each row's probabilities, which takes longer than the model does."""
    for node in graph.node:
        for output in graph.output if node.op_type == "ZipMap" else ():
            if output.name == node.output[0]:
                output.CopyFrom(onnx.helper.make_tensor_value_info(output.name, onnx.TensorProto.FLOAT, None))
                node.CopyFrom(
                    onnx.helper.make_node("Cast", node.input, node.output, to=onnx.TensorProto.FLOAT)
                )


def classes(graph: onnx.GraphProto) -> list[Any] | None:
    """The classes that the node nearest the output lists."""
    tables = {tensor.name: tensor for tensor in graph.initializer}
    for node in reversed(graph.node):
        if found := _listed(node, "classlabels_"):
            return found
        if (
            node.op_type == "ArrayFeatureExtractor"
            and node.input[0].startswith("classes")
            and node.input[0] in tables
        ):
            return onnx.numpy_helper.to_array(tables[node.input[0]]).ravel().tolist()
    return None


def categories(graph: onnx.GraphProto) -> dict[str, list[Any]]:
    """The categories that an encoder lists, for each one-column input that reaches one."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    columns = {value.name: [value.name] for value in graph.input}
    found: dict[str, list[Any]] = defaultdict(list)
    for node in graph.node:
        if not node.input or node.input[0] not in columns:
            continue
        source = columns[node.input[0]]
        if node.op_type in REARRANGING or node.op_type == "Imputer" or _imputes_text(node):
            columns[node.output[0]] = source
        elif node.op_type == "Concat" and all(name in columns for name in node.input):
            columns[node.output[0]] = [column for name in node.input for column in columns[name]]
        elif node.op_type in ("Gather", "ArrayFeatureExtractor") and node.input[1] in constants:
            positions = onnx.numpy_helper.to_array(constants[node.input[1]]).ravel()
            if all(0 <= position < len(source) for position in positions):
                columns[node.output[0]] = [source[position] for position in positions]
        elif len(source) == 1 and node.op_type in ("OneHotEncoder", "LabelEncoder"):
            found[source[0]] += _listed(node, "cats_") or _listed(node, "keys_")
    return {name: list(dict.fromkeys(known)) for name, known in found.items() if known}


def _imputes_text(node: onnx.NodeProto) -> bool:
    return node.op_type == "LabelEncoder" and _listed(node, "keys_") == [""]


def scales_inputs(graph: onnx.GraphProto) -> bool:
    return any(node.op_type == "Scaler" for node in graph.node)


def _listed(node: onnx.NodeProto, prefix: str) -> list[Any]:
    return [
        value.decode() if isinstance(value, bytes) else value
        for attribute in node.attribute
        if attribute.name.startswith(prefix)
        for value in (*attribute.strings, *attribute.ints, *attribute.floats)
    ]
