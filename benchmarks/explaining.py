"""Are explanations true, and quick? `python -m benchmarks.explaining [PART ...] [--my-store]`

    faithful   On Cora: do they add up, repeat and flip, and do the top neighbours matter most?
    lesson     On the label lesson: are an item's top neighbours the critics of its own field?
    book       In the political books: why is a liberal book among five liberal ones called conservative?
    speed      The time of one answer, on Cora and on coauthor_cs.

Every check is a forward pass over the whole graph. `--my-store` uses, and keeps, runs in your own store.
"""

import argparse
import os
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.report import own_graph, scratch_store, table
from slgat_core import memory
from slgat_core.analysis import what_if
from slgat_core.analysis.explaining.attention_check import agreement
from slgat_core.analysis.explaining.explanation import Explanation, explain, weight_shares
from slgat_core.analysis.explaining.neighbourhood import neighbourhood
from slgat_core.analysis.statistics import Repeat, estimate
from slgat_core.analysis.traces import forward
from slgat_core.api.graphs import graph_name
from slgat_core.data.graph import Graph
from slgat_core.jobs.execute import train_now
from slgat_core.models.base import Inputs
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.training.machine import one_thread
from slgat_core.views.explanation import as_dict
from slgat_core.views.explanation_findings import verdict

NODES, REMOVED = 50, 3
LESSON_SEEDS = range(3)


def trained(graph: str, model: str, **settings: Any) -> Run:
    return train_now(Store(), RunSpec.of(graph, model=model, **settings))


def anew(run: Run, node: int) -> Explanation:
    """An explanation that comes from no cache."""
    return explain.compute.__wrapped__(run, run.checkpoint_at(), node)  # type: ignore[attr-defined]


def with_interval(values: list[float]) -> str:
    found = estimate({Repeat(0, k): value for k, value in enumerate(values)})
    return "no weights" if found is None else f"{found.mean:+.2f} ± {found.margin or 0:.2f}"


def flips(run: Run, found: Explanation) -> bool:
    change = what_if.Change("cut", found.node, found.flip[0], found.flip[1:])
    return (
        what_if.apply(run, run.checkpoint_at(), change).after.predicted == found.flips_to != found.predicted
    )


def removed(graph: Graph, how: str, node: int, others: np.ndarray) -> Graph:
    """`graph` with the features of `others` blank, or with their edges to `node` cut."""
    if how == "cut":
        return what_if.edited(graph, what_if.Change("cut", node, others[0], tuple(others[1:])))
    kept = sparse.diags_array(~np.isin(np.arange(graph.node_count), others), dtype=np.float32)
    return replace(graph, features=sparse.csr_array(kept @ graph.features))


def margins_lost(run: Run, found: Explanation, rng: np.random.Generator) -> dict[tuple[str, str], float]:
    """By how three neighbours are removed, and by how they are picked: how far the margin falls."""
    graph, checkpoint, node = run.dataset.graph, run.checkpoint_at(), found.node
    neighbours = rng.permutation(graph.neighbours(node))  # so that equal weights pick at random
    scores = {
        "contribution": np.array([found.contribution(other) for other in neighbours]),
        "weight": weight_shares(run, checkpoint, neighbourhood(run, checkpoint, node), neighbours),
        "random": rng.random(len(neighbours)),
    }
    lost = {}
    for how in "blank", "cut":
        for by, score in scores.items():
            if score is not None:
                changed = removed(graph, how, node, neighbours[np.argsort(-score, kind="stable")[:REMOVED]])
                logits = forward(
                    run, checkpoint, inputs=Inputs.of(changed.adjacency, changed.features)
                ).logits
                lost[how, by] = found.margin - float(
                    logits[node, found.predicted] - logits[node, found.against]
                )
    return lost


def faithful() -> None:
    checks, falls = [], []
    for model, entry in NETWORKS.items():
        run, rng = trained("cora", model), np.random.default_rng(0)
        held_out, degrees = run.dataset.held_out, run.dataset.graph.degrees
        found = [anew(run, node) for node in rng.choice(held_out, NODES, replace=False).tolist()]
        missed = max(
            abs(parts.sum() / (one.margin - one.base) - 1)
            for one in found
            for parts in (one.by_node, one.by_feature)
        )
        first = [as_dict(run, one.node) for one in found]
        memory.forget_all()
        same = sum(answer == as_dict(run, one.node) for answer, one in zip(first, found, strict=True))
        flipped = [flips(run, one) for one in found if one.flip]
        attention = "no weights"
        if run.has_edge_weights():
            sample = agreement(run, run.checkpoint_at())
            attention = f"{with_interval(sample.correlations.tolist())}, {verdict(sample)}"
        checks.append(
            [entry.title, f"{missed:.2%}", f"{same}", f"{sum(flipped)} of {len(flipped)}", attention]
        )

        with_choice = rng.choice(held_out[degrees[held_out] >= 2 * REMOVED], NODES, replace=False)
        lost = [margins_lost(run, anew(run, node), rng) for node in with_choice.tolist()]
        for how in "blank", "cut":
            ours = [one[how, "contribution"] for one in lost]
            leads = [
                with_interval([one[how, "contribution"] - one[how, by] for one in lost if (how, by) in one])
                for by in ("weight", "random")
            ]
            falls.append([entry.title, how, with_interval(ours), *leads])
    table(
        ["Cora", "worst miss", f"same twice, of {NODES}", "flips that flip", "weight against effect"], checks
    )
    table(
        ["Cora", "removed by", "margin lost, top three", "more than by weight", "more than at random"], falls
    )


def lesson() -> None:
    rows, fields = [], {"film": "film critic", "restaurant": "food critic"}
    for seed in LESSON_SEEDS:
        run = trained("label-lesson", "slgat", seed=seed, split_seed=seed, graph_seed=seed)
        graph, test = run.dataset.graph, run.dataset.split.test
        right = test[run.predictions().classes[test] == graph.labels[test]]
        own: dict[str, list[bool]] = {item: [] for item in fields}
        flipped = []
        for found in (anew(run, node) for node in right.tolist()):
            top = max(graph.neighbours(found.node).tolist(), key=found.contribution)
            own[graph.names[found.node]].append(graph.names[top] == fields[graph.names[found.node]])
            flipped += [flips(run, found)] if found.flip else []
        counts = [f"{sum(hits)} of {len(hits)}" for hits in (*own.values(), flipped)]
        rows.append([f"{seed}", f"{len(right) / len(test):.0%}", *counts])
    header = ["films: top is a film critic", "restaurants: a food critic", "flips that flip"]
    table(["SLGAT, seed", "accuracy", *header], rows)


def book() -> None:
    """With the usual split no such book is wrong, so this looks through splits of two labels a class."""
    name = graph_name(sorted(Path(os.environ["SLGAT_TEST_DATA"], "user-files/political-books").glob("*.csv")))
    for split_seed in range(20):
        quick = {"epochs": 40, "iterations": 1, "self_training": False, "search": False}
        run = trained(name, "slgat", split_seed=split_seed, labels_per_class=2, **quick)
        graph = run.dataset.graph
        is_liberal = graph.labels == graph.class_names.index("liberal")
        is_called = run.predictions().classes == graph.class_names.index("conservative")
        is_among_five = (graph.degrees == 5) & (graph.adjacency @ is_liberal == 5)
        for node in np.flatnonzero(is_liberal & is_called & is_among_five).tolist():
            answer = as_dict(run, node)
            print(f"Split {split_seed}, {graph.node_title(node)}:")
            print(*(answer[key] for key in ("sentence", "why_wrong", "attention")), sep="\n", end="\n\n")


def speed() -> None:
    for title, graph in ("Cora", "cora"), ("coauthor_cs", own_graph("coauthor_cs")):
        rows = []
        for model, entry in NETWORKS.items() if graph else ():
            # A stock layer trains on dense features, which on the large graph takes seconds an epoch.
            quick = {} if graph == "cora" else {"search": False, **({"epochs": 2} if entry.is_stock else {})}
            run = trained(str(graph), model, **quick)
            degrees = run.dataset.graph.degrees
            nodes = [
                *np.random.default_rng(0).choice(len(degrees), 20, replace=False).tolist(),
                int(degrees.argmax()),
            ]
            clocks = []
            for node in nodes:
                wall, cpu = time.perf_counter(), time.process_time()
                anew(run, node)
                clocks.append([time.perf_counter() - wall, time.process_time() - cpu])
            read = np.median(
                [len(neighbourhood(run, run.checkpoint_at(), node).nodes) for node in nodes[:-1]]
            )
            parts = np.median(clocks[:-1], axis=0), np.max(clocks[:-1], axis=0), clocks[-1]
            rows.append([entry.title, f"{read:,.0f}", *(f"{wall:.2f} ({cpu:.2f})" for wall, cpu in parts)])
            memory.forget_all()
        table([title, "nodes read", "median of 20, s (CPU)", "slowest of 20", "the largest hub"], rows)


def main() -> None:
    parts = {"faithful": faithful, "lesson": lesson, "book": book, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], metavar="PART")
    parser.add_argument("--my-store", action="store_true")
    given = parser.parse_args()
    with nullcontext() if given.my_store else scratch_store(), one_thread():
        for name in given.parts or parts:
            parts[name]()


if __name__ == "__main__":
    main()
