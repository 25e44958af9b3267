"""The built-in tools. `calculator` and `date` are Tools; the others are functions that make one or several."""

from .calculation import calculator

__all__ = ["calculator"]
