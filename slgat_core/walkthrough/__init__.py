"""One node's forward pass, a stage at a time, with the trace's own numbers in every equation.

Read `plans.py` (each model's blocks) and `step.py` (what a stage gives), then a model's file, such as
`slgat.py`. `stages.work_out` is the way in.
"""
