"""Small files, and ways to compare what is read from them."""

import io
import zipfile

import numpy as np
import pandas as pd

EDGES = "source,target\na,b\nb,c\nc,a\nd,e\ne,f\nf,d\nc,d\n"
NODES = "id,class,height\na,red,1.5\nb,red,2.5\nc,red,0.25\nd,blue,4\ne,blue,3\nf,blue,0.5\n"


def with_nodes(nodes, edges=EDGES):
    return {"edges.csv": edges, "nodes.csv": nodes}


def with_columns(**columns):
    """The six nodes a to f, with these columns beside or in place of the usual ones."""
    table = pd.DataFrame({"id": list("abcdef"), "class": ["red"] * 3 + ["blue"] * 3} | columns)
    return with_nodes(table.to_csv(index=False))


def ring(ids):
    return "source,target\n" + "".join(f"{a},{b}\n" for a, b in zip(ids, [*ids[1:], ids[0]], strict=True))


def saved(write, *arguments, **keywords):
    stream = io.BytesIO()
    write(stream, *arguments, **keywords)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(header=True, startrow=0, **sheets):
    stream = io.BytesIO()
    with pd.ExcelWriter(
        stream, engine="xlsxwriter", engine_kwargs={"options": {"strings_to_formulas": False}}
    ) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False, header=header, startrow=startrow)
            if startrow:
                book.sheets[name].write(0, 0, f"All the {name} of our study")
    return stream.getvalue()


def links(graph):
    return {frozenset((graph.ids[a], graph.ids[b])) for a, b in graph.edges}


def classes(graph):
    return {
        node: graph.class_names[label]
        for node, label in zip(graph.ids, graph.labels, strict=True)
        if label >= 0
    }


def report(graph):
    return "\n".join(graph.notes)


def roles(reading, file="nodes.csv"):
    return {column.name: column.role for column in reading.columns if column.file == file}


def assert_same(graph, other):
    assert (graph.ids, graph.names, graph.class_names) == (other.ids, other.names, other.class_names)
    np.testing.assert_array_equal(graph.edges, other.edges)
    np.testing.assert_array_equal(graph.labels, other.labels)
    np.testing.assert_allclose(graph.features.toarray(), other.features.toarray(), atol=1e-5)
