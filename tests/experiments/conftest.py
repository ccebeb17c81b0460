import pytest

from slgat_core.runs.perform import perform
from slgat_core.runs.store import Store


@pytest.fixture
def store(home):
    return Store()


@pytest.fixture
def train(store):
    """Trains specs in this process, as a worker would."""

    def train_specs(specs):
        runs = []
        for spec in specs:
            run, dataset = store.submit(spec, record=False, queue=False), store.dataset(spec)
            store.disk.keep_data(run, dataset)
            store.finish(run, perform(spec, dataset), recorded=False)
            runs.append(store.get(run.id))
        return runs

    return train_specs
