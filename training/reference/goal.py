"""Times the papers' networks at full size: alone, and from a folder to the probabilities.

Their weights are random, which costs the same, and both sides have the same ones. The sides take turns, and
each time is the best of several, as a virtual machine's neighbours can slow it by half for minutes on end.
"""

import copy
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from bilat_training.encoder import SliceEncoder
from bilat_training.export import Card, Heatmap, export, fixed_inputs
from bilat_training.graphs.int8 import balance
from bilat_training.prism.network import Prism
from bilat_training.prism.train import Design
from bilat_training.swin_mip.network import SwinMIP
from reference import pipeline
from reference.timing import go, process, row, seconds

BILAT = pipeline.ROOT / "bin" / "bilat"
MEMBERS = 10
TRIES = 5
MODELS = {"swin-mip": ["ten-swins"], "prism": ["float-prism", "int8-prism"]}
PHASES = {"swin-mip": (0, 1, 2, -1), "prism": (0, 1)}  # by their places in the study


def write_models(home: Path) -> None:
    """Install the models in a folder of Bilat's, and save them there for PyTorch too."""
    torch.manual_seed(0)
    swin = Card("ten-swins", "swin-mip", "simulated", "none", heatmap=Heatmap("any", 1))
    members: dict[str, nn.Module] = {str(i): SwinMIP().eval() for i in range(MEMBERS)}
    export(members, swin, home / "models" / "ten-swins.onnx")
    torch.save(list(members.values()), home / "swin-mip.pt")

    card = replace(swin, name="float-prism", recipe="prism")
    network = Prism(SliceEncoder(Design().backbone, pretrained=False)).eval()
    for name, weights in network.named_parameters():
        if "gamma" in name:  # the blocks start with no effect, which would hide an error in them
            weights.data.fill_(0.3)
    export(network, card, home / "models" / "float-prism.onnx")
    torch.save([network], home / "prism.pt")
    rounded = copy.deepcopy(network)
    balance(rounded.encoder, fixed_inputs(card)["input"][:, :, 16])
    export(rounded, replace(card, name="int8-prism"), home / "models" / "int8-prism.onnx", "int8")


def write_given(duke: Path, home: Path) -> None:
    process(BILAT, "predict", duke, "--no-store", "--save", home / "saved", BILAT_HOME=str(home))
    shutil.copy(next(home.glob("saved/*/mask.nii.gz")), home)
    tensors = process(BILAT, "tensors", duke, "--recipe", "prism", "--out", home, BILAT_HOME=str(home))
    np.save(home / "exclusion.npy", np.load(tensors.output.strip())["exclusion"])


def benchmarks(home: Path, pattern: str) -> dict[str, float]:
    return go("./inference", pattern, "-benchtime", "1x", "-installed", str(home / "models"))


def least(tries: Iterable[Mapping[str, float]], name: str) -> float:
    return min(one[name] for one in tries)


@torch.inference_mode()
def networks(home: Path, recipe: str) -> None:
    members = torch.load(home / f"{recipe}.pt", weights_only=False)
    inputs = fixed_inputs(Card("any", recipe, "simulated", "none")).values()
    theirs, ours = [], []
    for _ in range(TRIES):
        theirs.append(seconds(lambda: [member(*inputs) for member in members], runs=1))
        ours.append(benchmarks(home, "Network/ten-swins" if recipe == "swin-mip" else "Network/.-prism/study"))
    for name in ours[0]:
        row(name, min(theirs), least(ours, name))


def from_a_folder(duke: Path, home: Path, recipe: str) -> None:
    folders, names = pipeline.series_folders(duke), MODELS[recipe]
    series = [folders[pipeline.DUKE_SERIES[i]] for i in PHASES[recipe]]
    predict = (BILAT, "predict", duke, "--device", "cpu", "--scores-only", "--no-store", "--json", "--model")
    python, ours, commands = [], [], []
    for _ in range(TRIES):
        python.append(process(sys.executable, "-m", "reference.usual", recipe, home, *series))
        ours.append(benchmarks(home, "|".join(f"Scores/{name}" for name in names)))
        commands.append({name: process(*predict, name, BILAT_HOME=str(home)) for name in names})
    theirs = [json.loads(run.output) for run in python]
    for name in names:
        bilat = [runs[name] for runs in commands]
        row(f"{name}, from the folder", least(theirs, "study"), least(ours, f"Scores/{name}/study"))
        row("  loading the model", least(theirs, "model"), least(ours, f"Scores/{name}/load"))
        row("  the whole process", min(run.seconds for run in python), min(run.seconds for run in bilat))
        theirs_mb, ours_mb = (max(run.peak_mb for run in runs) for runs in (python, bilat))
        result = json.loads(bilat[0].output)
        error = np.abs(np.array([list(result[s].values()) for s in ("left", "right")]) - theirs[0]["probabilities"])
        print(f"  Python's imports take {least(theirs, 'imports'):.1f} s")
        print(f"  peak memory: Python {theirs_mb:.0f} MB, Bilat {ours_mb:.0f} MB, {ours_mb / theirs_mb:.2f} as much")
        print(f"  the probabilities differ by up to {error.max():.1e}", flush=True)


def main(duke: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_models(Path(name))
        write_given(duke, Path(name))
        for recipe in MODELS:
            networks(Path(name), recipe)
            from_a_folder(duke, Path(name), recipe)
