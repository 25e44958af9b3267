"""Which template or model is really better: task files, stored runs, statistics and a report."""

from .comparing import compare
from .results import Comparison, ConfidenceBand, Pair, Standing
from .scorers import SCORERS, Scorer, get_scorer
from .stats import Difference, holm_factors, paired_difference, rate_interval, wilson_interval
from .task_files import as_tasks, load_task_file, load_tasks
from .tasks import Task, WantedCall
from .tuning import Tuning, tune

__all__ = [
    "SCORERS",
    "Comparison",
    "ConfidenceBand",
    "Difference",
    "Pair",
    "Scorer",
    "Standing",
    "Task",
    "Tuning",
    "WantedCall",
    "as_tasks",
    "compare",
    "get_scorer",
    "holm_factors",
    "load_task_file",
    "load_tasks",
    "paired_difference",
    "rate_interval",
    "tune",
    "wilson_interval",
]
