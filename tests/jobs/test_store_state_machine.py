"""Two visitors and two commands do anything in any order. Nobody's run is lost, and none returns."""

import tempfile
from contextlib import ExitStack
from functools import cache
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from slgat_core.data.dataset import load_dataset
from slgat_core.jobs.execute import execute
from slgat_core.runs import queue
from slgat_core.runs import store as store_module
from slgat_core.runs.perform import perform
from slgat_core.runs.store import LOCAL, Store
from tests.jobs.helpers import quick

SPECS = [quick(seed, graph="pencil") for seed in range(2)]
visitors, commands = st.sampled_from([LOCAL, "ben"]), st.sampled_from(["first", "second"])
seeds = st.sampled_from(range(len(SPECS)))


@cache
def result():
    return perform(SPECS[0], load_dataset(SPECS[0].data))


class SharedStore(RuleBasedStateMachine):
    """The commands are the local visitor's. Beside the store stands what each person expects of it."""

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        home = self.stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        self.stack.enter_context(patch.dict("os.environ", SLGAT_HOME=home))
        self.stack.enter_context(patch("slgat_core.runs.perform.perform", lambda *_: result()))
        self.stack.enter_context(patch("os.fsync"))
        self.ids = [spec.run_id(load_dataset(spec.data)) for spec in SPECS]
        self.commands, self.in_hand = {}, None
        self.names = {LOCAL: {}, "ben": {}}  # by seed: the runs in each list
        self.removed = set()  # visitor and seed
        self.waits = {}  # (visitor, command or None, seed): whether checkpoints are wanted
        self.finished = {}  # seed: whether it has checkpoints

    def teardown(self):
        for _, block in self.commands.values():
            block.close()
        self.stack.close()
        store_module._database.cache_clear()  # or each example would keep its files open

    def asked(self, visitor, command, seed, record):
        self.names[visitor].setdefault(seed, "")
        self.removed.discard((visitor, seed))
        if seed not in self.finished or (record and not self.finished[seed]):
            self.waits[visitor, command, seed] = record or self.waits.get((visitor, command, seed), False)

    def stopped_waiting(self, matches):
        self.waits = {wait: record for wait, record in self.waits.items() if not matches(*wait)}

    def dropped(self, visitor, seed):
        self.names[visitor].pop(seed, None)
        if not any(seed in names for names in self.names.values()):
            self.finished.pop(seed, None)

    @rule(visitor=visitors, seed=seeds, record=st.booleans())
    def submit(self, visitor, seed, record):
        Store(visitor).submit(SPECS[seed], record)
        self.asked(visitor, None, seed, record)

    @rule(command=commands, seed=seeds, record=st.booleans())
    def submit_in_a_command(self, command, seed, record):
        if command not in self.commands:
            self.commands[command] = (block := ExitStack()).enter_context(Store().command()), block
        self.commands[command][0].submit(SPECS[seed], record)
        self.asked(LOCAL, command, seed, record)

    @rule(command=commands, killed=st.booleans())
    def end_a_command(self, command, killed):
        if command not in self.commands:
            return
        store, block = self.commands.pop(command)
        if killed:
            with patch.object(queue, "is_alive", lambda name: name != store.queue.command):
                Store().recover()
            self.stack.push(block)  # it never reaches the end of its block
        else:
            block.close()
        its_seeds = {seed for _, whose, seed in self.waits if whose == command}
        self.stopped_waiting(lambda _, whose, __: whose == command)
        for seed in its_seeds - self.finished.keys():
            if not any((visitor, wanted) == (LOCAL, seed) for visitor, _, wanted in self.waits):
                self.dropped(LOCAL, seed)

    @rule(visitor=visitors, seed=seeds, deletes=st.booleans())
    def cancel_or_delete(self, visitor, seed, deletes):
        (Store(visitor).delete if deletes else Store(visitor).cancel)(self.ids[seed])
        self.stopped_waiting(lambda who, _, wanted: (who, wanted) == (visitor, seed))
        if seed in self.names[visitor] and (deletes or seed not in self.finished):
            self.removed.add((visitor, seed))
            self.dropped(visitor, seed)

    @rule(visitor=visitors, seed=seeds, name=st.sampled_from(["", "mine", "best"]))
    def rename(self, visitor, seed, name):
        Store(visitor).rename(self.ids[seed], name)
        if seed in self.names[visitor]:
            self.names[visitor][seed] = name

    @rule(visitor=visitors, seed=seeds, in_a_comparison=st.booleans())
    def look(self, visitor, seed, in_a_comparison):
        if in_a_comparison:
            Store(visitor).keep_for_comparison([self.ids[seed]])
        else:
            Store(visitor).adopt(self.ids[seed])
            Store(visitor).beside(SPECS[seed])
        exists = any(seed in names for names in self.names.values())
        if exists and seed not in self.names[visitor] and (visitor, seed) not in self.removed:
            self.names[visitor][seed] = ""
            is_queued = any(wanted == seed for _, _, wanted in self.waits)
            if is_queued and not (in_a_comparison and seed in self.finished):
                self.waits[visitor, None, seed] = False

    @rule()
    def a_worker_takes_or_finishes_a_job(self):
        store = Store()
        if (job := self.in_hand) is None:
            self.in_hand = store.queue.take_next("train")
            return
        self.in_hand, is_held = None, store.queue.get(job.id) == job
        execute(store, job)
        if is_held:
            seed, record = self.ids.index(job.id), job.payload["record"]
            assert record or not any(wants for wait, wants in self.waits.items() if wait[2] == seed)
            self.finished[seed] = record or self.finished.get(seed, False)
            self.stopped_waiting(lambda _, __, wanted: wanted == seed)

    @invariant()
    def check(self):
        for visitor, names in self.names.items():
            store = Store(visitor)
            runs = {self.ids.index(run.id): run for run in store.runs()}
            assert {seed: run.name for seed, run in runs.items()} == names
            for seed, run in runs.items():
                assert (run.recorded if run.summary else None) == self.finished.get(seed)
                assert (run.folder.path / "result.npz").exists() if run.summary else store.status(run).busy
            waited_for = {self.ids[seed] for who, _, seed in self.waits if who == visitor}
            assert {job.id for job in store.queue.of(visitor)} == waited_for
        kept = {self.ids[seed] for names in self.names.values() for seed in names}
        assert {folder.name for folder in store.home.glob("runs/*")} <= kept


@pytest.mark.parametrize("examples", [40, pytest.param(500, marks=pytest.mark.soak)])
def test_nobodys_run_is_lost_or_returns(examples):
    run_state_machine_as_test(SharedStore, settings=settings(max_examples=examples, stateful_step_count=40))
