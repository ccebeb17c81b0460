"""slgat train"""

import sys
from dataclasses import asdict
from typing import Annotated

from typer import Option

from slgat_core.cli import options, reading


def train(
    graph: options.Graph,
    model: Annotated[
        str | None,
        Option(
            help="slgat (the default), gcn, gat, gatv2, sage, appnp, slgat-plus, a baseline, or FILE.py:Net."
        ),
    ] = None,
    split: options.Split = None,
    split_seed: Annotated[int | None, Option(help="Seed of a random split, or which published one.")] = None,
    seed: Annotated[int | None, Option(help="Seed of the weights and of dropout.")] = None,
    labels_per_class: options.LabelsPerClass = None,
    validation_size: options.ValidationSize = None,
    attention: options.Attention = None,
    self_training: options.SelfTraining = None,
    noise_edges: options.NoiseEdges = None,
    label: options.Label = None,
    roles: options.Roles = None,
    read: reading.Read = None,
    device: options.Device = None,
    more: options.More = None,
    json: options.Json = False,
) -> None:
    """Train one model. The run appears in the app."""
    from slgat_core.api import own_code
    from slgat_core.api.graphs import graph_name
    from slgat_core.api.runs import Trained
    from slgat_core.data.catalogue import GRAPHS
    from slgat_core.jobs.execute import train_now
    from slgat_core.jobs.yardstick import train_yardstick, yardstick_meanwhile
    from slgat_core.runs.spec import RunSpec
    from slgat_core.runs.store import Store

    fields = options.settings(
        more,
        model=model,
        split=split,
        split_seed=split_seed,
        seed=seed,
        labels_per_class=labels_per_class,
        validation_size=validation_size,
        attention=attention,
        self_training=self_training,
        noise_edges=noise_edges,
        device=device,
    )
    spec = RunSpec.of(graph_name(graph, label, **reading.keywords(roles, read)), **own_code.named(fields))
    loaded = Store().dataset(spec).graph
    if spec.graph not in GRAPHS:
        for note in loaded.notes:
            print(f"- {note}", file=sys.stderr)
    with yardstick_meanwhile(Store(), spec):
        with options.progress_bar(f"{spec.title} on {loaded.title}") as progress:
            run = Trained(train_now(Store(), spec, progress))
        if json:
            yardsticks = {f"{name}_test_accuracy": score for name, score in run.yardsticks.items()}
            measures = {f"test_{name}": getattr(run.measures, name) for name in ("macro_f1", "auc", "recall")}
            options.print_json({"run_id": run.id, **asdict(run.summary), **measures, **yardsticks})
        else:
            print(shown := repr(run), flush=True)
            train_yardstick(Store(), spec)
            for line in repr(run).splitlines()[len(shown.splitlines()) :]:  # the MLP's comes last
                print(line)
