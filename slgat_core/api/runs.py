"""Training from Python, and what can be asked of a finished run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slgat_core.analysis.measures import Measures, measures
from slgat_core.analysis.nodes import search
from slgat_core.api.keywords import graph_and_settings
from slgat_core.data.graph import Graph
from slgat_core.errors import InputError
from slgat_core.exports import bundle, repeat, summary
from slgat_core.jobs.execute import train_now
from slgat_core.jobs.yardstick import train_yardstick
from slgat_core.runs.record import MOMENTS, Run, Summary
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure
    from torch import nn

    from slgat_core.figures.drawing import Drawing
    from slgat_core.views.view import View


def train(graph: Any, model: Any = "slgat", *, label: str | None = None, **settings: Any) -> "Trained":
    """Trains one model, as `slgat train` does. The run appears in the app, and is not trained twice.

    Args:
        graph: Anything that `load` takes. The keywords of `load` may be among the settings.
        model: A built-in name, such as "gcn". Or your own `nn.Module` class, or "FILE.py:Net": it is built as
            `Net(in_channels, out_channels)`, and its `forward(x, edge_index)` gives logits.
        label: The column or attribute of your graph that holds the class.
        settings: Such as `seed`, `epochs` or `tau`. `attention` is a built-in kind, or your own
            `score(label, centre, neighbour)`: a function, a class built as `Score(width)` or "FILE.py:score".
    """
    name, fields = graph_and_settings(graph, label, {"model": model, **settings})
    return Trained(train_now(Store(), RunSpec.of(name, **fields)))


def open_run(run_id: str) -> "Trained":
    """A finished run, from the app, the command line or Python. The start of its id is enough."""
    store = Store()
    runs = [run for run in store.runs() if run_id and run.id.startswith(run_id)]
    if len(runs) > 1:
        raise InputError(f"{len(runs)} runs have an id that starts with {run_id}. Give more of it.")
    if not runs:
        raise InputError(f"There is no run {run_id!r} in {store.home}.")
    if runs[0].summary is None:
        raise InputError(f"Run {runs[0].id} has not finished.")
    return Trained(runs[0])


@dataclass(frozen=True, repr=False)
class Trained:
    """A finished run. Accuracies are fractions, and of its best validation iteration.

    Where a method takes `at`, that is an iteration, "pre-trained", "best" or "last". It gives the last
    checkpoint up to there, and by default the best.
    """

    record: Run  # for the functions in `slgat_core.analysis`

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def spec(self) -> RunSpec:
        """Its settings, with the values that the search chose."""
        return self.record.trained_spec

    @property
    def chosen(self) -> dict[str, float]:
        """What the search chose, by setting. Empty if nothing was searched."""
        return self.record.chosen

    @cached_property
    def graph(self) -> Graph:
        """The graph that it was trained on. Its `to_pyg()` has this run's masks."""
        return replace(self.record.dataset.graph, run_split=self.record.dataset.split)

    @property
    def summary(self) -> Summary:
        assert self.record.summary is not None
        return self.record.summary

    @property
    def val_accuracy(self) -> float:
        return self.summary.val_accuracy

    @property
    def test_accuracy(self) -> float:
        return self.summary.test_accuracy

    @property
    def measures(self) -> Measures:
        """Accuracy, macro-F1, recall by class and, with two classes, AUC, on the test nodes."""
        return measures(self.record)

    @property
    def yardsticks(self) -> dict[str, float]:
        """The test accuracy of the `majority` class and, on your own graph, of an `mlp`.

        The MLP is trained when this is first read.
        """
        train_yardstick(Store(), self.spec)
        return summary.yardsticks(self.record)

    @property
    def command(self) -> str:
        return repeat.command(self.spec)

    def predictions(self, at: int | str | None = None) -> "DataFrame":
        """A row for each node, with its predicted class and every class's probability, `at` an iteration."""
        return bundle.table(self.record, "predictions", at=self._checked(at))

    def attention(self, at: int | str | None = None) -> "DataFrame":
        """A row for each centre and neighbour, with each layer's weight, `at` an iteration."""
        return bundle.table(self.record, "attention", at=self._checked(at))

    def embeddings(self, at: int | str | None = None) -> "DataFrame":
        """A row for each node, with its last hidden layer, `at` an iteration."""
        return bundle.table(self.record, "embeddings", at=self._checked(at))

    def metrics(self) -> "DataFrame":
        """A row for each iteration, with its losses and accuracies."""
        return bundle.table(self.record, "metrics")

    def model(self, at: int | str | None = None) -> "nn.Module":
        """A copy of the network `at` an iteration, in evaluation mode. With `data = run.graph.to_pyg()`,
        `model(data.x, data.edge_index)` gives its logits."""
        from slgat_core.api.trained_model import trained_model  # brings in torch

        self._require_checkpoints("model")
        return trained_model(self.record, self.record.checkpoint_at(self._checked(at)))

    def explain(self, node: str | int, at: int | str | None = None) -> dict[str, Any]:
        """Why the model predicts what it does for `node` (an id or a name), `at` an iteration.

        Returns:
            What `slgat explain --json` prints. `sentence` says it in words. `margin` is the logit of
            `predicted` minus that of `against`, and `base` is the margin on blank features.
            `by_node` and `by_feature` each share out `margin` − `base`. `flip` lists edges that change the
            prediction when cut, or is None. See docs/explaining.md for the rest.
        """
        from slgat_core.views.explanation import as_dict

        self._require_checkpoints("explanation")
        return as_dict(self.record, search(self.graph, str(node)), self._checked(at))

    def view(self, kind: str = "curves", beside: Sequence["Trained"] = (), **options: Any) -> "View":
        """One of the app's views: its `figure`, `finding`, `notes` and `warnings`.

        `kind` names it, `beside` are other runs on the same graph, and `options` are its own, such as
        `node`, `layer` and `at`.
        """
        from slgat_core.api.figures import view

        return view(kind, self.record, [other.record for other in beside], **options)

    def figure(
        self, kind: str = "curves", beside: Sequence["Trained"] = (), **options: Any
    ) -> "Figure | Drawing":
        """The figure alone of `view`, which takes the same arguments."""
        shown = self.view(kind, beside, **options)
        if shown.figure is None:
            raise InputError(shown.finding)
        return shown.figure

    def export(self, folder: str | PathLike, *only: str, overwrite: bool = False) -> list[Path]:
        """As `slgat export`: every file, or `only` some, such as "predictions.csv" and "report".
        A file that is there already, and differs, is replaced only with `overwrite`."""
        return bundle.save(self.record, Path(folder), only, overwrite)

    def __repr__(self) -> str:
        return summary.describe(self.record)

    def _checked(self, at: int | str | None) -> int | str | None:
        if at not in (None, "best"):
            if at not in MOMENTS and not (isinstance(at, Integral) and int(at) >= 0):
                raise InputError(f"at must be an iteration or one of {', '.join(MOMENTS)}, not {at!r}.")
            self._require_checkpoints("iteration but its best")
        return at

    def _require_checkpoints(self, what: str) -> None:
        if not self.spec.entry.is_network:
            raise InputError(f"{self.spec.title} is a baseline, which keeps no {what}.")
        if not self.record.recorded:
            raise InputError(f"This run was part of a comparison, which keeps no {what}. Train it again.")
