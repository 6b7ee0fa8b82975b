"""Has Bilat make the tensors of a folder of studies, and reads them."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

type Array = NDArray[Any]


class InputError(Exception):
    """Something that the user must put right. The message says what."""


@dataclass(frozen=True)
class Study:
    """One file from `bilat tensors`. Its arrays stay on disk until they are asked for."""

    path: Path
    arrays: frozenset[str]
    labels: tuple[int, ...]  # left and right, or none
    recipe: str
    hash: str
    source: str  # "simulated" or "patients"
    mask: str  # what made the breast mask
    centre: str
    patient: str
    split: str

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def person(self) -> str:
        """The patient, told apart from one with the same number in another centre."""
        return f"{self.centre}/{self.patient}"

    def __getitem__(self, name: str) -> Array:
        with np.load(self.path) as arrays:
            array: Array = arrays[name]
        return array


def read_study(path: Path) -> Study:
    with np.load(path) as arrays:
        texts = {key: str(arrays[key]) for key in ("recipe", "hash", "source", "mask", "centre", "patient", "split")}
        labels = tuple(arrays["labels"].tolist()) if "labels" in arrays else ()
        return Study(path, frozenset(arrays), labels, **texts)


def make_tensors(bilat: str, data: Path, recipe: str, folder: Path) -> list[Path]:
    """Return a file for each study under data. Those that Bilat refuses are reported by it, and left out."""
    command = [bilat, "tensors", "--recipe", recipe, "--out", str(folder), "--keep", "--", str(data)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if not done.stdout or done.returncode not in (0, 1):
        raise InputError(f"`bilat tensors` failed on {data}")
    return [Path(line) for line in done.stdout.splitlines()]


def read_studies(bilat: str, data: Path, recipe: str, cache: Path) -> list[Study]:
    """Read a folder that `bilat tensors` has written, or have it write one from a folder of images."""
    paths = sorted(list(data.glob("*.npz")) or make_tensors(bilat, data, recipe, cache))
    studies = [read_study(path) for path in tqdm(paths, "reading", leave=False)]
    if other := next((study for study in studies if study.recipe != recipe), None):
        raise InputError(f"{other.path} is for {other.recipe}; write it with `bilat tensors --recipe {recipe}`")
    if len({study.source for study in studies}) > 1:
        raise InputError(f"{data} mixes patients with simulated studies; train on one kind")
    return studies
