"""The tasks of shop_world.py, grouped by their six question patterns, for `react-engine compare`."""

import runpy
from pathlib import Path

world = runpy.run_path(str(Path(__file__).with_name("shop_world.py")))
TASKS = [{**task, "group": f"pattern {number % 6 + 1}"} for number, task in enumerate(world["TASKS"])]
correct = world["correct"]
