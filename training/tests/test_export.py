import re
from dataclasses import replace
from pathlib import Path

import nibabel
import numpy as np
import onnx
import pytest
import torch
from onnxruntime import InferenceSession
from torch import nn

from bilat_training.encoder import SliceEncoder
from bilat_training.export import Card, Heatmap, export
from bilat_training.graphs.int8 import balance, quantise
from bilat_training.prism.network import Prism
from bilat_training.prism.train import Design


def test_the_example_in_the_docs(bilat, study, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    example = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], example)
    name = bilat.json("model", "add", next(tmp_path.glob("*.onnx")))["name"]
    logits = example["network"](torch.from_numpy(bilat.tensors(study, "mst")["input"]))
    np.testing.assert_allclose(bilat.probabilities(study, name), logits.softmax(dim=1).detach(), atol=1e-4)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int8 weights", 1e-4), ("int8", 0.02)])
def test_the_default_backbone_in_each_precision(bilat, study, tmp_path, precision, tolerance):
    torch.manual_seed(0)
    network = Prism(SliceEncoder(Design().backbone, pretrained=False, blocks=1), narrow=12).eval().requires_grad_(False)
    block = network.encoder.backbone.blocks[0]  # it starts with no effect, and attends to all places alike
    block.gamma_1.fill_(1)
    block.gamma_2.fill_(1)
    block.attn.qkv.weight.mul_(4)
    inputs = [torch.from_numpy(bilat.tensors(study, "prism")[name]) for name in ("input", "exclusion")]
    if precision != "float32":
        balance(network.encoder, inputs[0][:, :, 16])
    card = Card("mine", "prism", "patients", "none", heatmap=Heatmap("Contrast", 1))
    export(network, card, tmp_path / "mine.onnx", precision)
    assert bilat.json("model", "add", tmp_path / "mine.onnx")["precision"] == precision
    logits, contrast = network(*inputs)
    np.testing.assert_allclose(bilat.probabilities(study, "mine"), logits.softmax(dim=1), atol=tolerance)
    feed = {"input": inputs[0].numpy(), "exclusion": inputs[1].float().numpy()}  # without the switch, as on a GPU
    np.testing.assert_allclose(InferenceSession(tmp_path / "mine.onnx").run(["heatmap"], feed)[0], contrast, atol=1e-4)
    assert b"site-packages" not in (tmp_path / "mine.onnx").read_bytes()


class Marker(nn.Module):
    """Its heatmap is its input, so a spot in the study must come back in its own place."""

    def forward(self, breasts, exclusion=None):
        heat = nn.functional.avg_pool2d(breasts[:, 0] if breasts.ndim == 5 else breasts[:, 1:2], 4)
        return heat.amax(dim=(1, 2, 3)).sqrt().unsqueeze(1) * torch.tensor([0, 0.01, 0.02]), heat


@pytest.mark.parametrize("recipe", ["swin-mip", "mst", "prism"])
def test_a_heatmap_lies_where_its_cause_does(bilat, centre, own_study, tmp_path, recipe):
    breasts = nibabel.load(centre / "masks" / own_study.name / "breasts.nii.gz")
    post = nibabel.load(own_study / "Post_1.nii.gz")
    voxels, spots = post.get_fdata(), {}
    for side, label, offset in (("left", 1, (-9, 6, 3)), ("right", 2, (-14, 12, -4))):
        x, y, z = np.argwhere(breasts.get_fdata() == label).mean(axis=0).astype(int) + offset
        voxels[x - 2 : x + 3, y - 2 : y + 3, z - 1 : z + 2] = 30000
        spots[side] = (post.affine @ (x, y, z, 1))[:3] * (-1, -1, 1)
    nibabel.save(nibabel.Nifti1Image(voxels.astype(np.int16), post.affine), own_study / "Post_1.nii.gz")
    export(Marker(), Card("mine", recipe, "patients", "none", heatmap=Heatmap("Input", 1)), tmp_path / "mine.onnx")
    bilat("model", "add", tmp_path / "mine.onnx")
    peaks = bilat.json("predict", own_study, "--model", "mine")["heatmap_peaks_lps_mm"]
    axes = 2 if recipe == "swin-mip" else 3  # a projection has no depth
    for side, spot in spots.items():
        np.testing.assert_allclose(peaks[side][:axes], spot[:axes], atol=3.5)


class Fragile(nn.Module):
    """Gives NaN for any input that has a value below 0, as studies do and the test input does not."""

    def forward(self, breasts):
        return breasts.amin(dim=(1, 2, 3, 4)).sqrt().unsqueeze(1) * torch.arange(3)


def test_a_faulty_model_is_refused_with_the_cause(bilat, study, tmp_path):
    card, path = Card("mine", "mst", "patients", "none"), tmp_path / "mine.onnx"

    def refusal(*args):
        done = bilat.attempt(*args)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    with pytest.raises(ValueError, match=r"shape \[2, 3\]"):
        export(nn.Sequential(nn.AdaptiveAvgPool3d(2), nn.Flatten()), card, path)
    export(Fragile(), replace(card, channels=["Pre", "Sub_1"]), path)
    model = onnx.load(path)
    model.metadata_props[0].value = model.metadata_props[0].value.replace('"Pre", ', "")
    onnx.save(model, path)
    assert "dimensions" in refusal("model", "add", path)
    del model.metadata_props[:]
    onnx.save(model, path)
    assert "no Bilat model card" in refusal("model", "add", path)
    export(Fragile(), card, path)
    bilat("model", "add", path)
    assert "NaN" in refusal("predict", study, "--model", "mine")


def test_int8_weights_cannot_overflow_and_round_only_once():
    matrix = np.random.default_rng(0).standard_t(4, (65, 2000)).astype(np.float32)
    numbers, scales = quantise(matrix)
    assert np.abs(numbers[:-1:2].astype(int) + numbers[1::2]).max() == 127
    assert np.abs(numbers - matrix / scales).max() <= 1
    np.testing.assert_array_equal(quantise(numbers * scales)[0], numbers)
