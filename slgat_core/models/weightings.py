"""Each way in which a built-in model weighs neighbours, in words and symbols. Imports no torch."""

from slgat_core.models.entry import Weighting

BY_DEGREE = Weighting(
    "fixed by degree",
    "the degrees of the two nodes",
    "1 / √(dᵢ dⱼ)",
    r"1 / \sqrt{d_i d_j}",
    change="fixed weights",
    learned=False,
    static=True,
)
GAT_STYLE = Weighting(
    "GAT-style",
    "the features of both nodes",
    "LeakyReLU(a·h′ᵢ + a′·h′ⱼ)",
    r"\mathrm{LeakyReLU}(a \cdot h'_i + a' \cdot h'_j)",
    new_part="a·h′ᵢ + a′·h′ⱼ",
    change="weights from features",
    static=True,
    additive=True,
)
GATV2 = Weighting(
    "GATv2-style",
    "the features of both nodes, mixed before they are summed",
    "a·LeakyReLU(h′ᵢ + h′ⱼ)",
    r"a \cdot \mathrm{LeakyReLU}(h'_i + h'_j)",
    new_part="a·",
    change="a moves outside",
)

# By the value of the setting `attention`.
SLGAT: dict[str | None, Weighting] = {
    "label-guided": Weighting(
        "label-guided",
        "the centre’s soft label and the neighbour’s features",
        "tanh(a·g′ᵢWₜ + a′·h′ⱼ)",
        r"\tanh(u_i + v_j)",
        new_part="a·g′ᵢWₜ",
        change="adds the soft label",
        uses_labels=True,
        static=True,
        additive=True,
    ),
    "features-only": Weighting(
        "features-only",
        "the neighbour’s features",
        "tanh(a′·h′ⱼ)",
        r"\tanh(v_j)",
        new_part="a′·h′ⱼ",
        change="the neighbour alone",
        static=True,
        additive=True,
    ),
    "dynamic": Weighting(
        "dynamic",
        "the centre’s soft label and the neighbour’s features, mixed before they are summed",
        "a·tanh(g′ᵢWₜ + h′ⱼ)",
        r"a \cdot \tanh(g'_i W_t + h'_j)",
        new_part="a·",
        change="a moves outside; not in the paper",
        uses_labels=True,
    ),
    "gat": GAT_STYLE,
    "uniform": Weighting(
        "uniform", "the number of neighbours", "0", "0", change="equal weights", learned=False, static=True
    ),
    "none": BY_DEGREE,  # no attention branch: the GCN branch's weights are all there is
}
SLGAT_PLUS: dict[str | None, Weighting] = {
    "label-guided": Weighting(
        "label-guided",
        "how alike the two nodes’ soft labels are",
        "ε + gᵢ · gⱼ",
        r"\varepsilon + g_i \cdot g_j",
        new_part="gᵢ · gⱼ",
        change="compares soft labels",
        uses_labels=True,
    ),
    "uniform": BY_DEGREE,  # equal scores give Â
}
