"""Hashes of code and of the data behind it, so that an edit is never answered from stored runs."""

import dataclasses
import dis
import hashlib
import json
import os
import pickle
import re
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from enum import Enum
from functools import partial
from itertools import pairwise
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ..models import Model
from ..tools import Tool
from ..tools.builtin.files import visible_files

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), f"{_PACKAGE}{os.sep}")
_DEEPEST = 40
_LARGEST_FILE_READ = 100_000_000  # bytes; a larger one is known by its size and time
_WRAPPED = ("func", "coroutine", "fn", "__wrapped__")  # where libraries keep the user's function
_WRITING = re.compile(r"LOAD_CONST [awx][bt+]*|LOAD_(ATTR|METHOD) (write_text|write_bytes|touch)")
_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def tools_digest(tools: Iterable[Any], depends_on: Iterable[Path] = (), ignore: Path | None = None) -> str:
    """Definitions, code, the values that the code names, and the files that it names and doesn't write to."""
    reader = _Reader()
    described = reader.describe(list(tools))
    files = [file for path in sorted(reader.read - reader.written) + list(depends_on) for file in _files(path)]
    skipped = ignore and ignore.resolve()
    return digest([described, [(file.name, _content(file)) for file in files if file.resolve().parent != skipped]])


def model_function_digest(model: Model) -> str | None:
    """A model's identity holds its function's source, but not the constants, such as a name, that it closes over."""
    functions = [value for value in vars(model).values() if callable(value)]
    return digest(_Reader(constants_only=True).describe(functions)) if functions else None


class _Reader:
    """Describes a value as JSON data that is the same in every process."""

    def __init__(self, constants_only: bool = False) -> None:
        self.read: set[Path] = set()
        self.written: set[Path] = set()
        self._constants_only = constants_only
        self._seen: dict[tuple[int, bool], Any] = {}  # the values stay here, so that no id is used again
        self._depth = 0
        self._writing = False  # inside a tool with side effects, whose files are its output
        self._folder: Path | None = None  # of the user's code that is being read

    def describe(self, value: Any) -> Any:
        if isinstance(value, str | Path):
            (self.written if self._writing else self.read).update(self._paths(value))
            return value if isinstance(value, str) else value.name
        if value is None or isinstance(value, Number | bytes | Enum | date | timedelta | range | re.Pattern):
            return repr(value)
        if (id(value), self._writing) in self._seen or self._depth > _DEEPEST:
            return "seen"
        self._seen[id(value), self._writing] = value
        outer = self._depth, self._writing, self._folder
        self._depth += 1
        self._writing |= isinstance(value, Tool) and value.side_effects
        described = self._parts(value)
        self._depth, self._writing, self._folder = outer
        return described

    def _parts(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, self.describe(value.co_consts)]
        if isinstance(value, MethodType):
            return self.describe((value.__func__, value.__self__))
        if isinstance(value, partial):
            return self.describe((value.func, value.args, tuple(value.keywords.items())))
        if isinstance(value, Mapping | list | set) and self._constants_only and self._depth > 1:
            return "changing"
        if isinstance(value, dict):
            return [(self.describe(key), self.describe(each)) for key, each in list(value.items())]
        if isinstance(value, list | tuple):
            return [self.describe(each) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(each)) for each in value)
        if isinstance(value, ModuleType):
            file = getattr(value, "__file__", None)
            return _content(Path(file)) if _is_users(file) and file else value.__name__
        if isinstance(value, type):
            return [value.__name__, self.describe(_own_members(value))]
        return [type(value).__name__, self.describe(_state(value))]

    def _function(self, function: FunctionType) -> Any:
        code, cells = function.__code__, function.__closure__ or ()
        values = {name: _cell_value(cell) for name, cell in zip(code.co_freevars, cells, strict=True)}
        if not _is_users(code.co_filename):
            ours = code.co_filename.startswith(str(_PACKAGE))
            self._folder = None
            return [code.co_name, self.describe(tuple(each for each in values.values() if ours or callable(each)))]
        self._folder = Path(code.co_filename).parent
        steps = list(_instructions(code))
        # What a function only appends to, or sets itself, is a log or a counter, and differs when a run is resumed.
        names = {step.argval for step, after in pairwise(steps) if step.opname in _LOADS and after.argval != "append"}
        names -= {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
        scope = function.__globals__ | values
        self.written.update(path for name in _written_to(steps) for path in self._paths(scope.get(name, name)))
        named = tuple((name, scope[name]) for name in sorted(names) if name in scope and name != "__name__")
        from_tools_file = str(function.__module__).startswith("_user_file_")
        file = _content(Path(code.co_filename)) if from_tools_file else None
        return [file, self.describe((code, function.__defaults__, function.__kwdefaults__, named))]

    def _paths(self, value: Any) -> list[Path]:
        """What a value may name: beside the user's code or in the current folder, or all that a built-in works on."""
        if self._folder is None:
            return [value.resolve()] if isinstance(value, Path) else []
        name = str(value) if isinstance(value, str | Path) else ""
        if len(name) > 300 or "." not in name or name.endswith(".log"):
            return []
        return [path.resolve() for path in (Path(name), self._folder / name) if os.path.isfile(path)]


def _written_to(steps: list[dis.Instruction]) -> Iterator[str]:
    """The names and texts that come just before a sign of writing, as in open(LOG, "a")."""
    for number, step in enumerate(steps):
        if isinstance(step.argval, str) and _WRITING.fullmatch(f"{step.opname} {step.argval}"):
            yield from (each.argval for each in steps[max(0, number - 4) : number] if isinstance(each.argval, str))


def _state(value: Any) -> Any:
    """What defines an object, without the connections, locks and caches that a library's own objects hold."""
    kind = type(value)
    if members := _own_members(kind):
        methods = (each for name, each in members if isinstance(each, FunctionType) and "init" not in name)
        steps = [step for method in methods for step in _instructions(method.__code__)]
        changing = {step.argval for step in steps if step.opname == "STORE_ATTR"}
        return kind, tuple(item for item in getattr(value, "__dict__", {}).items() if item[0] not in changing)
    if dataclasses.is_dataclass(value):
        return tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    if kind.__module__.startswith(_PACKAGE.name) and "__reduce__" in vars(kind):
        return value.__reduce__()[1]
    if hasattr(kind, "__array__"):
        return hashlib.sha256(pickle.dumps(value)).hexdigest()
    return tuple(vars(value).get(name) for name in _WRAPPED) if hasattr(value, "__dict__") else None


def _own_members(kind: type) -> tuple[tuple[str, Any], ...]:
    """The methods and attributes of a class, and of its bases, as far as the user wrote them."""
    members: list[tuple[str, Any]] = []
    for base in kind.__mro__:
        if any(isinstance(each, FunctionType) and _is_users(each.__code__.co_filename) for each in vars(base).values()):
            members += [
                (name, getattr(each, "__func__", None) or getattr(each, "fget", each))
                for name, each in vars(base).items()
                if not name.startswith("__") or isinstance(each, FunctionType)
            ]
    return tuple(members)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _cell_value(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not yet assigned
        return None


def _is_users(file: str | None) -> bool:
    return bool(file) and not str(file).startswith((*_INSTALLED, "<frozen")) and "site-packages" not in str(file)


def _files(path: Path) -> Iterable[Path]:
    return visible_files(path) if path.is_dir() else [path]


def _content(file: Path) -> str | None:
    try:
        status = file.stat()
        if status.st_size > _LARGEST_FILE_READ:
            return f"{status.st_size} {status.st_mtime_ns}"
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError:  # the tool can't read it either
        return None
