"""The entry of each built-in network, with its paper's settings. Imports no torch."""

from slgat_core.models.entry import ModelEntry, Weighting

TRAINING = ("hidden", "dropout", "learning_rate", "weight_decay", "epochs", "patience")
SELF_TRAINING = ("self_training", "iterations", "targets", "tau", "lam", "lam_schedule")
_SHORT_LESSON = {"epochs": 150, "iterations": 250}

BY_DEGREE = Weighting(
    "fixed by degree",
    "the degrees of the two nodes",
    "1 / √(dᵢ dⱼ)",
    r"1 / \sqrt{d_i d_j}",
    learned=False,
    static=True,
)
GAT_STYLE = Weighting(
    "GAT-style",
    "the features of both nodes",
    "LeakyReLU(a · h′ᵢ + a′ · h′ⱼ)",
    r"\mathrm{LeakyReLU}(a \cdot h'_i + a' \cdot h'_j)",
    static=True,
    additive=True,
)
SLGAT_WEIGHTINGS: dict[str | None, Weighting] = {
    "label-guided": Weighting(
        "label-guided",
        "the centre’s soft label and the neighbour’s features",
        "tanh(uᵢ + vⱼ)",
        r"\tanh(u_i + v_j)",
        uses_labels=True,
        static=True,
        additive=True,
    ),
    "features-only": Weighting(
        "features-only", "the neighbour’s features", "tanh(vⱼ)", r"\tanh(v_j)", static=True, additive=True
    ),
    "dynamic": Weighting(
        "dynamic",
        "the centre’s soft label and the neighbour’s features, mixed before they are summed",
        "a · tanh(g′ᵢ Wₜ + h′ⱼ)",
        r"a \cdot \tanh(g'_i W_t + h'_j)",
        uses_labels=True,
    ),
    "gat": GAT_STYLE,
    "uniform": Weighting("uniform", "the number of neighbours", "0", "0", learned=False, static=True),
    "none": BY_DEGREE,  # no attention branch: the GCN branch's weights are all there is
}

NETWORKS = {
    "slgat": ModelEntry(
        "SLGAT",
        "Attention guided by soft labels, then self-training (Wang et al., 2020).",
        "slgat_core.models.slgat:SLGAT",
        origin="paper",
        colour="#22377A",
        order=3,
        settings=(
            "attention",
            "guidance",
            "layers",
            "label_width",
            "inner_dropout",
            *TRAINING,
            *SELF_TRAINING,
        ),
        defaults={"attention": "label-guided"},
        by_graph={
            "pubmed": {"hidden": 16, "label_width": 8, "inner_dropout": False},
            "attention-lesson": _SHORT_LESSON,
            "self-training-lesson": _SHORT_LESSON,
        },
        weightings=SLGAT_WEIGHTINGS,
        has_soft_labels=True,
        stages="slgat",
        what_ifs=("soft-labels", "label-off", "label-guided", "features-only", "dynamic", "gat", "uniform"),
    ),
    "gcn": ModelEntry(
        "GCN",
        "Averages neighbours with weights fixed by their degrees (Kipf and Welling, 2017).",
        "slgat_core.models.gcn:GCN",
        colour="#8A93A3",
        order=0,
        settings=(*TRAINING, *SELF_TRAINING),
        defaults={"hidden": 16, "learning_rate": 0.01, "self_training": False},
        weightings={None: BY_DEGREE},
        stages="gcn",
    ),
    "gat": ModelEntry(
        "GAT",
        "Learns each neighbour's weight from the features at both ends (Veličković et al., 2018).",
        "slgat_core.models.gat:GAT",
        colour="#8A6238",
        order=1,
        settings=("heads", "output_heads", *TRAINING, *SELF_TRAINING),
        defaults={
            "hidden": 8,
            "dropout": 0.6,
            "learning_rate": 0.005,
            "epochs": 1000,
            "patience": 100,
            "self_training": False,
        },
        by_graph={"pubmed": {"output_heads": 8, "learning_rate": 0.01, "weight_decay": 1e-3}},
        weightings={None: GAT_STYLE},
        stages="gat",
        what_ifs=("uniform",),
    ),
    "slgat-plus": ModelEntry(
        "SLGAT+",
        "This project's model, not the paper's: a node listens to neighbours with like soft labels.",
        "slgat_core.models.slgat_plus:SLGATPlus",
        origin="project",
        colour="#23483C",
        order=4,
        settings=(
            *("attention", "depth", "choose_depth"),
            *TRAINING,
            *SELF_TRAINING,
            *("teacher_decay", "sureness", "guard"),
        ),
        defaults={
            "attention": "label-guided",
            "learning_rate": 0.03,
            "epochs": 60,
            "iterations": 940,
            "tau": 0.6,
        },
        teacher="slgat_core.training.mean_teacher:MeanTeacher",
        weightings={
            "label-guided": Weighting(
                "label-guided",
                "how alike the two nodes’ soft labels are",
                "ε + gᵢ · gⱼ",
                r"\varepsilon + g_i \cdot g_j",
                uses_labels=True,
            ),
            "uniform": BY_DEGREE,  # equal scores give Â
        },
        has_soft_labels=True,
        embeds_neighbours=False,
        stages="slgat-plus",
        what_ifs=("soft-labels", "label-guided", "uniform"),
    ),
}
