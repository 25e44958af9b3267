"""Load the tools that a `--tools` option names."""

import contextlib
import itertools
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType

from .definition import Tool
from .sources import as_tools

# What each built-in tool works on, for messages. Those in brackets are optional.
BUILT_IN = {
    "calculator": "",
    "date": "",
    "search": ":PATH",
    "lookup": ":PATH",
    "read_file": ":FOLDER",
    "query_table": ":FILE",
    "reminders": ":FILE.db",
    "wikipedia": "[:LANGUAGE]",
    "weather": "",
    "web_search": ":URL",
}
_file_numbers = itertools.count(1)


def load_tools(spec: str) -> tuple[Tool, ...]:
    """Tools from comma-separated built-in names (`calculator,read_file:docs`) and Python files with a TOOLS list."""
    parts = [spec] if spec.endswith(".py") and os.path.isfile(spec) else [part.strip() for part in spec.split(",")]
    sources: dict[tuple[str, str], None] = {}
    for part in filter(None, parts):
        name, _, target = (piece.strip() for piece in part.partition(":"))
        if name.lower() in BUILT_IN:
            sources["search" if name.lower() == "lookup" else name.lower(), target] = None
        elif part.endswith(".py"):
            sources["", part] = None
        else:
            known = ", ".join(name + usage for name, usage in BUILT_IN.items())
            raise ValueError(f"unknown tool {part!r}: give a Python file with a TOOLS list, or one of {known}")
    # search and lookup come as a pair, so one path serves both.
    if any(name == "search" and target for name, target in sources):
        sources.pop(("search", ""), None)
    return as_tools([_built_in(name, target) if name else _from_file(target) for name, target in sources])


def import_file(path: str | Path) -> ModuleType:
    """Run a user's Python file as a module. Any fault in it is a ValueError that names the file and line."""
    file = Path(path).expanduser().resolve()
    if not os.path.isfile(file):
        raise ValueError(f"{path}: no such file")
    # A name of its own, so that a file called json.py hides nothing. Dataclasses and type hints look the module up.
    module = ModuleType(f"_user_file_{next(_file_numbers)}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # As a script can, the file may import its neighbours.
    try:
        exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path}{_fault(error, str(file))}") from error
    with contextlib.suppress(ImportError):
        import cloudpickle  # type: ignore[import-untyped, import-not-found, unused-ignore]

        # A Dask worker can't import the module by name, so its functions must travel whole.
        cloudpickle.register_pickle_by_value(module)
    return module


def _fault(error: BaseException, file: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == file:
        return f", line {error.lineno}: {type(error).__name__}: {error.msg}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"


def _from_file(path: str) -> tuple[Tool, ...]:
    tools = getattr(import_file(path), "TOOLS", None)
    if not isinstance(tools, list | tuple):
        raise ValueError(f"{path} has no TOOLS list: add one, as in TOOLS = [my_function]")
    try:
        return as_tools(list(tools))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _built_in(name: str, target: str) -> tuple[Tool, ...]:
    from . import builtin

    usage = BUILT_IN[name]
    if target and not usage:
        raise ValueError(f"{name} takes nothing after a colon")
    if not target and usage.startswith(":"):
        raise ValueError(f"{name} needs to be told what it works on: write {name}{usage}")
    made = getattr(builtin, "documents" if name == "search" else name)
    return as_tools([made if isinstance(made, Tool) else made(target) if target else made()])
