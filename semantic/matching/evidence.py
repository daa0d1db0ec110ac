"""A pair's evidence in plain words."""

from collections.abc import Iterator

from semantic.model import Field
from semantic.model.wording import describe_type
from semantic.units import conversion, plain

from .comparison import Pair
from .lexicon import Kinship, Likeness
from .values import Fit, compare_values, unit_of

_KINSHIPS = {
    Kinship.SYNONYM: "are synonyms in the background ontology",
    Kinship.SWAP: "stand for each other in these ontologies' own synonyms",
    Kinship.SPELLING: "are spelt almost alike",
    Kinship.ABBREVIATION: "may be short and long forms of one name",
    Kinship.ROOT: "begin alike",
    Kinship.CONTRACTION: "may be short and long forms of one word",
}
_CLOSE_MEANING = 0.6


def name_evidence(pair: Pair) -> Iterator[str]:
    likeness = pair.likeness
    one, other = likeness.source.name, likeness.target.name
    if one.words == other.words or min(likeness.source_credit + likeness.target_credit) == 1:
        yield f"the names “{one.text}” and “{other.text}” have the same words"
        return
    if shared := [word for word, credit in zip(one.spelt, likeness.source_credit, strict=True) if credit == 1]:
        yield f"the names “{one.text}” and “{other.text}” share “{' '.join(shared)}”"
    yield from _kinships(likeness)
    if (closeness := pair.signals.get("name meaning", 0)) >= _CLOSE_MEANING:
        yield f"the model finds the names close in meaning ({closeness:.2f})"


def _kinships(likeness: Likeness) -> Iterator[str]:
    """One line for each run of words that is not the same on both sides, the longest runs first."""
    told = {at for at, credit in enumerate(likeness.source_credit) if credit == 1}
    other_told = {at for at, credit in enumerate(likeness.target_credit) if credit == 1}
    for span, other_span, kinship in sorted(
        likeness.links, key=lambda link: (-link[2].value, link[0][0] - link[0][1], link[:2])
    ):
        if not (told.issuperset(range(*span)) and other_told.issuperset(range(*other_span))):
            told.update(range(*span))
            other_told.update(range(*other_span))
            one = " ".join(likeness.source.name.spelt[slice(*span)])
            other = " ".join(likeness.target.name.spelt[slice(*other_span)])
            yield f"“{one}” and “{other}” {_KINSHIPS[kinship]}"


def text_evidence(pair: Pair) -> Iterator[str]:
    """What the two terms' words say beyond one name being like another."""
    signals = pair.signals
    if signals.get("description meaning", 0) >= 0.05 or signals.get("description words", 0) >= 0.3:
        yield "their descriptions say much the same"
    if signals.get("description fits name", 0) >= 0.35:
        yield "the description of one fits the name of the other"
    if "several names shared" in signals:
        yield "they share more than one name"


def value_evidence(one: Field, other: Field) -> Iterator[str]:
    """What sets two fields' values apart from most, and so bears a match out."""
    fit = compare_values(one, other)
    unit, other_unit = unit_of(one), unit_of(other)
    if unit and other_unit and fit.unit is Fit.SAME:
        change = conversion(unit, other_unit)
        if change.offset:
            yield f"{unit.symbol} converts to {other_unit.symbol}: 0 becomes {plain(change.offset):.12g}"
        elif change.scale != 1:
            yield f"the units convert: 1 {unit.symbol} is {plain(change.scale):.12g} {other_unit.symbol}"
        else:
            yield f"both are in {unit.symbol}"
    if fit.choices:
        yield f"their enumerations share {fit.choices:.0%} of the shorter one's values"
    if fit.same_format or fit.same_bounds:
        yield f"both hold {describe_type(one.value.element)}"
