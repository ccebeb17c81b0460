"""Controls that change the place's spec: the graph, its split, the model and its settings."""

from collections.abc import Iterable
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from slgat_core.data.graph import Graph
from slgat_core.models.catalogue import NETWORKS
from slgat_core.runs.spec import RunSpec, setting_name, settings_of
from slgat_ui import sidebar, url_state, waiting
from slgat_ui.widgets import control


def graph(spec: RunSpec) -> None:
    def choose(name: str) -> None:
        url_state.change_spec(graph=name)
        waiting.prepare_graph(name)

    titles = sidebar.graph_titles()
    control(st.selectbox, "Graph", spec.graph, choose, options=list(titles), format_func=titles.__getitem__)


def split(spec: RunSpec, shown: Graph) -> None:
    kinds = ["standard", "random"] if shown.split else ["random"]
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
    """At its default, a setting leaves the spec, and so the link."""
    value = type(step)(default if getattr(spec, name) is None else getattr(spec, name))
    control(
        cell.slider,
        setting_name(name).capitalize(),
        value,
        lambda moved: url_state.change_spec(**{name: None if moved == default else moved}),
        min_value=min(lowest, value),
        max_value=max(highest, value),
        step=step,
        help=RunSpec.model_fields[name].description,
    )


def model(spec: RunSpec) -> None:
    control(
        st.selectbox,
        "Model",
        spec.model if spec.model in NETWORKS else None,
        lambda name: url_state.change_spec(model=name),
        options=list(NETWORKS),
        format_func=lambda name: NETWORKS[name].title,
    )
    if spec.model in NETWORKS:
        st.caption(NETWORKS[spec.model].about)
    settings(spec, settings_of(spec.model))


def settings(spec: RunSpec, names: Iterable[str], columns: int = 4) -> None:
    cells = st.columns(columns)
    for k, name in enumerate(names):
        with cells[k % columns]:
            setting(spec, name)


def setting(spec: RunSpec, name: str) -> None:
    """A control for any field of the spec, chosen by its type."""
    field = RunSpec.model_fields[name]
    choices = (
        [True, False]
        if field.annotation is bool
        else [item for item in get_args(field.annotation) if isinstance(item, str)]
    )
    options: dict[str, Any] = {"help": field.description, "key": f"setting {name}"}
    if choices:
        options |= {
            "options": choices,
            "format_func": lambda choice: {True: "on", False: "off"}.get(choice, choice),
        }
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
