"""Load warnings, grouped by cause so that a large file gives a few lines instead of thousands."""

from itertools import islice

from semantic.model import Unenforceable

_PLACES_SHOWN = 5
CAUSES_SHOWN = 100


class LoadWarnings:
    def __init__(self) -> None:
        self._places: dict[str, dict[str, None]] = {}
        self.unread: dict[Unenforceable, None] = {}
        """The parts of an RDF file that could not be read. Any of them may have constrained any concept."""

    def add_unread(self, cause: str, place: str, name: str) -> None:
        self.add(cause, place)
        self.unread[Unenforceable.named(name, f"what {place} stands for can't be enforced: it was not read")] = None

    def add(self, cause: str, place: str = "") -> None:
        places = self._places.setdefault(cause, {})
        if place:
            places[place] = None

    def lines(self) -> tuple[str, ...]:
        lines = [_line(cause, places) for cause, places in islice(self._places.items(), CAUSES_SHOWN)]
        unshown = len(self._places) - len(lines)
        return (*lines, f"and {unshown} more warnings") if unshown else tuple(lines)


def _line(cause: str, places: dict[str, None]) -> str:
    more = f" and {len(places) - _PLACES_SHOWN} more" if len(places) > _PLACES_SHOWN else ""
    return f"{', '.join(islice(places, _PLACES_SHOWN))}{more}: {cause}" if places else cause
