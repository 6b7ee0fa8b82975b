"""Runs an Encoder's weights by a plan. The results are the same, in about half the time."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional as F

from bilat_training.swin_mip.network import CELLS, Encoder
from bilat_training.swin_mip.plan import SHIFTS, SIDES, WINDOW, masks

SLOTS = WINDOW**2


class Block(nn.Module):
    masks: Tensor

    def __init__(self, block: Any, side: int, shift: int) -> None:
        super().__init__()
        self.block = block
        self.register_buffer("masks", masks(side, shift)[0].unsqueeze(1), persistent=False)

    def forward(self, x: Tensor, own: Tensor, windows: Tensor, kinds: Tensor, real: Tensor) -> Tensor:
        block, attention = self.block, self.block.attn
        heads, width = attention.num_heads, attention.dim
        # Slots vary slowest, which lets the runtime's products read each head in place.
        tokens = F.embedding(windows, F.pad(block.norm1(x), (0, 0, 1, 0)))
        q, k, v = (
            F.linear(tokens, weight, bias).view(SLOTS, -1, width // heads)
            for weight, bias in zip(attention.qkv.weight.chunk(3), attention.qkv.bias.chunk(3), strict=True)
        )
        bias = F.embedding(attention.relative_position_index, attention.relative_position_bias_table).permute(2, 0, 1)
        if len(self.masks) > 1:
            bias = (bias + self.masks).index_select(0, kinds)
        scores = (q.transpose(0, 1) @ k.permute(1, 2, 0) * attention.scale).view(-1, heads, SLOTS, SLOTS) + bias
        mixed = scores.softmax(dim=-1).view(-1, SLOTS, SLOTS) @ v.transpose(0, 1)
        mixed = mixed.view(-1, heads, SLOTS, width // heads).transpose(1, 2).reshape(-1, width)
        x = F.embedding(own, x) + attention.proj(F.embedding(real, mixed))
        out: Tensor = x + block.mlp(block.norm2(x))
        return out


class Stage(nn.Module):
    def __init__(self, layer: Any, side: int) -> None:
        super().__init__()
        self.plain, self.shifted = (Block(b, side, shift) for b, shift in zip(layer.blocks, SHIFTS, strict=True))
        self.merge = nn.Sequential(layer.downsample.norm, layer.downsample.reduction)

    def forward(self, x: Tensor, plan: tuple[Tensor, ...]) -> Tensor:
        x = self.shifted(self.plain(x, *plan[:4]), *plan[4:8])
        out: Tensor = self.merge(F.embedding(plan[8], x).view(-1, 4 * x.shape[1]))
        return out


class SparseEncoder(nn.Module):
    """Shares the encoder's weights. Takes normalised images of 256 x 256, and a Planner's look-ups."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.embed = encoder.patch_embed
        layers = (encoder.layers1, encoder.layers2, encoder.layers3, encoder.layers4)
        self.stages = nn.ModuleList(Stage(layer, side) for (layer,), side in zip(layers, SIDES, strict=True))

    def forward(self, images: Tensor, *plan: Tensor) -> Tensor:
        x = self.embed(images).permute(0, 2, 3, 1).flatten(0, 2)
        for stage in self.stages:
            x, plan = stage(x, plan[:9]), plan[9:]
        return F.embedding(plan[0], F.layer_norm(x, x.shape[1:])).view(-1, CELLS, CELLS, x.shape[1])
