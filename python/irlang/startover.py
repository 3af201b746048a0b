"""Undoes what one run of a script leaves in the interpreter, so that a pass's answer depends only on its program.

The user's own modules are imported afresh. Installed libraries stay loaded, since starting them is what takes long.
"""

import os
import sys
from types import ModuleType

# As they were when the script imported the library.
_ARGUMENTS, _PATH, _FOLDER = list(sys.argv), list(sys.path), os.getcwd()
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep

#: The names of the modules that have been found to be installed.
_installed: set[str] = {"__main__"}


def start_over() -> None:
    sys.argv[:], sys.path[:] = _ARGUMENTS, _PATH
    os.chdir(_FOLDER)
    modules = {name: module for name, module in sys.modules.items() if name not in _installed}
    # A package goes or stays as a whole.
    staying = {name.partition(".")[0] for name, module in modules.items() if not _is_users(name, module)}
    _installed.update(staying)
    for name in modules:
        if name.partition(".")[0] in _installed:
            _installed.add(name)
        else:
            del sys.modules[name]


def _is_users(name: str, module: ModuleType) -> bool:
    """Whether it is Python source, or a plain folder of that, outside this library and the installed ones."""
    file = getattr(module, "__file__", None)
    places = [file] if file else list(getattr(module, "__path__", []))
    if name == "irlang" or not places or (file and not file.endswith(".py")):
        return False
    return not any(place.startswith(_STANDARD_LIBRARY) or f"-packages{os.sep}" in place for place in places)
