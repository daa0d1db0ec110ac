"""Text and dates in a table's cells, such that a spreadsheet gives them back with the same meaning."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import product

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NEGATIVE = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
_ITEM = re.compile(r"(?:\\[\\|]|[^|])+")
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def guarded(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def quoted(cell: str) -> str:
    # Commas and semicolons too: spreadsheets offer to split at them, and what follows one might be a formula.
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[\t\r\n",;]', cell) else cell


def join_list(items: Iterable[str]) -> str:
    return " | ".join(re.sub(r"[\\|]", r"\\\g<0>", item) for item in items)


def split_list(cell: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\\([\\|])", r"\1", item.strip()) for item in _ITEM.findall(cell) if item.strip())


@lru_cache(maxsize=1024)
def read_date(text: str) -> str | None:
    """In ISO 8601, or None where the text is no date or, like 01/02/2030, two."""
    with suppress(ValueError):
        datetime.fromisoformat(text)
        return text.replace(" ", "T", 1)
    readings = set()
    for day, time in product(_DAYS, _TIMES):
        with suppress(ValueError):
            moment = datetime.strptime(text, day + time)
            readings.add((moment if time else moment.date()).isoformat())
    return readings.pop() if len(readings) == 1 else None
