"""Turns the arguments and answers of background functions into JSON and plain arrays, and back.

Nothing is pickled, and only this package's own data classes are rebuilt, so a stored value cannot run code.
"""

import dataclasses
import importlib
import re
from types import ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel
from scipy import sparse

from slgat_core import files
from slgat_core.errors import LabError
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store


def pack(value: Any, arrays: files.Arrays) -> Any:
    """Returns `value` as JSON. Its arrays are added to `arrays`, and a run is replaced by its id."""
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case Run():
            return {"run": value.id, "name": value.name, "graph title": value.graph_title}
        case np.ndarray():
            arrays[key := str(len(arrays))] = value
            return {"array": key}
        case bytes():
            return {"bytes": pack(np.frombuffer(value, np.uint8), arrays)}
        case sparse.csr_array():
            return {"sparse": pack([(value.data, value.indices, value.indptr), value.shape], arrays)}
        case list():
            return [pack(item, arrays) for item in value]
        case dict():
            return {"dict": [pack(list(item), arrays) for item in value.items()]}
        case tuple() if type(value) is tuple:
            return {"tuple": pack(list(value), arrays)}
        case _ if _is_data_class(type(value)):
            fields = {name: pack(getattr(value, name), arrays) for name in _field_names(type(value))}
            return {"class": name_of(type(value)), "fields": fields}
    raise TypeError(f"A background function cannot take or return a {type(value).__name__}.")


def unpack(packed: Any, arrays: files.Arrays) -> Any:
    """Returns the value that `pack` turned into `packed` and `arrays`."""
    match packed:
        case {"run": run_id, "name": name, "graph title": graph_title}:
            if (run := Store().get_anyones(run_id)) is None:
                raise LabError("The run has been deleted.")
            return dataclasses.replace(run, name=name, graph_title=graph_title)
        case {"array": key}:
            return arrays[key]
        case {"bytes": array}:
            return unpack(array, arrays).tobytes()
        case {"sparse": parts}:
            return sparse.csr_array(*unpack(parts, arrays))
        case list():
            return [unpack(item, arrays) for item in packed]
        case {"dict": items}:
            return dict(unpack(items, arrays))
        case {"tuple": items}:
            return tuple(unpack(items, arrays))
        case {"class": name, "fields": fields}:
            kind: Any = getattr(import_module_of(name), name.partition(":")[2], None)
            if not _is_data_class(kind):
                raise LabError(f"{name} is not a data class of SLGAT Lab.")
            return kind(**{field: unpack(item, arrays) for field, item in fields.items()})
    return packed


def name_of(thing: Any) -> str:
    """The name of `thing`, a class or a function, as `module:name`."""
    return f"{thing.__module__}:{thing.__qualname__}"


def import_module_of(name: str) -> ModuleType | None:
    """Imports the module of a name that `name_of` gave. Returns None if it is not in this package."""
    module = name.partition(":")[0]
    return importlib.import_module(module) if re.fullmatch(r"slgat_core(\.[a-z]\w*)+", module) else None


def _is_data_class(kind: object) -> bool:
    if not isinstance(kind, type) or not kind.__module__.startswith("slgat_core."):
        return False
    return dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel | tuple)


def _field_names(kind: Any) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind) if field.init]
    return list(kind.model_fields if issubclass(kind, BaseModel) else kind._fields)
