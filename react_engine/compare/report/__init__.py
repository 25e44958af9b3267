"""The report, and the other files that a comparison writes."""

from .exports import write_exports

__all__ = ["write_exports"]
