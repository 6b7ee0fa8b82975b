"""Stores a graph's weight matrices as int8, with one scale for each output."""

from contextlib import ExitStack
from typing import Literal

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from bilat_training.studies import Array

type Precision = Literal["float32", "int8 weights", "int8"]


def quantise(matrix: Array) -> tuple[Array, Array]:
    """Return whole numbers and scales for a matrix of shape [inputs, outputs]. Doing it again changes nothing.

    Processors without VNNI add the products of neighbouring inputs in 16 bits. So that this cannot
    overflow, the sum of each pair of weights stays within 127 too.
    """
    pairs = matrix[:-1:2] + matrix[1::2]
    scales = np.maximum(np.abs(np.concatenate([matrix, pairs])).max(axis=0), 1e-30) / 127
    numbers, sums = np.round(matrix / scales), pairs / scales
    numbers[1::2] = np.where(np.abs(sums) > 126, np.round(sums) - numbers[:-1:2], numbers[1::2])
    return numbers.astype(np.int8), scales.astype(np.float32)


class Balanced(nn.Module):
    """A linear layer that suits int8. It computes what the layer did, but for rounded weights.

    One scale serves all of a product's inputs, and a few channels are far larger than the rest.
    So half of each channel's range is moved into the weights (SmoothQuant, Xiao et al. 2023).
    """

    shrink: Tensor

    def __init__(self, layer: nn.Linear, ranges: Tensor) -> None:
        super().__init__()
        self.layer = layer
        self.register_buffer("shrink", ranges.clamp(min=1e-3).rsqrt())
        numbers, scales = quantise((layer.weight.data / self.shrink).numpy().T)
        layer.weight.data.copy_(torch.from_numpy(numbers * scales).T)

    def forward(self, x: Tensor) -> Tensor:
        out: Tensor = self.layer(x * self.shrink)
        return out


@torch.no_grad()
def balance(encoder: nn.Module, example: Tensor) -> None:
    """Make the linear layers Balanced, for inputs like the example, unless they are."""
    if any(isinstance(module, Balanced) for module in encoder.modules()):
        return
    ranges: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        ranges[layer] = inputs[0].abs().flatten(0, -2).amax(dim=0)

    layers = {name: layer for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
    with ExitStack() as hooks:
        for layer in layers.values():
            hooks.enter_context(layer.register_forward_pre_hook(note))
        encoder(example)
    for name, layer in layers.items():
        if layer in ranges:
            encoder.set_submodule(name, Balanced(layer, ranges[layer]))


def convert(graph: onnx.GraphProto, precision: Precision) -> tuple[list[onnx.NodeProto], list[onnx.NodeProto]]:
    """Store the graph's matrices in that precision. Return its nodes for a CPU, and for a GPU.

    With int8, a CPU rounds the activations too, and multiplies whole numbers. GPUs lack that
    operator, and would hand it back to the CPU, so their nodes turn the weights into floats again.
    """
    weights = {tensor.name: tensor for tensor in graph.initializer}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in weights and precision != "float32"]
    one = f"{graph.output[0].name}.one"
    graph.initializer.append(numpy_helper.from_array(np.array(1, np.float32), one))
    for name in sorted({node.input[1] for node in products}):
        numbers, scales = quantise(numpy_helper.to_array(weights[name]))
        weights[name].CopyFrom(numpy_helper.from_array(numbers, f"{name}.int8"))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))

    cpu: list[onnx.NodeProto] = []
    gpu: list[onnx.NodeProto] = []
    for node in graph.node:
        if node not in products:
            gpu.append(node)
            if is_bias_of(node, cpu[-1:], graph):
                cpu[-1].input.extend(["", node.input[1]])
                cpu[-1].output[0] = node.output[0]
            else:
                cpu.append(node)
            continue
        x, numbers_name, scales_name = node.input[0], f"{node.input[1]}.int8", f"{node.input[1]}.scales"
        whole, floats = f"{node.output[0]}.whole", f"{node.output[0]}.weights"
        product = [
            helper.make_node("Mul", [whole, scales_name], [floats]),
            helper.make_node("MatMul", [x, floats], node.output),
        ]
        # The runtime folds a Cast as it loads, which a session on the CPU should not pay for twice.
        gpu += [helper.make_node("DequantizeLinear", [numbers_name, one], [whole]), *product]
        if precision == "int8":
            rounded, scale, zero = (f"{x}.{part}" for part in ("uint8", "scale", "zero"))
            if not any(rounded in earlier.output for earlier in cpu):  # queries, keys and values share theirs
                cpu.append(helper.make_node("DynamicQuantizeLinear", [x], [rounded, scale, zero]))
            operands = [rounded, numbers_name, scale, scales_name, zero]
            cpu.append(helper.make_node("MatMulIntegerToFloat", operands, node.output, domain="com.microsoft"))
        else:
            cpu += [helper.make_node("Cast", [numbers_name], [whole], to=onnx.TensorProto.FLOAT), *product]
    return cpu, gpu


def is_bias_of(node: onnx.NodeProto, before: list[onnx.NodeProto], graph: onnx.GraphProto) -> bool:
    """Report whether a node adds a vector to a product just before it, which nothing else reads."""
    return (
        node.op_type == "Add"
        and [(n.op_type, len(n.input), n.output[0]) for n in before] == [("MatMulIntegerToFloat", 5, node.input[0])]
        and any(t.name == node.input[1] and len(t.dims) == 1 for t in graph.initializer)
        and sum(node.input[0] in other.input for other in graph.node) == 1
    )
