"""The MLP beside a run on one's own graph, which shows whether the edges helped. It never delays that run."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from slgat_core.data.dataset import is_large
from slgat_core.errors import LabError
from slgat_core.exports.summary import yardstick_spec
from slgat_core.jobs.execute import train_now
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.runs.workers import Workers, cores


def train_yardstick(store: Store, spec: RunSpec) -> None:
    """Trains the yardstick of `spec`, if it has one that `store` lacks. The run stands even if this fails."""
    if mlp := yardstick_spec(spec):
        with suppress(LabError):
            train_now(store, mlp)


@contextmanager
def yardstick_meanwhile(store: Store, spec: RunSpec) -> Iterator[None]:
    """During this block, a worker of low priority starts on the yardstick of `spec`, if that is slow."""
    mlp = yardstick_spec(spec)
    if mlp is None or cores() < 2 or not is_large(store.dataset(spec).graph):
        yield
        return
    with store.command() as mine, Workers([] if mine.submit(mlp).summary else ["train"], mine.queue.command):
        yield
