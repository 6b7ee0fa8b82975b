"""Runs an exported file on studies, so that a card's figures are those of the file itself."""

import csv
import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from tqdm import tqdm

from bilat_training.graphs.slices import SWITCH
from bilat_training.studies import Array, Study


class ModelFile:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self.inputs = [port.name for port in self.session.get_inputs()]

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        feed = {name: array.astype(np.float32) for name, array in inputs.items()}
        if self.session.get_overridable_initializers():
            feed[SWITCH] = np.ones(1, np.float32)
        return dict(zip((port.name for port in self.session.get_outputs()), self.session.run(None, feed), strict=True))


@dataclass(frozen=True)
class Prediction:
    members: Array  # [members, 2, 3]
    peaks: Array  # of each breast's heatmap, if there is one


def predict(path: Path, studies: Iterable[Study]) -> dict[Study, Prediction]:
    model, predictions = ModelFile(path), {}
    for study in tqdm(studies, f"running {path.name}"):
        out = model(**{name: study[name] for name in model.inputs})
        peaks = out["heatmap"].max(axis=(1, 2, 3)) if "heatmap" in out else np.zeros(0)
        predictions[study] = Prediction(out.get("members", out["probabilities"][None]), peaks)
    return predictions


def dice(path: Path, studies: list[Study]) -> float:
    """Return a segmenter's mean Dice."""
    model, scores = ModelFile(path), []
    for study in tqdm(studies, f"running {path.name}"):
        found = np.concatenate([model(input=image[None])["mask"] > 0.5 for image in study["input"]])
        truth = study["breasts"] > 0
        scores.append(2 * (found & truth).sum() / max(found.sum() + truth.sum(), 1))
    return float(np.mean(scores))


def text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_labels(path: Path, studies: list[Study]) -> None:
    rows = [(text(s.id), text(s.person), *s.labels) for s in studies]
    write_table(path, [("UID", "PatientID", "Lesion_Left", "Lesion_Right"), *rows])


def write_predictions(path: Path, probabilities: dict[Study, Array]) -> None:
    rows = [
        (text(study.id), side, *(f"{p:.8f}" for p in own))
        for study, both in probabilities.items()
        for side, own in zip(("left", "right"), both, strict=True)
    ]
    write_table(path, [("id", "side", "normal", "benign", "malignant"), *rows])


def evaluate(bilat: str, labels: Path, predictions: Path) -> dict[str, float]:
    """Return the figures of `bilat evaluate` that are defined."""
    command = [bilat, "evaluate", "--labels", str(labels), "--predictions", str(predictions), "--json"]
    command += ["--one-means", "benign"]
    figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {key: value for key, value in figures.items() if type(value) in (int, float)}
