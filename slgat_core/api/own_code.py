"""Loads a user's model or score. Only the command line and a call from Python come here: no page may."""

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from slgat_core import files
from slgat_core.errors import InputError
from slgat_core.models import plugins
from slgat_core.models.own.origin import is_users_module

_helpers: set[str] = set()  # the user's modules that the last file imported


def name_of(given: Any, kind: plugins.Kind) -> Any:
    """The name that a spec takes for a "model" or a "score".

    `given` is a class, a function or "FILE.py:Name". A built-in name, or None, comes back as it is.
    """
    if given is None or (isinstance(given, str) and ".py:" not in given and not given.endswith(".py")):
        return given
    if not isinstance(given, str):
        return plugins.add(_checked(given, kind), kind)
    file, dot_py, name = given.rpartition(".py:")
    if not dot_py:
        raise InputError(f"Say which {kind} in {given} is meant, as in {given}:Name.")
    with _run(Path(f"{file}.py")) as module:
        if name not in vars(module):
            offered = ", ".join(found for found, its_kind in _offered(module).items() if its_kind == kind)
            raise InputError(f"{file}.py has no {name!r}." + (f" It has {offered}." if offered else ""))
        return plugins.add(_checked(getattr(module, name), kind), kind, editable=False)


def named(fields: dict[str, Any]) -> dict[str, Any]:
    """The `fields` of a spec, with a user's `model` or `attention` loaded and replaced by its name."""
    kinds: dict[str, plugins.Kind] = {"model": "model", "attention": "score"}
    return {
        field: name_of(value, kinds[field]) if field in kinds else value for field, value in fields.items()
    }


def variant(given: Any) -> str:
    """One of the models of a comparison, as text in which a user's code is replaced by its name.

    `given` is a class, a pair such as `("slgat", {"attention": score})`, or text such as "gcn:hidden=64",
    "FILE.py:Net:epochs=50" or "slgat:attention=FILE.py:score".
    """
    if isinstance(given, str):
        given = re.sub(
            r"(?<=:attention=).+?\.py(:\w+|$)", lambda file: name_of(file[0], "score"), given.strip()
        )
        return re.sub(r"^.+?\.py(:\w+|$)", lambda file: name_of(file[0], "model"), given)
    model, settings = given if isinstance(given, tuple) else (given, {})
    fields = named({"model": model, **settings})
    return ":".join([fields.pop("model"), *(f"{name}={value}" for name, value in fields.items())])


def load_plugins(file: str | PathLike) -> list[str]:
    """Loads every model and score that `file` defines, and gives their names."""
    with _run(Path(file)) as module:
        names = [
            plugins.add(vars(module)[name], kind, editable=False) for name, kind in _offered(module).items()
        ]
    if not names:
        raise InputError(
            f"{file} has no model and no score. A model is an nn.Module class with forward(x, edge_index). "
            "A score is a function, or such a class, that takes (label, centre, neighbour)."
        )
    return names


def _checked(code: Any, kind: plugins.Kind) -> Callable[..., Any]:
    from torch import nn

    if isinstance(code, nn.Module):
        name = type(code).__name__
        raise InputError(f"Give the class itself, {name}, not {name}(…): each run builds its own.")
    if not callable(code):
        raise InputError(f"A {kind} must be a name, a class or a function, not a {type(code).__name__}.")
    return code


@contextmanager
def _run(path: Path) -> Iterator[ModuleType]:
    """Runs a file as `import` would, but always anew, with the files beside it that it imports."""
    from slgat_core.models.own.mistakes import explained

    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    path, source = path.resolve(), path.read_bytes()
    # PyG keeps what it compiles for a layer under the module's name, so an edited file needs another name.
    module = ModuleType(f"plugin_{files.digest(source.hex())}")
    module.__file__ = str(path)
    for name in _helpers:
        sys.modules.pop(name, None)
    before, wrote_none = set(sys.modules), sys.dont_write_bytecode
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = (
        True  # a cached helper is trusted for as long as its size and second are the same
    )
    try:
        with explained(path.name):
            exec(compile(source, path, "exec"), vars(module))
        yield module
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_none
        _helpers.clear()
        _helpers.update(
            name
            for name in set(sys.modules) - before - {module.__name__}
            if is_users_module(sys.modules[name])
        )


def _offered(module: ModuleType) -> dict[str, plugins.Kind]:
    """The public models and scores that a file itself defines. A single graph layer is not a model."""
    from torch import nn
    from torch_geometric.nn import MessagePassing

    found: dict[str, plugins.Kind] = {}
    for name, code in vars(module).items():
        if name.startswith("_") or getattr(code, "__module__", None) != module.__name__:
            continue
        if inspect.isfunction(code):
            takes = _required(code)
        elif inspect.isclass(code) and issubclass(code, nn.Module) and not issubclass(code, MessagePassing):
            takes = _required(code.forward)[1:]
        else:
            continue
        if len(takes) == 3 and takes[0].startswith("label"):
            found[name] = "score"
        elif len(takes) == 2 and inspect.isclass(code) and len(_required(code)) == 2:
            found[name] = "model"
    return found


def _required(code: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(code).parameters.values()
    return [p.name for p in parameters if p.default is p.empty and p.kind == p.POSITIONAL_OR_KEYWORD]
