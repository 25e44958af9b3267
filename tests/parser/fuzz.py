"""Fuzz the parser with atheris: `python tests/parser/fuzz.py -max_total_time=90`.

Each input is a mix of raw characters and the format's own marks. It must have every property that the tests check.
"""

import sys
from pathlib import Path
from random import Random

import atheris

sys.path.append(str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["react_engine"]):
    from completions import FRAGMENTS, check_properties, some_options, some_split

    check_properties([""])  # The full readers load on first use.


def check(data: bytes) -> None:
    provider = atheris.FuzzedDataProvider(data)
    random = Random(provider.ConsumeUInt(2))
    parts = []
    while provider.remaining_bytes():
        choice = provider.ConsumeUInt(1)
        parts.append(FRAGMENTS[choice] if choice < len(FRAGMENTS) else provider.ConsumeUnicode(choice % 4 + 1))
    check_properties(some_split(random, "".join(parts)), random.random() < 0.2, **some_options(random))


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=64", *sys.argv[1:]], check)
    atheris.Fuzz()
