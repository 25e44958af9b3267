"""Tools: functions with a schema, checked arguments, and calls that can't break the agent."""

from .checking import ArgumentError, Problem
from .definition import Tool, ToolExample, tool
from .loading import as_tools, import_file, load_tools
from .outputs import OutputType
from .toolbox import Outcome, Toolbox

__all__ = [
    "ArgumentError",
    "Outcome",
    "OutputType",
    "Problem",
    "Tool",
    "ToolExample",
    "Toolbox",
    "as_tools",
    "import_file",
    "load_tools",
    "tool",
]
