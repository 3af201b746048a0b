#!/usr/bin/env python3
"""Runs each dump that apps.py saved, and compares the outputs with Halide's: check.py IRLANG FOLDER...

Integers must be equal, and floats within TOLERANCE of the output's largest. A run that is refused for a constant is made
again with Halide's C. Each dump is also rewritten with last values in its loops, which irlang must notice or ask about.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

TOLERANCE = 1e-5
# The names that .hir does not allow.
SPELLINGS = {"3x3_in": "_3x3_in", "true": "true_", "while": "while_"}
LOOP = re.compile(r"^( *(?:for|parallel|gpu_\w+)(?:<\w+>)? \(\S+, 0, )(.*)\) \{$", re.MULTILINE)


def irlang(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=False)


def difference(got: np.ndarray, wanted: np.ndarray) -> str | None:
    if got.dtype != wanted.dtype or got.size != wanted.size:
        return f"is {got.dtype} {got.shape}"
    gaps = abs(got.ravel().astype(float) - wanted.ravel())
    slack = TOLERANCE * abs(wanted).max() if wanted.dtype.kind == "f" else 0
    return None if gaps.max() <= slack else f"differs by up to {gaps.max():g} in {(gaps > slack).sum()} of {gaps.size}"


def run(dump: Path, scratch: Path) -> str:
    case = json.loads(dump.with_name("case.json").read_text())
    for part in ("args", "inputs", "outputs"):
        case[part] = {SPELLINGS.get(name, name): value for name, value in case[part].items()}
    words = [f"--arg={name}={value}" for name, value in case["args"].items()]
    words += [f"--in={name}={dump.with_name(file)}" for name, file in case["inputs"].items()]
    words += [f"--min={name}={','.join(map(str, mins))}" for name, mins in case.get("mins", {}).items()]
    for name, output in case["outputs"].items():
        words += [f"--out={name}={scratch / output['file']}", f"--size={name}={'x'.join(map(str, output['extents']))}"]
    done, outcome = irlang("run", dump, *words), "match"
    if done.returncode and "--constants printed" in done.stderr:
        done, outcome = irlang("run", dump, *words, "--constants", dump.with_name("pipeline.cpp")), "match with the C"
    if done.returncode:
        return "FAILED: " + done.stderr[done.stderr.find("error") :][:600]
    for name, output in case["outputs"].items():
        if problem := difference(np.load(scratch / output["file"]), np.load(dump.with_name(output["file"]))):
            return f"FAILED: {name} {problem}"
    return outcome


def with_last_values(dump: Path, scratch: Path) -> str:
    def lowered(loop: re.Match[str]) -> str:
        return loop[1] + (str(int(loop[2]) - 1) if loop[2].isdigit() else f"({loop[2]}) + -1") + ") {"

    text, rewritten = dump.read_text(), scratch / "last.stmt"
    # Halide had dropped this spelling before its loops changed.
    rewritten.write_text(LOOP.sub(lowered, text).replace("(halide_buffer_t *)", "(struct halide_buffer_t *)"))
    done = irlang("import", rewritten)
    if "--loop-bounds" in done.stderr:
        return "asked about last values"
    is_right = done.stdout == irlang("import", rewritten, "--loop-bounds", "max").stdout
    return "last values noticed" if is_right and done.stdout else "FAILED: last values are misread"


def main() -> int:
    outcomes: Counter[str] = Counter()
    for dump in sorted(dump for folder in sys.argv[2:] for dump in Path(folder).glob("*/*.stmt")):
        with tempfile.TemporaryDirectory() as scratch:
            found = [run(dump, Path(scratch))]
            if "(struct halide_buffer_t *)" in dump.read_text():
                found.append(with_last_values(dump, Path(scratch)))
        print(f"{dump}: {', '.join(found)}")
        outcomes.update(outcome.split(":")[0] for outcome in found)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["FAILED"] or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
