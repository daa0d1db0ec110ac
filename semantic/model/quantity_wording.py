"""Quantity nodes and `cdt:` datatypes in words, for errors and listings."""

from semantic.units import is_quantity_datatype

from .ontology import Ontology, namespace_of
from .values import Kind, ValueType
from .wording import describe_type, listing


def describe_value(ontology: Ontology, value: ValueType, kinds: tuple[str, ...] = ()) -> str:
    """As `describe_type`, which can't tell a quantity from any other object or text."""
    element = value.element
    node = ontology.quantity_of(element)
    if node:
        keys = ", ".join((node.number_keys[0], *(key.name for key in node.unit_keys[:1])))
        words = f"a quantity {{{keys}}} of {describe_type(node.number)}"
        words += f", in one of {listing(each.name for each in node.listed)}" if len(node.listed) > 1 else ""
    elif element.kind is Kind.TEXT and any(map(is_quantity_datatype, kinds)):
        words = "a quantity as text: a number, a space and a UCUM code"
    elif kinds and element.is_numeric:
        words = describe_type(element)
    else:
        return describe_type(value)
    names = [name for kind in kinds if (name := kind.removeprefix(namespace_of(kind))) != "ucum"]
    words += f", measuring {' or '.join(names)}" if names else ""
    return describe_type(value).replace(describe_type(element), words, 1)
