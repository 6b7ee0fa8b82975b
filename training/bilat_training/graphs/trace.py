"""Turns a module into an ONNX graph of standard operators.

Attention is left as matrix products. The runtime's fused operator for it is no faster on a CPU, and
gives wrong results on some WebGPU adapters.
"""

import onnx
import torch
from torch import Tensor, nn

# The newest that DirectML runs.
OPSET = 20


def trace(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], any_length: int = 0) -> onnx.ModelProto:
    """The first axis is left free in so many of the first inputs."""
    shapes = torch.export.ShapesCollection()
    for example in list(inputs.values())[:any_length]:
        shapes[example] = {0: torch.export.Dim.DYNAMIC}
    program = torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=outputs,
        opset_version=OPSET,
        dynamic_shapes=shapes.dynamic_shapes(module, tuple(inputs.values())) if any_length else None,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the exporting machine.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    return model
