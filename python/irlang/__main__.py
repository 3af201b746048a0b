"""`python -m irlang` runs the command, for an installation whose folder of scripts is not on the PATH."""

import os
import signal
import subprocess
import sys

from .engine import command

if os.name == "posix":
    os.execv(command(), ["irlang", *sys.argv[1:]])
# Windows cannot replace a process. Ctrl-C reaches the child too, which knows what to do with it.
signal.signal(signal.SIGINT, lambda *_: None)
sys.exit(subprocess.call([command(), *sys.argv[1:]]))
