"""Plans a comparison's runs, makes them, and stores them with the model's replies."""

from .attempt import STEP_FORMS, Attempt, Ran, attempt
from .parallel import run_all
from .plan import Job, Plan
from .runner import Progress, Runner
from .store import Store, open_store

__all__ = [
    "STEP_FORMS",
    "Attempt",
    "Job",
    "Plan",
    "Progress",
    "Ran",
    "Runner",
    "Store",
    "attempt",
    "open_store",
    "run_all",
]
