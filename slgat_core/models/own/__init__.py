"""A user's own models and attention scores: their names, how they reach workers, and their mistakes."""
