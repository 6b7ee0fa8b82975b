"""Gives a slice encoder one path for a CPU and one for a GPU, which share its weights."""

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from bilat_training.encoder import SIZE, SliceEncoder
from bilat_training.graphs import either, gap, int8, vit
from bilat_training.graphs.trace import trace

# The input that chooses the path. A caller that leaves it out gets the GPU's, which runs anywhere.
SWITCH = "on_cpu"
# Fewer slices at a time leave a CPU's threads waiting for each other, and more overflow its cache.
CHUNK = 8
FLOAT = onnx.TensorProto.FLOAT


def fill(model: onnx.ModelProto, encoders: list[SliceEncoder], precision: int8.Precision) -> None:
    graph = model.graph
    graph.input.append(helper.make_tensor_value_info(SWITCH, FLOAT, [1]))
    graph.initializer.append(numpy_helper.from_array(np.zeros(1, np.float32), SWITCH))
    graph.node.insert(0, helper.make_node("Cast", [SWITCH], [f"{SWITCH}.set"], to=onnx.TensorProto.BOOL))

    def both_paths(number: int, slices: str, tokens: str) -> list[onnx.NodeProto]:
        vit.streamline(encoders[number].backbone)
        traced = trace(encoders[number], {"slices": torch.zeros(3, 1, SIZE, SIZE)}, ["tokens"], any_length=1)
        encoder = onnx.compose.add_prefix_graph(traced.graph, f"encoder{number}.")
        cpu, gpu = int8.convert(encoder, precision)
        cpu = either.choose(cpu, either.ON_CPU, encoder.output[0].name)
        gpu = either.choose(gpu, either.ON_GPU, encoder.output[0].name)
        graph.initializer.extend(encoder.initializer)
        paths = {"then_branch": in_chunks(encoder, cpu, slices), "else_branch": at_once(encoder, gpu, slices)}
        return [helper.make_node("If", [f"{SWITCH}.set"], [tokens], **paths)]

    gap.fill(model, both_paths)


def at_once(encoder: onnx.GraphProto, nodes: list[onnx.NodeProto], slices: str) -> onnx.GraphProto:
    feed = helper.make_node("Identity", [slices], [encoder.input[0].name])
    return helper.make_graph([feed, *nodes], "at once", [], encoder.output)


def in_chunks(encoder: onnx.GraphProto, nodes: list[onnx.NodeProto], slices: str) -> onnx.GraphProto:
    chunks, results, tokens = (f"{encoder.output[0].name}.{part}" for part in ("chunks", "results", "joined"))
    shapes = {
        chunks: [-1, CHUNK, 1, SIZE, SIZE],
        tokens: [-1, *(d.dim_value for d in encoder.output[0].type.tensor_type.shape.dim[1:])],
    }
    steps = [
        helper.make_node("Reshape", [slices, f"{chunks}.shape"], [chunks]),
        helper.make_node(
            "Scan",
            [chunks],
            [results],
            num_scan_inputs=1,
            body=helper.make_graph(nodes, "chunk", encoder.input, encoder.output),
        ),
        helper.make_node("Reshape", [results, f"{tokens}.shape"], [tokens]),
    ]
    constants = [numpy_helper.from_array(np.array(shape, np.int64), f"{name}.shape") for name, shape in shapes.items()]
    return helper.make_graph(steps, "in chunks", [], [helper.make_tensor_value_info(tokens, FLOAT, None)], constants)
