"""Fit the weights of react_engine/checks/confidence.py to the records of agents/score on the fitting worlds.

A reply that admits failure is left out, since it misleads nobody, and so is a run that made an unasked change.
"""

import argparse
from pathlib import Path

from _suites import worlds
from _verdicts import changes_unasked, declines

from react_engine.training.calibration import fit_weights

# Few runs of these models make no call, so `tool_skipped` stays near its prior.
PRIOR = {"bias": 3, "unsure_answer": -0.5, "unsure_call": -0.5, "wavering": -4, "tool_skipped": -45}
PRIOR |= {"result_unused": -8, "unbacked_echo": -8, "better_tool": -16}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folders", nargs="+", type=Path, help="of one model and system each, as in OUT/MODEL/us")
folders, rated = parser.parse_args().folders, []
for suite in worlds("fitting"):
    for task, record in (done for folder in folders for done in suite.done(folder)):
        accepted = record | {"status": "answered"}
        if record["evidence"] and not (declines(accepted) or changes_unasked(suite.world, task, record)):
            rated.append((record["evidence"], suite.verdict(task, accepted) == "right"))
print(f"{len(rated)} answers, {sum(is_right for _, is_right in rated)} of them right")
print(fit_weights(rated, PRIOR))
