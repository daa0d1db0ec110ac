"""The dates of decisions, which spreadsheets spell again in their own way."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import product

_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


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
