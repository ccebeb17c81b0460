"""Takes a hash and a copy of a user's class or function, with all of the user's code and values that it uses.

The hash goes into the run's id, so an edit never gets the old result. It follows global names, closures,
base classes and imports. It cannot follow a file that the code reads, or a name looked up with `eval`.
"""

import dis
import functools
import hashlib
import importlib
import io
import linecache
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from torch import Tensor

from slgat_core.models.own.origin import is_made_by_pyg, is_users_file, is_users_module

_CACHED_FUNCTION = type(functools.cache(len))


class Snapshot(cloudpickle.Pickler):
    """Pickles `code` for hashing only: whatever could differ between two processes is described instead."""

    def __init__(self, code: object) -> None:
        self._code, stream = code, io.BytesIO()
        self._seen: dict[int, tuple[int, object]] = {}
        self._homes: set[str] = set()  # the names of the modules that the user's code is in
        self._imported: dict[str, ModuleType] = {}  # the user's modules that it uses as a whole
        self._files: set[str] = set()
        super().__init__(stream, protocol=5)
        self.dump(code)
        self.digest = hashlib.sha256(stream.getvalue()).hexdigest()

    def copy(self) -> bytes:
        """What `restore` needs in a process that has none of the user's files."""
        homes = self._homes - {"__main__"}
        modules = [sys.modules[name] for name in homes if name in sys.modules]
        lines = {file: linecache.getlines(file) for file in self._files}
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Copier(stream := io.BytesIO()).dump((self._code, homes, self._imported, lines))
            return stream.getvalue()
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def persistent_id(self, value: Any) -> Any:
        """Pickle calls this for every object, and writes the answer in its place unless that is None."""
        if type(value) is str:
            return value.encode(errors="surrogatepass")  # or pickle would note which texts share memory
        if isinstance(value, set | frozenset):
            return ["set", *sorted(value, key=lambda item: Snapshot(item).digest)]
        if isinstance(value, Tensor):
            return [str(value.dtype), value.detach().to_dense().cpu().double().numpy()]
        if isinstance(value, CodeType):
            names = [*value.co_names, *value.co_varnames]
            return [value.co_code, value.co_exceptiontable, value.co_argcount, names, *value.co_consts]
        if not isinstance(value, ModuleType | FunctionType | type):
            wrapped = callable(value) and getattr(value, "__dict__", {}).get("__wrapped__")
            return [type(value), wrapped] if wrapped else None
        if id(value) in self._seen:
            return self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, ModuleType):
            return self._module(value)
        return self._class(value) if isinstance(value, type) else self._function(value)

    def _module(self, module: ModuleType) -> list[Any]:
        if not is_users_module(module):
            return _library_name(module.__name__)
        self._homes.add(module.__name__)
        self._imported[module.__name__] = module
        return [item for item in vars(module).items() if not item[0].startswith("__")]

    def _class(self, cls: type) -> list[Any]:
        if not is_users_module(sys.modules.get(cls.__module__)):
            return _library_name(cls.__module__, cls.__qualname__)
        self._homes.add(cls.__module__)
        members = []
        for name, member in vars(cls).items():
            is_function = isinstance(member, FunctionType)
            # Python and PyG add members to a class when it is first used. They are not the user's code.
            if is_function and is_made_by_pyg(member.__code__.co_filename):
                self._homes.add(member.__module__)
            elif not name.startswith(("_abc_", "_orig_", "_jinja_", *(() if is_function else ("__",)))):
                members.append((name, member))
        return [cls.__name__, list(cls.__bases__), members]

    def _function(self, function: FunctionType) -> list[Any]:
        code = function.__code__
        if not is_users_file(code.co_filename):  # but it may be a decorator round the user's function
            return [*_library_name(function.__module__, code.co_qualname), vars(function).get("__wrapped__")]
        self._homes.add(function.__module__ or "__main__")
        self._files.add(code.co_filename)
        used: list[Any] = []
        for instruction in _instructions(code):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                used.append(function.__globals__.get(instruction.argval))
            elif instruction.opname == "IMPORT_NAME":
                with suppress(ImportError, ValueError):  # the function will say so itself, if it is called
                    used.append(importlib.import_module(instruction.argval))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                used.append(cell.cell_contents)
        return [code, function.__defaults__, function.__kwdefaults__, vars(function), used]


class _Copier(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION):  # pickle would keep only its name
            return functools.cache, (value.__wrapped__,)
        return super().reducer_override(value)


def restore(copy: bytes) -> Any:
    """The class or function again, from `Snapshot.copy`. This runs code: never give it stored bytes."""
    code, homes, imported, lines = pickle.loads(copy)
    sys.modules.update(imported)
    for name in homes:  # PyG looks up the module of a layer's class
        sys.modules.setdefault(name, ModuleType(name))
    for file, text in lines.items():  # so that a mistake can be quoted
        linecache.cache[file] = (0, None, text, file)
    return code


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _library_name(module: str | None, name: str = "") -> list[Any]:
    package = sys.modules.get(str(module).partition(".")[0])
    return [module, name, str(getattr(package, "__version__", ""))]
