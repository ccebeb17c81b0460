"""slgat inspect"""

from slgat_core.cli import options, reading


def inspect(
    graph: options.Graph,
    label: options.Label = None,
    roles: options.Roles = None,
    read: reading.Read = None,
    json: options.Json = False,
) -> None:
    """Say what is in a graph, and what was changed in reading it."""
    from slgat_core.analysis.overview import overview
    from slgat_core.api.graphs import load

    loaded = load(graph, label, **reading.keywords(roles, read))
    facts = overview(loaded)
    if json:
        options.print_json(facts)
        return
    print(
        f"{loaded.title}: {facts['nodes']:,} nodes, {facts['edges']:,} edges, {facts['features']:,} features"
    )
    for name, count in [*facts["classes"].items(), ("(no class)", facts["unlabelled"])]:
        print(f"{count:>9,}  {name}")
    if facts["homophily"] is not None:
        print(f"Of the edges between nodes of known class, {facts['homophily']:.0%} join the same class.")
    for note in facts["notes"]:
        print(f"- {note}")
