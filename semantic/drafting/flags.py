"""Signs that two flags have opposite senses, so that true in one must become false in the other."""

import re
from collections.abc import Iterator

from semantic.matching.words import opposite_words, phrase_key, split_words, stem
from semantic.model import Kind, Scalar, ValueType

from .field_paths import FieldPath

_NEGATIVE = frozenset(
    phrase_key("no not non never none without dont cannot except off")
    + phrase_key("disable deactivate inactive disallow deny forbid prohibit prevent block ban refuse reject")
    + phrase_key("exclude omit skip ignore bypass avoid suppress hide hidden conceal silent silence quiet mute")
    + phrase_key("unsubscribe optout insecure anonymous private optional closed locked readonly")
    + phrase_key("pause suspend stop archive dry sandbox test draft manual fail")
)
# As in `nocache` and `unlisted`, but for the common words that only begin so.
_NEGATIVE_PREFIX = re.compile(
    r"(?:no(?!t[aei]|de|rm|rth|is|min)|un(?!i[tqvfoc]|der|til)|dis(?!p[la]|co[uv]|t[ar]|k))..."
)
_CONTRACTION = re.compile(r"n['’]t\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.;]\s")
_FILLERS = frozenset(phrase_key("is") + phrase_key("has") + phrase_key("should flag"))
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
    """The first sign. It errs towards asking, since nothing in a message shows that a flag was turned round."""
    sign = next(_signs(start, end), None) if flag_values(start, end) else None
    return sign and f"{start.field.name} and {end.field.name} may mean the opposite of each other: {sign}"


def _signs(start: FieldPath, end: FieldPath) -> Iterator[str]:
    names = start.field.name, end.field.name
    paths = " ".join(start.names), " ".join(end.names)
    descriptions = start.description, end.description
    own_opening, their_opening = (_SENTENCE_END.split(each)[0] for each in descriptions)
    yield from _negated_once("name", *paths)
    if opposites := opposite_words(*names):
        yield f"“{opposites[0]}” and “{opposites[1]}” are opposites"
    if set(phrase_key(names[0])) - _FILLERS == set(phrase_key(names[1])) - _FILLERS:
        # Equal names need more than a remark, or words that one side has no description to repeat.
        yield from _negated_once("description", f"{paths[0]} {own_opening}", f"{paths[1]} {their_opening}")
        return
    yield from _negated_once("description", own_opening, their_opening)
    yield from _negated_once("description", *descriptions)
    if opposites := opposite_words(own_opening, their_opening):
        yield f"one description says “{opposites[0]}”, and the other “{opposites[1]}”"
    if {start.field.default, end.field.default} == {"true", "false"}:
        yield "their defaults differ"


def _negated_once(what: str, one: str, other: str) -> Iterator[str]:
    own, theirs = _negative_words(one), _negative_words(other)
    for each in sorted(own.keys() ^ theirs.keys()):
        yield f"only one {what} says “{(own | theirs)[each]}”"


def _negative_words(text: str) -> dict[str, str]:
    """By their stems."""
    words = split_words(_CONTRACTION.sub(" not", text))
    return {stem(each): each for each in words if stem(each) in _NEGATIVE or _NEGATIVE_PREFIX.match(each)}
