"""A question about runs in; a figure, a computed sentence and notes out."""
