"""Turns trained members into a model file whose card holds its results, and into tables."""

import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from torch import nn

from bilat_training import validate
from bilat_training.encoder import SliceEncoder, typical_slices
from bilat_training.export import Card, amend, export
from bilat_training.graphs.int8 import Precision, balance
from bilat_training.splits import Fold, Splits
from bilat_training.studies import Study
from bilat_training.validate import Prediction

# A reduced precision is used only if it stays this close on every probability of this many studies.
TOLERANCE = 0.02
COMPARED = 100


@dataclass(frozen=True)
class Member:
    name: str
    network: nn.Module
    fold: Fold


def deliver(members: list[Member], splits: Splits, card: Card, bilat: str, work: Path, out: Path) -> None:
    validation = list(dict.fromkeys(study for member in members for study in member.fold.validation))
    unseen = [*validation, *splits.test, *splits.held_out]
    networks = {member.name: member.network for member in members}
    compared = list(dict.fromkeys(unseen + members[0].fold.training))[:COMPARED]
    encoders = [m for network in networks.values() for m in network.modules() if isinstance(m, SliceEncoder)]
    reducible = bool(encoders) and len(compared) == COMPARED

    chosen = work / "float32.onnx"
    export(networks, card, chosen)
    exact = predictions = validate.predict(chosen, dict.fromkeys(unseen + compared * reducible))
    results: dict[str, float] = {}
    precisions: tuple[Precision, ...] = ("int8", "int8 weights") if reducible else ()
    for precision in precisions:
        for encoder in encoders:
            balance(encoder.cpu(), typical_slices(members[0].fold.training))
        path = work / f"{precision}.onnx"
        export(networks, card, path, precision)
        reduced = validate.predict(path, exact)
        error = max(float(np.abs(reduced[s].members - exact[s].members).max()) for s in exact)
        print(f"{precision} moves a probability by up to {error:.4f}, and {TOLERANCE} is allowed")
        if error <= TOLERANCE:
            chosen, predictions, results = path, reduced, {"largest_change_from_float32": error}
            break

    for part, studies in {"validation": validation, "test": splits.test, "held_out": splits.held_out}.items():
        if studies:
            figures = tabulate(members, studies, predictions, bilat, work / "predictions" / part)
            results |= {f"{part}_{key}": value for key, value in figures.items()}
    amend(chosen, results=results)
    if card.heatmap is not None:  # about half of the cancers then reach the top of the scale
        top = float(np.percentile([predictions[s].peaks for s in unseen], 90))
        amend(chosen, heatmap=asdict(replace(card.heatmap, full_scale=max(top, 1e-6))))
    out.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(chosen, out)


def tabulate(
    members: list[Member], studies: list[Study], predictions: dict[Study, Prediction], bilat: str, folder: Path
) -> dict[str, float]:
    """Write each member's predictions for the studies that it never saw, and their mean. Score the mean."""
    judges = {study: [i for i, m in enumerate(members) if study not in m.fold.training] for study in studies}
    for i, member in enumerate(members):
        own = {study: predictions[study].members[i] for study in studies if i in judges[study]}
        validate.write_predictions(folder / f"{member.name}.csv", own)
    means = {study: predictions[study].members[judges[study]].mean(axis=0) for study in studies}
    validate.write_predictions(folder / "ensemble.csv", means)
    validate.write_labels(folder / "labels.csv", studies)
    return validate.evaluate(bilat, folder / "labels.csv", folder / "ensemble.csv")
