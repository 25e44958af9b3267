"""Time the parser on runs of one mark, at a size and at a tenth of it, whole and a character at a time."""

import argparse
import time

from react_engine import StreamParser, parse

INPUT = "Action: search\nAction Input: "
RUNS = {
    "spaces": ("Action: ", " "),
    "brackets": (INPUT + "x", "[{("),
    "array items": (INPUT + "[", "1, "),
    "quotes": (INPUT, '"a" '),
    "fences": ("Final Answer: ", "```\n"),
    "think tags": ("", "<think></think>"),
    "repeated labels": ("", "Action:\n"),
    "a long answer": ("Final Answer: ", "It rains. "),
}


def whole(text: str) -> None:
    parse(text)


def by_character(text: str) -> None:
    stream = StreamParser()
    for char in text:
        stream.feed(char)
    stream.close()


def seconds(read, opening: str, unit: str, size: int) -> float:
    text = opening + unit * (size // len(unit))
    start = time.process_time()
    read(text)
    return time.process_time() - start


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--size", type=int, default=1_000_000, help="characters in the longer text")
    size = options.parse_args().size
    print("| run of | whole, s | × a tenth | by character, s | × a tenth |\n|---|---|---|---|---|")
    for title, run in RUNS.items():
        cells = []
        for read in (whole, by_character):
            _warm_up, short, long = (seconds(read, *run, length) for length in (100, size // 10, size))
            cells.append(f"{long:.2f} | {long / short:.1f}")
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
