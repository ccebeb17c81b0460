"""slgat reproduce"""

from typing import Annotated

from typer import Argument, Option

from slgat_core.cli import batch, options
from slgat_core.errors import InputError


def reproduce(
    experiment: Annotated[
        str | None,
        Argument(help="standard, random-splits, ablation or soft-hard; by default all four."),
    ] = None,
    seeds: Annotated[int | None, Option(help="By default 100, 10, 20 and 20, in that order.")] = None,
    baseline_seeds: Annotated[
        int | None, Option(help="Seeds of the baselines on the standard split; by default as --seeds.")
    ] = None,
    splits: Annotated[int, Option(help="The number of random splits.")] = 10,
    first_seed: batch.FirstSeed = 0,
    graphs: Annotated[str, Option(metavar="G,G,...", help="Graphs, by name.")] = "cora,citeseer,pubmed",
    models: Annotated[
        str | None,
        Option(metavar="M,M,...", help="For the standard and random splits; by default the paper's."),
    ] = None,
    device: options.Device = None,
    more: options.More = None,
    workers: batch.Workers = None,
    scheduler: batch.Scheduler = None,
    no_train: batch.NoTrain = False,
    out: batch.Out = None,
    overwrite: batch.Overwrite = False,
) -> None:
    """Run the paper's experiments, and show the results beside the published ones. It can be resumed."""
    from slgat_core import files
    from slgat_core.experiments.claims import claims_table
    from slgat_core.experiments.paper import SEEDS, Protocol

    settings = options.settings(more, device=device)
    protocol = Protocol(seeds, splits, first_seed, baseline_seeds, batch.comma_separated(models), settings)
    if models is not None and experiment in ("ablation", "soft-hard"):
        raise InputError(f"--models does not apply to {experiment}, which varies SLGAT alone.")
    wanted = dict.fromkeys(batch.comma_separated(graphs.lower()) or [])
    names = list(SEEDS) if experiment is None else [experiment]
    experiments = [protocol.experiment(name, graph) for name in names for graph in wanted]
    absent = _absent(list(wanted))
    experiments = [each for each in experiments if each.design.graph not in absent]
    folder = out or files.home() / "results"
    folder.mkdir(parents=True, exist_ok=True)

    arms = [arm for each in experiments for arm in each.arms]
    results = batch.results_of(arms, workers, scheduler, no_train)
    tables = [table for each in experiments for table in each.tables(results)]
    by_graph = ([each for each in experiments if each.design.graph == graph] for graph in wanted)
    claims = [claims_table(on_one, results) for on_one in by_graph if on_one]
    tables += [table for table in claims if table.rows]
    batch.print_tables(tables)
    if absent:
        print(f"\nLeft out, because the data could not be had: {', '.join(absent)}.")
    # The default folder is the store's own, and a resumed command brings its tables up to date.
    batch.write_tables(folder, experiment or "paper", tables, results, overwrite or out is None)
    batch.exit_on_failures(results)


def _absent(graphs: list[str]) -> list[str]:
    """Those that cannot be had. It is an error only if none can."""
    from slgat_core.data import catalogue

    causes = {}
    for graph in graphs:
        try:
            catalogue.load_graph(graph)
        except InputError as error:
            causes[graph] = str(error)
    if len(causes) == len(graphs):
        raise InputError(next(iter(causes.values()), "Name at least one graph."))
    for graph, cause in causes.items():
        batch.say(f"Going on without {graph}. {cause}")
    return list(causes)
