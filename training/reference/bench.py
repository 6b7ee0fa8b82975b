"""Times Bilat beside the usual Python pipeline in one run, and prints the ratios."""

import argparse
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from sklearn.metrics import auc, cohen_kappa_score, roc_auc_score, roc_curve

from reference import goal, pipeline, registration
from reference.timing import RUNS, go, row, seconds


def duke() -> Path:
    return Path(os.environ["BILAT_TESTDATA"]) / "duke-153"


def study() -> None:
    folders = pipeline.series_folders(duke())
    ours = go("./cmd/bilat", "Load|Grid|Predict|FirstImage")
    load = seconds(lambda: [pipeline.read_series(folders[number]) for number in pipeline.DUKE_SERIES])
    phases = [pipeline.as_floats(pipeline.read_series(folders[pipeline.DUKE_SERIES[i]])) for i in (0, 1, 2, -1)]
    row("loading five phases", load, ours["Load"])
    row("the ODELIA grid of four phases", seconds(lambda: pipeline.on_grid(*phases)), ours["Grid"])
    row("first image from a click, against loading", load, ours["FirstImage/click"])
    row("first image from launch, against loading", load, ours["FirstImage/launch"])


def formats() -> None:
    folders = pipeline.series_folders(duke())
    series = [folders[number] for number in pipeline.DUKE_SERIES]
    with tempfile.TemporaryDirectory() as name:
        jpeg, nifti = Path(name, "jpeg"), Path(name, "nifti")
        nifti.mkdir()
        for number, folder in enumerate(series):
            sitk.WriteImage(pipeline.read_series(folder), nifti / f"duke_{number:04}.nii.gz")
            (jpeg / folder.name).mkdir(parents=True)
            for path in folder.iterdir():
                subprocess.run(["dcmcjpeg", path, jpeg / folder.name / path.name], check=True)
        theirs = {
            jpeg: seconds(lambda: [pipeline.read_series(folder) for folder in jpeg.iterdir()]),
            nifti: seconds(lambda: [sitk.ReadImage(path) for path in nifti.iterdir()]),
        }
        for folder, what in ((jpeg, "JPEG Lossless"), (nifti, ".nii.gz")):
            row(f"loading them from {what}", theirs[folder], go("./cmd/bilat", "Load", "-study", str(folder))["Load"])


def motion() -> None:
    """Register both breasts in four phases, with the masks given. SimpleITK counts at its quickest good setting."""
    folders = pipeline.series_folders(duke())
    pre, post = (pipeline.read_series(folders[number]) for number in pipeline.DUKE_SERIES[:2])
    posts = [post, *(registration.moved(post, shifts) for shifts in registration.SHIFTS)]
    with tempfile.TemporaryDirectory() as name:
        registration.write_study(Path(name, "study"), pre, posts)
        probe = partial(pipeline.probe, "motion", Path(name, "study"), name)
        ours = registration.error(registration.shifts_of(probe(0)), pre)
        print(f"Bilat errs by {ours:.2f} voxels", flush=True)
        mask = sitk.Resample(sitk.ReadImage(Path(name, "mask.nii")), pre, interpolator=sitk.sitkNearestNeighbor)
        register = partial(registration.register, pre, posts, registration.breasts(mask))
        tried = []
        for setting in registration.SETTINGS:
            start = time.perf_counter()
            error = registration.error(register(setting), pre)
            tried.append((time.perf_counter() - start, error, setting))
            print(f"{setting} errs by {error:.2f} voxels, in {tried[-1][0]:.2f} s", flush=True)
        bilat = probe(RUNS)["measure_s"]
    closest = max(ours, min(error for _, error, _ in tried))
    for limit in (closest, max(closest, 0.5)):
        quickest = next(setting for _, error, setting in sorted(tried) if error <= limit)
        row(f"registration to within {limit:.2f} voxels", seconds(partial(register, quickest)), bilat)


def cohort() -> None:
    """The usual loop: scikit-learn on each resample of 741 patients."""
    rng = np.random.default_rng(0)
    truth = rng.choice(3, (741, 2), p=[0.66, 0.13, 0.21])
    scores = rng.dirichlet(np.ones(3), (741, 2)) + 0.4 * np.eye(3)[truth]
    start = time.perf_counter()
    for _ in range(2000):
        drawn = rng.integers(741, size=741)
        y, p = truth[drawn].ravel(), scores[drawn].reshape(-1, 3)
        false, true, _ = roc_curve(np.eye(3)[y].ravel(), p.ravel(), drop_intermediate=False)
        auc(false, true), np.interp(1 - 0.9, false, true), np.interp(0.9, true, false)
        roc_auc_score(np.eye(3)[y], p, average=None), roc_auc_score(y[y > 0] == 2, p[y > 0, 2])
        cohen_kappa_score(y, p.argmax(axis=1), weights="quadratic")
    row(
        "metrics of 2,000 resamples of 1,482 breasts",
        time.perf_counter() - start,
        go("./review/metrics", ".")["Estimate"],
    )
    go("./cmd/bilat", "Batch|Openings", "-benchtime", "1x")
    go("./cmd/bilat", "NextMistake", "-benchtime", "4x")
    go("./ui", "Worklist", "-benchtime", "50x")


def window() -> None:
    go("./render", "Redraw", "-benchtime", "200x")
    go("./review/workup", "Workup")
    go("./cmd/bilat", "FrameRate")


def sizes() -> None:
    """Every command, and every action in the window, on a small input and on ten times as much."""
    go("./cmd/bilat", "Commands", "-benchtime", "1x", "-timeout", "30m")
    go("./ui", "Actions", "-benchtime", "1x", "-timeout", "30m")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (study, formats, motion, window, cohort, sizes)}
    parts = {"goal": lambda: goal.main(duke())} | parts
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    if "BILAT_TESTDATA" not in os.environ:
        raise SystemExit("set BILAT_TESTDATA to the folder that holds duke-153")
    for name, part in parts.items():
        if only in (None, name):
            part()
