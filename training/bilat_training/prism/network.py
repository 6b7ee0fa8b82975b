"""The network. Single letters are the paper's."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bilat_training.encoder import SIZE, SliceEncoder

SLICES = 32
QUERIES = 4
HEADS = 6
MATCH_WIDTH = 64
DEVIATION_SHARE = 0.8
BEHIND_WALL, PADDED = 1, 2  # in the recipe's exclusion mask
# Finite, so that a slice without a valid patch gives no NaN.
SHUT = -1e4


class Reading(NamedTuple):
    logits: Tensor  # [studies, 2, 3]
    contrast: Tensor | None  # [studies, 2, slices, patches]; -1 for a patch that is excluded
    relations: Tensor | None  # [studies, 2, slices, patches, width]


class Attention(nn.Module):
    """Attention from a few queries to many tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, queries: Tensor, tokens: Tensor, bias: Tensor | float = 0) -> Tensor:
        def heads(x: Tensor) -> Tensor:
            return torch.unflatten(x, -1, (HEADS, -1)).transpose(1, 2)

        q, k, v = heads(self.query(queries)), heads(self.key(tokens)), heads(self.value(tokens))
        mixed = (q @ k.mT / math.sqrt(q.shape[-1]) + bias).softmax(dim=-1) @ v
        out: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return out


class Bilateral(nn.Module):
    """Finds how the patches of each slice deviate from the same slice of the other breast."""

    def __init__(self, width: int, reweight: bool) -> None:
        super().__init__()
        self.reweight = reweight
        self.wq, self.wk = (nn.Linear(width, MATCH_WIDTH, bias=False) for _ in range(2))
        self.wv = nn.Linear(width, width, bias=False)
        nn.init.eye_(self.wv.weight)
        nn.init.orthogonal_(self.wq.weight)
        self.wk.load_state_dict(self.wq.state_dict())  # so like matches like from the first step
        self.phi = nn.Sequential(nn.Linear(4 * width, width), nn.GELU())
        self.queries = nn.Parameter(torch.randn(1, QUERIES, width))
        self.summarise, self.fuse = Attention(width), Attention(width)

    def forward(self, s: Tensor, p: Tensor, opposite: Tensor, valid: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Take s [N, 1, C], patches [N, P, C] and valid [N, P]. Return s', c and g'."""
        shut = (SHUT * (1 - valid)).unsqueeze(1)
        r = (self.wq(p) @ self.wk(opposite).mT / math.sqrt(MATCH_WIDTH) + shut).softmax(dim=-1) @ self.wv(opposite)
        difference = p - r
        g = self.phi(torch.cat([p, r, difference, p * r], dim=-1))
        d = (difference.float().square().sum(dim=-1) + 1e-12).sqrt() * valid
        c = (d - around(d) / around(valid).clamp(min=1e-6)).relu() * valid
        count = valid.sum(dim=-1, keepdim=True)
        if self.reweight:
            g = (1 + c / (1e-6 + d.sum(dim=-1, keepdim=True) / count.clamp(min=1))).unsqueeze(-1) * g
        t = self.summarise(self.queries, g, shut.unsqueeze(1))
        return s + DEVIATION_SHARE * count.clamp(max=1).unsqueeze(-1) * self.fuse(s, t), c, g


def around(patches: Tensor) -> Tensor:
    """Return the mean over each patch's 3 x 3, in which places past the edge count as 0."""
    side = math.isqrt(patches.shape[1])
    return F.avg_pool2d(patches.view(-1, 1, side, side), 3, stride=1, padding=1).flatten(1)


class SliceBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(width), Attention(width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        x = x + self.attention(normed, normed)
        out: Tensor = x + self.mlp(x)
        return out


class Prism(nn.Module):
    """Every weight is shared between the sides, so exchanging the breasts exchanges the results."""

    def __init__(
        self, encoder: SliceEncoder, narrow: int | None = None, bilateral: bool = True, reweight: bool = True
    ) -> None:
        """Narrow puts a small MLP of that width after the encoder, to stand in for tuning a frozen one."""
        super().__init__()
        self.encoder, self.side, width = encoder, math.isqrt(encoder.tokens - 1), narrow or encoder.width
        self.neck: nn.Module = nn.Identity()
        if narrow:
            self.neck = nn.Sequential(
                nn.Dropout(0.1), nn.Linear(encoder.width, 2 * narrow), nn.GELU(), nn.Linear(2 * narrow, narrow)
            )
        elif width % HEADS:
            width += -width % HEADS
            self.neck = nn.Linear(encoder.width, width)
        self.bilateral = Bilateral(width, reweight) if bilateral else None
        self.e = nn.Parameter(0.02 * torch.randn(SLICES, width))
        self.u = nn.Parameter(0.02 * torch.randn(1, 1, width))
        self.transformer = SliceBlock(width)
        self.classifier = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 3))

    def forward(self, breasts: Tensor, exclusion: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        """Take one study as the recipe makes it. Return its logits, with the heatmap if there is one."""
        return self.outputs(self.read(self.encode(breasts.unsqueeze(0)), self.valid(exclusion.unsqueeze(0))))

    def outputs(self, reading: Reading) -> Tensor | tuple[Tensor, Tensor]:
        if reading.contrast is None:
            return reading.logits[0]
        return reading.logits[0], reading.contrast.view(2, -1, self.side, self.side)

    def encode(self, breasts: Tensor) -> Tensor:
        """Map [studies, 2, 1, slices, y, x] to [studies, 2, slices, tokens, width]."""
        tokens: Tensor = self.encoder(breasts.reshape(-1, 1, SIZE, SIZE))
        return tokens.view(len(breasts), 2, -1, *tokens.shape[1:])

    def valid(self, exclusion: Tensor) -> Tensor:
        """Return [studies, slices, patches], with 1 for the patches that neither side excludes."""
        pixels, patch = exclusion.reshape(-1, 1, SIZE, SIZE).float(), SIZE // self.side
        excluded = (F.max_pool2d(pixels, patch) >= PADDED) | (-F.max_pool2d(-pixels, patch) >= BEHIND_WALL)
        return 1 - excluded.float().view(len(exclusion), 2, -1, self.side**2).amax(dim=1)

    def read(self, tokens: Tensor, valid: Tensor, slices: Tensor | None = None) -> Reading:
        """Classify from encode's and valid's results. Slices, [studies, n], numbers a part of them."""
        shape = tokens.shape[:3]
        s, contrast, relations = self.neck(tokens[..., :1, :].flatten(0, 2)), None, None
        if self.bilateral is not None:
            p = self.neck(tokens[..., 1:, :].flatten(0, 2))
            left, right = p.reshape(shape[0], 2, -1).unbind(dim=1)
            valid = torch.stack([valid, valid], dim=1).flatten(0, 2)
            s, c, g = self.bilateral(s, p, torch.stack([right, left], dim=1).view_as(p), valid)
            contrast, relations = (c + valid - 1).unflatten(0, shape), g.unflatten(0, shape)
        sequence = (s.view(*shape, -1) + (self.e if slices is None else self.e[slices].unsqueeze(1))).flatten(0, 1)
        z = self.transformer(torch.cat([sequence, self.u.expand(len(sequence), 1, -1)], dim=1))[:, -1]
        return Reading(self.classifier(z).view(-1, 2, 3), contrast, relations)
