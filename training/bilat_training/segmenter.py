"""The paper's breast segmenter: a whole 2D SwinUNETR on single slices."""

from functools import partial

import albumentations as A
import numpy as np
import torch
from monai.losses import DiceCELoss
from monai.networks.nets import SwinUNETR
from torch import Tensor, nn

from bilat_training import augment
from bilat_training.fit import Example, Run, Stage
from bilat_training.studies import Array, Study
from bilat_training.swin_mip.network import FEATURE_SIZE

# Neighbouring slices are nearly the same, so an epoch draws this many from each study.
SLICES_PER_EPOCH = 32


def train(run: Run, studies: list[Study]) -> nn.Module:
    torch.manual_seed(run.seed_for("segmenter"))
    network = SwinUNETR(in_channels=1, out_channels=1, feature_size=FEATURE_SIZE, spatial_dims=2)
    slices = [(study["input"].astype(np.float16), study["breasts"]) for study in studies]
    examples = SLICES_PER_EPOCH * len(studies)
    run.fit(
        network,
        Stage("segmenter", partial(draw, slices, augment.paper()), loss, examples, epochs=100, batch=20, rate=1e-4),
    )
    return network


def draw(studies: list[tuple[Array, Array]], transform: A.Compose, index: int, rng: np.random.Generator) -> Example:
    images, masks = studies[index % len(studies)]
    z = rng.integers(len(images))
    # Augmentation cuts values off at 1, and the brightest half percent lies above that.
    image, mask = augment.apply(transform, rng, image=images[z] / 2, mask=masks[z])
    return 2 * image, mask


def loss(network: nn.Module, images: Tensor, masks: Tensor) -> Tensor:
    total: Tensor = DiceCELoss(sigmoid=True, batch=True)(network(images).float(), masks)
    return total
