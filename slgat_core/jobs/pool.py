"""Moved to `slgat_core.runs.workers`."""

from slgat_core.runs.workers import Workers, cores

__all__ = ["Workers", "cores"]
