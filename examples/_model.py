"""The model for the examples: the default one, or the one in REACT_ENGINE_MODEL and REACT_ENGINE_BASE_URL."""

import os

from react_engine import load_model
from react_engine.agent import Result
from react_engine.models import DEFAULT_MODEL

model = load_model(
    os.environ.get("REACT_ENGINE_MODEL", DEFAULT_MODEL), base_url=os.environ.get("REACT_ENGINE_BASE_URL")
)


def show(question: str, result: Result) -> None:
    print(f"> {question}")
    for step in result.steps:
        print(f"  {step.tool}({step.input!r}) -> {step.observation!r:.100}")
    print(result.answer if result.success else f"No answer: {result.status}", end="\n\n", flush=True)
