"""The name under which compare/tasks.py imports the table reader."""

from .table_files import read_table as read_csv

__all__ = ["read_csv"]
