"""Few-shot examples from the user's own tools."""

from .search import Tuning, tune

__all__ = ["Tuning", "tune"]
