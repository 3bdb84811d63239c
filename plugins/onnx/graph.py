"""What an ONNX graph says of its classes and categories."""

from collections.abc import Iterator
from typing import Any

from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

_KEEPS_VALUES = ("Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze")
_PICKS_COLUMNS = ("ArrayFeatureExtractor", "Gather")
_LEVEL_LISTS = ("cats_strings", "cats_int64s", "keys_strings", "keys_int64s", "keys_floats")
_CLASS_LISTS = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")


def class_labels(graph: GraphProto) -> list[object] | None:
    """The last node to list them has the model's own; an earlier one may have only codes."""
    for node in reversed(graph.node):
        if labels := _first_list(node, _CLASS_LISTS):
            return labels
    # skl2onnx keeps them here for a classifier that it builds from plain operators.
    kept = [each for each in graph.initializer if each.name == "classes"]
    return numpy_helper.to_array(kept[0]).ravel().tolist() if kept else None


def expose_probabilities(graph: GraphProto) -> None:
    """ZipMap makes a dictionary of each row's probabilities. This gives them as a table."""
    outputs = {output.name: output for output in graph.output}
    for node in graph.node:
        if node.op_type == "ZipMap" and (name := node.output[0]) in outputs:
            node.CopyFrom(helper.make_node("Identity", node.input, node.output))
            outputs[name].CopyFrom(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))


def encoded_levels(graph: GraphProto, inputs: dict[str, list[int]]) -> dict[int, list[object]]:
    """By position, the levels of each feature that reaches an encoder unchanged."""
    return {
        given[0]: listed
        for node, given in _consumers(graph, inputs)
        if len(given) == 1 and len(listed := _first_list(node, _LEVEL_LISTS)) > 1
    }


def coded_features(graph: GraphProto, inputs: dict[str, list[int]]) -> set[int]:
    """The positions of features that a tree tests for equality, as it does a category's code."""
    return {
        given[feature]
        for node, given in _consumers(graph, inputs)
        if node.op_type in ("TreeEnsembleClassifier", "TreeEnsembleRegressor")
        for feature, mode in zip(
            _first_list(node, ("nodes_featureids",)),
            _first_list(node, ("nodes_modes",)),
            strict=True,
        )
        if mode in ("BRANCH_EQ", "BRANCH_NEQ")
    }


def _consumers(
    graph: GraphProto, inputs: dict[str, list[int]]
) -> Iterator[tuple[NodeProto, list[int]]]:
    """Each node that works on features that are still unchanged, with their positions."""
    constants = {each.name: each for each in graph.initializer}
    origins = dict(inputs)
    for node in graph.node:
        # An imputer keeps every value but the blanks, by a Where whose last input they are.
        source = node.input[-1:] if node.op_type == "Where" else node.input[:1]
        if not source or not (given := origins.get(source[0])):
            continue
        if node.op_type in (*_KEEPS_VALUES, "Where"):
            origins[node.output[0]] = given
        elif node.op_type == "Concat" and all(name in origins for name in node.input):
            origins[node.output[0]] = [at for name in node.input for at in origins[name]]
        elif node.op_type in _PICKS_COLUMNS and node.input[1] in constants:
            picked = numpy_helper.to_array(constants[node.input[1]]).ravel()
            origins[node.output[0]] = [given[at] for at in picked]
        else:
            yield node, given


def _first_list(node: NodeProto, names: tuple[str, ...]) -> list[Any]:
    lists = {each.name: each for each in node.attribute}
    for name in names:
        if name in lists and (values := helper.get_attribute_value(lists[name])):
            return [value.decode() if isinstance(value, bytes) else value for value in values]
    return []
