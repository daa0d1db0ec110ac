"""Which fields are flags, how they write yes and no, and whether two may be opposites."""

from semantic.matching.flag_senses import FlagWords, sign_of_opposite_sense
from semantic.model import Kind, Scalar, ValueType

from .field_paths import FieldPath

_SPELLINGS = (("true", "false"), ("yes", "no"), ("y", "n"), ("on", "off"), ("1", "0"), ("enabled", "disabled"))

FlagValues = tuple[Scalar, Scalar]
"""How a flag writes yes, and no."""


def flag_values(start: FieldPath, end: FieldPath) -> tuple[FlagValues, FlagValues] | None:
    """None unless both are flags. A field that takes any value is one beside a flag."""
    types = start.field.value.element, end.field.value.element
    own, theirs = map(_values, types)
    own = own or (theirs if types[0].kind is Kind.ANY else None)
    theirs = theirs or (own if types[1].kind is Kind.ANY else None)
    return (own, theirs) if own and theirs else None


def _values(value: ValueType) -> FlagValues | None:
    if value.kind is Kind.UNION:
        return next(filter(None, (_values(each.element) for each in value.options)), None)
    if value.kind is Kind.BOOLEAN:
        return True, False
    spelt = {str(each.value).casefold(): each.value for each in value.choices or () if each.value is not None}
    return next(((spelt[yes], spelt[no]) for yes, no in _SPELLINGS if spelt.keys() == {yes, no}), None)


def opposite_sense(start: FieldPath, end: FieldPath) -> str | None:
    """For two flags, the first sign that one means the opposite of the other."""
    return sign_of_opposite_sense(_words(start), _words(end)) if flag_values(start, end) else None


def _words(place: FieldPath) -> FlagWords:
    return FlagWords(place.field.name, place.description, " ".join(place.names[:-1]), place.field.default)
