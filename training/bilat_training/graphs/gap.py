"""Keeps encoders out of a trace, so that a faster graph can take their place."""

from collections.abc import Callable

import onnx
import torch
from torch import Tensor, nn

from bilat_training.graphs.trace import OPSET


class Gap(nn.Module):
    """Marks the place of an encoder, which gives a tensor of that shape for each image."""

    def __init__(self, shape: tuple[int, ...], number: int) -> None:
        super().__init__()
        self.shape, self.number = shape, number

    def forward(self, images: Tensor) -> Tensor:
        shape = (images.shape[0], *self.shape)
        return torch.onnx.ops.symbolic(
            "bilat::Gap", (images,), {"number": self.number}, dtype=images.dtype, shape=shape, version=1
        )


def leave(network: nn.Module, shapes: dict[nn.Module, tuple[int, ...]]) -> None:
    """Replace those modules of a network by gaps, numbered in the order given."""
    gaps = {module: Gap(shape, number) for number, (module, shape) in enumerate(shapes.items())}
    for name, module in list(network.named_modules()):
        if module in gaps:
            network.set_submodule(name, gaps[module])


def fill(model: onnx.ModelProto, filling: Callable[[int, str, str], list[onnx.NodeProto]]) -> None:
    """Replace each gap by the nodes that filling makes from its number, input and output."""
    nodes: list[onnx.NodeProto] = []
    for node in model.graph.node:
        nodes += filling(node.attribute[0].i, node.input[0], node.output[0]) if node.op_type == "Gap" else [node]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    del model.opset_import[:]
    model.opset_import.extend([onnx.helper.make_opsetid("", OPSET), onnx.helper.make_opsetid("com.microsoft", 1)])
