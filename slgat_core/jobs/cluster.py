"""Runs on a Dask cluster. The data goes out and the results come back through the scheduler, so workers
need this package and nothing else: no store, no data sets, no shared disk."""

import pickle
import threading
import warnings
from collections.abc import Generator, Mapping
from dataclasses import replace
from typing import Any

from slgat_core.data.dataset import Dataset
from slgat_core.data.graph import Graph
from slgat_core.errors import InputError, LabError
from slgat_core.jobs.execute import explain
from slgat_core.models import plugins
from slgat_core.runs.record import Result
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

CONNECT_SECONDS = 10
_one_at_a_time = threading.Lock()  # torch's thread count belongs to the whole process


def train_on_cluster(
    store: Store, specs: Mapping[str, RunSpec], address: str
) -> Generator[tuple[str, str | None], None, None]:
    """Trains `specs`, given by run id, on the Dask scheduler at `address`, and keeps them in `store`.

    Yields each id as its run ends, with the cause if it failed.
    """
    with _connect(address) as client:
        from distributed import KilledWorker, as_completed

        run_ids = _submit(client, store, specs)
        for future in as_completed(run_ids, loop=client.loop):
            run_id = run_ids.pop(future)
            if future.cancelled():
                raise LabError(
                    f"The scheduler at {address} was lost. Finished runs are kept: run this again."
                )
            try:
                result = future.result()
            except KilledWorker:
                result = "Each worker that tried it stopped, perhaps for lack of memory."
            except ImportError as error:
                raise LabError(f"The cluster's workers need SLGAT Lab installed: {error}.") from error
            future.release()
            if isinstance(result, Result):
                _keep(store, specs[run_id], result)
            yield run_id, None if isinstance(result, Result) else result


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install distributed.") from error
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("The scheduler's address is empty.")
    try:
        resolve_address(address)  # a client that is given a malformed one takes long to give up
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


def _submit(client: Any, store: Store, specs: Mapping[str, RunSpec]) -> dict[Any, str]:
    """Data is sent as tasks, not scattered: the scheduler can then replace what a dead worker held."""
    graphs, datasets, codes, run_ids = {}, {}, {}, {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # each is sent once, on purpose
        for place, (run_id, spec) in enumerate(specs.items()):
            if spec.data not in datasets:
                dataset = store.dataset(spec)
                graph = dataset.graph
                if graph.fingerprint not in graphs:
                    bare = pickle.dumps(replace(graph))  # without its cached properties
                    graphs[graph.fingerprint] = client.submit(pickle.loads, bare)
                split = pickle.dumps((dataset.split, dataset.train_labels))
                datasets[spec.data] = client.submit(_dataset, graphs[graph.fingerprint], split)
            if spec.own_code not in codes:
                spec.require_code()
                codes[spec.own_code] = client.submit(bytes, plugins.pack(spec.own_code))
            future = client.submit(
                _train, spec, datasets[spec.data], run_id, codes[spec.own_code], pure=False, priority=-place
            )
            run_ids[future] = run_id
    return run_ids


def _keep(store: Store, spec: RunSpec, result: Result) -> None:
    with store.db.transaction():
        run = store.submit(spec, record=False, queue=False)
        store.disk.keep_data(run, store.dataset(spec))
        store.finish(run, result, recorded=False)


# These two run on the workers.


def _dataset(graph: Graph, split: bytes) -> Dataset:
    return Dataset(graph, *pickle.loads(split))


def _train(spec: RunSpec, dataset: Dataset, run_id: str, code: bytes = b"") -> Result | str:
    """The result, or the cause of failure. `code` is the user's model or score, from `plugins.pack`."""
    from slgat_core.runs.perform import perform  # brings in torch

    if spec.run_id(dataset) != run_id:
        return "The worker has another version of SLGAT Lab, which would give other numbers."
    try:
        with _one_at_a_time:
            plugins.receive(code)
            return perform(spec, dataset)
    except Exception as error:
        return explain(error)
