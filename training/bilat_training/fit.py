"""Runs one stage of training on any devices, and picks it up where it was interrupted."""

import math
import os
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import lightning as L
import numpy as np
import torch
from lightning.pytorch.callbacks import ModelCheckpoint, TQDMProgressBar
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from bilat_training.studies import Array

type Example = tuple[Array, ...]
WARM_UP_EPOCHS = 5


@dataclass(frozen=True)
class Stage:
    """AdamW with a warm-up and cosine decay."""

    name: str
    draw: Callable[[int, np.random.Generator], Example]  # example number i, augmented
    loss: Callable[..., Tensor]  # of the network and the parts of a batch
    examples: int  # in an epoch
    epochs: int
    batch: int  # on all devices together
    rate: float

    def scaled(self, n: int) -> Self:
        """Return a stage of as many steps, whose batches are n times as large. AdamW's rate goes with the root."""

        def draw(index: int, rng: np.random.Generator) -> Example:
            return self.draw(index % self.examples, rng)

        return replace(self, draw=draw, examples=n * self.examples, batch=n * self.batch, rate=n**0.5 * self.rate)


@dataclass(frozen=True)
class Run:
    """What all stages of a training run share."""

    work: Path
    seed: int = 0
    devices: int | Literal["auto"] = "auto"
    precision: Literal["32-true", "bf16-mixed"] = "32-true"
    steps: int | None = None  # cuts every stage short, for a trial
    scale: int = 1  # of every batch; a GPU takes a far larger one in the same time

    def seed_for(self, *purpose: object) -> int:
        return zlib.crc32(repr((self.seed, *purpose)).encode())

    def fit(self, network: nn.Module, stage: Stage) -> None:
        """Train in place. A stage that was finished before only loads its weights."""
        stage = stage.scaled(self.scale)
        if self.steps is not None:
            stage = replace(stage, epochs=1, examples=min(stage.examples, self.steps * stage.batch))
        checkpoint = self.work / "checkpoints" / f"{stage.name}.ckpt"
        several = (torch.cuda.device_count() if self.devices == "auto" else self.devices) > 1
        trainer = L.Trainer(
            max_epochs=stage.epochs,
            devices=self.devices,
            strategy="ddp_find_unused_parameters_true" if several else "auto",
            precision=self.precision,
            gradient_clip_val=2,
            reload_dataloaders_every_n_epochs=1,
            callbacks=[
                ModelCheckpoint(checkpoint.parent, checkpoint.stem, enable_version_counter=False),
                TQDMProgressBar(refresh_rate=10),
            ],
            logger=False,
            enable_model_summary=False,
        )
        trainer.print(f"{stage.name}: {stage.epochs} epochs of {stage.examples} examples")
        trainer.fit(Learner(network.train(), stage, self), ckpt_path=checkpoint if checkpoint.exists() else None)
        network.eval()


class Epoch(Dataset[Example]):
    """A stage's examples in an order, and with augmentations, that one seed decides."""

    def __init__(self, stage: Stage, seed: int) -> None:
        self.draw, self.seed = stage.draw, seed
        self.order = np.random.default_rng(seed).permutation(stage.examples)

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, index: int) -> Example:
        return self.draw(int(self.order[index]), np.random.default_rng([self.seed, index]))


def count_workers(device: torch.device, processes: int) -> int:
    """Return how many processes draw a device's examples. They are forked, as a stage's closures cannot be pickled."""
    if device.type == "cpu" or sys.platform != "linux":
        return 0
    return min(16, len(os.sched_getaffinity(0)) // processes)


class Learner(L.LightningModule):
    def __init__(self, network: nn.Module, stage: Stage, run: Run) -> None:
        super().__init__()
        self.network, self.stage, self.run = network, stage, run

    def train_dataloader(self) -> DataLoader[Example]:
        # On resuming, this is called before current_epoch has moved on.
        epoch = Epoch(self.stage, self.run.seed_for(self.stage.name, self.global_step))
        processes = self.trainer.world_size
        batch, workers = math.ceil(self.stage.batch / processes), count_workers(self.device, processes)
        return DataLoader(epoch, batch, num_workers=workers, multiprocessing_context="fork" if workers else None)

    def training_step(self, batch: list[Tensor], *_: Any) -> Tensor:
        torch.manual_seed(self.run.seed_for(self.stage.name, self.global_step, self.global_rank))
        loss = self.stage.loss(self.network, *batch)
        self.log("loss", loss, prog_bar=True, on_epoch=True, sync_dist=True, batch_size=len(batch[0]))
        return loss

    def configure_optimizers(self) -> OptimizerLRScheduler:
        each = math.ceil(self.stage.examples / self.stage.batch)
        steps = self.stage.epochs * each
        warm_up = min(WARM_UP_EPOCHS * each, 0.05 * steps)

        def share(step: int) -> float:
            return min(1, (step + 1) / warm_up) * (1 + math.cos(math.pi * min(step / steps, 1))) / 2

        weights = [p for p in self.parameters() if p.requires_grad]
        optimizer = torch.optim.AdamW(weights, self.stage.rate, weight_decay=0.05, foreach=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, share)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
