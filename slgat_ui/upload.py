"""Bring your own graph: send files, check how a worker read them, and keep the result."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from slgat_core import files
from slgat_core.data.graph import Graph
from slgat_core.data.readers import ROLES, Choices, Column
from slgat_core.experiments.lessons import usual_models
from slgat_core.jobs import scratch
from slgat_core.jobs.uploads import Upload, UploadResult, read_upload, safe_name
from slgat_core.runs.spec import RunSpec
from slgat_ui import actions, linked, url_state, visitor, waiting
from slgat_ui.text import plain
from slgat_ui.widgets import button, control

FORMATS = """
| You have | Send |
|---|---|
| Tables (CSV, text, Excel, Parquet) | the edges; the nodes, with their class; features there or apart |
| Matrices (CSV, npy, Matrix Market, MATLAB) | the adjacency matrix, the features and the classes |
| A network file | GraphML, GML or GEXF, with a table of nodes if the classes are not in it |
| A benchmark set | an npz file, or `.content` with `.cites` |
| A table with no edges | just that: each row is joined to its nearest |

A zip of the files will do. Leave the class blank where you do not know it, and it will be predicted.
"""
HOLDS = {
    "edges": "a list of edges",
    "adjacency": "an adjacency matrix",
    "features": "features",
    "classes": "classes",
    "nothing": "nothing of use: leave it out",
}
NOT_TEXT = re.compile(r"\.(graphml|gml|gexf|xml|npz|npy|mtx|mat|parquet|json|cyjs)\b", re.IGNORECASE)


@dataclass
class _Draft:
    """A graph on its way in. It outlives the file box, which Streamlit empties when its tab is left."""

    upload: Upload = field(default_factory=Upload)
    choices: Choices = field(default_factory=Choices)
    in_box: set[str] = field(default_factory=set)  # the ids of the files that the box held when last drawn
    train: bool = True


def panel() -> None:
    """Draws the file box and, once it has files, their columns beside the report or a question."""
    draft, limit = _draft(), visitor.upload_limit_mb()
    key = f"files {st.session_state.get('graphs kept', 0)}"  # a new key empties the box
    if key not in st.session_state:  # the tab was left, so the box is empty though nobody removed a file
        draft.in_box = set()
    sent = st.file_uploader(
        "The files of one graph", accept_multiple_files=True, max_upload_size=limit, key=key
    )
    if not _receive(sent, limit):
        st.error(f"These files are larger than {limit} MB together.")
        return
    if not draft.upload.names:
        st.markdown(FORMATS)
        return
    _earlier_files()
    visitor.check_room(files.size_of(draft.upload.folder))  # each new choice adds a graph to it
    arguments = draft.upload, draft.choices, visitor.store().visitor if visitor.is_shared() else ""
    with waiting.until_ready():
        result, call = read_upload(*arguments), read_upload.call(*arguments)
        with st.container():  # above the columns, so that it is seen first on a phone too
            if result.answers:
                _ask(result)
            elif result.graph is None:
                st.error(plain(result.message))
        left, right = st.columns(2, gap="large")
        with left:
            _columns(result.columns, key=f"roles {call.id}")
            _more_choices(result.columns)
        if result.graph is not None:
            with right:
                _report(result.graph, files.size_of(call.path))


def _draft() -> _Draft:
    draft: _Draft = st.session_state.setdefault("upload", _Draft())
    return draft


def _receive(sent: list[Any], limit_mb: int) -> bool:
    """Makes the upload follow the file box. Returns whether all the files fit within the limit."""
    draft, ids = _draft(), {file.file_id for file in sent}
    if draft.upload.names and not scratch.use(draft.upload.folder):  # unused for an hour, so removed
        draft.upload = Upload()
    new = [file for file in sent if file.file_id not in draft.upload.names]
    new_names = {safe_name(file.name) for file in new}
    for file_id, name in draft.upload.names.items():
        if file_id not in ids and (file_id in draft.in_box or name in new_names):
            _remove(file_id, is_replaced=bool(new))
    draft.in_box = ids
    held = sum(files.size_of(draft.upload.path(file_id)) for file_id in draft.upload.names)
    if (size := held + sum(file.size for file in new)) > limit_mb * 10**6:
        _earlier_files()
        return False
    for file in new:
        visitor.check_room(size)
        draft.upload = draft.upload.with_file(file.file_id, file.name, file.getbuffer())
    return True


def _remove(file_id: str, is_replaced: bool = False) -> None:
    """The roles stay, for a corrected file. Answers about lines and numbering may not fit that one."""
    draft = _draft()
    name = draft.upload.names[file_id]
    draft.upload = draft.upload.without_file(visitor.store(), file_id)
    _choose(shift=dict.fromkeys(draft.choices.shift), headers={name: None}, row_order=None)
    if not (draft.upload.names or is_replaced):
        draft.choices = Choices()


def _earlier_files() -> None:
    draft = _draft()
    if earlier := {
        file_id: name for file_id, name in draft.upload.names.items() if file_id not in draft.in_box
    }:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Sent earlier:", width="content")
            for file_id, name in earlier.items():
                button(
                    plain(name),
                    _remove,
                    file_id,
                    key=f"remove {file_id}",
                    icon=":material/close:",
                    help="Remove this file",
                )


def _choose(**changes: Any) -> None:
    _draft().choices = _draft().choices.updated(changes)


def _columns(columns: tuple[Column, ...], key: str) -> None:
    if not columns:
        return

    def change_roles() -> None:
        for row, edit in st.session_state.get(key, {}).get("edited_rows", {}).items():
            column = columns[row]
            if edit["Role"] == "class":
                _choose(label=column.key, roles={column.key: None})
            else:
                label = None if column.role == "class" else _draft().choices.label
                _choose(label=label, roles={column.key: edit["Role"]})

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
        on_change=actions.callback(change_roles),
    )
    st.caption("Only number, category, text and list columns become features.")


def _more_choices(columns: tuple[Column, ...]) -> None:
    choices = _draft().choices

    def pick(label: str, name: str, titles: dict[Any, str], file: str = "") -> None:
        control(
            st.selectbox,
            plain(label),
            getattr(choices, name).get(file) if file else getattr(choices, name),
            lambda value: _choose(**{name: {file: value} if file else value}),
            options=list(titles),
            format_func=titles.__getitem__,
            index=None,
            placeholder="As it seems",
        )

    with st.container(horizontal=True):
        with st.popover("More choices"):
            control(
                st.text_input,
                "Classes that mean unknown, with commas between",
                "" if choices.unknown is None else ", ".join(choices.unknown) or "(blank)",
                _choose_unknown,
                placeholder="As it seems",
                help="Write (blank) if every value is a real class.",
            )
            tables = [column.file for column in columns]
            single = [
                name
                for name in _draft().upload.names.values()
                if re.search(r"\.(csv|tsv|txt|npy|mtx)$", name)
            ]
            for file in dict.fromkeys([*tables, *single, *choices.holds]):
                pick(f"{file} holds", "holds", HOLDS, file)
                if file in tables and not NOT_TEXT.search(file):
                    pick(f"The first row of {file}", "headers", {True: "is a header", False: "is data"}, file)
            pick("The decimal mark", "decimal", {".": "a point: 1,234.5", ",": "a comma: 1.234,5"})
            kinds = {"measurements": "measurements, to standardise", "words": "counts of words"}
            pick("Numeric features", "numbers_as", kinds)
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
            button("Undo my changes", setattr, _draft(), "choices", Choices(), type="tertiary")


def _choose_unknown(text: str) -> None:
    names = [name.strip() for name in text.split(",") if name.strip()]
    _choose(unknown=[name for name in names if name != "(blank)"] if names else None)


def _ask(result: UploadResult) -> None:
    st.warning(plain(result.message), icon=":material/help:")
    with st.container(horizontal=True):
        for words, changes in list(result.answers.items())[:30]:
            button(plain(words), partial(_choose, **changes), key=f"answer {files.digest(changes)}")


def _report(graph: Graph, size: int) -> None:
    (summary, *notes), draft = graph.notes, _draft()
    st.markdown(f"**{plain(summary)}**")
    for warning in (note for note in notes if note.startswith("Warning")):
        st.warning(plain(warning), icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Keep this graph", _keep, graph, size, type="primary")
        control(
            st.checkbox, "and train the usual models on it", draft.train, partial(setattr, draft, "train")
        )
    st.caption("\n".join(f"- {plain(note)}" for note in notes if not note.startswith("Warning")))


def _keep(graph: Graph, size: int) -> None:
    visitor.check_room(size)
    name = visitor.store().graphs.add(graph)
    for file_id in _draft().upload.names:
        _remove(file_id)
    st.session_state["graphs kept"] = st.session_state.get("graphs kept", 0) + 1
    url_state.change_spec(graph=name)
    linked.put({"view": None})  # to the page's first view, which shows the graph
    if _draft().train:
        visitor.submit(usual_models(RunSpec.of(name)))
