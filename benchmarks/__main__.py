"""List the benchmarks with `python benchmarks`, and run one with `python benchmarks NAME [ARGUMENTS]`."""

import ast
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
SCRIPTS = {
    f"{path.parent.name}/{path.stem}": path for path in sorted(HERE.glob("*/[!_]*.py")) if path.parent.name != "worlds"
}

if sys.argv[1:] and sys.argv[1] in SCRIPTS:
    sys.exit(subprocess.call([sys.executable, SCRIPTS[sys.argv[1]], *sys.argv[2:]]))
for name, path in SCRIPTS.items():
    print(f"{name:<23}{ast.get_docstring(ast.parse(path.read_bytes())).splitlines()[0]}")
if sys.argv[1:]:
    sys.exit(f"\nThere is no benchmark {sys.argv[1]!r}.")
