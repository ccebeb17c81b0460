"""Controls that change the spec in the URL: the graph, its split, the model and its settings."""

from collections.abc import Iterable
from math import isclose
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from slgat_core.data.graph import Graph
from slgat_core.runs.spec import SEARCHABLE, RunSpec, offered_networks, option_title, setting_name
from slgat_ui import url_state, visitor, waiting
from slgat_ui.text import plain
from slgat_ui.widgets import control


def graph(spec: RunSpec) -> None:
    """A list of the graphs, with that of `spec` chosen."""

    def choose(name: str) -> None:
        url_state.change_spec(graph=name)
        waiting.prepare_graph(name)

    titles = visitor.store().graphs.titles()
    control(st.selectbox, "Graph", spec.graph, choose, options=list(titles), format_func=titles.__getitem__)


def split(spec: RunSpec, shown: Graph) -> None:
    """A list of the kinds of split that the graph `shown` has, with that of `spec` chosen."""
    has = {"standard": shown.split, "random": True, "published": shown.published_splits}
    kinds = [kind for kind in has if has[kind]]
    control(
        st.selectbox,
        "Split",
        spec.split if spec.split in kinds else kinds[0],
        lambda kind: url_state.change_spec(split=None if kind == kinds[0] else kind),
        options=kinds,
        format_func=str.capitalize,
    )


def slider(
    cell: DeltaGenerator,
    spec: RunSpec,
    name: str,
    default: float,
    highest: float,
    lowest: float = 0.0,
    step: float = 0.05,
) -> None:
    """A slider in `cell` for the field `name` of `spec`, from `lowest` to `highest` by `step`.

    At its `default`, the field is left out of the link.
    """
    value = type(step)(default if getattr(spec, name) is None else getattr(spec, name))
    control(
        cell.slider,
        setting_name(name).capitalize(),
        value,
        lambda moved: url_state.change_spec(**{name: None if isclose(moved, default) else round(moved, 10)}),
        min_value=min(lowest, value),
        max_value=max(highest, value),
        step=step,
        help=RunSpec.model_fields[name].description,
    )


def model(spec: RunSpec) -> None:
    """A list of the networks, with that of `spec` chosen, and its settings."""
    networks = offered_networks()
    control(
        st.selectbox,
        "Model",
        spec.model if spec.model in networks else None,
        lambda name: url_state.change_spec(model=name),
        options=list(networks),
        format_func=lambda name: networks[name].title,
    )
    if spec.model in networks:
        st.caption(plain(spec.entry.about))
    settings(spec, spec.entry.settings)


def settings(spec: RunSpec, names: Iterable[str], columns: int = 4) -> None:
    """A control for each of the fields of `spec` that are named, in so many `columns`."""
    cells = st.columns(columns)
    for k, name in enumerate(names):
        with cells[k % columns]:
            setting(spec, name)


def setting(spec: RunSpec, name: str) -> None:
    """A control for the field `name` of `spec`, chosen by its type."""
    field = RunSpec.model_fields[name]
    choices = spec.options_for(name)
    options: dict[str, Any] = {"help": field.description, "key": f"setting {name}"}
    if choices:
        options |= {"options": choices, "format_func": option_title}
    elif name in SEARCHABLE:  # emptied, it is left to the search or to the paper
        options |= {"format": "%g", "step": field.default / 10, "value": None, "placeholder": "searched"}
    elif field.annotation is float:
        options |= {"format": "%g", "step": (field.default or 1) / 10}
    else:
        options |= (
            {"step": 1, "value": None, "placeholder": "the graph’s own"}
            if field.default is None
            else {"step": 1}
        )
    value = float(getattr(spec, name)) if field.annotation is float else getattr(spec, name)
    widget: Any = st.selectbox if choices else st.number_input
    label = setting_name(name)
    label = label if label[0] in "τλ" else label.capitalize()
    control(
        widget,
        label,
        value,
        lambda new: url_state.change_spec(**{name: new}),
        **options,
    )
