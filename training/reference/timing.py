"""Times Python, Go and whole processes."""

import os
import re
import subprocess
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass

from reference.pipeline import ROOT

RUNS = 3


def seconds(work: Callable[[], object], runs: int = RUNS) -> float:
    """Return the mean of some runs, after one that warms the caches. Go's figures are means too."""
    work()
    return timeit.timeit(work, number=runs) / runs


def go(package: str, pattern: str, *flags: str) -> dict[str, float]:
    """Run Go benchmarks, show their output, and return the seconds of each."""
    command = ["go", "test", package, "-run", "^$", "-bench", pattern, "-benchtime", f"{RUNS}x", *flags]
    output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(output, flush=True)
    found = re.findall(r"^Benchmark(\S+)-\d+\s+\d+\s+(\d+) ns/op", output, re.M)
    return {name: float(ns) / 1e9 for name, ns in found}


@dataclass(frozen=True)
class Process:
    output: str
    seconds: float
    peak_mb: float


def process(*command: object, **environment: str) -> Process:
    """Run a program. GNU time reports its memory, as a child of this process would count this one's too."""
    start = time.perf_counter()
    timed = ["time", "--format", "%M", *map(str, command)]
    done = subprocess.run(timed, env=os.environ | environment, capture_output=True, text=True, check=True)
    return Process(done.stdout, time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6)


def row(what: str, python: float, bilat: float) -> None:
    print(f"{what:44} Python {python:6.3f} s   Bilat {bilat:6.3f} s   {python / bilat:5.1f} times as fast", flush=True)
