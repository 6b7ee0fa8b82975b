"""Trains PRISM-Net end to end, as the paper does. The schedule is ours."""

from dataclasses import dataclass
from functools import partial

import albumentations as A
import numpy as np
import torch
from torch import Tensor, nn

from bilat_training import augment
from bilat_training.encoder import SIZE, SliceEncoder
from bilat_training.fit import Example, Run, Stage
from bilat_training.prism.network import PADDED, Prism
from bilat_training.studies import Study


@dataclass(frozen=True)
class Design:
    backbone: str = "vit_small_patch16_dinov3.lvd1689m"
    pretrained: bool = True
    bilateral: bool = True
    reweight: bool = True


def train(run: Run, name: str, studies: list[Study], design: Design) -> dict[str, nn.Module]:
    torch.manual_seed(run.seed_for(name))
    network = Prism(SliceEncoder(design.backbone, design.pretrained), None, design.bilateral, design.reweight)
    run.fit(network, Stage(name, partial(draw, studies), loss, len(studies), epochs=40, batch=2, rate=2e-5))
    return {name: network}


def draw(studies: list[Study], index: int, rng: np.random.Generator) -> Example:
    """Move both breasts alike, so that they still face each other."""
    study = studies[index]
    breasts, exclusion = study["input"], study["exclusion"]
    move = A.Affine(scale=(0.9, 1.1), translate_percent=(-0.05, 0.05), rotate=(-12, 12), fill_mask=PADDED, p=0.7)
    flat = (-1, SIZE, SIZE)
    moved = augment.apply(A.Compose([move]), rng, image=breasts.reshape(flat), mask=exclusion.reshape(flat))
    order = slice(None, None, rng.choice([1, -1]))
    breasts, exclusion = (part.reshape(breasts.shape)[:, :, order].copy() for part in moved)
    noise = rng.standard_normal(breasts.shape, np.float32) * rng.uniform(0, 0.15)
    return breasts * rng.uniform(0.8, 1.25) + noise, exclusion, np.array(study.labels)


def loss(network: Prism, breasts: Tensor, exclusion: Tensor, labels: Tensor) -> Tensor:
    return both_sides(network.read(network.encode(breasts), network.valid(exclusion)).logits, labels)


def both_sides(logits: Tensor, labels: Tensor) -> Tensor:
    """Return CE(left) + CE(right)."""
    return 2 * nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten())
