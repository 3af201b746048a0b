"""The library's one link to irlang itself: a function from a request to its answer, both as JSON text.

The usual engine starts the `irlang` command. Where no process can be started, as in a browser, give `use` another.
`src/service/` defines the requests.
"""

import os
from collections.abc import Callable
from typing import Any

from . import json_form


class Error(Exception):
    """What irlang refused or found wrong, as the command line shows it. `output` is what a run printed before."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def command() -> str:
    """The path of `irlang`: the one that IRLANG names, else the one installed with this library, else on the PATH."""
    # A pass has no need of these modules, and starts sooner without them.
    import importlib.metadata
    import shutil

    if named := os.environ.get("IRLANG"):
        return named
    for distribution in importlib.metadata.distributions(name="irlang"):
        for file in distribution.files or []:
            if file.name in ("irlang", "irlang.exe") and os.path.isfile(path := str(file.locate())):
                return path
    if found := shutil.which("irlang"):
        return found
    raise Error("the `irlang` command is not installed; put it on the PATH, or set IRLANG to its path")


def _in_a_process(request: str) -> str:
    import subprocess

    done = subprocess.run([command(), "answer"], input=request.encode(), capture_output=True, check=False)
    if done.returncode != 0:
        raise Error(done.stderr.decode(errors="replace").strip() or f"irlang ended with status {done.returncode}")
    return done.stdout.decode()


_engine: Callable[[str], str] = _in_a_process


def use(engine: Callable[[str], str]) -> None:
    """Sends all later requests to this function."""
    global _engine
    _engine = engine


def ask(request: str, **fields: Any) -> json_form.Json:
    answer = json_form.read(_engine(json_form.write({"request": request, **fields})))
    if "error" in answer:
        raise Error(answer["error"].rstrip(), answer.get("output", ""))
    return answer
