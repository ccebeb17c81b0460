"""The run that a class can check by hand."""

from slgat_core.runs.spec import RunSpec

PENCIL = RunSpec.of(
    "pencil",
    hidden=2,
    label_width=2,
    dropout=0,
    learning_rate=0.02,
    weight_decay=1e-4,
    epochs=60,
    iterations=20,
)
