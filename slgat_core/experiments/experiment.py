"""What every experiment has: arms to run, and tables to make of their results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from slgat_core.analysis import how_trained, measures, statistics
from slgat_core.analysis.statistics import Estimate
from slgat_core.data import catalogue
from slgat_core.data.dataset import load_dataset
from slgat_core.data.graph import Graph
from slgat_core.errors import InputError
from slgat_core.experiments.design import Arm, Design
from slgat_core.experiments.results import PAPER_TEST, TEST, Results, part_and_name
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec

PAPER_GRAPHS = ("cora", "citeseer", "pubmed")


def measure_titles(graph: Graph) -> dict[str, str]:
    """The measures that models can be compared by on `graph`: each as a person types it, and in words."""
    names = ["accuracy", "macro_f1", *["auc"] * (graph.class_count == 2)]
    titles = {name.replace("_", "-"): measures.title(name) for name in names}
    return titles | {(name := measures.RECALL + each): measures.title(name) for each in graph.class_names}


def measure_named(typed: str, graph: Graph) -> str:
    """The measure on test nodes that a person `typed`, such as macro-f1, if `graph` has it."""
    name = typed if typed.startswith(measures.RECALL) else typed.lower().replace("_", "-")
    if name == "auc" and graph.class_count != 2:
        raise InputError(f"AUC needs two classes, and this graph has {graph.class_count}. Try macro-f1.")
    if name not in (offered := measure_titles(graph)):
        raise InputError(f"There is no measure {typed!r}. Choose from {', '.join(offered)}.")
    return f"test_{name if name.startswith(measures.RECALL) else name.replace('-', '_')}"


def training_labels(spec: RunSpec) -> np.ndarray | None:
    """How many training nodes each class really has under `spec`. None until the graph is downloaded."""
    if not catalogue.is_ready(spec.graph):
        return None
    dataset = load_dataset(spec.data)
    return np.bincount(dataset.graph.labels[dataset.split.train], minlength=dataset.graph.class_count)


@dataclass(frozen=True)
class Gap:
    """A paired difference, and the words for either side of zero."""

    title: str
    estimate: Estimate | None
    ahead: str = "it helps"
    behind: str = "it hurts"

    @property
    def sign(self) -> int:
        """1 or -1 if the difference is clear, else 0."""
        return self.estimate.sign if self.estimate else 0

    @property
    def verdict(self) -> str:
        """What the difference shows, and on which splits."""
        return statistics.verdict(self.estimate, self.ahead, self.behind)

    @property
    def is_judged(self) -> bool:
        """Whether there are enough pairs for an interval."""
        return self.estimate is not None and self.estimate.margin is not None

    @property
    def sentence(self) -> str:
        """The title, the difference and the verdict."""
        points = f" {self.estimate.in_points(signed=True)} points." if self.estimate else ""
        return f"{self.title}:{points} {self.verdict[0].upper()}{self.verdict[1:]}."


Cell = str | int | float | Estimate | Gap | None  # a float is a fraction, and is shown in percent


@dataclass(frozen=True)
class ResultTable:
    title: str
    rows: list[dict[str, Cell]]
    notes: Sequence[str] = field(default_factory=list)
    conditions: Mapping[str, str] = field(
        default_factory=dict
    )  # the data and seeds, for a file with no notes

    def as_text(self) -> list[dict[str, str]]:
        """The rows, with each cell as it is printed."""
        return [{column: _text(cell) for column, cell in row.items()} for row in self.rows]


def _text(cell: Cell) -> str:
    if isinstance(cell, Gap):
        return cell.estimate.in_points(signed=True) if cell.estimate else "–"
    if isinstance(cell, Estimate):
        return cell.in_points()
    if isinstance(cell, float):
        return f"{100 * cell:.1f}"
    return "–" if cell is None else str(cell)


class Experiment:
    """A subclass sets `arms`, and says what their results show."""

    arms: list[Arm]

    def __init__(self, design: Design, measure: str = TEST) -> None:
        self.design = design
        self.measure = measure

    def tables(self, results: Results) -> list[ResultTable]:
        """The tables of `results`."""
        raise NotImplementedError

    def gaps(self, results: Results) -> list[Gap]:
        """The paired differences in `results` that the experiment is about."""
        raise NotImplementedError

    def warnings(self, results: Results) -> list[str]:
        """What would mislead a reader of `results`: missing runs, and classes with too few labels."""
        own = Results({arm: results[arm] for arm in self.arms})
        warnings = own.missing()
        for asked, spec in {arm.base.labels_per_class: arm.base for arm in self.arms}.items():
            if asked and (counts := training_labels(spec)) is not None and counts.min() < asked:
                warnings.append(
                    f"Too few nodes for {asked} labels per class in {(counts < asked).sum()} of the "
                    f"{len(counts)} classes. The smallest class is trained with {counts.min()}."
                )
        return warnings

    def how_trained(self, results: Results) -> list[str]:
        """What the search chose for each model in `results`, and whether the classes were balanced."""
        runs: dict[str, list[Run]] = defaultdict(list)  # a sweep has several arms with one title
        for arm in self.arms:
            runs[arm.title] += results[arm].runs.values()
        return how_trained.notes(runs.items())

    @property
    def graph_title(self) -> str:
        """What the tables call the graph."""
        source = catalogue.GRAPHS.get(self.design.graph)
        return source.title if source else self.design.graph_title or "Your graph"

    @property
    def measure_title(self) -> str:
        """Such as "test accuracy"."""
        part, name = part_and_name(self.measure)
        return f"{part} {measures.title(name)}"

    @property
    def conditions(self) -> dict[str, str]:
        """The graph, measure, splits, seeds and shared settings, in words."""
        design = self.design
        first, last = design.first_seed, max(arm.repeats[-1].seed for arm in self.arms)
        if design.splits:
            kind = design.settings.get("split", "random")
            split = f"{design.splits} {kind} splits" if design.splits > 1 else f"one {kind} split"
        else:
            default = "standard" if design.graph in PAPER_GRAPHS else "graph's default"
            split = f"the {design.settings.get('split', default)} split"
        rule = " after pre-training (the paper's rule)" if self.measure == PAPER_TEST else ""
        return {
            "graph": self.graph_title,
            "measure": f"{self.measure_title} at the best validation iteration{rule}",
            "splits": split,
            "seeds": f"seed {first}" if first == last else f"seeds {first} to {last}",
            "settings": ", ".join(
                f"{name}={value}" for name, value in design.settings.items() if name != "split"
            ),
        }

    @property
    def method(self) -> str:
        """How the figures were made, in one sentence."""
        said = self.conditions
        over = "splits and nodes" if (self.design.splits or 1) > 1 else "seeds"
        return (
            f"Mean {said['measure']}, in percent, with its 95% interval over {over}; "
            f"{said['splits']}, {said['seeds']}{'; ' * bool(said['settings'])}{said['settings']}."
        )

    def _table(self, title: str, rows: list[dict[str, Cell]], *notes: str) -> ResultTable:
        return ResultTable(f"{self.graph_title}: {title}", rows, notes, self.conditions)

    def _main_table(
        self, title: str, rows: list[dict[str, Cell]], results: Results, *notes: str
    ) -> ResultTable:
        failures = Results({arm: results[arm] for arm in self.arms}).failures()
        chosen = self.how_trained(results)
        return self._table(title, rows, self.method, *notes, *chosen, *self.warnings(results), *failures)

    def _gap_table(self, title: str, gaps: Sequence[Gap], *notes: str) -> ResultTable:
        rows: list[dict[str, Cell]] = [
            {
                "comparison": gap.title,
                "pairs": gap.estimate.runs if gap.estimate else 0,
                "points": gap,
                "verdict": gap.verdict,
            }
            for gap in gaps
        ]
        paired = "Differences are paired on split and seed, each with its own 95% interval."
        return self._table(title, rows, paired, *notes)
