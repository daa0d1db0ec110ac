"""What the unquoted words of KQML and KIF content stand for. Quoted text stays as it was written."""

from collections.abc import Iterable
from dataclasses import dataclass

from semantic.model import ANY, Concept, Field, Json, Kind, Ontology, ValueType
from semantic.model.content import type_key_in
from semantic.model.content_terms import concept_named, nested_concept

from .notations import Word

_TRUTH = {"t": True, "nil": False}
_LONGEST_SYMBOL = 4


def settle_words(content: Json, ontology: Ontology | None) -> Json:
    """Reads `t` and `nil` by their fields, and spells names as the ontology does wherever only one fits."""
    reader = _WordReader(ontology or Ontology("", {}, {}))
    if not isinstance(content, dict):
        return reader.value(content, ANY)
    key = type_key_in(content)
    name = reader.concept_name(content.get(key))
    concept = concept_named(name, reader.ontology)
    if concept is None:
        return reader.fields(content, None)
    fields = reader.fields({each: value for each, value in content.items() if each != key}, concept)
    return {"@type" if "type" in fields else "type": name, **fields}


@dataclass(frozen=True, slots=True)
class _WordReader:
    ontology: Ontology

    def concept_name(self, name: Json) -> Json:
        if not isinstance(name, str):
            return name
        names = (concept.name for concept in self.ontology.concepts.values())
        return str(name) if self.ontology.named(name) else _spelling(name, names)

    def fields(self, fields: dict[str, Json], concept: Concept | None) -> dict[str, Json]:
        declared = {field.name: field for field in concept.fields} if concept else {}
        names = [_spelling(name, declared) for name in fields]
        read = {}
        for name, value in zip(names if len(set(names)) == len(names) else fields, fields.values(), strict=True):
            field = declared.get(name) or Field("", name)
            read[name] = self.concept_name(value) if name == "@type" else self.value(value, field.value)
            # Where there is no null and no default, `nil` can only mean that there is no value.
            if read[name] is None and not (field.value.nullable or field.default):
                del read[name]
        return read

    def value(self, value: Json, declared: ValueType) -> Json:
        if isinstance(value, list):
            return [self.value(item, declared.element) for item in value]
        if isinstance(value, dict):
            named = {name: self.concept_name(value[name]) for name in value.keys() & {"@type", "type"}}
            return self.fields(value, nested_concept(value | named, declared, self.ontology))
        return _meaning(str(value), declared) if isinstance(value, Word) else value


def _meaning(word: str, declared: ValueType) -> Json:
    options = declared.element.options or (declared.element,)
    choices = [each.value for option in options for each in option.choices or () if isinstance(each.value, str)]
    spelt = _spelling(word, (choice for choice in choices if choice == word or not _case_may_matter(choice)))
    if spelt in choices or word.lower() not in _TRUTH:
        return spelt
    kinds = {option.kind for option in options}
    if kinds & {Kind.BOOLEAN, Kind.ANY} and not (declared.demands_array and word.lower() == "nil"):
        return _TRUTH[word.lower()]
    if word.lower() == "t":
        return word
    return [] if declared.kind is Kind.LIST else None


def _case_may_matter(choice: str) -> bool:
    """As in `mW` and `1m`, which are not `MW` and `1M`."""
    has_both_cases = choice[1:] != choice[1:].lower() and not choice.isupper()
    return len(choice) <= _LONGEST_SYMBOL and (has_both_cases or choice[:1].isdigit())


def _spelling(word: str, declared: Iterable[str]) -> str:
    folded = word.casefold()
    fitting = {name for name in declared if name.casefold() == folded}
    return fitting.pop() if len(fitting) == 1 else str(word)
