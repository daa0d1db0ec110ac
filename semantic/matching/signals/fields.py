"""What the values of two fields say."""

from collections import Counter

from semantic.model import Field, Kind

from ..candidates import Candidates
from ..scoring import Signals, tabulate
from ..terms import Side, Tie
from ..values import Fit, compare_values, family


def value_signals(source: Side, target: Side, candidates: Candidates) -> Signals:
    ones, others = _distinctions(source), _distinctions(target)

    def signals(row: int, column: int) -> dict[str, float]:
        if row not in ones or column not in others:
            return {}
        one, other = source.entries[row].uses[0], target.entries[column].uses[0]
        fit = compare_values(one, other)
        return {
            "datatypes clash": fit.datatype is Fit.CLASH,
            "units convert": fit.unit is Fit.SAME,
            "units clash": fit.unit is Fit.CLASH,
            "shared choices": fit.choices or 0,
            "one enumeration": bool(one.value.element.choices) != bool(other.value.element.choices),
            "same format": fit.same_format,
            "both required": one.required and other.required,
            "one list": not fit.same_number,
            "alone of its type": (ones[row] * others[column]) ** 0.5 if _shape(one) == _shape(other) else 0,
        }

    return tabulate((signals(row, column) for row, column in candidates), len(candidates))


def _distinctions(side: Side) -> dict[int, float]:
    """For each field, one over the number of its owner's fields that have its shape."""
    places = {
        at: (*side.neighbours(Tie.OWNERS, at), _shape(entry.uses[0]))
        for at, entry in enumerate(side.entries)
        if entry.uses
    }
    counts = Counter(places.values())
    return {at: 1 / counts[place] for at, place in places.items()}


def _shape(field: Field) -> tuple[object, ...]:
    value = field.value.element
    return (
        family(value),
        value.format,
        bool(value.choices),
        field.value.kind is Kind.LIST,
        bool(field.unit),
        field.required,
    )
