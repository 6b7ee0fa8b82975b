"""Trains a fold's two members as the paper does: one with plain cross-entropy, and one with class weights."""

import copy
from functools import partial

import albumentations as A
import numpy as np
import torch
from torch import Tensor, nn

from bilat_training import augment
from bilat_training.fit import Example, Run, Stage
from bilat_training.studies import Array, Study
from bilat_training.swin_mip.network import SwinMIP


def weightings(labels: list[int]) -> dict[str, Tensor]:
    """Return each member's class weights. The second's are (1/N_c) / sum(1/N_i), and 0 for a missing class."""
    inverse = (1 / torch.bincount(torch.tensor(labels), minlength=3)).nan_to_num(posinf=0)
    return {"plain": torch.ones(3), "weighted": inverse / inverse.sum()}


def cross_entropy(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    return (nn.functional.cross_entropy(logits, labels, reduction="none") * weights.to(logits.device)[labels]).mean()


def train(run: Run, name: str, studies: list[Study]) -> dict[str, nn.Module]:
    images = [image for study in studies for image in study["input"].astype(np.float16)]
    labels = [label for study in studies for label in study.labels]
    torch.manual_seed(run.seed_for(name))
    start, draw = SwinMIP(), partial(example, images, labels, augment.paper())
    members: dict[str, nn.Module] = {}
    for weighting, weights in weightings(labels).items():
        member = f"{name}-{weighting}"
        members[member] = copy.deepcopy(start)
        run.fit(members[member], Stage(member, draw, partial(loss, weights), len(images), 300, 10, 1e-4))
    return members


def loss(weights: Tensor, network: SwinMIP, images: Tensor, labels: Tensor) -> Tensor:
    return cross_entropy(network.logits(images), labels, weights)


def example(images: list[Array], labels: list[int], change: A.Compose, index: int, rng: np.random.Generator) -> Example:
    return *augment.apply(change, rng, image=images[index]), np.array(labels[index])
