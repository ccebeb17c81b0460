"""What a link to the Compare page compares."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slgat_core.data import catalogue
from slgat_core.data.dataset import DataSpec, load_graph_of
from slgat_core.errors import InputError
from slgat_core.experiments.ablation import Ablation, SoftOrHard
from slgat_core.experiments.comparison import Comparison, default_models
from slgat_core.experiments.design import Design, variant_name
from slgat_core.experiments.experiment import Experiment, measure_named, measure_titles
from slgat_core.experiments.paper import Protocol
from slgat_core.experiments.results import TEST, Results
from slgat_core.experiments.sweep import SWEEPS, Sweep
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.views import compare
from slgat_core.views.view import Question

USUAL_SEEDS, MOST_SEEDS, MOST_SPLITS, MOST_MODELS = 5, 100, 10, 20
PLAIN = "plain"  # as `data`: the graph as it comes
TABS = {
    "models": "Models",
    "ablation": "Ablation",
    "soft-hard": "Soft or hard",
    "sweep": "Sweep a setting",
    "nodes": "Node by node",
    "paper": "The paper",
}


class Choices(BaseModel):
    """The Compare page's part of a link."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    store: Store
    graph: str  # from the `UrlState`, which all pages share
    data: str  # such as noise_edges=1,labels_per_class=5
    models: str
    seeds: int | None = Field(None, ge=1, le=MOST_SEEDS)
    splits: int = Field(0, ge=0, le=MOST_SPLITS)  # 0: the graph's own
    measure: str = "accuracy"
    sweep: str = next(iter(SWEEPS))
    pair: str = ""  # the two runs that are compared node by node
    paper: Literal["cora", "citeseer", "pubmed"] = "cora"
    table: Literal["standard", "random-splits", "ablation", "soft-hard"] = "standard"

    @classmethod
    def of(cls, spec: RunSpec, fields: Mapping[str, Any], store: Store) -> Self:
        """The choices that a link's `fields` make, by default on the data of `spec`, for a visitor's `store`.
        Raises an InputError if they cannot be compared."""
        usual = {"graph": spec.graph, "data": data_of(spec), "models": ",".join(default_models(spec.graph))}
        try:
            chosen = cls.model_validate({"store": store, **usual, **fields})
        except ValidationError as error:
            raise InputError.of(error) from None
        if chosen.sweep not in SWEEPS:
            raise InputError(f"The settings that can be swept here are {', '.join(SWEEPS)}.")
        if len(chosen.model_list) > MOST_MODELS:
            raise InputError(f"At most {MOST_MODELS} models can be compared here.")
        if "" in chosen.model_list:
            raise InputError("A model's name is empty.")
        if unknown := sorted(chosen.settings.keys() - DataSpec.model_fields.keys()):
            raise InputError(f"The data has no setting {unknown[0]!r}.")
        for arm in chosen.design().arms(chosen.model_list):
            store.find(arm.spec(arm.repeats[0]))  # refuses data that cannot be made
        return chosen

    @property
    def model_list(self) -> list[str]:
        """Each model or variant, once."""
        return list(dict.fromkeys(map(variant_name, self.models.split(","))))

    @property
    def settings(self) -> dict[str, str]:
        """The settings in `data`, by name."""
        items = [] if self.data == PLAIN else self.data.split(",")
        return {name: value for name, _, value in (item.partition("=") for item in items)}

    @property
    def seed_count(self) -> int:
        """The seeds on each split, whether they were chosen or not."""
        return self.design().seeds

    @property
    def sweeps(self) -> dict[str, str]:
        """The title of each setting that can be swept. Only a generated graph has a homophily to set."""
        knobs = catalogue.GRAPHS[self.graph].knobs if self.graph in catalogue.GRAPHS else {}
        return {name: words for name, (words, _) in SWEEPS.items() if name != "homophily" or name in knobs}

    @property
    def measures(self) -> dict[str, str]:
        """The title of each measure of this graph; none until it is downloaded."""
        return measure_titles(load_graph_of(RunSpec.of(self.graph))) if catalogue.is_ready(self.graph) else {}

    def design(self, without: str = "") -> Design:
        """The design of these choices, less the setting `without`, which a sweep varies."""
        left_out = {without, "split_seed" if self.splits else ""}
        if self.splits and self.settings.get("split") == "standard":
            left_out.add("split")
        settings = {name: value for name, value in self.settings.items() if name not in left_out}
        design = Design.of(self.store, self.graph, self.seeds, self.splits or None, settings=settings)
        return design if self.seeds else replace(design, seeds=min(design.seeds, USUAL_SEEDS))

    def experiment(self, tab: str) -> Experiment:
        """What the page's `tab` compares under these choices."""
        if tab == "paper":
            return Protocol(self.seed_count).experiment(self.table, self.paper)
        measure = TEST
        if tab != "nodes" and self.measure in self.measures:
            measure = measure_named(self.measure, load_graph_of(RunSpec.of(self.graph)))
        if tab == "ablation":
            return Ablation(self.design(), measure)
        if tab == "soft-hard":
            return SoftOrHard(self.design(), measure)
        if tab == "sweep":
            setting = self.sweep if self.sweep in self.sweeps else next(iter(self.sweeps))
            return Sweep(self.design(without=setting), setting, None, self.model_list, measure)
        return Comparison(self.design(), self.model_list, measure)


NAMES = [name for name in Choices.model_fields if name not in ("store", "graph")]


def question(tab: str, results: Results) -> Question | None:
    """What `tab` asks about its `results`."""
    ask = {"models": compare.who_falls, "nodes": compare.how_seeds_differ}.get(tab)
    return ask(results) if ask else None


def data_of(spec: RunSpec) -> str:
    """The data of `spec`, as a link writes it."""
    names = DataSpec.model_fields.keys() - {"graph"}
    return written({name: value for name, value in spec.choices().items() if name in names})


def written(settings: dict[str, Any]) -> str:
    """Some `settings` of the data, as a link writes them."""
    return ",".join(f"{name}={value}".removesuffix(".0") for name, value in settings.items()) or PLAIN
