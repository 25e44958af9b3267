"""Which template or model is really better: task files, stored runs, statistics and a report."""

from .comparing import compare
from .results import Comparison, Pair, Standing
from .scorers import SCORERS, Scorer, get_scorer
from .stats import Difference, paired_difference, rate_interval, wilson_interval
from .tasks import Task, as_tasks, load_task_file, load_tasks
from .tuning import Tuning, tune

__all__ = [
    "SCORERS",
    "Comparison",
    "Difference",
    "Pair",
    "Scorer",
    "Standing",
    "Task",
    "Tuning",
    "as_tasks",
    "compare",
    "get_scorer",
    "load_task_file",
    "load_tasks",
    "paired_difference",
    "rate_interval",
    "tune",
    "wilson_interval",
]
