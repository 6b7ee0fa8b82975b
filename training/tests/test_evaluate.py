"""`bilat evaluate` against scikit-learn and NumPy."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import cohen_kappa_score, confusion_matrix, roc_auc_score, roc_curve

from bilat_training.validate import write_table


@pytest.mark.parametrize("seed", range(12))
def test_metrics(bilat, tmp_path, seed):
    rng = np.random.default_rng(seed)
    truth = np.concatenate([[0, 1, 2, 0], rng.choice(3, 2 * rng.integers(3, 60), p=[0.66, 0.13, 0.21])])
    hot = np.eye(3)[truth]
    p = rng.random(hot.shape) + 0.4 * hot
    p = (p / p.sum(axis=1, keepdims=True)).round(1 + seed % 3)  # for ties
    labels, predictions = tmp_path / "labels.csv", tmp_path / "predictions.csv"
    write_table(
        labels, [("UID", "Lesion_Left", "Lesion_Right"), *((i, *t) for i, t in enumerate(truth.reshape(-1, 2)))]
    )
    rows = [(i // 2, ("left", "right")[i % 2], *row) for i, row in enumerate(p)]
    write_table(predictions, [("id", "side", "normal", "benign", "malignant"), *rows])

    ours = bilat.json("evaluate", "--labels", labels, "--predictions", predictions)

    fpr, tpr, _ = roc_curve(hot.ravel(), p.ravel(), drop_intermediate=False)
    challenge = {
        "micro_auc": roc_auc_score(hot.ravel(), p.ravel()),
        "sensitivity_at_90_specificity": np.interp(1 - 0.9, fpr, tpr),
        "specificity_at_90_sensitivity": 1 - np.interp(0.9, tpr, fpr),
    }
    theirs = challenge | {
        "n": len(truth),
        "score": np.mean(list(challenge.values())),
        "macro_auc": roc_auc_score(hot, p),
        "malignant_auc": roc_auc_score(truth == 2, p[:, 2]),
        "malignant_benign_auc": roc_auc_score(truth[truth > 0] == 2, p[truth > 0, 2]),
        "qwk": cohen_kappa_score(truth, p.argmax(axis=1), weights="quadratic"),
    }
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs, abs=1e-12)
    assert ours["confusion"] == confusion_matrix(truth, p.argmax(axis=1)).tolist()
    low, high = ours["intervals"]["micro_auc"]
    assert low < ours["micro_auc"] <= high
    observed, predicted = calibration_curve(truth == 2, p[:, 2], n_bins=10, strategy="uniform")
    np.testing.assert_allclose(
        [[b["observed"], b["predicted"]] for b in ours["calibration"]], np.c_[observed, predicted], atol=1e-12
    )


def tables(folder, truth, **runs):
    breasts = [(i // 2, ("left", "right")[i % 2]) for i in range(len(truth))]
    write_table(
        folder / "labels.csv", [("id", "side", "label"), *((*b, t) for b, t in zip(breasts, truth, strict=True))]
    )
    for name, p in runs.items():
        rows = [(*b, *row) for b, row in zip(breasts, p, strict=True)]
        write_table(folder / f"{name}.csv", [("id", "side", "normal", "benign", "malignant"), *rows])
    return "evaluate", "--labels", folder / "labels.csv", "--predictions", folder / "a.csv"


def guesses(rng, truth, skill):
    p = rng.random((len(truth), 3)) + skill * np.eye(3)[truth]
    return p / p.sum(axis=1, keepdims=True)


def test_what_needs_an_absent_class_is_undefined(bilat, tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.choice([0, 2], 40)
    p = guesses(rng, truth, 0.3)
    ours = bilat.json(*tables(tmp_path, truth, a=p))
    assert [ours[key] for key in ("macro_auc", "malignant_benign_auc")] == [None, None]
    assert "macro_auc" not in ours["intervals"]
    assert ours["micro_auc"] == pytest.approx(roc_auc_score(np.eye(3)[truth].ravel(), p.ravel()), abs=1e-12)
    assert ours["qwk"] == pytest.approx(
        cohen_kappa_score(truth, p.argmax(axis=1), labels=[0, 1, 2], weights="quadratic")
    )


def test_a_threshold_a_comparison_and_the_intervals(bilat, tmp_path):
    rng = np.random.default_rng(1)
    truth = np.repeat(rng.choice(3, 150), 2)
    a, b = (
        np.repeat(guesses(rng, truth[::2], skill), 2, axis=0) for skill in (0.5, 0.3)
    )  # a patient's breasts are alike
    ours = bilat.json(*tables(tmp_path, truth, a=a, b=b), "--against", tmp_path / "b.csv", "--threshold", 0.3)

    own, other = (np.where(p[:, 2] >= 0.3, 2, p[:, :2].argmax(axis=1)) for p in (a, b))
    assert ours["confusion"] == confusion_matrix(truth, own).tolist()
    assert ours["malignant_sensitivity"] == pytest.approx((own[truth == 2] == 2).mean())
    assert ours["malignant_specificity"] == pytest.approx((own[truth < 2] < 2).mean())
    only = [int(((x == truth) & (y != truth)).sum()) for x, y in ((own, other), (other, own))]
    assert [ours["comparison"][key] for key in ("only_own_correct", "only_other_correct")] == only
    assert ours["comparison"]["mcnemar_p"] == pytest.approx(binomtest(only[0], sum(only)).pvalue, abs=1e-9)

    draws = [2 * rng.integers(150, size=150) for _ in range(600)]
    aucs = np.array([[roc_auc_score(truth[i] == 2, p[i, 2]) for p in (a, b)] for i in draws])
    for interval, values in ((ours, aucs[:, 0]), (ours["comparison"], aucs[:, 0] - aucs[:, 1])):
        np.testing.assert_allclose(
            interval["intervals"]["malignant_auc"], np.percentile(values, [2.5, 97.5]), atol=0.012
        )
