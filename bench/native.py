#!/usr/bin/env python3
"""Times the native engine on Halide's dump of a schedule, beside Halide's JIT on the same schedule.

    native.py BINARY kernels        one or two stages each
    native.py BINARY applications   larger pipelines
    native.py BINARY assorted       five more, of other kinds
    native.py BINARY NAME...        single pipelines, such as `sobel` or `unscheduled_blur`

A wait is the time of a whole command that runs the pipeline once: first with an empty cache, and then again.

Needs `pip install halide==21.0.0 numpy`. Exits 1 if a group misses a target.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import applications
import assorted
import halide as hl  # type: ignore
import kernels
import numpy as np
from pipeline import Pipeline

RUNS, ROUNDS = 20, 3
GROUPS = {"kernels": kernels.ALL, "applications": applications.ALL, "assorted": assorted.ALL}
# The C compiler vectorises the unscheduled blur and Halide does not. It is in no group, as it would carry the mean.
PIPELINES = {build.__name__: build for group in [*GROUPS.values(), [kernels.unscheduled_blur]] for build in group}


class Seconds(NamedTuple):
    ours: float
    theirs: float
    first_wait: float
    second_wait: float


def run(command: list[str], folder: Path) -> tuple[float, str]:
    """The command's time, and its standard error. Compiled code is cached in the folder."""
    environment, started = os.environ | {"IRLANG_CACHE": str(folder / "cache")}, time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, check=False, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started, done.stderr


def race(pipeline: Pipeline, binary: Path, folder: Path) -> Seconds:
    """The best times of irlang and of Halide, taken in turn, and irlang's waits."""
    output, extents, inputs = pipeline
    target, name = hl.get_host_target(), output.name()
    output.compile_to({hl.OutputFileType.stmt: str(folder / "k.stmt")}, [param for param, _ in inputs], "k", target)
    command = [str(binary), "run", "k.stmt", "--engine=native"]
    command += [f"--out={name}=result.npy", f"--size={name}={'x'.join(map(str, extents))}"]
    for number, (param, data) in enumerate(inputs):
        param.set(hl.Buffer(data))
        np.save(folder / f"{number}.npy", data)
        command.append(f"--in={param.name()}={number}.npy")
    expected = output.realize(extents, target)
    # These have no `--stats`, which adds a run in the interpreter.
    (first_wait, _), (second_wait, _) = run(command, folder), run(command, folder)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        _, said = run([*command, "--stats=json", f"--repeat={RUNS}"], folder)
        ours.append(json.loads(said.splitlines()[-1])["run_seconds"])
        theirs += timeit.repeat(lambda: output.realize(expected, target), number=1, repeat=RUNS)
    result, wanted = np.load(folder / "result.npy"), np.array(expected)
    # Halide fuses multiplies and adds, so floats may differ in their last bits.
    agree = np.allclose(result, wanted, 1e-5, 1e-3) if result.dtype.kind == "f" else np.array_equal(result, wanted)
    if not agree:
        sys.exit("the two results differ")
    return Seconds(min(ours), min(theirs), first_wait, second_wait)


def measure(build: Callable[[], Pipeline], binary: Path) -> float:
    """Prints both times and both waits, and gives irlang's as a multiple of Halide's."""
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs, first_wait, second_wait = race(build(), binary, Path(folder))
    times = f"irlang {ours * 1e3:.2f} ms, Halide {theirs * 1e3:.2f} ms"
    waits = f"first wait {first_wait:.1f} s, second {second_wait:.2f} s"
    print(f"{build.__name__}: {times}, {ours / theirs:.2f}x; {waits}", flush=True)
    return ours / theirs


def main(binary: Path, names: list[str]) -> bool:
    meets_targets = True
    for name in names:
        if name in PIPELINES:
            measure(PIPELINES[name], binary)
            continue
        ratios = [measure(build, binary) for build in GROUPS[name]]
        mean, worst = statistics.geometric_mean(ratios), max(ratios)
        print(f"{name}: geometric mean {mean:.2f}x Halide's time (target 1), at worst {worst:.2f}x (target 1.5)")
        meets_targets &= mean <= 1 and worst <= 1.5
    return meets_targets


if __name__ == "__main__":
    chosen = sys.argv[2:] or list(GROUPS)
    if len(sys.argv) < 2 or not set(chosen) <= {*GROUPS, *PIPELINES}:
        sys.exit(f"{__doc__}\nThe pipelines are {', '.join(PIPELINES)}.")
    sys.exit(0 if main(Path(sys.argv[1]).resolve(), chosen) else 1)
