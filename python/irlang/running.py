"""Running a program on Python's values. Arrays travel as .npy files, and NumPy is imported only to read or write one."""

import base64
import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import engine, markup
from .results import Counters
from .statements import BufferParam, Function

_RECIPES = ("random:", "values:", "same:")


@dataclass(repr=False)
class Run:
    """A run that ended well. `run["name"]` is a buffer as the run left it, as a NumPy array."""

    #: What the program printed. The value that it returned is the last line.
    output: str
    #: That value, with a vector's lanes in a list.
    result: Any
    counters: Counters
    _buffers: dict[str, str]

    def __getitem__(self, name: str) -> Any:
        import numpy

        if name not in self._buffers:
            raise KeyError(f"there is no buffer `{name}`; the run has {list(self._buffers)}")
        return numpy.load(io.BytesIO(base64.b64decode(self._buffers[name])))

    def __repr__(self) -> str:
        return self.output + repr(self.counters)

    def _repr_html_(self) -> str:
        return (markup.plain(self.output) if self.output else "") + self.counters._repr_html_()


def run(program: str, entry: Function, inputs: Mapping[str, Any], max_steps: int | None) -> Run:
    outs = {param.name for param in entry.params if isinstance(param, BufferParam) and param.out}
    args, buffers, sizes, files = [], [], [], {}
    for name, value in inputs.items():
        if name not in entry.inputs:
            raise engine.Error(f"`{entry.name}` has no parameter `{name}`; it has {list(entry.inputs)}")
        if not entry.inputs[name].startswith("ref<"):
            args.append((name, ",".join(map(_number, _flattened(name, value)[1]))))
        elif name in outs:
            if not isinstance(value, tuple):
                raise engine.Error(f"`{name}` starts as zeros: give it only a shape, and read it as run[{name!r}]")
            sizes.append((name, "x".join(map(str, reversed(value)))))
        elif isinstance(value, str) and value.startswith(_RECIPES):
            buffers.append((name, value))
        elif isinstance(value, (str, os.PathLike)):
            buffers.append((name, os.fspath(value)))
            files[os.fspath(value)] = file_bytes(value)
        elif isinstance(value, (list, tuple, range)):
            shape, items = _flattened(name, value)
            buffers.append((name, f"values:{'x'.join(map(str, reversed(shape)))}:{','.join(map(_number, items))}"))
        else:
            buffers.append((name, f"<{name}>.npy"))
            files[f"<{name}>.npy"] = _array_bytes(name, value, entry.inputs[name].removeprefix("ref<").removesuffix(">"))
    request = {"args": args, "buffers": buffers, "sizes": sizes, "files": files, "max_steps": max_steps}
    try:
        answer = engine.ask("run", program=program, entry=entry.name, **request)
    except engine.Error as error:
        # Advice on an input names the command line's flags, but here `n=3` is given as it stands.
        raise engine.Error(re.sub(r"--(arg|in|size) ", "", str(error)), error.output) from None
    result = _value(answer["output"].splitlines()[-1], entry.returns) if entry.returns else None
    return Run(answer["output"], result, Counters(answer["counters"]), dict(answer["buffers"]))


def file_bytes(path: str | os.PathLike[str]) -> str:
    with open(path, "rb") as file:
        return base64.b64encode(file.read()).decode()


def _array_bytes(name: str, value: Any, element: str) -> str:
    import numpy

    array = numpy.asarray(value)
    if array.dtype.name != element:
        raise engine.Error(f"the array for `{name}` is {array.dtype.name}, but must be {element}: use .astype({element!r})")
    file = io.BytesIO()
    numpy.save(file, array, allow_pickle=False)
    return base64.b64encode(file.getvalue()).decode()


def _flattened(name: str, value: Any) -> tuple[list[int], list[Any]]:
    """The shape of nested lists, and their items in order."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, (list, tuple, range)):
        return [], [value]
    rows = [_flattened(name, row) for row in value]
    if any(shape != rows[0][0] for shape, _ in rows):
        raise engine.Error(f"the rows of `{name}` differ in length")
    return [len(rows), *(rows[0][0] if rows else [])], [item for _, items in rows for item in items]


def _number(value: Any) -> str:
    return str(value).lower()


def _value(text: str, type_: str) -> Any:
    """A value that `print` has written."""
    if type_.startswith("ref<"):
        return None
    if text.startswith("<"):
        return [_value(lane, type_) for lane in text[1:-1].split(", ")]
    if text in ("true", "false"):
        return text == "true"
    return float(text) if type_.startswith("float") else int(text)
