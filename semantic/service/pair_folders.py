"""Stores what a pair folder holds, and gives a stored pair as one."""

from semantic.pair_files import Side

from .registry.ontologies import Ontologies


def stored_side(ontologies: Ontologies, name: str) -> Side:
    info, (schema, *imports) = ontologies.info(name), ontologies.files(name)
    return Side(name, schema, tuple(imports), info.units, tuple(info.waivers))
