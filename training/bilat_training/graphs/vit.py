"""Runs a plain vision transformer's blocks with fewer passes over the tokens. The results are the same.

Every constant factor is folded into the weights beside it, and no head is copied before its product.
"""

import copy
from typing import Any

import torch
from timm.layers import Mlp, RotaryEmbeddingDinoV3
from timm.models.eva import EvaBlock
from timm.models.vision_transformer import Block as PlainBlock
from torch import Tensor, nn
from torch.nn import functional as F

from bilat_training.graphs.either import either
from bilat_training.graphs.int8 import Balanced

# A block with weights anywhere else computes something that Block does not.
PARTS = ("norm1.", "attn.qkv.", "attn.proj.", "ls1.", "gamma_1", "norm2.", "mlp.fc1.", "mlp.fc2.", "ls2.", "gamma_2")


def streamline(backbone: Any) -> None:
    """Replace a timm backbone's blocks, if they are plain ones."""
    blocks, rope = getattr(backbone, "blocks", None), getattr(backbone, "rope", None)
    turns_halves = rope is None or (isinstance(rope, RotaryEmbeddingDinoV3) and rope.rotate_half)
    if blocks and turns_halves and all(is_plain(block) for block in blocks):
        backbone.blocks = nn.Sequential(Blocks(blocks))


def is_plain(block: Any) -> bool:
    return (
        type(block) in (PlainBlock, EvaBlock)
        and type(block.mlp) is Mlp
        and isinstance(block.norm1, nn.LayerNorm)
        and all(name.startswith(PARTS) for name, _ in block.named_parameters())
    )


def shrink_of(layer: nn.Module) -> Tensor | float:
    """Return the factor that a linear layer applies to its inputs first."""
    return layer.shrink if isinstance(layer, Balanced) else 1.0


def linear(layer: Any, factor: Tensor | float = 1.0, rows: slice = slice(None)) -> nn.Linear:
    """Return those rows of a linear layer times a factor, for inputs that have been shrunk."""
    layer = layer.layer if isinstance(layer, Balanced) else layer
    weight = (layer.weight[rows].T * factor).T
    out = nn.Linear(weight.shape[1], weight.shape[0], bias=False)
    out.weight = nn.Parameter(weight.contiguous())
    if layer.bias is not None:
        out.bias = nn.Parameter(layer.bias[rows] * factor)
    return out


def norm_before(norm: nn.LayerNorm, layer: nn.Module) -> nn.LayerNorm:
    norm = copy.deepcopy(norm)
    for parameter in norm.parameters():
        parameter.data *= shrink_of(layer)
    return norm


def layer_scale(block: Any, number: int) -> Tensor | float:
    owner, name = (
        (block, f"gamma_{number}") if isinstance(block, EvaBlock) else (getattr(block, f"ls{number}"), "gamma")
    )
    gamma: Tensor | None = getattr(owner, name, None)
    return 1.0 if gamma is None else gamma


class Block(nn.Module):
    """Takes [tokens, images, width]. With the tokens slowest, the runtime's products read each head in place."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        attention, mlp = block.attn, block.mlp
        self.head_width, width = attention.head_dim, attention.num_heads * attention.head_dim
        self.norm1, self.norm2 = norm_before(block.norm1, attention.qkv), norm_before(block.norm2, mlp.fc1)
        self.query, self.key, self.value = (
            linear(attention.qkv, factor, slice(i * width, (i + 1) * width))
            for i, factor in enumerate((attention.scale, 1.0, shrink_of(attention.proj)))
        )
        self.out = linear(attention.proj, layer_scale(block, 1))
        self.widen, self.activation, self.shrink = linear(mlp.fc1), mlp.act, shrink_of(mlp.fc2)
        self.narrow = linear(mlp.fc2, layer_scale(block, 2))

    def forward(self, x: Tensor, angles: tuple[Tensor, Tensor] | None) -> Tensor:
        normed = self.norm1(x)
        q, k, v = self.query(normed), self.key(normed), self.value(normed)
        if angles is not None:
            q, k = rotate(q, *angles), rotate(k, *angles)
        q, k, v = (part.view(len(x), -1, self.head_width) for part in (q, k, v))
        mixed = (q.transpose(0, 1) @ k.permute(1, 2, 0)).softmax(dim=-1) @ v.transpose(0, 1)
        x = x + self.out(mixed.transpose(0, 1).reshape(len(x), x.shape[1], -1))
        out: Tensor = x + self.narrow(self.activation(self.widen(self.norm2(x))) * self.shrink)
        return out


def rotate(x: Tensor, sin: Tensor, cos: Tensor) -> Tensor:
    """Turn the two halves of each head by its token's angles, which are [tokens, half]."""
    tokens, half = sin.shape
    first, second = x.view(tokens, -1, 2, half).unbind(dim=2)
    s, c = sin.unsqueeze(1), cos.unsqueeze(1)
    anywhere = torch.stack([first * c - second * s, second * c + first * s], dim=2).view_as(x)
    if not torch.onnx.is_in_onnx_export():
        return anywhere
    places = torch.arange(tokens).unsqueeze(1).expand(tokens, x.shape[1])
    operator = "com.microsoft::RotaryEmbedding"
    fused = torch.onnx.ops.symbolic(operator, (x, places, cos, sin), dtype=x.dtype, shape=x.shape, version=1)
    return either(on_cpu=fused, on_gpu=anywhere)


class Blocks(nn.Module):
    def __init__(self, blocks: nn.Sequential | nn.ModuleList) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(block) for block in blocks)

    def forward(self, x: Tensor, rope: Tensor | None = None, **_: object) -> Tensor:
        angles = None
        if rope is not None:  # it has the patches' sines twice, then their cosines twice; other tokens do not turn
            (sin, _sin, cos, _cos), others = rope.chunk(4, dim=1), (0, 0, x.shape[1] - len(rope), 0)
            angles = F.pad(sin, others), F.pad(cos, others, value=1)
        x = x.transpose(0, 1).contiguous()
        for block in self.blocks:
            x = block(x, angles)
        return x.transpose(0, 1)
