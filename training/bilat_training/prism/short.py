"""Trains PRISM-Net on a CPU: on a frozen encoder's stored tokens, guided by lesion masks."""

import hashlib
import math
import uuid
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from bilat_training.encoder import SIZE, SliceEncoder, typical_slices
from bilat_training.fit import Example, Run, Stage
from bilat_training.graphs.int8 import balance
from bilat_training.prism.network import SLICES, Prism
from bilat_training.prism.train import Design, both_sides
from bilat_training.studies import Study

BLOCKS = 3
WIDTH = 96
# A patch shows a lesion if it has this many of its pixels, or as many as any patch of that breast.
VISIBLE_PIXELS = 20


class Guided(nn.Module):
    """The network with a classifier of single patches, which only training uses."""

    def __init__(self, network: Prism) -> None:
        super().__init__()
        self.network, self.patches = network, nn.Linear(WIDTH, 3)


def train(run: Run, name: str, studies: list[Study], design: Design, cache: Path) -> dict[str, nn.Module]:
    torch.manual_seed(run.seed_for("encoder"))
    encoder = SliceEncoder(design.backbone, design.pretrained, BLOCKS).requires_grad_(False)
    balance(encoder, typical_slices(studies))  # so that the rest learns on the very weights that an int8 file holds
    torch.manual_seed(run.seed_for(name))
    network = Prism(encoder, WIDTH, design.bilateral, design.reweight)
    folder = cache / fingerprint(encoder)
    stored = [store(network, study, folder, run) for study in tqdm(studies, "encoding")]
    guided = Guided(network)
    # Most slices show nothing, so the first stage sees those with a lesion and a few others.
    for slices, epochs, batch, rate in ((6, 14, 8, 2e-3), (SLICES, 2, 4, 4e-4)):
        run.fit(
            guided,
            Stage(f"{name}-{slices}-slices", partial(draw, stored, slices), loss, len(stored), epochs, batch, rate),
        )
    return {name: network}


def fingerprint(encoder: nn.Module) -> str:
    return hashlib.sha256(b"".join(t.numpy().tobytes() for t in encoder.state_dict().values())).hexdigest()[:16]


@torch.no_grad()
def store(network: Prism, study: Study, folder: Path, run: Run) -> Path:
    """Write a study's tokens, its valid patches and their labels, unless they are there."""
    path = folder / f"{study.hash}.pt"
    if path.exists():
        return path
    with torch.autocast("cpu", enabled=run.precision == "bf16-mixed"):
        chunks = torch.from_numpy(study["input"]).view(-1, 4, 1, SIZE, SIZE)
        tokens = torch.cat([network.encoder(chunk) for chunk in chunks]).unflatten(0, (2, SLICES))
    lesions, patch = torch.from_numpy(study["lesions"]).float(), SIZE // network.side
    pixels = F.avg_pool2d(lesions.clamp(max=1), patch, divisor_override=1).flatten(2)
    shown = pixels >= pixels.amax(dim=(1, 2), keepdim=True).clamp(max=VISIBLE_PIXELS)
    labels = F.max_pool2d(lesions, patch).flatten(2).long()
    labels[~shown & (labels > 0)] = -1  # neither lesion nor background
    valid = network.valid(torch.from_numpy(study["exclusion"]).unsqueeze(0))[0]
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / str(uuid.uuid4())
    torch.save((tokens.half(), valid, labels.masked_fill(valid == 0, -1), pixels.sum(dim=2)), draft)
    return draft.replace(path)


def draw(stored: list[Path], count: int, index: int, rng: np.random.Generator) -> Example:
    """Choose slices at random, but first one or two of those with most of each breast's lesions."""
    tokens, valid, labels, pixels = torch.load(stored[index], mmap=True)
    priority = rng.random(SLICES)
    for side in pixels.numpy():
        best = np.argsort(-side * rng.uniform(0.3, 1, SLICES))[:2]
        priority[best[side[best] > 0]] += 1
    slices = np.sort(np.argsort(-priority)[:count])
    numbers = slices if rng.random() < 0.5 else SLICES - 1 - slices
    return tokens[:, slices].float().numpy(), valid[slices].numpy(), numbers, labels[:, slices].numpy()


def loss(guided: Guided, tokens: Tensor, valid: Tensor, slices: Tensor, patches: Tensor) -> Tensor:
    """Add to the paper's loss one for the class of each patch, and one for where the heatmap peaks."""
    logits, contrast, relations = guided.network.read(tokens, valid, slices)
    labels = patches.flatten(2).amax(dim=2).clamp(min=0)
    total = both_sides(logits, labels)
    if contrast is None:
        return total
    each = F.cross_entropy(
        guided.patches(relations).flatten(0, 3).float(), patches.flatten(), ignore_index=-1, reduction="none"
    )
    each, patches, contrast = (
        each.view(labels.numel(), -1),
        patches.view(labels.numel(), -1),
        contrast.view(labels.numel(), -1),
    )
    lesion, background = patches > 0, patches == 0
    on_lesions = (each * lesion).sum(dim=1) / lesion.sum(dim=1).clamp(min=1)
    worst_background = (each * background).topk(8, dim=1).values.mean(dim=1)

    # The patches compete with "nowhere", which is right in a breast without a lesion.
    nowhere = math.log(SLICES * tokens.shape[3]) + 1
    heat = F.pad(contrast.masked_fill(patches < 0, -math.inf), (0, 1), value=nowhere).log_softmax(dim=1)
    right = torch.cat([lesion, ~lesion.any(dim=1, keepdim=True)], dim=1)
    peak = -heat.masked_fill(~right, -math.inf).logsumexp(dim=1)
    return total + (2 * on_lesions + worst_background + 0.5 * peak).mean()
