"""Each page's tabs: the runs that they need, and their views and question. Compare's are in comparison.py."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from slgat_core.errors import InputError
from slgat_core.experiments import lessons
from slgat_core.links import controls
from slgat_core.links.scene import Scene, Tab
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_core.views import (
    attention,
    break_it,
    class_matrix,
    data,
    embeddings,
    explanation,
    focus,
    label_effect,
    ladder,
    mistakes,
    pseudo_labels,
    scores,
    step_through,
    training,
    what_if,
)
from slgat_core.views.label_film import label_film
from slgat_core.views.three_labels import three_labels
from slgat_core.views.view import Question, View

MOST_PANELS = 4
MOST_CHECKED = 5  # models, for whether attention was the reason
UMAP: embeddings.Method = "umap-when-ready"


def tab_named(page: str, view: str | None) -> Tab:
    """The tab of `page` that a link's `view` opens; by default the first."""
    return PAGES[page].get(view or "") or next(iter(PAGES[page].values()))


def titles(page: str) -> dict[str, str]:
    """The title of each tab of `page`, by its name in a link."""
    return {name: tab.title for name, tab in PAGES[page].items()}


# Which runs stand side by side.


def _panels(s: Scene) -> list[Run]:
    return focus.panels(s.run, s.beside(), s.panels, MOST_PANELS)


def offered_rungs(s: Scene) -> dict[str, Run]:
    """The runs that can be columns of the ladder, by their names in a link."""
    return {focus.panel_name(run): run for run in sorted(s.beside(), key=attention.order_of)}


def _rungs(s: Scene) -> list[Run]:
    offered, usual = offered_rungs(s), lessons.rungs(s.run.spec)
    default = [name for name, run in offered.items() if run.spec in usual or run == s.run]
    names = controls.several(s.asked.get("rungs"), offered, default)
    return [offered[name] for name in names[: ladder.MOST_RUNGS]]


def _label_readers(s: Scene) -> list[Run]:
    readers = what_if.label_readers(s.run.spec) if controls.change(s).value == "label" else []
    return [*(run for run in s.beside() if run.spec in readers), s.run]


def _checked(s: Scene) -> list[Run]:
    others = [run for run in focus.panels(s.run, s.beside(), None, MOST_CHECKED) if run != s.run]
    return [*(run for run in others if run.spec.has_code and run.recorded), s.run]


def _rungs_over_seeds(spec: RunSpec) -> list[RunSpec]:
    return [other for rung in [spec, *lessons.rungs(spec)] for other in lessons.over_seeds(rung)]


def _with_yardstick(spec: RunSpec) -> list[RunSpec]:
    tested = break_it.experiment(spec)
    return [*lessons.usual_models(spec), *[tested.yardstick] * break_it.needs_yardstick(tested)]


# Views and questions that take more than a line.


def _scores(s: Scene) -> View:
    baselines = [s.store.find(spec) for spec in lessons.usual_models(s.run.spec) if not spec.entry.is_network]
    others = [run for run in (*s.beside(), *baselines) if run and run.summary and run != s.run]
    return scores.scores([*others, s.run])


def _broken(s: Scene) -> View:
    tested = break_it.experiment(s.run.spec, s.asked.get("preset", ""))
    result = break_it.result(tested, s.run, s.store.find(tested.yardstick))
    curves = training.curves([*s.beside(), s.run], s.narrow)
    return replace(curves, finding=result, notes=[data.describe(s.run.dataset), *curves.notes])


def _layout(s: Scene) -> data.Layout:
    return controls.layout(s.run.dataset, s.asked).value


def _label_is_on(s: Scene) -> bool:
    return controls.label(s).value == "on"


def _layer(s: Scene) -> int:
    return int(controls.layer(s).value)


def _head(s: Scene) -> int | None:
    return None if (chosen := controls.head(s).value) == "mean" else int(chosen)


def _ego(s: Scene) -> View:
    one_hop = controls.hops(s).value == "1"
    return attention.neighbourhood(s.runs, s.node, _layer(s), 1 if one_hop else 2, _head(s), s.at, s.narrow)


def _labels_of_node(s: Scene) -> View:
    tau = float(controls.tau(s).value)
    return three_labels(s.run, s.node, s.at, None if tau == s.run.spec.tau else tau)


def step_arguments(s: Scene) -> tuple[Run, int, str, int, str | None, dict[str, int]]:
    """What `step_through.step` and `step_through.tables` take."""
    layer = int(controls.stage_layer(s).value)
    return s.run, s.node, controls.stage(s).value, layer, s.at, controls.followed(s)


def _what_if(s: Scene) -> View:
    kind, to = controls.change(s).value, controls.target(s).value
    if kind == "cut" and not to:
        raise InputError("Choose one or more neighbours.")
    targets: what_if.Target = [*controls.split(to)] if kind == "cut" else to
    return what_if.what_if(s.runs, s.node, kind, targets, _layer(s), s.at, s.narrow)


def _sure_of_mistakes(s: Scene) -> Question | None:
    return pseudo_labels.sure_of_mistakes(s.run)


def _a_huge_label(s: Scene) -> Question | None:
    can_ask = label_effect.has_label_term(s.run) and s.run.dataset.graph.degrees[s.node] > 1
    return label_effect.a_huge_label(s.run, s.node, s.at) if can_ask else None


def _before_training(s: Scene) -> Question:
    return embeddings.before_training(s.run)


def _asked_if(
    applies: Callable[[Run], bool], ask: Callable[[Run, str | None], Question]
) -> Callable[[Scene], Question | None]:
    return lambda s: ask(s.run, s.at) if applies(s.run) else None


_switched_off = _asked_if(label_effect.can_switch_off, label_effect.switched_off)
_how_much_moves = _asked_if(Run.has_edge_weights, attention.how_much_moves)

PAGES: Mapping[str, Mapping[str, Tab]] = {
    "": {
        "": Tab(
            "Start",
            {
                "ladder": lambda s: ladder.at_a_glance(s.runs, s.node, s.at, _label_is_on(s)),
                "diagram": lambda s: step_through.diagram(s.run, s.node, 1, s.at),
            },
            side_by_side=lambda s: [
                run for run in s.beside() if run.spec in lessons.usual_models(s.run.spec)
            ],
            trains=lessons.usual_models,
        )
    },
    "data": {
        "graph": Tab(
            "The graph",
            {
                "graph": lambda s: data.graph_picture(s.run.dataset, _layout(s), s.narrow),
                "classes": lambda s: data.classes(s.run.dataset),
                "neighbourhoods": lambda s: data.neighbourhoods(s.run.dataset, s.narrow),
            },
            lambda s: data.beside_a_label(s.run.dataset),
        ),
        "break-it": Tab("Break it", {"break-it": _broken}, trains=_with_yardstick),
        "own": Tab("Bring your own", {}),
    },
    "train": {
        "curves": Tab(
            "Curves",
            {"curves": lambda s: training.curves(s.runs, s.narrow), "scores": _scores},
            lambda s: training.best_or_last(s.run) if s.run.checkpoints else None,
            side_by_side=lambda s: s.beside(),
            trains=lessons.usual_models,
        ),
        "take-away": Tab("Take away", {}),
    },
    "pseudo-labels": {
        "film": Tab(
            "Film",
            {
                "film": lambda s: label_film(
                    s.run, s.node, s.at, controls.labels(s).value, _layout(s), s.narrow
                )
            },
            _sure_of_mistakes,
        ),
        "node": Tab(
            "Soft or pseudo?",
            {
                "node-labels": _labels_of_node,
                "node-history": lambda s: pseudo_labels.node_history(s.run, s.node, s.at),
            },
            _sure_of_mistakes,
        ),
        "accuracy": Tab(
            "Accuracy",
            {"pseudo-labels": lambda s: pseudo_labels.accuracy(s.run, s.at, s.narrow)},
            _sure_of_mistakes,
        ),
        "mistakes": Tab(
            "Mistakes", {"mistakes": lambda s: mistakes.confusion(s.run, s.at, s.narrow)}, _sure_of_mistakes
        ),
        "confidence": Tab(
            "Confidence",
            {"confidence": lambda s: mistakes.confidence(s.run, s.at, s.narrow)},
            _sure_of_mistakes,
        ),
    },
    "attention": {
        "ladder": Tab(
            "GCN to SLGAT",
            {"ladder": lambda s: ladder.ladder(s.runs, s.node, _layer(s), _label_is_on(s), s.at)},
            _switched_off,
            side_by_side=_rungs,
            trains=lambda spec: [spec, *lessons.rungs(spec)],
            compares=_rungs_over_seeds,
        ),
        "label": Tab(
            "What the label can do",
            {
                "label-term": lambda s: label_effect.label_term(
                    s.run, s.node, _layer(s), float(controls.push(s).value), s.at, s.narrow
                )
            },
            _a_huge_label,
        ),
        "node": Tab(
            "One node",
            {
                "attention": _ego,
                "attention-weights": lambda s: attention.exact_weights(
                    s.runs, s.node, _layer(s), _head(s), s.at
                ),
            },
            _how_much_moves,
            side_by_side=_panels,
            trains=lessons.usual_models,
        ),
        "graph": Tab(
            "Whole graph",
            {"attention-history": lambda s: attention.whole_graph(s.runs, _layer(s), s.at, s.narrow)},
            _how_much_moves,
            side_by_side=_panels,
            trains=lessons.usual_models,
        ),
        "classes": Tab(
            "Class by class", {"class-matrix": lambda s: class_matrix.class_matrix(s.run, s.at, s.narrow)}
        ),
    },
    "embeddings": {
        "maps": Tab(
            "Side by side",
            {
                "embeddings": lambda s: embeddings.maps(
                    s.runs,
                    UMAP,
                    controls.colour(s).value,
                    s.at,
                    s.node,
                    s.asked.get("lasso") == "on",
                    s.narrow,
                )
            },
            _before_training,
            side_by_side=_panels,
            trains=lessons.usual_models,
        ),
        "film": Tab(
            "Through training",
            {"embeddings-film": lambda s: embeddings.through_training(s.run, s.node, UMAP, s.at)},
            _before_training,
        ),
    },
    "step-through": {
        "": Tab(  # here `view=` names the open stage
            "Step through",
            {"step": lambda s: step_through.step(*step_arguments(s))},
            lambda s: step_through.question(s.run, s.node, controls.stage(s).value, s.at),
            question_follows_node=True,
        ),
        "why": Tab(
            "Why this prediction?",
            {
                "explanation": lambda s: explanation.explanation(s.run, s.node, s.at),
                "edge-effects": lambda s: explanation.edge_effects(s.run, s.node, s.at),
                "attention-check": lambda s: explanation.attention_check(s.runs, s.at),
            },
            side_by_side=_checked,
            trains=lessons.usual_models,
        ),
        "what-if": Tab(
            "What if",
            {"what-if": _what_if},
            side_by_side=_label_readers,
            trains=lambda spec: [spec, *what_if.label_readers(spec)],
        ),
    },
}
