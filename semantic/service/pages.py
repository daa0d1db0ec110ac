"""Reading stored messages back, a bounded amount at a time."""

import json
from collections.abc import Sequence

from semantic import limits
from semantic.acl.jsontext import read_decimal

from .names import id_of

# No limit on depth, since rules may deepen what was sent. Only a rejected message can hold NaN or an infinity, and
# there it becomes text, so that what we give back is JSON.
read_stored = json.JSONDecoder(parse_float=read_decimal, parse_constant=str).decode


def within_a_page(sizes: Sequence[Sequence[int]], limit: int) -> tuple[list[int], str | None]:
    """Of (serial, bytes) rows, the serials that one page holds, and the cursor after them if rows are left."""
    serials: list[int] = []
    total = 0
    for serial, size in sizes:
        total += size
        if serials and (len(serials) >= limit or total > limits.BATCH_BYTES):
            return serials, id_of(serials[-1])
        serials.append(serial)
    return serials, None
