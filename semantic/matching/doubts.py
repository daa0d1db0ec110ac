"""Reasons for which a person must see a pair, however likely it is."""

from collections.abc import Iterator
from itertools import product

from semantic.model import Field, UnitBasis
from semantic.units import guess_unit

from .background import Background
from .background.word_lists import has_opposite
from .comparison import Pair
from .lexicon import Kinship
from .phrasing import GENERIC_WORDS, direction, head, is_reversed, opposition
from .terms import Entry
from .values import Fit, compare_values, unit_of
from .words import STOP_WORDS, split_words, stem

# With one of these a name means another value: `speed` is not `max_speed`.
_LIMITING = frozenset(
    Background.key("maximum minimum limit average mean median total net gross previous next first last old new")
    + Background.key("remaining default disable exclude skip ignore hide omit suppress")
)
_CEILINGS = frozenset(Background.key("maximum limit"))
_USE_PAIRS = 400
_CLOSE_NAMES = 0.5
_CLOSE_DESCRIPTIONS = 0.3


def doubts(pair: Pair, *, names_vouched_for: bool) -> list[str]:
    found = list(_name_doubts(pair))
    if not names_vouched_for:
        found += _wording_doubts(pair)
        found += _subject_doubts(pair)
    ones, others = _distinct_uses(pair.source), _distinct_uses(pair.target)
    if len(ones) * len(others) > _USE_PAIRS:
        return [*found, "concepts use them with too many different types and units to check"]
    for one, other in product(ones, others):
        found += _value_doubts(one, other)
        found += _unit_doubts(one, other)
        found += _undeclared_units(pair.source, one, pair.target, other)
    return list(dict.fromkeys(found))


def _distinct_uses(entry: Entry) -> list[Field]:
    """A relation such as part-of holds another concept wherever it is used, which changes no doubt."""
    return list(
        {(None if field.value.element.concept else field.value, field.unit): field for field in entry.uses}.values()
    )


def _name_doubts(pair: Pair) -> Iterator[str]:
    names = [name.text for entry in (pair.source, pair.target) for name in entry.names]
    if not pair.source.is_concept and any(map(Background.is_credential, names)):
        yield "it looks like a credential, which must not reach another vendor unasked"
    closest = pair.likeness.source.name, pair.likeness.target.name
    for one, other in closest, (pair.source.names[0], pair.target.names[0]):
        if is_reversed(one, other):
            yield "the names run in different directions"
        if opposites := opposition(one, other):
            yield f"“{opposites[0]}” and “{opposites[1]}” are opposites"


def _wording_doubts(pair: Pair) -> Iterator[str]:
    one, other = pair.likeness.source.name, pair.likeness.target.name
    left, other_left = _unshared(pair)
    if bool(direction(one)) != bool(direction(other)) and set(one.stems) == set(other.stems):
        yield "only one name says what goes in and what comes out"
    if left & _CEILINGS and other_left & _CEILINGS:
        left, other_left = left - _CEILINGS, other_left - _CEILINGS
    if (left | other_left) & _LIMITING:
        yield "only one name speaks of a limit, a total, an exception or the like"
    elif left - GENERIC_WORDS and other_left - GENERIC_WORDS:
        if not _is_borne_out(pair):
            yield "each name has a word that the other lacks"
    elif _adds_a_distinction(pair, (left | other_left) - GENERIC_WORDS):
        yield "one name has a word that the other term never mentions, so it may mean something else"


def _subject_doubts(pair: Pair) -> Iterator[str]:
    """Two fields called `id` are not one if they are described as the order's id and the customer's."""
    entries = pair.source, pair.target
    subjects = [_subject(entry) for entry in entries]
    if not pair.source.is_concept and all(subjects):
        known = [{*Background.key(entry.description), *entry.names[0].stems} for entry in entries]
        if stem(subjects[0]) not in known[1] and stem(subjects[1]) not in known[0]:
            yield f"one is described as about “{subjects[0]}”, and the other as about “{subjects[1]}”"


def _subject(entry: Entry) -> str:
    """The one word that a bare description adds to a one-word name, as in `The order id` or `Id of the order`."""
    words = [word for word in Background.expand(split_words(entry.description)) if word not in STOP_WORDS]
    added = [word for word in words if (stem(word),) != entry.names[0].stems]
    return added[0] if len(words) == 2 and len(added) == 1 else ""


def _unshared(pair: Pair) -> Iterator[set[str]]:
    """`temp` may be a temperature or a template, and `count` is no `country`: the model must agree with the letters."""
    likeness = pair.likeness
    least = Kinship.ABBREVIATION if pair.signals.get("name meaning", 0) >= _CLOSE_NAMES else Kinship.SWAP
    for reading, credit in (likeness.source, likeness.source_credit), (likeness.target, likeness.target_credit):
        yield {word for word, earned in zip(reading.name.stems, credit, strict=True) if earned < least.value}


def _adds_a_distinction(pair: Pair, added: set[str]) -> bool:
    """`package weight` may well be `weight`, but `end time` need not be `time`, and `page size` is no `page`."""
    signals = pair.signals
    if "word unexplained" not in signals or _is_borne_out(pair):
        return False
    if pair.source.is_concept:
        return True
    heads = {name.stems[head(name)] for name in (pair.likeness.source.name, pair.likeness.target.name)}
    if added & heads and not ("units convert" in signals or "shared choices" in signals):
        return True
    return any(map(has_opposite, added)) and "both required" not in signals


def _is_borne_out(pair: Pair) -> bool:
    """Whether something firm says that two fields' different words mean one thing."""
    if pair.source.is_concept:
        return False
    signals = pair.signals
    distinctive = "same format" in signals or "units convert" in signals
    the_one_needed = distinctive and "both required" in signals and signals.get("alone of its type") == 1
    return the_one_needed or signals.get("description meaning", 0) >= _CLOSE_DESCRIPTIONS


def _value_doubts(one: Field, other: Field) -> Iterator[str]:
    fit = compare_values(one, other)
    if fit.datatype in (Fit.DIFFERENT, Fit.CLASH):
        yield "they hold different types of value"
    if fit.choices == 0:
        yield "their enumerations share no value"
    limit, other_limit = one.value.element.maximum, other.value.element.maximum
    if fit.unit is Fit.UNKNOWN and limit and other_limit and limit.value != other_limit.value:
        yield "their upper bounds differ and neither has a unit, so their scales may differ"


def _unit_doubts(one: Field, other: Field) -> Iterator[str]:
    unit, other_unit = unit_of(one), unit_of(other)
    if unit and other_unit and compare_values(one, other).unit is Fit.CLASH:
        yield f"{unit.symbol} can't be converted to {other_unit.symbol}"
    for field, known, counterpart in (one, unit, other), (other, other_unit, one):
        if field.unit is None:
            continue
        if field.unit.basis is UnitBasis.HINTED:
            yield f"the unit of {field.name} is only a hint: {field.unit.text}, from {field.unit.clue}"
        elif known is None:
            yield f"the unit of {field.name} can't be read"
        elif counterpart.unit is None:
            yield f"only one side gives a unit: {field.name} is in {known.symbol}"


def _undeclared_units(source: Entry, one: Field, target: Entry, other: Field) -> Iterator[str]:
    """The gate would pass these numbers on as they are, so any sign of a unit must be the same on both sides."""
    if one.unit or other.unit or not (one.value.element.is_numeric or other.value.element.is_numeric):
        return
    guesses = guess_unit(one.name, source.description), guess_unit(other.name, target.description)
    if len({guess and guess.text for guess in guesses}) > 1:
        for field, guess in zip((one, other), guesses, strict=True):
            if guess:
                yield f"{field.name} seems to be in {guess.text}, from {guess.clue}, but does not declare it"
