"""Whether the engine's own time grows with the length of a run, or with what a long result holds."""

import itertools
import time
import tracemalloc

from react_engine import Agent, load_model


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def long_run(steps, context_size):
    numbers = itertools.count()

    def note(text: str) -> str:
        return f"noted {text}"

    model = load_model(lambda prompt: f" Next.\nAction: note\nAction Input: {next(numbers)}", context_size=context_size)
    return seconds(lambda: Agent(model, [note], max_steps=steps).run("Note each number."))


def long_result(text):
    def dump() -> str:
        return text

    def model(prompt):
        return " I see.\nFinal Answer: 5.25" if "left out]" in prompt else " Look.\nAction: dump\nAction Input: {}"

    chat = Agent(model, [dump]).chat()
    tracemalloc.start()
    turns = [seconds(lambda: chat.send("Which rate applies?")) for _ in range(3)]
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return f"{', '.join(f'{turn * 1000:.0f}' for turn in turns)} ms for each turn, {peak:.0f} MB more at the peak"


def main():
    long_run(8, 4096)
    for context_size in (4096, 1_000_000):
        costs = [f"{long_run(steps, context_size) / steps * 1e6:.0f} µs of {steps}" for steps in (80, 800)]
        print(f"A step, in a context of {context_size:,}: {', '.join(costs)}")
    print("10 MB of prose:  ", long_result("some words " * 910_000))
    print("10 MB of numbers:", long_result(" ".join(f"{number}.25%" for number in range(920_000))))


if __name__ == "__main__":
    main()
