"""Lets a traced module compute a value in one way for a CPU, and in another for a GPU."""

import onnx
import torch
from onnx import helper
from torch import Tensor

ON_CPU, ON_GPU = 0, 1


def either(on_cpu: Tensor, on_gpu: Tensor) -> Tensor:
    return torch.onnx.ops.symbolic("bilat::Either", (on_cpu, on_gpu), dtype=on_gpu.dtype, shape=on_gpu.shape, version=1)


def choose(nodes: list[onnx.NodeProto], way: int, output: str) -> list[onnx.NodeProto]:
    """Return the nodes that the output needs, where each choice falls that way."""
    needed, kept = {output}, []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            kept.append(
                helper.make_node("Identity", [node.input[way]], node.output) if node.op_type == "Either" else node
            )
            needed.update(kept[-1].input)
    return kept[::-1]
