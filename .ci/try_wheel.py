"""Installs the wheel in a folder into a new virtual environment, and uses it there as a student would, with no Rust.

    python .ci/try_wheel.py dist
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


class Student:
    def __init__(self, home: Path) -> None:
        venv.create(home / "env", with_pip=True)
        self.folder = home / "work"
        self.folder.mkdir()
        others = [folder for folder in os.get_exec_path() if not shutil.which("cargo", path=folder)]
        self.path = os.pathsep.join([str(home / "env" / ("Scripts" if os.name == "nt" else "bin")), *others])
        self.environment = {name: value for name, value in os.environ.items() if name not in ("IRLANG", "PYTHONPATH")}
        self.environment |= {"PATH": self.path, "IRLANG_HISTORY": str(home / "history"), "CI": "1"}
        self.environment["IRLANG_CACHE"] = str(home / "cache")

    def run(self, program: str, *words: str | Path, says: str = "", status: int = 0, typed: str = "") -> str:
        """Runs a command, which must end with that status and say those words. Gives its standard output."""
        print("$", program, *words, flush=True)
        done = subprocess.run(
            [shutil.which(program, path=self.path) or program, *words],
            cwd=self.folder,
            env=self.environment,
            input=typed,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode != status or says not in done.stdout + done.stderr:
            sys.exit(f"wanted status {status} and {says!r}, but got {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


def try_commands(student: Student) -> None:
    student.run("python", "-m", "irlang", "examples", ".")
    student.run("irlang", "run", "examples/collatz.hir", "--opt", "--stats", says="111")
    student.run("irlang", "run", "examples/blur.hir", "--in", "input=examples/picture.png", "--out", "output=out.png")
    student.run("irlang", "learn", "cse", typed=":next\n", says="2/")
    if shutil.which("cc") or shutil.which("gcc"):
        student.run("irlang", "run", "examples/collatz.hir", "--engine", "native", says="111")
    else:
        print("skipped the native engine: there is no C compiler")
    # The path has the system's own separator.
    wrong = f"exec(python3 {Path('examples/passes/bad_loads.py')})"
    student.run("irlang", "test", "-p", wrong, "examples/grading/cse_store_between.hir", "--random", "5", says="shrunk", status=1)


def try_assignment(student: Student) -> None:
    student.run("irlang", "assignment", "dominators", "hw")
    solution = shutil.copytree(ROOT / "tests/solutions", student.folder / "solved")
    marks = student.run("irlang", "grade", "hw/assignment.toml", "hw/dominators.py", solution, "--json")
    unfinished, finished = (submission["score"] for submission in json.loads(marks)["submissions"])
    if unfinished > 50 or finished != 100:
        sys.exit(f"the starter got {unfinished} and the solution {finished}")


def try_library(student: Student) -> None:
    student.run("python", "-m", "pip", "install", "--quiet", "numpy", "nbclient", "ipykernel")
    student.run("python", "-B", "-m", "unittest", "discover", ROOT / "python/tests")
    student.run("jupyter", "execute", "--inplace", "examples/tour.ipynb")
    for cell in json.loads((student.folder / "examples/tour.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code" and "text/html" not in cell["outputs"][-1].get("data", {}):
            sys.exit(f"this cell drew nothing:\n{''.join(cell['source'])}")


def main() -> None:
    [wheel] = Path(sys.argv[1]).resolve().glob("irlang-*.whl")
    with tempfile.TemporaryDirectory(prefix="a student é ", ignore_cleanup_errors=True) as home:
        student = Student(Path(home))
        student.run("python", "-m", "pip", "install", "--quiet", "--no-index", wheel)
        try_commands(student)
        try_assignment(student)
        try_library(student)


if __name__ == "__main__":
    main()
