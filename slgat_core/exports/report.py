"""A run's report: one HTML file that holds its own script and data, and asks the network for nothing."""

from markupsafe import Markup
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from slgat_core.data.catalogue import GRAPHS
from slgat_core.exports import repeat
from slgat_core.exports.summary import finished_beside
from slgat_core.exports.templating import TEMPLATES
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.record import Run
from slgat_core.views import data, mistakes, registry
from slgat_core.views.view import View

SECTIONS = {  # the views in a report, by their names in the registry
    "scores": "Accuracy",
    "classes": "The classes",
    "curves": "Training",
    "film": "Predictions through training",
    "pseudo-labels": "Pseudo-labels",
    "mistakes": "Mistakes",
    "confidence": "Confidence",
    "explanation": "Why one prediction was made",
    "ladder": "Two nodes with the same neighbours",
    "attention": "Attention at one node",
    "attention-history": "Attention through training",
    "class-matrix": "Which classes listen to which",
    "embeddings": "Embeddings",
}
MOST_PANELS = 4


def runs_beside(run: Run) -> list[Run]:
    """The other models that have been trained on the data and seed of `run`, with their usual settings."""
    models = [model for model in (*NETWORKS, "mlp") if model != run.spec.model]
    return [other for model in models if (other := finished_beside(run, model))]


def report(run: Run) -> str:
    """The report of a finished `run`, with the `runs_beside` it."""
    beside = runs_beside(run)
    views = {kind: _view(kind, run, beside) for kind in SECTIONS}
    return TEMPLATES.get_template("report.html").render(
        run=run,
        graph=run.dataset.graph,
        about=data.describe(run.dataset),
        sections=[(SECTIONS[kind], _figure(kind, view), view) for kind, view in views.items() if view],
        settings={"seed": run.spec.seed, **run.trained_spec.model_settings},
        command=repeat.command(run.trained_spec),
        python=repeat.python(run.trained_spec),
        own_graph="" if run.spec.graph in GRAPHS else repeat.OWN_GRAPH,
        plotly=Markup(get_plotlyjs()),
    )


def _view(kind: str, run: Run, beside: list[Run]) -> View | None:
    """None if the view cannot show this run."""
    entry = registry.entries()[kind]
    if entry.why_not(run) or (kind == "explanation" and not run.spec.has_code):
        return None
    if kind == "ladder" and not run.has_edge_weights():
        return None
    shown = [other for other in beside if entry.shows_several and not entry.why_not(other)]
    options = {}
    if kind == "explanation" and len(wrong := mistakes.wrong_nodes(run)):  # the surest mistake
        options["node"] = run.dataset.graph.node_id(wrong[0])
    return registry.view(kind, run, shown if kind == "scores" else shown[: MOST_PANELS - 1], **options)


def _figure(kind: str, view: View) -> Markup:
    """Plotly escapes its JSON for a script element, and a drawing has escaped its own text."""
    if not isinstance(view.figure, Figure):
        return Markup(view.figure.to_html() if view.figure else "")
    config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg", "filename": kind}}
    return Markup(
        view.figure.to_html(config, include_plotlyjs=False, full_html=False, validate=False, div_id=kind)
    )
