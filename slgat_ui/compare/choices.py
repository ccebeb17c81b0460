"""What is being compared. The URL holds it, and it is put back there after a visit to another page."""

from dataclasses import replace
from typing import Any, Literal

import streamlit as st
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from streamlit.runtime.scriptrunner import get_script_run_ctx

from slgat_core.data.dataset import DataSpec
from slgat_core.errors import InputError, LabError
from slgat_core.experiments.comparison import default_models
from slgat_core.experiments.design import Design, variant_name
from slgat_core.experiments.sweep import SWEEPS
from slgat_core.runs.record import Run
from slgat_core.runs.spec import RunSpec
from slgat_ui import linked, url_state, visitor
from slgat_ui.text import plain

USUAL_SEEDS, MOST_SEEDS, MOST_SPLITS, MOST_MODELS = 5, 100, 10, 20
PLAIN = "plain"  # as `data`: the graph as it comes
OF_ONE_GRAPH = ("data", "pair", "measure")  # these choices are dropped when the graph changes
_LAST = "last comparison"  # its graph, and its part of the URL


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True)

    graph: str  # from `url_state`, which all pages share
    data: str  # such as noise_edges=1,labels_per_class=5
    models: str
    seeds: int | None = Field(None, ge=1, le=MOST_SEEDS)
    splits: int = Field(0, ge=0, le=MOST_SPLITS)  # 0: the graph's own
    measure: str = "accuracy"
    sweep: str = next(iter(SWEEPS))
    pair: str = ""  # the two runs that are compared node by node
    paper: Literal["cora", "citeseer", "pubmed"] = "cora"
    table: Literal["standard", "random-splits", "ablation", "soft-hard"] = "standard"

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

    def design(self, without: str = "") -> Design:
        """The design of these choices, less the setting `without`, which a sweep varies."""
        left_out = {without, "split_seed" if self.splits else ""}
        if self.splits and self.settings.get("split") == "standard":
            left_out.add("split")
        settings = {name: value for name, value in self.settings.items() if name not in left_out}
        design = Design.of(visitor.store(), self.graph, self.seeds, self.splits or None, settings=settings)
        return design if self.seeds else replace(design, seeds=min(design.seeds, USUAL_SEEDS))


NAMES = [name for name in Choices.model_fields if name != "graph"]


def current() -> Choices:
    """The choices in the URL. A visitor who comes from another page finds their last ones."""
    graph, context = url_state.current().spec.graph, get_script_run_ctx()
    if not _in_url() and not (context and context.is_history_navigation):
        last_graph, last = st.session_state.get(_LAST, (graph, {}))
        linked.put(last | ({} if last_graph == graph else dict.fromkeys(OF_ONE_GRAPH)))
    try:
        chosen, in_url = _checked(_in_url()), _in_url()
    except LabError as error:
        st.warning(plain(f"This link's comparison cannot be opened. {error}"))
        chosen, in_url = _checked({}), {}
    st.session_state[_LAST] = graph, in_url
    return chosen


def change(**changes: Any) -> None:
    """An action: puts `changes` into the URL, or refuses them. None gives a choice its default."""
    fields = st.session_state[_LAST][1] | changes
    fields = {name: value for name, value in fields.items() if value is not None}
    _checked(fields)
    st.session_state[_LAST] = url_state.current().spec.graph, fields
    linked.put(dict.fromkeys(NAMES) | fields)


def change_data(chosen: Choices, **changes: Any) -> None:
    """An action: `changes` some settings of the `chosen` data. None gives a setting its default."""
    settings = chosen.settings | changes
    change(data=_written({name: value for name, value in settings.items() if value is not None}))


def change_graph(name: str) -> None:
    """An action: compares on the graph `name`, with the same models and seeds."""
    url_state.change_spec(graph=name)
    change(**dict.fromkeys(OF_ONE_GRAPH))


def open_run(chosen: Choices, run: Run, node: str | None = None) -> None:
    """An action: makes `run` and `node` those that every page shows, and leaves `chosen` as it is."""
    url_state.open_run(run, node)
    if run.spec.graph != chosen.graph:
        change(**dict.fromkeys(OF_ONE_GRAPH))
    elif _data_of(run.spec) != chosen.data:  # the open run's data is the default
        change(data=chosen.data)


def _in_url() -> dict[str, str]:
    return {name: value for name in NAMES if (value := linked.get(name))}


def _checked(fields: dict[str, Any]) -> Choices:
    spec = url_state.current().spec
    usual = {"graph": spec.graph, "data": _data_of(spec), "models": ",".join(default_models(spec.graph))}
    try:
        chosen = Choices.model_validate(usual | fields)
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
        visitor.store().find(arm.spec(arm.repeats[0]))  # refuses data that cannot be made
    return chosen


def _data_of(spec: RunSpec) -> str:
    names = DataSpec.model_fields.keys() - {"graph"}
    return _written({name: value for name, value in spec.choices().items() if name in names})


def _written(settings: dict[str, Any]) -> str:
    return ",".join(f"{name}={value}".removesuffix(".0") for name, value in settings.items()) or PLAIN
