"""Tells a user's code from a library's."""

import re
import sysconfig
from functools import cache
from pathlib import Path
from types import ModuleType

_OURS = Path(__file__).parents[2]
_MADE_BY_PYG = re.compile(r"_(propagate|edge_updater)_\w{8}\.py$")  # PyG writes these for each kind of layer


@cache
def is_users_file(name: str) -> bool:
    """Whether the file `name` is outside Python, the installed packages and this one, as a cell is."""
    path = Path(name)
    return not (
        name.startswith("<frozen")
        or is_made_by_pyg(name)
        or {"site-packages", "dist-packages"}.intersection(path.parts)
        or path.is_relative_to(sysconfig.get_path("stdlib"))
        or path.is_relative_to(_OURS)
    )


def is_users_module(module: ModuleType | None) -> bool:
    """As `is_users_file`. A class whose module cannot be found, None here, was made by the user."""
    if module is None or module.__name__ == "__main__":
        return True
    file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", [])), None)
    return isinstance(file, str) and Path(file).is_absolute() and is_users_file(file)


def is_made_by_pyg(file: str) -> bool:
    return _MADE_BY_PYG.search(file) is not None
