"""What the benchmarks of the native engine are made of: a scheduled Halide pipeline, with data for its inputs."""

from typing import Any, NamedTuple

import halide as hl  # type: ignore
import numpy as np

WIDTH, HEIGHT = 1536, 2048


class Pipeline(NamedTuple):
    output: hl.Func
    extents: list[int]
    inputs: list[tuple[hl.ImageParam, Any]]


def natural_lanes(kind: hl.Type) -> int:
    return int(hl.get_host_target().natural_vector_size(kind))


def random_input(name: str, element: hl.Type, dtype: str, extents: list[int], below: int) -> tuple[hl.ImageParam, Any]:
    """A parameter, and seeded whole numbers from 0 up to `below` for it."""
    data = np.random.default_rng(len(name)).integers(0, below, extents[::-1]).astype(dtype)
    return hl.ImageParam(element, len(extents), name), data
