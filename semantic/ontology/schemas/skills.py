"""The skills of A2A agent cards and of OASF. They name a capability, and have no fields."""

from dataclasses import replace

from semantic.model import Concept, Text

from .builder import Builder
from .nodes import SchemaNode


def find_skills(root: SchemaNode) -> list[SchemaNode] | None:
    """The skills of a card or record, of a list, or one OASF skill. None where the file is none of these."""
    if isinstance(root.get("skills"), list | dict):
        return list(root["skills"])
    skills = list(root) if isinstance(root.value, list) else [root]
    marks = ("caption", "extends", "uid")
    return skills if any("name" in skill and any(key in skill for key in marks) for skill in skills) else None


def read_skills(skills: list[SchemaNode], builder: Builder) -> None:
    lineages = [_lineage(skill) for skill in skills]
    concepts = [builder.new_concept(lineage[-1], skill) for lineage, skill in zip(lineages, skills, strict=True)]
    by_name = {concept.name: concept for concept in concepts}
    families: dict[str, Concept] = {}
    for concept, skill, lineage in zip(concepts, skills, lineages, strict=True):
        parents: tuple[str, ...] = ()
        for name in lineage[:-1]:
            if name not in by_name:
                family = replace(builder.new_concept(name, skill), declared=False, parents=parents)
                by_name[name] = families[name] = family
            parents = (by_name[name].iri,)
        builder.add(_described(replace(concept, parents=parents), skill))
        if skill.get("attributes"):
            skill.skip("attributes", "they describe the skill's record, and are not fields of a message")
    for family in families.values():
        builder.add(family)


def _lineage(skill: SchemaNode) -> list[str]:
    """A skill's families, widest first, and then its own name. A card's skill has text for its id."""
    if skill.text("id"):
        return [skill.text("id")]
    name = skill.value if isinstance(skill.value, str) else skill.text("name")
    # An OASF record names a skill by its path; a name with spaces is a caption.
    steps = [name] if " " in name else [step for step in name.split("/") if step]
    if not steps:
        raise skill.fault("is a skill with neither an id nor a name")
    return [skill.text("extends"), *steps] if len(steps) == 1 and skill.text("extends") else steps


def _described(concept: Concept, skill: SchemaNode) -> Concept:
    examples = [Text(node.value) for node in skill["examples"] if isinstance(node.value, str)]
    # Tags are topics rather than other names: as synonyms, they would make unlike skills equal.
    tags = ", ".join(node.value for node in skill["tags"] if isinstance(node.value, str))
    return replace(
        concept,
        labels=skill.texts("name" if skill.text("id") else "caption"),
        descriptions=tuple(dict.fromkeys((*skill.texts("description"), *examples, *([Text(tags)] if tags else [])))),
        deprecated="@deprecated" in skill,
    )
