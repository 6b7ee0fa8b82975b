"""Trains each architecture for a few steps, and runs the exported file from Go."""

import csv
import subprocess
import sys

import nibabel
import numpy as np
import pytest
import torch

from bilat_training import segmenter
from bilat_training.__main__ import parser
from bilat_training.encoder import SliceEncoder
from bilat_training.prism.network import Prism
from bilat_training.studies import InputError
from bilat_training.swin_mip.network import SwinMIP

TRIAL = ("--folds", "2", "--steps", "2")


def train(*args):
    arguments = parser().parse_args([*map(str, args), *TRIAL])
    arguments.run(arguments)


def restore(network, checkpoint):
    state = torch.load(checkpoint)["state_dict"]
    network.load_state_dict({key.removeprefix("network."): value for key, value in state.items()})
    return network.eval().requires_grad_(False)


def assert_equals_pytorch(ours, theirs):
    error = np.abs(ours - theirs.numpy()).max()
    print(f"Go differs from PyTorch by {error:.1e}")
    assert error < 1e-4


def test_swin_mip_on_two_processes(bilat, centre, study, tmp_path):
    out, work = tmp_path / "mine.onnx", tmp_path / "mine.work"
    flags = ("--out", out, "--trained-folds", "1", "--devices", "2", *TRIAL)
    subprocess.run([sys.executable, "-m", "bilat_training", "swin-mip", centre, *flags], check=True, timeout=900)
    card = bilat.json("model", "add", out)
    assert card["trained_on"] == "simulated"
    assert card["members"] == ["fold1-plain", "fold1-weighted"]
    assert card["results"]["test_n"] == 2

    tensors = bilat.tensors(study, "swin-mip")
    assert str(tensors["hash"]) not in card["training_studies"]
    members = [restore(SwinMIP(), work / "checkpoints" / f"{name}.ckpt") for name in card["members"]]
    each = torch.stack([member.logits(torch.from_numpy(tensors["input"])).softmax(dim=1) for member in members])
    assert_equals_pytorch(bilat.probabilities(study, "mine"), each.mean(dim=0))
    with (work / "predictions" / "test" / "fold1-weighted.csv").open() as table:
        rows = list(csv.reader(table))[1:]
    assert [row[:2] for row in rows] == [[study.name, "left"], [study.name, "right"]]
    assert_equals_pytorch(np.array([row[2:] for row in rows], float), each[1])


def test_prism(bilat, centre, study, tmp_path):
    command = ("prism", centre, "--out", tmp_path / "mine.onnx", "--backbone", "test_vit", "--no-pretrained")
    train(*command)
    bilat("model", "add", tmp_path / "mine.onnx")
    network = restore(Prism(SliceEncoder("test_vit", False)), tmp_path / "mine.work" / "checkpoints" / "fold1.ckpt")
    tensors = bilat.tensors(study, "prism")
    logits, _ = network(torch.from_numpy(tensors["input"]), torch.from_numpy(tensors["exclusion"]))
    assert_equals_pytorch(bilat.probabilities(study, "mine"), logits.softmax(dim=1))
    with pytest.raises(InputError, match="other studies or settings"):
        train(*command, "--no-reweighting")


def test_the_segmenter_replaces_the_built_in_mask(bilat, centre, study, tmp_path, monkeypatch):
    monkeypatch.setattr(segmenter, "SLICES_PER_EPOCH", 2)
    monkeypatch.setattr(segmenter, "FEATURE_SIZE", 12)
    train("breast-mask", centre, "--out", tmp_path / "mine.onnx")
    card = bilat.json("model", "add", tmp_path / "mine.onnx")  # which checks Go's output against PyTorch's
    assert card["task"] == "segmentation"
    assert 0 < card["results"]["test_dice"] <= 1
    assert bilat.json("predict", study, "--model", "kinetic", "--save", tmp_path)["mask"] == "mine"
    found = nibabel.load(tmp_path / study.name / "mask.nii.gz").get_fdata() > 0
    truth = nibabel.load(centre / "masks" / study.name / "breasts.nii.gz").get_fdata() > 0
    dice = 2 * (found & truth).sum() / (found.sum() + truth.sum())
    assert dice == pytest.approx(card["results"]["test_dice"], abs=0.05)
