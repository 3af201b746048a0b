"""Runs a student's pass inside Pyodide, where `exec(python3 FILE)` cannot start a process."""

import contextlib
import importlib
import io
import json
import linecache
import os
import shutil
import sys
import traceback
from pathlib import Path

from page import ask_engine  # type: ignore[import-not-found]

import irlang.engine
import irlang.serving

FOLDER = Path("/scripts")
#: How much of the end of a log is kept. A pass that hangs may print until it is stopped.
LOG_LENGTH = 16 << 10

irlang.engine.use(ask_engine)
sys.dont_write_bytecode = True
sys.path.insert(0, str(FOLDER))
taken = ""


class Log(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() > 2 * LOG_LENGTH:
            end = self.getvalue()[-LOG_LENGTH:]
            self.seek(0)
            self.truncate()
            super().write(end)
        return super().write(text)


def take_scripts(scripts: str) -> None:
    """Makes the folder hold just these scripts, which are a JSON object of texts."""
    global taken
    if scripts == taken:
        return
    os.chdir("/")
    shutil.rmtree(FOLDER, ignore_errors=True)
    for name, text in json.loads(scripts).items():
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name).write_text(text)
    os.chdir(FOLDER)
    importlib.invalidate_caches()
    linecache.clearcache()
    taken = scripts


def run(args: str, program: str) -> str:
    sys.argv = json.loads(args)
    # As on the command line, no module of the student's carries anything from one program to the next.
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith(f"{FOLDER}/"):
            del sys.modules[name]
    log, output = Log(), None
    with contextlib.redirect_stdout(log), contextlib.redirect_stderr(log):
        try:
            output = irlang.serving.run_script(compile(Path(sys.argv[0]).read_text(), sys.argv[0], "exec"), program)
        except (OSError, SyntaxError, KeyboardInterrupt) as error:
            traceback.print_exception(error, limit=0)
    return json.dumps({"output": output, "log": log.getvalue().encode(errors="replace").decode()})
