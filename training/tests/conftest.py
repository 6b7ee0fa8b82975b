import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

PROGRAM = Path(__file__).parents[2] / "bin" / "bilat"


class Bilat:
    """The built program."""

    def attempt(self, *args):
        return subprocess.run([PROGRAM, *map(str, args)], capture_output=True, text=True, check=False)

    def __call__(self, *args):
        done = self.attempt(*args)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *args):
        return json.loads(self(*args, "--json"))

    def tensors(self, study, recipe, *flags):
        return np.load(self("tensors", study, "--recipe", recipe, "--out", os.environ["BILAT_HOME"], *flags).strip())

    def probabilities(self, study, model):
        out = self.json("predict", study, "--model", model, "--scores-only", "--device", "cpu")
        return np.array([[out[side][key] for key in ("normal", "benign", "malignant")] for side in ("left", "right")])


@pytest.fixture
def bilat(tmp_path, monkeypatch):
    monkeypatch.setenv("BILAT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}")
    return Bilat()


@pytest.fixture(scope="session")
def centre(tmp_path_factory):
    """Four simulated studies in ODELIA's layout, of which the last is a test case."""
    folder = tmp_path_factory.mktemp("data") / "centre"
    Bilat()("phantom", "--out", folder, "--seed", 7, "--count", 4)
    (folder / "metadata" / "split.csv").write_text("Fold,Split,UID\n0,train,sim7_0000\n0,test,sim7_0003\n")
    return folder


@pytest.fixture(scope="session")
def study(centre):
    return centre / "data" / "sim7_0003"


@pytest.fixture
def own_study(study, tmp_path):
    return Path(shutil.copytree(study, tmp_path / study.name))


@pytest.fixture(scope="session")
def duke():
    if "BILAT_TESTDATA" not in os.environ:
        pytest.skip("this test needs real studies; set BILAT_TESTDATA")
    return Path(os.environ["BILAT_TESTDATA"]) / "duke-153"
