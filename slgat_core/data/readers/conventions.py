"""What people call their columns. Names are compared in the form that `plain` gives."""

import re
from functools import lru_cache

from slgat_core.data.readers.choices import Holds

ID = ("id", "nodeid", "node", "nodes", "vertexid", "vertex")
ROW_NUMBER = ("", "index", "unnamed0")
NAME = ("name", "nodename", "nodenames", "fullname", "username", "title", "label", "sharedname")
CLASS = (
    "class", "classes", "classid", "classname", "classlabel", "label", "labels", "nodelabel", "nodelabels",
    "target", "y", "gt", "groundtruth",
)  # fmt: skip
TEXT = ("text", "abstract", "description", "content", "body", "words", "keywords", "tags")
ENDS = (
    ("source", "target"), ("sourceid", "targetid"), ("sourcenode", "targetnode"), ("source", "destination"),
    ("from", "to"), ("fromid", "toid"), ("fromnode", "tonode"), ("fromnodeid", "tonodeid"),
    ("startid", "endid"), ("src", "dst"), ("src", "dest"), ("src", "tgt"), ("citing", "cited"),
    ("id1", "id2"), ("node1", "node2"), ("nodea", "nodeb"), ("vertex1", "vertex2"),
    ("srcid", "dstid"), ("var1", "var2"), ("level0", "level1"),
)  # fmt: skip
WEIGHT = ("weight", "weights", "edgeweight", "value", "sign", "rating", "strength", "w", "freq", "count")
FEATURE = ("feature", "featureid", "featurename", "attribute", "variable", "word", "wordid", "term")
VALUE = ("value", "count", "weight")
# What drawing programs add to every node. Any set of the first kind shows that one has been at work.
DRAWN_BY = ({"r", "g", "b", "size"}, {"shapetype"}, {"suid", "selected"}, {"sharedname"}, {"vx", "vy"})
DRAWING = {"x", "y", "z", "color", "colour", "shape", "fx", "fy"}.union(*DRAWN_BY)

# What people call their arrays, in npz and MATLAB files and in PyG, and their files of one array.
ARRAYS = {
    "edges": ("edges", "edgeindex", "edgelist", "adj", "adjmatrix", "adjacency", "adjacencymatrix",
              "a", "w", "network", "net"),
    "features": ("nodefeatures", "features", "feature", "feat", "feats", "fea", "x", "attr",
                 "attrmatrix", "attributes"),
    "classes": ("nodelabels", "labels", "label", "y", "gnd", "group", "class", "classes", "target"),
}  # fmt: skip
UNKNOWN_CLASS = re.compile(
    "na|nan|nat|null|none|nil|missing|unk|tbd|unknown(class|label)?|nodata|no(class|label)|dontknow|(un|not)"
    "(known|labell?ed|classified|assigned|specified|available|applicable|defined|determined|annotated|given|set)"
)

TOTAL = ("total", "totals", "grandtotal", "sum")
NOTES_SHEET = ("readme", "notes", "about", "info", "codebook", "legend", "dictionary", "datadictionary")

KNOWN = {*ID, *NAME, *CLASS, *TEXT, *WEIGHT, *FEATURE, "split", *(end for pair in ENDS for end in pair)}

PARTS = {
    "train": "train", "training": "train",
    "val": "validation", "valid": "validation", "validation": "validation", "dev": "validation",
    "test": "test", "testing": "test", "holdout": "test", "heldout": "test",
}  # fmt: skip
NO_PART = {"", "none", "na", "nan", "null", "unknown", "unlabelled", "unlabeled", "unused"}


@lru_cache(maxsize=30_000)  # a wide table has as many names, and each is asked about often
def plain(name: str) -> str:
    """`Node ID`, `node_id` and `#node-id` are one name."""
    return re.sub(r"(?<=_id)\(\w+\)$|[\W_]", "", name.casefold())  # Neo4j writes :START_ID(Person)


def stem(file: str) -> str:
    """The name of `file`, or of a sheet or an array in it, without folders and suffixes."""
    return file.rpartition("/")[2].partition(".")[0]


def is_network(file: str) -> bool:
    """Whether `file` is in a format that programs for drawing networks write."""
    return bool(re.search(r"(?i)\.(graphml|gml|gexf|xml|cyjs|json/nodes|cyjs/nodes)$", file))


def is_drawn(names: set[str]) -> bool:
    """Whether the plain `names` of a table's columns show that a drawing program has been at work."""
    return any(signs <= names for signs in DRAWN_BY)


def has_ends(names: list[str]) -> bool:
    """Whether two of `names` are headings for the ends of an edge."""
    plain_names = set(map(plain, names))
    return any(source in plain_names and target in plain_names for source, target in ENDS)


def counts_off(names: list[str]) -> bool:
    """Whether `names` are 0, 1, 2, … or 1, 2, 3, …, perhaps after letters, as in V1 or n0."""
    prefix, first = names[0][:-1], names[0][-1:]
    return (
        first in ("0", "1")
        and not prefix[-1:].isdigit()
        and all(name == f"{prefix}{number}" for number, name in enumerate(names, int(first)))
    )


def class_prefix(name: str) -> str:
    """The "label_" of a one-hot column's `name` such as label_oak or y0; "" if there is none."""
    found = re.match(r"(?i)(class|label|target|y)([\W_]+(?=.)|(?=\d))", name)
    return found[0] if found else ""


def means_unknown(name: str) -> bool:
    """Whether a class's `name` is a word or a sign for "not known", such as N/A, (blank) or ?."""
    signs = r"\?+|[-–—._]+|\\N|\(blank\)|#[A-Z/0]+[!?]"
    return bool(UNKNOWN_CLASS.fullmatch(plain(name)) or re.fullmatch(signs, name))


def array_holds(file: str) -> Holds | None:
    """What the name of `file`, which holds one array, says that it is."""
    name = stem(file)
    for holds, word in (
        ("features", "feat|attr|embed"),
        ("classes", "label|class|target"),
        ("edges", "edge|adj"),
    ):
        if plain(name) in ARRAYS[holds] or re.search(rf"(?i)(?<![a-z])({word})", name):
            return holds  # type: ignore[return-value]
    return None


def may_identify(name: str) -> bool:
    """Whether a column of this `name` may hold what another table calls the nodes."""
    return plain(name) in NAME or plain(name).endswith(("name", "id"))


def is_weight(name: str) -> bool:
    """Whether an edge's attribute of this `name` is its weight, which is zero for no edge."""
    return plain(name).removeprefix("edge") in WEIGHT or bool(
        re.search("weight|similar|frequency|connected|^wt$", plain(name))
    )


def is_no_weight(name: str) -> bool:
    """Whether an edge's attribute of this `name` says what kind of edge it is, or when it was made."""
    kinds = "type|kind|class|label|categor|relation|layer|key|mask|time|date|year|day|step|directed|selected"
    return is_serial(name) or bool(re.search(kinds, plain(name)))


def is_serial(name: str) -> bool:
    """Whether a column is named for row numbers, or for the ids of another system."""
    joined = re.fullmatch(r"(u|uu|gu|su|pm|user|person|member|customer|student|item|paper)id", plain(name))
    return plain(name) in ROW_NUMBER or bool(
        joined or re.search(r"(\b|_)(?i:id)$|[a-z]I[dD]$|^Unnamed: 0", name)
    )


def part(cell: str) -> str | None:
    """The part of a split that a cell names: "" for no part, and None for a word that is not understood."""
    return "" if plain(cell) in NO_PART else PARTS.get(plain(cell).removesuffix("set"))


def mask_part(name: str) -> str | None:
    """The part of a split that a name such as `train_mask`, `is_test` or `idx_val` stands for."""
    return PARTS.get(re.sub(r"^(is|idx|mask)|(masks?|idx|index)$", "", plain(name)))


def kind_of_file(file: str) -> str | None:
    """What the name of a file, or of a workbook's sheet, says that it holds."""
    name = file.rpartition("/")[2].casefold()
    edges = re.search(r"(?<![a-z])(edge|cites|(link|adj)(s|acency|list)?(?![a-z]))", name)
    nodes = re.search(r"(?<![a-z])(node|label|class|feat|attr|target)", name)
    return None if bool(edges) == bool(nodes) else "edges" if edges else "nodes"
