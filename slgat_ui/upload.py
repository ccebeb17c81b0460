"""Bring your own graph: send files, check how a worker read them, and keep the result."""

import re
from functools import partial
from typing import Any

import streamlit as st

from slgat_core import files
from slgat_core.data.readers import ROLES, Choices, Column
from slgat_core.experiments.lessons import usual_models
from slgat_core.jobs import scratch
from slgat_core.jobs.uploads import Upload, UploadResult
from slgat_core.runs.spec import RunSpec
from slgat_ui import url_state, visitor, waiting
from slgat_ui.text import plain
from slgat_ui.widgets import button, control

FORMATS = """
| You have | Send |
|---|---|
| Tables (CSV, TSV, text, Excel) | the edges; the nodes, with their class; features there or in a third file |
| A network file | GraphML, GML or GEXF, with a table of nodes if the classes are not in it |
| A benchmark set | an npz file, or `.content` with `.cites` |
| A table with no edges | just that: each row is joined to its nearest |

Leave the class blank where you do not know it, and it will be predicted.
"""
NOT_A_TABLE = re.compile(r"\.(graphml|gml|gexf|xml|npz|npy|json)\b", re.IGNORECASE)


def panel() -> None:
    limit = visitor.upload_limit_mb()
    sent = st.file_uploader(
        "The files of one graph",
        accept_multiple_files=True,
        max_upload_size=limit,
        key=f"files {st.session_state.get('graphs kept', 0)}",  # a new key empties it
    )
    if sum(file.size for file in sent) > limit * 10**6:
        st.error(f"These files are larger than {limit} MB together.")
        sent = []
    if (upload := _receive(sent)) is None:
        st.markdown(FORMATS)
        return
    visitor.check_room(files.size_of(upload.folder))  # each new choice adds a graph to it
    choices = _choices()
    owner = visitor.store().visitor if visitor.is_shared() else ""
    if waiting.result(upload.chore(choices, owner), "Reading your files.") is None:
        return
    result = upload.result(choices)
    left, right = st.columns(2, gap="large")
    with left:
        _columns(result.columns, key=f"roles {upload.chore(choices, owner).id}")
        _more_choices(result.columns)
    with right:
        if result.candidates is not None:
            _ask_for_class(result)
        elif result.refusal:
            st.error(plain(result.refusal))
        else:
            _report(upload, result)


def _receive(sent: list[Any]) -> Upload | None:
    """The upload that holds these files. An earlier one is removed."""
    ids = [file.file_id for file in sent]
    had, upload = st.session_state.get("upload", ([], None))
    if upload and (ids != had or not scratch.use(upload.folder)):
        upload.discard(visitor.store())
        upload = None
    if sent and upload is None:
        visitor.check_room(sum(file.size for file in sent))
        upload = Upload.receive((file.name, file.getbuffer()) for file in sent)
        st.session_state.pop("upload choices", None)
    st.session_state["upload"] = ids, upload
    return upload


def _choices() -> Choices:
    return st.session_state.get("upload choices", Choices())


def _choose(**changes: Any) -> None:
    st.session_state["upload choices"] = Choices(**_choices().model_dump() | changes)


def _columns(columns: tuple[Column, ...], key: str) -> None:
    if not columns:
        return

    def change_roles() -> None:
        for row, edit in st.session_state[key]["edited_rows"].items():
            column, before = columns[row], _choices()
            if edit["Role"] == "class":
                _choose(label=column.key)
            else:
                label = None if column.role == "class" else before.label
                _choose(label=label, roles=before.roles | {column.key: edit["Role"]})

    st.markdown("**Is each column’s role right?** Double-click one to change it.")
    st.data_editor(
        {
            "Column": [column.name for column in columns],
            "Role": [column.role for column in columns],
            "Such as": [", ".join(column.samples) for column in columns],
            "File": [column.file for column in columns],
        },
        column_config={
            "Role": st.column_config.SelectboxColumn(options=ROLES, required=True, width=80),
            "Column": st.column_config.TextColumn(width=120),
            "Such as": st.column_config.TextColumn(width=110),
        },
        disabled=["Column", "Such as", "File"],
        hide_index=True,
        height=min(len(columns), 8) * 28 + 38,
        row_height=28,
        key=key,
        on_change=change_roles,
    )
    st.caption("Only number, category and text columns become features.")


def _more_choices(columns: tuple[Column, ...]) -> None:
    choices = _choices()

    def pick(label: str, value: Any, change: Any, titles: dict[Any, str]) -> None:
        control(
            st.selectbox,
            label,
            value,
            change,
            options=list(titles),
            format_func=titles.__getitem__,
            index=None,
            placeholder="As it seems",
        )

    def set_header(file: str, has_one: bool | None) -> None:
        headers = _choices().headers | {file: has_one}
        _choose(headers={name: value for name, value in headers.items() if value is not None})

    with st.container(horizontal=True):
        with st.popover("More choices"):
            for file in dict.fromkeys([*(column.file for column in columns), *choices.headers]):
                if not NOT_A_TABLE.search(file):
                    pick(
                        plain(f"The first row of {file}"),
                        choices.headers.get(file),
                        partial(set_header, file),
                        {True: "names the columns", False: "is data"},
                    )
            marks = {".": "a point: 1,234.5", ",": "a comma: 1.234,5"}
            pick("The decimal mark", choices.decimal, lambda mark: _choose(decimal=mark), marks)
            kinds = {"measurements": "measurements, to standardise", "words": "counts of words"}
            pick("Numeric features", choices.numbers_as, lambda kind: _choose(numbers_as=kind), kinds)
            for label, name in [
                ("With no edges, join each row to its nearest", "neighbours"),
                ("With several sets of masks, use number", "mask_set"),
            ]:
                control(
                    st.number_input,
                    label,
                    getattr(choices, name),
                    partial(lambda name, number: _choose(**{name: number}), name),
                    min_value=1,
                    max_value=100,
                )
        if choices != Choices():
            button("Undo my changes", st.session_state.pop, "upload choices", type="tertiary")


def _ask_for_class(result: UploadResult) -> None:
    if not result.candidates:
        st.error(
            "No column looks like a class. Add a table of ids and classes, or give a column the role “class”."
        )
        return
    st.warning("More than one reading is possible. Which column holds the class?", icon=":material/help:")
    with st.container(horizontal=True):
        for place_in_list, name in enumerate(result.candidates[:30]):
            button(plain(name), partial(_choose, label=name), key=f"class {place_in_list}")


def _report(upload: Upload, result: UploadResult) -> None:
    summary, *notes = result.notes
    st.markdown(f"**{plain(summary)}**")
    for warning in (note for note in notes if note.startswith("Warning")):
        st.warning(plain(warning), icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Keep this graph", _keep, upload, result, type="primary")
        st.checkbox("and train the usual models on it", True, key="train upload")
    st.caption("\n".join(f"- {plain(note)}" for note in notes if not note.startswith("Warning")))


def _keep(upload: Upload, result: UploadResult) -> None:
    visitor.check_room(result.size)
    name = upload.keep(visitor.store(), _choices())
    st.session_state["graphs kept"] = st.session_state.get("graphs kept", 0) + 1
    url_state.change_spec(graph=name)
    st.query_params.pop("view", None)  # to the page's first view, which shows the graph
    if st.session_state["train upload"]:
        visitor.submit(usual_models(RunSpec.of(name)))
