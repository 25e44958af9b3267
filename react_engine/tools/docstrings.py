"""Split a Google, NumPy or Sphinx docstring into a description and the text of each parameter."""

import inspect
import re

# docstring_parser drops the sections that it doesn't know, so the description is made by cutting out the parameters.
_PARAMETER_SECTION = {
    "GOOGLE": r"^(?:Args|Arguments|Parameters|Params):[ \t]*$(?:\n+[ \t].*)+",
    "NUMPYDOC": r"^(?:Other )?(?:Args|Arguments|Parameters|Params)\n-+$"
    r"(?:\n+(?:[ \t].*|[*\w]+(?:, *\w+)* *(?::.*)?$(?!\n---)))+",
    "REST": r"^:(?:param|parameter|arg|argument|key|keyword|type|rtype)\b.*(?:\n+[ \t].*)*\n?",
}


def split_docstring(docstring: str | None) -> tuple[str, dict[str, str]]:
    """The docstring without its parameter section, and what that section says of each parameter."""
    text = inspect.cleandoc(docstring or "").strip()
    if "\n" not in text:
        return text, {}
    from docstring_parser import parse

    parsed = parse(f"\n{text}")  # The first line is taken to have no indent.
    described = {
        name.strip(" *-"): " ".join((each.description or "").split())
        for each in parsed.params
        for name in each.arg_name.split(",")
    }
    if described and parsed.style and parsed.style.name in _PARAMETER_SECTION:
        text = re.sub(_PARAMETER_SECTION[parsed.style.name], "", text, flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", text).strip(), described
