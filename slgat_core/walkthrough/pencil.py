"""The run that a class can check by hand. docs/method.md says how its design was chosen."""

from slgat_core.runs.spec import RunSpec

# With eight hidden numbers, every sum is still written in full; with fewer, relu often leaves only zeros.
# Dropout would do the same, more weight decay would shrink the label term to zero, and longer training would
# make the soft labels as sharp as the pseudo-labels.
PENCIL = RunSpec.of(
    "pencil",
    hidden=8,
    label_width=4,
    dropout=0,
    learning_rate=0.01,
    weight_decay=1e-4,
    epochs=40,
    iterations=10,
)
PENCIL_NODE = 3  # the pet of unknown class, whose neighbours are two cats and a dog
