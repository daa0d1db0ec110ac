"""Mappings between the individuals of two enumerations, where the gate could not pair them by spelling."""

from collections.abc import Iterator

from semantic.model import Choice, Field, Mapping, Method, Status
from semantic.model.alignment import DOUBT

from .background import Background, Link
from .comparison import Pair
from .words import split_words

_HIGHEST = 0.8


def choice_mappings(pair: Pair, background: Background) -> Iterator[Mapping]:
    if not (pair.source.uses and pair.target.uses):
        return
    ones, others = _individuals(pair.source.uses[0]), _individuals(pair.target.uses[0])
    for words in sorted(ones.keys() - others):
        one, key = ones[words], Background.key(words)
        alike = [
            others[other]
            for other in others.keys() - ones
            if Background.key(other) == key or background.link(key, Background.key(other)) is Link.SAME
        ]
        if len(alike) == 1 and one.iri and alike[0].iri:
            yield Mapping(
                one.iri,
                alike[0].iri,
                confidence=min(round(pair.probability, 3), _HIGHEST),
                status=Status.REVIEW,
                evidence=(
                    f"“{one.value}” and “{alike[0].value}” are synonyms or forms of one word",
                    f"they are values of fields that match: {pair.source.label} = {pair.target.label}",
                    DOUBT + "they are spelt differently, and only a person can say that they are one value",
                ),
                method=Method.COMPOSITE,
                source_label=str(one.value),
                target_label=str(alike[0].value),
            )


def _individuals(field: Field) -> dict[str, Choice]:
    return {" ".join(split_words(str(choice.value))): choice for choice in field.value.element.choices or ()}
