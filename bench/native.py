#!/usr/bin/env python3
"""Times the native engine on Halide's dump of a schedule, beside Halide's JIT on the same schedule.

    native.py BINARY      needs `pip install halide==21.0.0 numpy`

Exits 1 if a ratio misses its target.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import halide as hl  # type: ignore
import numpy as np

SIDE, MATRIX, RUNS, ROUNDS = 2048, 512, 20, 3
x, y, x_in, y_in = map(hl.Var, ["x", "y", "x_in", "y_in"])


@dataclass
class Kernel:
    """A pipeline under construction, with random data for each input."""

    result: Any = field(default_factory=lambda: hl.Func("result"))
    size: tuple[int, ...] = (SIDE, SIDE)
    data: list[tuple[Any, Any]] = field(default_factory=list)

    def input(self, element: Any, dtype: str, side: int, values: int) -> Any:
        param = hl.ImageParam(element, 2, f"input{len(self.data)}")
        self.data.append((param, np.random.default_rng(len(self.data)).integers(values, size=(side, side)).astype(dtype)))
        return param


def define_blur(kernel: Kernel) -> Any:
    source, across = kernel.input(hl.UInt(16), "uint16", SIDE + 2, 4096), hl.Func("across")
    across[x, y] = (source[x, y] + source[x + 1, y] + source[x + 2, y]) / 3
    kernel.result[x, y] = (across[x, y] + across[x, y + 1] + across[x, y + 2]) / 3
    return across


def sliding_blur(kernel: Kernel) -> None:
    across = define_blur(kernel)
    kernel.result.split(y, y, y_in, 32).parallel(y).vectorize(x, 16)
    across.store_at(kernel.result, y).compute_at(kernel.result, y_in).vectorize(x, 16)


def sobel(kernel: Kernel) -> None:
    source = kernel.input(hl.UInt(8), "uint8", SIDE + 2, 256)

    def gradient(at: Callable[[int, int], Any]) -> Any:
        steps = [hl.i16(at(2, offset)) - hl.i16(at(0, offset)) for offset in range(3)]
        return hl.abs(steps[0] + 2 * steps[1] + steps[2])

    edge = gradient(lambda a, b: source[x + a, y + b]) + gradient(lambda a, b: source[x + b, y + a])
    kernel.result[x, y] = hl.u8(hl.min(edge, 255))
    kernel.result.vectorize(x, 32)


def tiled_product(kernel: Kernel) -> None:
    # Halide fuses multiplies and adds, so only small whole numbers give both the same sums.
    a, b = (kernel.input(hl.Float(32), "float32", MATRIX, 8) for _ in range(2))
    total, k = hl.Func("total"), hl.RDom([hl.Range(0, MATRIX)])
    total[x, y] = hl.f32(0)
    total[x, y] += a[k.x, y] * b[x, k.x]
    kernel.result[x, y] = total[x, y]
    kernel.size = (MATRIX, MATRIX)
    kernel.result.tile(x, y, x_in, y_in, 32, 4).vectorize(x_in, 8).unroll(x_in).unroll(y_in)
    for stage in (total.compute_at(kernel.result, x), total.update().reorder(x, y, k.x)):
        stage.vectorize(x, 8).unroll(x).unroll(y)


def histogram(kernel: Kernel) -> None:
    source, pixel = kernel.input(hl.UInt(8), "uint8", SIDE, 256), hl.RDom([hl.Range(0, SIDE)] * 2)
    kernel.result[x] = 0
    kernel.result[hl.i32(source[pixel.x, pixel.y])] += 1
    kernel.size = (256,)


KERNELS: dict[str, Callable[[Kernel], object]] = {
    "blur, vectorised and parallel": sliding_blur,
    "blur, unscheduled": define_blur,
    "Sobel, vectorised": sobel,
    "matrix product, tiled": tiled_product,
    "histogram": histogram,
}


def race(kernel: Kernel, binary: Path, folder: Path) -> tuple[float, float]:
    """The best times of irlang and of Halide, taken in turn."""
    target, name = hl.get_host_target(), kernel.result.name()
    dump = {hl.OutputFileType.stmt: str(folder / "k.stmt")}
    kernel.result.compile_to(dump, [param for param, _ in kernel.data], "k", target)
    command = [str(binary), "run", "k.stmt", "--engine=native", "--stats=json", f"--repeat={RUNS}"]
    command += [f"--out={name}=result.npy", f"--size={name}={'x'.join(map(str, kernel.size))}"]
    for param, array in kernel.data:
        param.set(hl.Buffer(array))
        np.save(folder / f"{param.name()}.npy", array)
        command.append(f"--in={param.name()}={param.name()}.npy")
    expected = kernel.result.realize(list(kernel.size), target)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        said = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr
        ours.append(json.loads(said.splitlines()[-1])["run_seconds"])
        theirs += timeit.repeat(lambda: kernel.result.realize(expected, target), number=1, repeat=RUNS)
    if not np.array_equal(np.load(folder / "result.npy"), np.array(expected)):
        sys.exit("the two results differ")
    return min(ours), min(theirs)


def main(binary: Path) -> bool:
    ratios = []
    for title, define in KERNELS.items():
        define(kernel := Kernel())
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = race(kernel, binary, Path(folder))
        ratios.append(ours / theirs)
        print(f"{title}: irlang {ours * 1e3:.2f} ms, Halide {theirs * 1e3:.2f} ms, {ratios[-1]:.2f}x")
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.2f}x Halide's time (target 1), at worst {max(ratios):.2f}x (target 1.5)")
    return mean <= 1 and max(ratios) <= 1.5


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) != 2 else int(not main(Path(sys.argv[1]).resolve())))
