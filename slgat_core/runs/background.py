"""The one way to do slow work: put `@background` on a function, and call it.

In Python and in a worker, the call computes the answer. In a page it must not take long, so an answer that is
not ready is queued for a worker, and the call raises `NotReady`. Answers are kept in the cache on disk.
"""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, update_wrapper
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

from slgat_core import files
from slgat_core.data import catalogue
from slgat_core.data.dataset import Dataset, DataSpec, load_graph_of
from slgat_core.data.graph import Graph
from slgat_core.errors import DamagedFileError, InputError, LabError
from slgat_core.memory import cached
from slgat_core.runs import packing, workers
from slgat_core.runs.queue import Job, Lane
from slgat_core.runs.record import Run
from slgat_core.runs.store import Store

SMALL_GRAPH = 1_500_000  # edge ends and feature values; a forward pass over so few takes a blink
GRACE_SECONDS = 0.4  # a worker often has the forward pass in memory, and then answers this quickly
P = ParamSpec("P")
T = TypeVar("T")


def background(
    doing: str = "Running the model over the whole graph.",
    lane: Lane = "chores",
    small_in_place: bool = False,
) -> Callable[[Callable[P, T]], "Background[P, T]"]:
    """Marks a module-level function as slow work.

    Its arguments must fix its answer, so pass a checkpoint, never "the best". Arguments and answers may hold
    whatever `packing.pack` takes. An InputError is kept as an answer, and raised for every caller.

    Args:
        doing: What a page says while it waits.
        lane: Which workers do it: "train" for what takes minutes, "umap" for whatever imports UMAP.
        small_in_place: Whether a page computes it directly on a small graph, as suits one forward pass.
            The graph is that of the first run, spec, dataset or graph among the arguments.
    """
    return lambda function: Background(function, doing, lane, small_in_place)


class NotReady(Exception):
    """A page asked for an answer that a worker has yet to give. `call` is what it waits for."""

    def __init__(self, call: "Call[Any]") -> None:
        super().__init__(call.function.doing)
        self.call = call


@dataclass
class _Page:
    store: Store
    optional: list["Call[Any]"] = field(default_factory=list)


_page: ContextVar[_Page | None] = ContextVar("page", default=None)
_decorated: dict[str, "Background[..., Any]"] = {}


@contextmanager
def without_waiting(store: Store) -> Iterator[list["Call[Any]"]]:
    """Inside this block, calls behave as in a page, and are queued for the visitor of `store`.
    Yields the list to which `if_ready` adds each call that was not ready."""
    token = _page.set(page := _Page(store))
    try:
        yield page.optional
    finally:
        _page.reset(token)


class Background(Generic[P, T]):
    """A function that `@background` has marked."""

    def __init__(self, function: Callable[P, T], doing: str, lane: Lane, small_in_place: bool) -> None:
        self.compute, self.doing, self.lane, self.small_in_place = function, doing, lane, small_in_place
        update_wrapper(self, function)
        _decorated[packing.name_of(function)] = self

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        if self.small_in_place and workers.can_do(self.lane) and _is_small([*args, *kwargs.values()]):
            return self.compute(*args, **kwargs)
        call = self.call(*args, **kwargs)
        if (page := _page.get()) is None:
            call.finish()
        elif not call.is_done():
            is_new = not page.store.status(call).busy
            call.submit(page.store, first=True)
            if is_new and self.small_in_place:
                page.store.queue.wait([call.id], seconds=GRACE_SECONDS)
            if not call.is_done():
                raise NotReady(call)
        return call.answer()

    def if_ready(self, *args: P.args, **kwargs: P.kwargs) -> T | None:
        """For what a page can do without: the answer if there is one, else None, and it is queued. The page
        is drawn again when it is ready. Outside a page, this is an ordinary call."""
        page = _page.get()
        if page is None or (self.small_in_place and _is_small([*args, *kwargs.values()])):
            return self(*args, **kwargs)
        if (call := self.call(*args, **kwargs)).is_done():
            return call.answer()
        call.submit(page.store)
        page.optional.append(call)
        return None

    def call(self, *args: P.args, **kwargs: P.kwargs) -> "Call[T]":
        """Describes a call without making it, so that it can be queued or looked up."""
        bound = inspect.signature(self.compute).bind(*args, **kwargs)
        bound.apply_defaults()
        return Call(self, dict(bound.arguments))


class Call(Generic[T]):
    """A background function and its arguments. `id` is its job's id, and `path` holds its answer."""

    def __init__(self, function: Background[..., T], arguments: dict[str, Any]) -> None:
        self.function, self._arguments = function, arguments
        self._arrays: files.Arrays = {}
        self._payload = {
            "function": packing.name_of(function.compute),
            "arguments": packing.pack(arguments, self._arrays),
            "code": code_version(),
        }
        self.id = files.digest(self._payload, *self._arrays.values())
        self.path = files.answers_folder(_graph_name(list(arguments.values()))) / f"{self.id}.npz"

    def is_done(self) -> bool:
        """Whether its answer is there. A damaged one is not, so it is computed again."""
        with suppress(DamagedFileError):
            return self.path.exists() and bool(_read(self.path))
        return False

    def answer(self) -> T:
        """Once it is done: returns what the function returned, or raises the InputError that it raised."""
        arrays = _read(self.path)
        outcome = files.array_to_json(arrays["outcome"])
        if "refusal" in outcome:
            raise InputError(outcome["refusal"])
        return packing.unpack(outcome["answer"], arrays)

    def submit(self, store: Store, first: bool = False) -> None:
        """Queues it for the visitor of `store`; with `first`, before their other jobs."""
        inputs = self.path.with_suffix(".in.npz")
        if self._arrays and not inputs.exists():
            files.write_arrays(inputs, self._arrays, durable=False)
        payload = self._payload | {"arrays": self.path.parent.name if self._arrays else None}
        function = self.function
        store.queue.submit(store.visitor, self.id, function.lane, "function", payload, function.doing, -first)

    def finish(self) -> None:
        """Returns when it is done: by this process if it may, else by a worker. Never call this in a page."""
        while not self.is_done():
            if workers.can_do(self.function.lane):
                _keep(self.function, self._arguments, self.path)
                return
            self.submit(store := Store(workers.VISITOR))
            workers.ensure(self.function.lane)
            store.queue.wait([self.id], seconds=1)
            if (status := store.status(self)).failed:
                store.queue.leave(store.visitor, self.id)
                raise LabError(status.error)


def do(job: Job) -> None:
    """Does the call that a job of the queue describes. Only a decorated function can be named there."""
    name, folder = job.payload["function"], job.payload["arrays"]
    if job.payload["code"] != code_version():
        raise LabError("Another version of SLGAT Lab asked for this. Start the app again.")
    packing.import_module_of(name)
    if name not in _decorated:
        raise LabError(f"{name} is not a background function.")
    arrays = files.read_arrays(files.answers_folder(folder) / f"{job.id}.in.npz") if folder else {}
    arguments = packing.unpack(job.payload["arguments"], arrays)
    path = files.answers_folder(_graph_name(list(arguments.values()))) / f"{job.id}.npz"
    _keep(_decorated[name], arguments, path)


@cache
def code_version() -> str:
    """A hash of this package's source. It is part of a call's id, so no answer outlives its code."""
    sources = sorted(Path(files.__file__).parent.rglob("*.py"))
    return files.digest([source.read_text(encoding="utf-8") for source in sources])


def _keep(function: Background[..., Any], arguments: dict[str, Any], path: Path) -> None:
    arrays: files.Arrays = {}
    try:
        outcome = {"answer": packing.pack(function.compute(**arguments), arrays)}
    except InputError as error:  # not a failure: trying again would not help
        outcome = {"refusal": str(error)}
    files.write_arrays(path, arrays | {"outcome": files.json_to_array(outcome)}, durable=False)


@cached
def _read(path: Path) -> files.Arrays:
    arrays = files.read_arrays(path)
    with suppress(OSError):
        os.utime(path)  # so that trimming the cache spares what is in use
    return arrays


def _subject(value: Any) -> Run | DataSpec | Graph | None:
    """The first run, spec or graph inside a value."""
    if isinstance(value, Run | DataSpec | Graph):
        return value
    if isinstance(value, Dataset):
        return value.graph
    if isinstance(value, list | tuple):
        return next((found for item in value if (found := _subject(item)) is not None), None)
    return _subject(list(vars(value).values())) if hasattr(value, "__dataclass_fields__") else None


def _graph_name(arguments: list[Any]) -> str:
    """Answers are filed under their graph, so that deleting it can delete them."""
    match _subject(arguments):
        case Run(spec=spec) | (DataSpec() as spec):
            return spec.graph
        case Graph() as graph:
            return catalogue.OWN + graph.fingerprint
    return "other"


def _is_small(arguments: list[Any]) -> bool:
    graph = _subject(arguments)
    if isinstance(graph, Run):
        graph = graph.dataset.graph
    elif isinstance(graph, DataSpec):
        graph = load_graph_of(DataSpec(**graph.model_dump(include=set(DataSpec.model_fields))))
    return graph is None or 2 * len(graph.edges) + graph.features.nnz < SMALL_GRAPH
