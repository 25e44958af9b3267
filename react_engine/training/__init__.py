"""Trains a small model on your own tools, and has a larger one write the tasks for that."""

from .teaching import Written, write_tasks
from .training import Training, train

__all__ = ["Training", "Written", "train", "write_tasks"]
