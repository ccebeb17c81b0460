"""Why a model made one prediction: who and what contributed, what flips it, and what attention says."""
