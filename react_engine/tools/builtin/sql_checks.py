"""Refuse a query that SQLite would answer wrongly, as it sums text to 0 and sorts "9 kg" after "12 kg"."""

import re
from collections.abc import Sequence

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify

from .columns import Column

_RANGES = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_MATCHES = (exp.EQ, exp.NEQ, exp.In, exp.Like)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Sum, exp.Avg, exp.Round, exp.Abs, exp.Cast)
# These hand a value on as it is, so what matters is what is done with it next.
_PASSING = (exp.Paren, exp.Distinct, exp.Lower, exp.Upper, exp.Trim, exp.Coalesce, exp.Nullif, exp.If, exp.Case)
_HARMLESS = (*_MATCHES, exp.Is, exp.Count, exp.Length, exp.Group, exp.GroupConcat, exp.DPipe, exp.Window)


def check_query(sql: str, table: str, columns: Sequence[Column]) -> tuple[bool, list[tuple[Column, str]]]:
    """Raise ValueError for arithmetic or ordering that would be wrong.

    Returns whether rows are combined or ranked, and each text that a column of text is required to equal.
    """
    try:
        schema: dict[str, object] = {table: {column.name: "TEXT" for column in columns}}
        # This spells out *, ORDER BY 2 and the like, so that every use of a column is in the tree.
        tree = qualify(
            parse_one(sql, dialect="sqlite"), dialect="sqlite", schema=schema, validate_qualify_columns=False
        )
    except (SqlglotError, RecursionError):
        raise ValueError("this query can't be checked; write a simpler one") from None
    uses, sought = list(tree.find_all(exp.Column)), []
    for column in (column for column in columns if column.kind == "number" or column.sample):
        pending: list[exp.Expr] = [use for use in uses if use.name == column.name and use.table]
        equalities = [
            use.parent for use in pending if isinstance(use.parent, exp.EQ | exp.In) and column.kind == "text"
        ]
        sought += [(column, each.name) for use in equalities for each in use.iter_expressions() if each.is_string]
        aliases = set()
        while pending:
            node = pending.pop()
            parent = node.parent
            if isinstance(parent, exp.Alias):
                if parent.alias not in aliases:
                    aliases.add(parent.alias)
                    outside = (use for use in uses if use.name == parent.alias)
                    pending += [use for use in outside if use.table or not _is_other(use, parent)]
                query = parent.parent.parent if parent.parent else None
                pending += [query] if isinstance(query, exp.Subquery) and not query.alias else []
            elif parent is not None:
                _check_use(column, parent)
                is_condition = isinstance(parent, exp.Case | exp.If) and node.arg_key == "this"
                pending += [parent] if isinstance(parent, (*_PASSING, exp.Min, exp.Max)) and not is_condition else []
    return bool(tree.find(exp.AggFunc, exp.Anonymous, exp.Limit)), sought


def _is_other(use: exp.Column, alias: exp.Alias) -> bool:
    """Whether a name in ORDER BY stands for another result that was given the same name."""
    return use.parent_select is not None and use.parent_select is not alias.parent


def _check_use(column: Column, use: exp.Expr) -> None:
    name, sample = column.name, column.sample
    is_compared = isinstance(use, _RANGES + _MATCHES)
    operands = [each for each in use.iter_expressions() if is_compared and not each.find(exp.Column)]
    texts = [each.name for each in operands if each.is_string and (each.name or not isinstance(use, exp.NEQ))]
    if column.kind == "number":
        if not isinstance(use, exp.Like) and (odd := [text for text in texts if not re.fullmatch(r"-?[\d.]+", text)]):
            raise ValueError(f"{name} holds numbers: write {odd[0]!r} as a plain number, with no unit or separators")
        if column.merged_line and isinstance(use, exp.Sum | exp.Avg):
            raise ValueError(
                f"{name} has a cell that is merged down to line {column.merged_line}, which could count once or for "
                "each row; unmerge it in the file"
            )
        if _is_date_function(use) and "unixepoch" not in str(use.parent).lower():
            raise ValueError(
                f"{name} holds numbers like {sample}, not dates; if they are dates, format them so in the file"
            )
    elif column.flaw:
        if not isinstance(use, _PASSING + _HARMLESS):
            raise ValueError(f"can't calculate with {name} until the file is fixed: {column.flaw}")
        # A figure that the file spells otherwise, as 01/02/2031 for 2031-02-01, would match nothing.
        for text in (each.name.strip("%") for each in operands if re.fullmatch(r"%?[\d.,:/ -]+%?", each.name)):
            if all(text not in str(value) for value in column.values):
                raise ValueError(f"no {name} is written {text!r}; they are text like {sample!r}, and {column.flaw}")
    elif (isinstance(use, _ARITHMETIC) and not _is_cast_to_text(use)) or (
        isinstance(use, exp.Anonymous) and use.name.lower() == "total"
    ):
        advice = f"; for days between dates, subtract julianday({name})" if column.kind == "date" else ""
        raise ValueError(f"can't calculate with {name}: it holds text like {sample[:40]!r}{advice}")
    elif any(each.is_number or isinstance(each, _ARITHMETIC) for each in operands):
        if column.kind != "text" or isinstance(use, _RANGES):
            raise ValueError(f"{name} holds text like {sample[:40]!r}: compare it with such text, in quotes")
    elif column.kind == "date" and not isinstance(use, exp.Like):
        form = re.sub(r"\d", "0", sample)
        for text in texts:
            # A shorter form is right as the start of a period, but as its end it would cut off the last day.
            is_start = isinstance(use, exp.GTE | exp.LT) or (
                isinstance(use, exp.Between) and text == use.args["low"].name
            )
            if not form.startswith(re.sub(r"\d", "0", text)) or (len(text) < len(form) and not is_start):
                raise ValueError(f"write {text!r} like {sample!r}, or compare date({name}) with YYYY-MM-DD")


def _is_date_function(use: exp.Expr) -> bool:
    return isinstance(use, exp.Date | exp.TsOrDsToTimestamp) or use.name.lower() in ("julianday", "datetime")


def _is_cast_to_text(use: exp.Expr) -> bool:
    return isinstance(use, exp.Cast) and use.to.is_type(*exp.DataType.TEXT_TYPES)
