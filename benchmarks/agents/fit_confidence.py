"""Fit the weights of react_engine/checks/confidence.py to the records that agents.py kept of the fitting worlds.

    python benchmarks/agents.py MODEL.gguf... --out results --systems "us min_confidence=0.001" --worlds fitting
    python benchmarks/fit_confidence.py results

A reply that admits failure is left out, since it is a refusal whatever its confidence.
"""

import json
import sys
from pathlib import Path

import numpy
from _verdicts import declines
from scipy.optimize import minimize

PENALTY = 0.3  # on the squares of the weights


def fit(measures, right):
    signs, design = 2 * right - 1, numpy.c_[measures, numpy.ones(len(right))]

    def loss(weights):
        return numpy.logaddexp(0, -signs * (design @ weights)).sum() + PENALTY * (weights[:-1] ** 2).sum() / 2

    return minimize(loss, numpy.zeros(design.shape[1])).x


def main(folder):
    lines = (line for path in Path(folder).glob("*/*/*.jsonl") for line in path.read_bytes().splitlines())
    records = [each for each in map(json.loads, lines) if each.get("evidence") and not declines(each)]
    names = list(records[0]["evidence"])
    measures = numpy.array([[record["evidence"][name] for name in names] for record in records])
    right = numpy.array([record["verdict"] == "right" for record in records])
    *weights, bias = fit(measures, right)
    print(f"{len(records)} answers, {right.sum()} of them right. The bias is {bias:.2f}.")
    for name, weight, usual in zip(names, weights, measures[right].mean(axis=0), strict=True):
        print(f"{name}: weight {weight:.2f}, mean among the right {usual:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
