"""One node's forward pass, as equations with its numbers."""
