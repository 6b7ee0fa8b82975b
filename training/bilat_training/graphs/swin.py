"""Gives an ensemble of Swin encoders one plan, and one graph that loops over their weights.

A graph for each of ten members takes the runtime seconds to load.
"""

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from bilat_training.graphs import gap
from bilat_training.graphs.trace import trace
from bilat_training.swin_mip.network import Encoder
from bilat_training.swin_mip.plan import Planner
from bilat_training.swin_mip.sparse import SparseEncoder


class Weightless(nn.Module):
    """Takes an encoder's weights after its other inputs, so that one trace serves every member."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = SparseEncoder(encoder)

    def forward(self, *inputs: Tensor) -> Tensor:
        names = [name for name, _ in self.encoder.named_parameters()]
        weights = dict(zip(names, inputs[-len(names) :], strict=True))
        features: Tensor = torch.func.functional_call(self.encoder, weights, inputs[: -len(names)])
        return features


def fill(model: onnx.ModelProto, encoders: list[Encoder], example: Tensor) -> None:
    """The members must normalise their input alike."""
    graph, planner = model.graph, Planner()
    plan = {f"lookup{i}": lookup for i, lookup in enumerate(planner(example))}
    planning = trace(planner, {"input": example}, list(plan), any_length=1).graph
    planning = onnx.compose.add_prefix_graph(planning, "plan.", rename_inputs=False, rename_outputs=False)
    graph.initializer.extend(planning.initializer)

    members = [dict(SparseEncoder(encoder).named_parameters()) for encoder in encoders]
    weights = {name: torch.stack([member[name] for member in members]) for name in members[0]}
    graph.initializer.extend(numpy_helper.from_array(stack.numpy(), f"all.{name}") for name, stack in weights.items())
    shared = {"normalised": example, **plan}
    inputs = shared | {f"own.{name}": stack[0] for name, stack in weights.items()}
    body = trace(Weightless(encoders[0]), inputs, ["features"], any_length=len(shared)).graph
    body = onnx.compose.add_prefix_graph(body, "member.", rename_inputs=False)
    del body.input[: len(shared)]  # a loop's body reads these from the graph around it
    loop = helper.make_node("Scan", [f"all.{n}" for n in weights], ["all"], num_scan_inputs=len(weights), body=body)

    def member(number: int, images: str, features: str) -> list[onnx.NodeProto]:
        graph.initializer.append(numpy_helper.from_array(np.array(number), f"number{number}"))
        own = helper.make_node("Gather", ["all", f"number{number}"], [features])
        return [own] if number else [*planning.node, helper.make_node("Identity", [images], ["normalised"]), loop, own]

    gap.fill(model, member)
