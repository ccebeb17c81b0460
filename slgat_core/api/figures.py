"""The views that a run gives in Python are those of the registry."""

from slgat_core.views.registry import view

__all__ = ["view"]
