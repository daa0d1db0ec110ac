"""Reasons for which a person must see a pair, however likely it is."""

from collections.abc import Iterator
from itertools import product

from semantic.model import Field, UnitBasis
from semantic.units import guess_unit

from .background import Background
from .pairs import Pair
from .phrasing import is_reversed
from .terms import Entry
from .values import Fit, compare_values, unit_of

# With one of these a name means another number: `speed` is not `max_speed`.
_LIMITING = frozenset(
    Background.key(word)[0]
    for word in ("maximum", "minimum", "average", "mean", "median", "total", "net", "gross", "previous", "next")
)
_USES = 8
_DESCRIPTIONS_AGREE = 0.3


def doubts(pair: Pair) -> list[str]:
    found = list(_name_doubts(pair))
    for one, other in product(pair.source.uses[:_USES], pair.target.uses[:_USES]):
        found += _value_doubts(one, other)
        found += _unit_doubts(pair.source, one, pair.target, other)
    return list(dict.fromkeys(found))


def _name_doubts(pair: Pair) -> Iterator[str]:
    one, other = pair.likeness.source.name, pair.likeness.target.name
    if any(Background.is_credential(name.text) for entry in (pair.source, pair.target) for name in entry.names):
        yield "it looks like a credential, which must not reach another vendor unasked"
    if is_reversed(one, other):
        yield "the names run in different directions"
    if opposites := Background.opposition(one.text, other.text):
        yield f"“{opposites[0]}” and “{opposites[1]}” are opposites"
    left, other_left = pair.likeness.leftovers
    if _LIMITING.intersection(left + other_left):
        yield "only one name speaks of a limit, a total or the like"
    elif left and other_left and not _is_borne_out(pair):
        yield "each name has a word that the other lacks"


def _is_borne_out(pair: Pair) -> bool:
    signals = pair.signals
    return signals.get("description meaning", 0) > _DESCRIPTIONS_AGREE or bool(
        signals.get("format") and signals.get("both required")
    )


def _value_doubts(one: Field, other: Field) -> Iterator[str]:
    fit = compare_values(one, other)
    if fit.datatype in (Fit.DIFFERENT, Fit.CLASH):
        yield "they hold different types of value"
    if fit.choices == 0:
        yield "their enumerations share no value"
    limit, other_limit = one.value.element.maximum, other.value.element.maximum
    if fit.unit is Fit.UNKNOWN and limit and other_limit and limit.value != other_limit.value:
        yield "their upper bounds differ and neither has a unit, so their scales may differ"


def _unit_doubts(source: Entry, one: Field, target: Entry, other: Field) -> Iterator[str]:
    unit, other_unit = unit_of(one), unit_of(other)
    if unit and other_unit and compare_values(one, other).unit is Fit.CLASH:
        yield f"{unit.symbol} can't be converted to {other_unit.symbol}"
    for entry, field, opposite in (source, one, other), (target, other, one):
        if field.unit is None:
            if field.value.element.is_numeric and (guess := guess_unit(field.name, entry.description)):
                yield f"{field.name} may be in {guess.text} ({guess.clue}), but does not declare it"
        elif field.unit.basis is UnitBasis.HINTED:
            yield f"the unit of {field.name} is only a hint: {field.unit.text} ({field.unit.clue})"
        elif not (known := unit_of(field)):
            yield f"the unit of {field.name} can't be read"
        elif opposite.unit is None:
            yield f"only one side gives a unit: {field.name} is in {known.symbol}"
