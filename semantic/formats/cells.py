"""Text in a table's cell, such that a spreadsheet shows it and gives it back unchanged."""

import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_ITEM = re.compile(r"(?:\\[\\|]|[^|])+")


def guarded(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def quoted(cell: str) -> str:
    # Commas and semicolons too: spreadsheets offer to split at them, and what follows one might be a formula.
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[\t\r\n",;]', cell) else cell


def join_list(items: Iterable[str]) -> str:
    return " | ".join(re.sub(r"[\\|]", r"\\\g<0>", item) for item in items)


def split_list(cell: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\\([\\|])", r"\1", item.strip()) for item in _ITEM.findall(cell) if item.strip())
