"""Tasks, and the files that hold them."""

from .files import Tasks, as_tasks, load_task_file, load_tasks, read_tasks
from .task import OneOf, Task, WantedCall, clusters

__all__ = [
    "OneOf",
    "Task",
    "Tasks",
    "WantedCall",
    "as_tasks",
    "clusters",
    "load_task_file",
    "load_tasks",
    "read_tasks",
]
