"""The conversation between irlang and a script that holds a pass.

irlang first runs the script on one program (`_answer_once`). The answer offers to serve, so for more programs irlang
starts the script again, and sends them one to a line (`_serve`). For each of those the script's code is run afresh
(`run_script`), so that its globals start over. That reaches `main` again, which then answers the pending program.
"""

import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import CodeType, ModuleType
from typing import BinaryIO

from . import json_form
from .json_form import Json
from .program import Program
from .startover import start_over

Answerer = Callable[[Program], Json]

_OFFER = {"_serves": True}
#: The folders whose frames mean nothing to a student who reads a traceback.
_PLUMBING = (os.path.dirname(__file__) + os.sep, os.path.dirname(json.__file__) + os.sep)


@dataclass
class _Request:
    program: str | bytes
    #: What the answer starts with.
    preamble: Json
    answer: str | None = None


#: The program that the script is being run for, once that is known.
_pending: _Request | None = None


def main(answer: Answerer) -> None:
    """Answers the program that is pending, or else those on standard input."""
    if _pending is not None:
        _answer(_pending, answer)
        return
    if sys.stdin.isatty():
        sys.exit(_usage())
    requests, replies = _take_streams()
    script = getattr(sys.modules["__main__"], "__file__", "")
    offer = _OFFER if script.endswith(".py") and "IRLANG_PASS" in os.environ else {}
    lines = (line for line in requests if not line.isspace())
    first_line = next(lines, b"")
    if offer and first_line.strip() == json_form.write(offer).encode():
        _serve(script, lines, replies)
    else:
        _answer_once(first_line + requests.read(), offer, answer, replies)


def _usage() -> str:
    return f"This is a pass, which irlang runs: irlang opt FILE -p 'exec(python3 {sys.argv[0]})' --diff"


def _answer_once(program: bytes, offer: Json, answer: Answerer, replies: BinaryIO) -> None:
    global _pending
    if not program:
        sys.exit(_usage())
    if not re.match(rb'\s*\{\s*"', program):
        sys.exit("This pass reads the JSON form. Apply it with `exec`, and not with `exec-text`.")
    _pending = request = _Request(program, offer)
    _send(_reporting_errors(lambda: _answer(request, answer), request), offer, replies)
    if request.answer is None:
        sys.exit(1)


def _serve(script: str, requests: Iterable[bytes], replies: BinaryIO) -> None:
    with open(script, "rb") as file:
        code = compile(file.read(), script, "exec")
    _send(json_form.write(_OFFER), _OFFER, replies)
    for line in requests:
        start_over()
        _send(run_script(code, line, _OFFER), _OFFER, replies)


def run_script(code: CodeType, program: str | bytes, preamble: Json | None = None) -> str | None:
    """Runs a script's code in new globals, and gives its answer. If it fails, says why on standard error instead."""
    global _pending
    _pending = request = _Request(program, preamble or {})
    outer = sys.modules["__main__"]
    sys.modules["__main__"] = module = ModuleType("__main__")
    module.__file__, module.__package__ = code.co_filename, outer.__package__

    def run() -> None:
        try:
            exec(code, vars(module))  # noqa: S102 (running the user's script is the job)
        except SystemExit as exit_:
            if exit_.code or request.answer is None:
                raise
        if request.answer is None:
            raise RuntimeError('the script must end with `if __name__ == "__main__": my_pass.main()`')

    try:
        return _reporting_errors(run, request)
    finally:
        _pending, sys.modules["__main__"] = None, outer


def _answer(request: _Request, answer: Answerer) -> None:
    if request.answer is not None:
        sys.exit("A script calls `main` once. For two passes, write two scripts, or one pass that does both.")
    request.answer = json_form.write(request.preamble | answer(Program.from_json(request.program)))


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps standard input and output for irlang. From now on `print` goes to standard error, and `input` finds nothing."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # What was printed earlier is probably still in the buffer, and so goes to standard error too.
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return requests, replies


def _send(answer: str | None, offer: Json, replies: BinaryIO) -> None:
    sys.stderr.flush()
    if answer is None and offer:
        answer = json_form.write(offer | {"_failed": True})
    if answer is not None:
        # The first line end parts the answer from anything that was printed before the streams were taken.
        replies.write(f"\n{answer}\n".encode())
        replies.flush()


def _reporting_errors(job: Callable[[], None], request: _Request) -> str | None:
    """The request's answer, unless the job raises an exception. That is shown without the library's own frames."""
    try:
        job()
    except (Exception, SystemExit) as error:  # noqa: BLE001 (any mistake in the user's pass)
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_PLUMBING)]
        print("".join(report.format()), end="", file=sys.stderr)
        request.answer = None
    return request.answer
