"""Checks and prepares the interpreter, before the rest of the library is imported. Any Python 3 can read this file."""

import importlib
import os
import sys

if sys.version_info < (3, 10):  # noqa: UP036 (irlang gives its own copy of the library to whichever Python is run)
    raise ImportError("irlang needs Python 3.10 or later, and " + sys.executable + " is " + sys.version.split()[0])

# A script's folder comes first on the path, so a pass named copy.py would stand in for a module that these need.
_script_folder = sys.path.pop(0)
try:
    for _module in ("base64", "dataclasses", "html", "json", "traceback", "typing"):
        importlib.import_module(_module)
finally:
    sys.path.insert(0, _script_folder)

# A chain such as `a + b + ...` is as deep as it is long, and Python's usual limit is 1,000. Before 3.11 each call takes
# some of the machine's stack, which is small on Windows.
_has_little_stack = os.name == "nt" and sys.version_info < (3, 11)
sys.setrecursionlimit(max(sys.getrecursionlimit(), 2_500 if _has_little_stack else 10_000))
