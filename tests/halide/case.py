"""What make.py and apps.py share: a pipeline's arguments, and saving its dumps beside what Halide computes for it."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import halide as hl
import numpy as np

x, y, z, c, xo, yo, xi, yi = (hl.Var(name) for name in ["x", "y", "z", "c", "xo", "yo", "xi", "yi"])
HOST = "x86-64-linux-sse41"
# Up to Halide 14, the first axis of an array is a buffer's x.
KEEPS_AXES = hl.Buffer(np.zeros((1, 2), "uint8")).width() == 1


class Case:
    def __init__(self, on_host: bool = False) -> None:
        # Whether the pipeline is being built again, to be run here in place of a device.
        self.on_host = on_host
        self.arguments: list[hl.ImageParam | hl.Param] = []
        self.inputs: dict[str, np.ndarray] = {}
        self.args: dict[str, str] = {}
        self.mins: dict[str, list[int]] = {}
        self.target, self.features = HOST, ""

    def image(self, name: str, element: str, *extents: int, low: float = -4, high: float = 4) -> hl.ImageParam:
        """Random elements: floats from `low` to `high`, and integers over their whole range."""
        random, dtype = np.random.default_rng(len(self.inputs)), np.dtype(element)
        if dtype.kind == "f":
            data = (random.random(extents[::-1]) * (high - low) + low).astype(dtype)
        elif dtype.kind == "b":
            data = random.random(extents[::-1]) < 0.5
        else:
            data = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, extents[::-1], dtype, endpoint=True)
        # Halide knows a 64-bit integer only under the name `long long`.
        view = data.view({"L": "Q", "l": "q"}.get(dtype.char, dtype))
        buffer = hl.Buffer(view.T if KEEPS_AXES else view)
        if name in self.mins:
            buffer.set_min(self.mins[name])
        param = hl.ImageParam(buffer.type(), len(extents), name)
        param.set(buffer)
        self.inputs[name] = data
        self.arguments.append(param)
        return param

    def scalar(self, name: str, ty: hl.Type, value: float) -> hl.Param:
        param = hl.Param(ty, name, value)
        self.args[name] = str(value).lower()
        self.arguments.append(param)
        return param


# A pipeline's output, and its extents.
Built = tuple[hl.Func, list[int]]
Build = Callable[[Case], Built]
PIPELINES: dict[str, Build] = {}


def pipeline(build: Build) -> Build:
    PIPELINES[build.__name__] = build
    return build


def save(build: Build, folder: Path, with_c: bool) -> None:
    case = Case()
    out, extents = build(case)
    name, is_for_host = out.name(), case.target == HOST
    folder.mkdir(parents=True, exist_ok=True)
    wanted = {"stmt": "pipeline.stmt", "conceptual_stmt": "pipeline.conceptual.stmt"}
    if with_c and is_for_host:
        wanted["c_source"] = "pipeline.cpp"
    if "cuda" in case.target:
        del wanted["stmt"]
    kinds = hl.OutputFileType.__members__
    files = {kinds[kind]: str(folder / file) for kind, file in wanted.items() if kind in kinds}
    if not files:
        return
    out.compile_to(files, case.arguments, build.__name__, hl.Target(case.target + case.features))

    if not is_for_host:
        case = Case(on_host=True)
        out, extents = build(case)
    # Halide 14 takes an empty list of extents for one of buffers.
    results = out.realize(*[extents] if extents else [], target=hl.Target(HOST + case.features))
    results = list(results) if isinstance(results, tuple) else [results]
    names = [name] if len(results) == 1 else [f"{name}.{n}" for n in range(len(results))]
    arrays = [np.array(result).T.copy() if KEEPS_AXES else np.array(result) for result in results]
    for name, data in [*case.inputs.items(), *zip(names, arrays)]:
        np.save(folder / f"{name}.npy", data)
    inputs = {name: f"{name}.npy" for name in case.inputs}
    outputs = {name: {"file": f"{name}.npy", "extents": extents} for name in names}
    described = {"args": case.args, "inputs": inputs, "outputs": outputs, "tolerance": 0}
    (folder / "case.json").write_text(json.dumps(described | ({"mins": case.mins} if case.mins else {})))


def main(with_c: bool = False) -> None:
    for wanted in sys.argv[2:] or PIPELINES:
        save(PIPELINES[wanted], Path(sys.argv[1], wanted), with_c)
