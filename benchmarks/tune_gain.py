"""What `tune` gains on a world: it searches on a dozen tasks drawn at random, and is measured on the rest.

    python benchmarks/tune_gain.py benchmarks/worlds/fitting/oncall_world.py llamacpp: http://127.0.0.1:8080

Tools that the world doesn't list as CHANGING are declared to only read, and a task's `changes` are its wanted calls.
"""

import argparse
import random
import runpy
import tempfile
from dataclasses import replace
from pathlib import Path

from react_engine import load_model
from react_engine.compare import tune
from react_engine.tools import as_tools

SEARCHED = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("world")
    parser.add_argument("model")
    parser.add_argument("url", nargs="?")
    parser.add_argument("--samples", type=int, default=8)
    parser.add_argument("--candidates", type=int, default=6)
    parser.add_argument("--out", help="where to keep the template")
    options = parser.parse_args()

    world = runpy.run_path(options.world)
    tools = [replace(tool, side_effects=tool.name in world.get("CHANGING", ())) for tool in as_tools(world["TOOLS"])]
    tasks = [{**task, "calls": task.get("changes", [])} for task in world["TASKS"]]
    random.Random(0).shuffle(tasks)
    with tempfile.TemporaryDirectory() as folder:
        tuning = tune(
            tasks[:SEARCHED],
            load_model(options.model, base_url=options.url),
            tools,
            held_out=tasks[SEARCHED:],
            out=options.out or Path(folder, "tuned.j2"),
            samples=options.samples,
            candidates=options.candidates,
            instructions=world.get("INSTRUCTIONS", ""),
            max_tokens=128,
            progress=print,
        )
    print(tuning.verdict)


if __name__ == "__main__":
    main()
