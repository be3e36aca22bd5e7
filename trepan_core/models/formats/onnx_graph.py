"""What can be read from an ONNX graph, and the two changes that it needs before it runs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

from google.protobuf.message import Message
from onnx import AttributeProto, TensorProto, numpy_helper

from trepan_core.errors import ModelError
from trepan_core.models.formats import File

# These move cells about or fill in missing ones.
KEEP_CATEGORIES = {"Cast", "Flatten", "Identity", "Imputer", "Reshape", "Squeeze", "Unsqueeze", "Where"}


def embed_weights(model: Any, file: File) -> None:
    """Copy external weights in from the files that were given, so that nothing later looks on disk."""
    for tensor in _tensors(model):
        if tensor.data_location != TensorProto.EXTERNAL:
            continue
        entry = {item.key: item.value for item in tensor.external_data}
        location = entry.get("location", "")
        if "/" in location or "\\" in location:
            raise ModelError(
                f'{file.name} looks for its weights outside the files given, at "{location}". '
                "Save it as one file, with external data turned off."
            )
        if location not in file.companions:
            raise ModelError(
                f"{file.name} keeps its weights in a second file, {location}. Give both, under those names."
            )
        content, start = file.companions[location], int(entry.get("offset", 0))
        stop = start + int(entry["length"]) if "length" in entry else len(content)
        if not 0 <= start <= stop <= len(content):
            raise ModelError(
                f"{location} is cut short, or belongs to another model. Export both files again."
            )
        tensor.raw_data = content[start:stop]
        tensor.data_location = TensorProto.DEFAULT
        del tensor.external_data[:]


def _tensors(message: Message) -> Iterator[Any]:
    """Every tensor, wherever it is: initializers, attributes, subgraphs, functions."""
    if isinstance(message, TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if isinstance(value, Message) else value:
                yield from _tensors(child)


def remove_zip_maps(graph: Any) -> None:
    """skl2onnx makes a dict of each row's probabilities, which takes longer than the model does."""
    outputs = {output.name: output for output in graph.output}
    for node in graph.node:
        if node.op_type == "ZipMap" and node.output[0] in outputs:
            node.op_type, node.domain = "Cast", ""
            del node.attribute[:]
            node.attribute.add(name="to", type=AttributeProto.INT, i=TensorProto.FLOAT)
            outputs[node.output[0]].type.tensor_type.elem_type = TensorProto.FLOAT


def classes(graph: Any) -> list[Any] | None:
    """The classes that the node nearest the output lists."""
    tables = {tensor.name: tensor for tensor in graph.initializer}
    for node in reversed(graph.node):
        if found := _listed(node, "classlabels_"):
            return found
        if node.op_type == "ArrayFeatureExtractor" and "classes" in node.input[0] and node.input[0] in tables:
            return _values(tables[node.input[0]])
    return None


def categories(graph: Any) -> dict[str, list[Any]]:
    """The categories that an encoder lists, for each one-column input that reaches one."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    columns = {value.name: [value.name] for value in graph.input}
    found: dict[str, list[Any]] = defaultdict(list)
    for node in graph.node:
        # skl2onnx imputes text with Where(is_empty, filling, cells).
        cells = node.input[2] if node.op_type == "Where" else next(iter(node.input), None)
        if cells not in columns:
            continue
        source = columns[cells]
        if node.op_type in KEEP_CATEGORIES:
            columns[node.output[0]] = source
        elif node.op_type == "Concat" and all(name in columns for name in node.input):
            columns[node.output[0]] = [column for name in node.input for column in columns[name]]
        elif node.op_type in ("Gather", "ArrayFeatureExtractor") and node.input[1] in constants:
            positions = _values(constants[node.input[1]])
            if all(0 <= position < len(source) for position in positions):
                columns[node.output[0]] = [source[position] for position in positions]
        elif len(source) == 1 and node.op_type in ("OneHotEncoder", "LabelEncoder"):
            found[source[0]] += _listed(node, "cats_") or _listed(node, "keys_")
    return {
        name: list(dict.fromkeys(known)) for name, known in found.items() if any(one != "" for one in known)
    }


def embedding_sizes(graph: Any) -> list[int]:
    """The number of rows in each stored matrix from which the graph picks rows."""
    matrices = {tensor.name: tensor.dims[0] for tensor in graph.initializer if len(tensor.dims) == 2}
    looked_up = {node.input[0] for node in graph.node if node.op_type == "Gather"}
    return [size for name, size in matrices.items() if name in looked_up]


def scaling(graph: Any) -> Literal["inside", "possible", "likely"]:
    """See `Signature.scaling`. Arithmetic before the first layer is often, but not always, a scaler."""
    operators = [node.op_type for node in graph.node]
    if "Scaler" in operators:
        return "inside"
    first = next((name for name in operators if name in ("Sub", "Div", "Gemm", "MatMul", "Conv")), "")
    return "likely" if first in ("Gemm", "MatMul", "Conv") else "possible"


def _values(tensor: TensorProto) -> list[Any]:
    return numpy_helper.to_array(tensor).ravel().tolist()


def _listed(node: Any, prefix: str) -> list[Any]:
    return [
        value.decode() if isinstance(value, bytes) else value
        for attribute in node.attribute
        if attribute.name.startswith(prefix)
        for value in (*attribute.strings, *attribute.ints, *attribute.floats)
    ]
