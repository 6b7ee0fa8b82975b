from dataclasses import replace

import numpy as np
import pytest
import torch

from bilat_training import fit
from bilat_training.fit import Run, Stage


def draw(index, rng):
    x = rng.standard_normal(4, np.float32)
    return x, x.sum(keepdims=True) + np.float32(index)


def loss(network, x, y):
    return (network(x) - y).square().mean()


STAGE = Stage("stage", draw, loss, examples=8, epochs=4, batch=4, rate=0.1)


def trained(run, stage=STAGE):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(4, 1))
    run.fit(network, stage)
    return network[1].weight


def test_an_interrupted_run_ends_where_a_whole_one_does(tmp_path):
    steps = []

    def failing(*args):
        steps.append(None)
        if len(steps) == 6:
            raise RuntimeError("power cut")
        return loss(*args)

    with pytest.raises(RuntimeError, match="power cut"):
        trained(Run(tmp_path / "cut"), replace(STAGE, loss=failing))
    resumed = trained(Run(tmp_path / "cut"), replace(STAGE, loss=failing))
    assert len(steps) == 6 + 4  # only the epoch that was cut is done again
    assert torch.equal(resumed, trained(Run(tmp_path / "whole")))
    assert torch.equal(resumed, trained(Run(tmp_path / "cut")))
    assert not torch.equal(resumed, trained(Run(tmp_path / "other", seed=1)))


def test_a_scaled_stage_shows_every_example_more_often_in_as_many_steps(tmp_path):
    drawn, batches = [], []

    def noting_draw(index, rng):
        drawn.append(index)
        return draw(index, rng)

    def noting_loss(network, x, y):
        batches.append(len(x))
        return loss(network, x, y)

    trained(Run(tmp_path, scale=3), replace(STAGE, draw=noting_draw, loss=noting_loss))
    assert batches == [12] * 8
    assert np.bincount(drawn).tolist() == [12] * 8


def test_the_workers_that_feed_a_gpu_draw_the_same_examples(tmp_path, monkeypatch):
    alone = trained(Run(tmp_path / "alone"))
    monkeypatch.setattr(fit, "count_workers", lambda *_: 2)
    assert torch.equal(alone, trained(Run(tmp_path / "fed")))
