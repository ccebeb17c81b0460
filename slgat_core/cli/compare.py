"""slgat compare"""

from typing import Annotated

from typer import Option

from slgat_core.cli import batch, options, reading


def compare(
    graph: options.Graph,
    models: Annotated[
        str | None,
        Option(
            metavar="M,M,...",
            help="By default slgat,gcn,gat (on files also slgat-plus,mlp). Or slgat:tau=0.5, or FILE.py:Net.",
        ),
    ] = None,
    seeds: Annotated[
        int | None, Option(help="Seeds on each split; by default 10, or 1 on each published split.")
    ] = None,
    splits: Annotated[
        int | None,
        Option(help="Random splits, or published ones if the graph has several; by default its own."),
    ] = None,
    measure: Annotated[str, Option(help="Judge by accuracy, macro-f1, auc or recall:CLASS.")] = "accuracy",
    first_seed: batch.FirstSeed = 0,
    split: options.Split = None,
    labels_per_class: options.LabelsPerClass = None,
    validation_size: options.ValidationSize = None,
    attention: options.Attention = None,
    self_training: options.SelfTraining = None,
    noise_edges: options.NoiseEdges = None,
    sweep: Annotated[
        str | None,
        Option(
            metavar="SETTING",
            help="Vary tau, lam, lam-schedule, layers, labels-per-class, noise-edges, homophily or another.",
        ),
    ] = None,
    values: Annotated[str | None, Option(metavar="V,V,...", help="The values of the sweep.")] = None,
    ablation: Annotated[
        bool, Option("--ablation", help="SLGAT's kinds of attention × self-training off and on.")
    ] = False,
    soft_hard: Annotated[
        bool, Option("--soft-hard", help="SLGAT with soft and with one-hot labels.")
    ] = False,
    label: options.Label = None,
    roles: options.Roles = None,
    read: reading.Read = None,
    device: options.Device = None,
    more: options.More = None,
    workers: batch.Workers = None,
    scheduler: batch.Scheduler = None,
    no_train: batch.NoTrain = False,
    out: batch.Out = None,
    overwrite: batch.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Train models over the same splits and seeds, and say which differences are clear."""
    from slgat_core.api import own_code
    from slgat_core.api.experiments import Report, experiment_of
    from slgat_core.api.graphs import graph_name
    from slgat_core.experiments.design import Design
    from slgat_core.runs.store import Store

    settings = options.settings(
        more,
        split=split,
        labels_per_class=labels_per_class,
        validation_size=validation_size,
        attention=attention,
        self_training=self_training,
        noise_edges=noise_edges,
        device=device,
    )
    name = graph_name(graph, label, **reading.keywords(roles, read))
    design = Design.of(Store(), name, seeds, splits, first_seed, own_code.named(settings))
    experiment = experiment_of(
        design,
        batch.comma_separated(models),
        sweep,
        batch.comma_separated(values),
        ablation,
        soft_hard,
        measure,
    )
    if out:
        out.mkdir(parents=True, exist_ok=True)  # a bad folder should fail before the training
    report = Report(experiment, batch.results_of(experiment.arms, workers, scheduler, no_train))
    if json:
        options.print_json(report.summary())
    else:
        batch.print_tables(report.tables)
    if out:
        batch.write_tables(out, "compare", report.tables, report.results, overwrite)
    batch.exit_on_failures(report.results)
