"""What is being compared. It is kept in the URL, beside the graph, and outlasts a visit to another page."""

from typing import Any, Literal

import streamlit as st
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slgat_core.data.dataset import DataSpec
from slgat_core.errors import InputError, LabError
from slgat_core.experiments.comparison import default_models
from slgat_core.experiments.design import Design
from slgat_core.experiments.sweep import SWEEPS
from slgat_core.runs.spec import RunSpec
from slgat_ui import url_state, visitor
from slgat_ui.text import plain

MOST_SEEDS, MOST_SPLITS, MOST_MODELS = 100, 10, 20
PLAIN = "plain"  # as `data`: the graph as it comes


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True)

    graph: str = Field(exclude=True)  # the place in the story has it
    data: str  # such as noise_edges=1,labels_per_class=5
    models: str
    seeds: int = Field(5, ge=1, le=MOST_SEEDS)
    splits: int = Field(0, ge=0, le=MOST_SPLITS)  # 0: the graph's default split
    sweep: str = next(iter(SWEEPS))
    pair: str = ""  # the two runs that are compared node by node
    paper: Literal["cora", "citeseer", "pubmed"] = "cora"
    table: Literal["standard", "random-splits", "ablation", "soft-hard"] = "standard"

    @property
    def model_list(self) -> list[str]:
        return list(dict.fromkeys(name.strip() for name in self.models.lower().split(",")))

    @property
    def settings(self) -> dict[str, str]:
        items = [] if self.data == PLAIN else self.data.split(",")
        return {name: value for name, _, value in (item.partition("=") for item in items)}

    def design(self, without: str = "") -> Design:
        left_out = {without, *(("split", "split_seed") if self.splits else ())}
        settings = {name: value for name, value in self.settings.items() if name not in left_out}
        return Design(self.graph, self.seeds, self.splits or None, settings=settings)


def current() -> Choices:
    """Those of a link, else this visitor's last. A new graph brings its data settings from the chosen run."""
    spec = url_state.current().spec
    of_the_place = {"graph": spec.graph, "data": _data_of(spec)}
    usual = {**of_the_place, "models": ",".join(default_models(spec.graph))}
    kept: Choices = st.session_state.get("comparing") or Choices.model_validate(usual)
    if kept.graph != spec.graph:
        picked_by_hand = kept.model_list != default_models(kept.graph)
        kept = kept.model_copy(update={**(of_the_place if picked_by_hand else usual), "pair": ""})

    in_url = {name: value for name, value in st.query_params.items() if name in Choices.model_fields}
    in_url.pop("graph", None)
    if in_url and in_url != st.session_state.get("comparing in url"):
        try:
            kept = _checked(usual | in_url)
        except LabError as error:
            st.warning(plain(f"This link's comparison cannot be opened. {error}"))

    written = kept.model_dump(exclude_defaults=True)
    query = {name: str(value) for name, value in written.items() if value != of_the_place.get(name)}
    if query != in_url:
        st.query_params.from_dict({k: v for k, v in st.query_params.items() if k not in in_url} | query)
    st.session_state["comparing"], st.session_state["comparing in url"] = kept, query
    return kept


def change(**changes: Any) -> None:
    """For callbacks."""
    st.session_state["comparing"] = _checked(dict(st.session_state["comparing"]) | changes)


def change_data(**changes: Any) -> None:
    settings = st.session_state["comparing"].settings | changes
    change(data=_written({name: value for name, value in settings.items() if value is not None}))


def _checked(fields: dict[str, Any]) -> Choices:
    try:
        chosen = Choices.model_validate(fields)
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
        visitor.store().find(arm.spec(arm.repeats[0]))  # the data must be possible too
    return chosen


def _data_of(spec: RunSpec) -> str:
    names = DataSpec.model_fields.keys() - {"graph"}
    return _written({name: value for name, value in spec.choices().items() if name in names})


def _written(settings: dict[str, Any]) -> str:
    return ",".join(f"{name}={value}".removesuffix(".0") for name, value in settings.items()) or PLAIN
