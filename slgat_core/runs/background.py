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
NEEDED, WANTED = -2, -1  # ranks in the queue: what stops a page, then what it can do without
P = ParamSpec("P")
T = TypeVar("T")


def background(
    doing: str = "Running the model over the whole graph.",
    lane: Lane = "analysis",
    small_in_place: bool = False,
    passes: int = 1,
    runs_model: bool = False,
) -> Callable[[Callable[P, T]], "Background[P, T]"]:
    """Marks a module-level function as slow work.

    Its arguments must fix its answer, so pass a checkpoint, never "the best". Arguments and answers may hold
    whatever `packing.pack` takes, and callers must not change an answer.
    An InputError is kept as an answer, and raised for every caller.

    Args:
        doing: What a page says while it waits.
        lane: Which workers do it: "train" for what takes minutes, "umap" for whatever imports UMAP.
        small_in_place: Whether a page computes it directly on a small graph, as suits one forward pass.
            The graph is that of the first run, spec, dataset or graph among the arguments.
        passes: About how many forward passes it costs. A small graph must be that much smaller.
        runs_model: Whether it needs the user's code, if any, of its first argument, which is a run.
    """
    return lambda function: Background(function, doing, lane, small_in_place, passes, runs_model)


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

    def __init__(
        self,
        function: Callable[P, T],
        doing: str,
        lane: Lane,
        small_in_place: bool,
        passes: int,
        runs_model: bool,
    ) -> None:
        self.passes, self.runs_model = passes, runs_model
        self.compute, self.doing, self.lane, self.small_in_place = function, doing, lane, small_in_place
        update_wrapper(self, function)
        _decorated[packing.name_of(function)] = self

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        if (
            self.small_in_place
            and workers.can_do(self.lane)
            and _is_small([*args, *kwargs.values()], self.passes)
        ):
            return self.compute(*args, **kwargs)
        call = self.call(*args, **kwargs)
        if (page := _page.get()) is None:
            call.finish()
        elif not call.is_done():
            is_new = not page.store.status(call).busy
            call.submit(page.store, NEEDED)
            if is_new and self.small_in_place:
                page.store.queue.wait([call.id], seconds=GRACE_SECONDS)
            if not call.is_done():
                raise NotReady(call)
        return call.answer()

    def if_ready(self, *args: P.args, **kwargs: P.kwargs) -> T | None:
        """For what a page can do without: the answer if there is one, else None, and it is queued. The page
        is drawn again when it is ready. Outside a page, this is an ordinary call."""
        page = _page.get()
        if page is None or (self.small_in_place and _is_small([*args, *kwargs.values()], self.passes)):
            return self(*args, **kwargs)
        if (call := self.call(*args, **kwargs)).is_done():
            return call.answer()
        call.submit(page.store, WANTED)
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
        self.own_code: tuple[str, ...] = ()
        if function.runs_model:  # refused here, or a lack of code would be kept as the answer
            spec = next(iter(arguments.values())).spec
            spec.require_code()
            self.own_code = spec.own_code
        arrays: files.Arrays = {}
        known_by = packing.pack([self._known_by(value) for value in arguments.values()], arrays)
        self.id = files.digest(code_version(), packing.name_of(function.compute), known_by, *arrays.values())
        self.path = _answer_path(list(arguments.values()), self.id)

    def _known_by(self, value: Any) -> Any:
        if isinstance(value, Graph | Dataset):
            return value.fingerprint
        if isinstance(value, Run) and self.function.lane == "umap":
            return value.id  # a layout holds no words, so all who have named the run can share it
        return value

    def is_done(self) -> bool:
        """Whether its answer is there. A damaged one is not, so it is computed again."""
        with suppress(DamagedFileError):
            return self.path.exists() and bool(_read(self.path))
        return False

    def answer(self) -> T:
        """Once it is done: returns what the function returned, or raises the InputError that it raised."""
        outcome = _read(self.path)
        if "refusal" in outcome:
            raise InputError(outcome["refusal"])
        return outcome["answer"]

    def submit(self, store: Store, rank: int = 0) -> None:
        """Queues it for the visitor of `store`; among their jobs, the lowest `rank` goes first."""
        arrays: files.Arrays = {}
        arguments = packing.pack(self._arguments, arrays)
        if arrays and not (path := store.disk.arguments_path(self.id)).exists():
            files.write_arrays(path, arrays, durable=False)
        function = self.function
        payload = {
            "function": packing.name_of(function.compute),
            "arguments": arguments,
            "has arrays": bool(arrays),
            "code": code_version(),
            "own code": self.own_code,
        }
        store.queue.submit(store.visitor, self.id, function.lane, "function", payload, function.doing, rank)

    def finish(self) -> None:
        """Returns when it is done: by this process if it may, else by a worker. Never call this in a page."""
        if self.is_done():
            return
        if workers.can_do(self.function.lane):
            _compute_and_keep(self.function, self._arguments, self.path)
            return
        workers.ensure(self.function.lane)
        with Store(workers.VISITOR).command() as store:
            self.submit(store)
            store.queue.retry(self.id)
            store.queue.wait([self.id])
            if (status := store.status(self)).failed:
                raise LabError(status.error)


def do(store: Store, job: Job) -> None:
    """Does the call that a `job` in the queue of `store` describes. It can name only a decorated function."""
    name = job.payload["function"]
    if job.payload["code"] != code_version():
        raise LabError("Another version of SLGAT Lab asked for this. Start the app again.")
    packing.import_module_of(name)
    if name not in _decorated:
        raise LabError(f"{name} is not a background function.")
    arrays = files.read_arrays(store.disk.arguments_path(job.id)) if job.payload["has arrays"] else {}
    arguments = packing.unpack(job.payload["arguments"], arrays)
    _compute_and_keep(_decorated[name], arguments, path := _answer_path(list(arguments.values()), job.id))
    store.disk.arguments_path(job.id).unlink(missing_ok=True)
    if isinstance(run := _subject(list(arguments.values())), Run):
        store.disk.remove_if_unused(run.id)  # in case it was deleted meanwhile
    if not store.queue.succeed(job):  # it was cancelled, perhaps because its graph was deleted
        path.unlink(missing_ok=True)


@cache
def code_version() -> str:
    """A hash of this package's source. It is part of a call's id, so no answer outlives its code."""
    sources = sorted(Path(files.__file__).parent.rglob("*.py"))
    return files.digest([source.read_text(encoding="utf-8") for source in sources])


def _compute_and_keep(function: Background[..., Any], arguments: dict[str, Any], path: Path) -> None:
    arrays: files.Arrays = {}
    try:
        outcome = {"answer": packing.pack(function.compute(**arguments), arrays)}
    except InputError as error:  # not a failure: trying again would not help
        outcome = {"refusal": str(error)}
    files.write_arrays(path, arrays | {"outcome": files.json_to_array(outcome)}, durable=False)


@cached
def _read(path: Path) -> dict[str, Any]:
    arrays = files.read_arrays(path)
    with suppress(OSError):
        os.utime(path)  # so that trimming the cache spares what is in use
    outcome = files.array_to_json(arrays["outcome"])
    return {key: packing.unpack(value, arrays) for key, value in outcome.items()}


def _subject(value: Any) -> Run | DataSpec | Graph | None:
    """The first run, spec or graph inside a value."""
    if isinstance(value, Run | DataSpec | Graph):
        return value
    if isinstance(value, Dataset):
        return value.graph
    if isinstance(value, list | tuple):
        return next((found for item in value if (found := _subject(item)) is not None), None)
    return _subject(list(vars(value).values())) if hasattr(value, "__dataclass_fields__") else None


def _answer_path(arguments: list[Any], call_id: str) -> Path:
    """An answer is filed under its run and its graph, so that deleting either can delete it. A first
    argument that has an `answers_folder`, as an upload does, keeps the answers about it there."""
    if arguments and hasattr(arguments[0], "answers_folder"):
        return arguments[0].answers_folder / f"{call_id}.npz"
    match _subject(arguments):
        case Run() as run:
            return files.answers_folder(run.spec.graph) / f"{run.id}-{call_id}.npz"
        case DataSpec(graph=name):
            return files.answers_folder(name) / f"{call_id}.npz"
        case Graph() as graph:
            return files.answers_folder(catalogue.OWN + graph.fingerprint) / f"{call_id}.npz"
    return files.answers_folder("other") / f"{call_id}.npz"


def _is_small(arguments: list[Any], passes: int) -> bool:
    graph = _subject(arguments)
    if isinstance(graph, Run):
        graph = graph.dataset.graph
    elif isinstance(graph, DataSpec):
        graph = load_graph_of(DataSpec(**graph.model_dump(include=set(DataSpec.model_fields))))
    return graph is None or passes * (2 * len(graph.edges) + graph.features.nnz) < SMALL_GRAPH
