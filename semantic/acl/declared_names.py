"""What SL and KQML take from an ontology: the types of nested objects, and the case of names."""

from collections.abc import Iterable

from semantic.model import Concept, Json, Ontology, ValueType
from semantic.model.content import type_in, type_key_in


def with_nested_types(content: dict[str, Json], ontology: Ontology) -> dict[str, Json]:
    """Adds the `@type` that SL wants at the head of each nested object."""
    concept = _concept_named(type_in(content), ontology)
    return _typed_fields(content, concept, ontology) if concept else content


def _typed_fields(fields: dict[str, Json], concept: Concept, ontology: Ontology) -> dict[str, Json]:
    types = {field.name: field.value for field in concept.fields}
    return {name: _typed(value, types[name], ontology) if name in types else value for name, value in fields.items()}


def _typed(value: Json, declared: ValueType, ontology: Ontology) -> Json:
    if isinstance(value, list):
        return [_typed(item, declared, ontology) for item in value]
    concept = ontology.concepts.get(declared.element.concept or "")
    if not (concept and isinstance(value, dict)):
        return value
    fields = _typed_fields(value, concept, ontology)
    return {"@type": fields.pop(concept.type_key, concept.name), **fields}


def in_declared_case(content: Json, ontology: Ontology) -> Json:
    """KQML ignores case, so `(OCR :PAGES 5)` takes the ontology's spelling wherever only one name fits."""
    if not isinstance(content, dict):
        return content
    key = type_key_in(content)
    concept = _concept_in_any_case(content.get(key), ontology)
    if concept is None:
        return content
    fields = _respelled_fields({name: value for name, value in content.items() if name != key}, concept, ontology)
    return {"@type" if "type" in fields else "type": concept.name, **fields}


def _respelled_fields(fields: dict[str, Json], concept: Concept, ontology: Ontology) -> dict[str, Json]:
    types = {field.name: field.value for field in concept.fields}
    names = [_spelling(name, types) for name in fields]
    if len(set(names)) < len(names):
        return fields
    return {
        name: _respelled(value, types[name], ontology) if name in types else value
        for name, value in zip(names, fields.values(), strict=True)
    }


def _respelled(value: Json, declared: ValueType, ontology: Ontology) -> Json:
    element = declared.element
    if isinstance(value, list):
        return [_respelled(item, declared, ontology) for item in value]
    if isinstance(value, str):
        return _spelling(value, [choice.value for choice in element.choices or () if isinstance(choice.value, str)])
    expected = ontology.concepts.get(element.concept or "")
    if not (expected and isinstance(value, dict)):
        return value
    named = _concept_in_any_case(value.get("@type"), ontology)
    fields = _respelled_fields(value, named or expected, ontology)
    return fields | {"@type": named.name} if named else fields


def _concept_in_any_case(name: Json, ontology: Ontology) -> Concept | None:
    if not isinstance(name, str):
        return None
    names = (concept.name for concept in ontology.concepts.values())
    return _concept_named(name if ontology.named(name) else _spelling(name, names), ontology)


def _concept_named(name: Json, ontology: Ontology) -> Concept | None:
    found = ontology.named(name) if isinstance(name, str) else []
    return found[0] if len(found) == 1 else None


def _spelling(word: str, declared: Iterable[str]) -> str:
    folded = word.casefold()
    fitting = {name for name in declared if name.casefold() == folded}
    return fitting.pop() if len(fitting) == 1 else word
