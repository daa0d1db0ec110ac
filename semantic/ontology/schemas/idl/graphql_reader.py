"""Restates a GraphQL schema. Each field of a root type is a call, whose fields are its arguments."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import graphql
from graphql.validation import KnownDirectivesRule
from graphql.validation.specified_rules import specified_sdl_rules
from graphql.validation.validate import validate_sdl

from semantic._util.document import Document
from semantic.errors import Code, SemanticError
from semantic.model import Json

from ..field_units import UNIT_KEY
from .interface import Call, Interface, Schema, described, or_null, record, reference, short_names, unenforceable

_SCALARS: dict[str, Schema] = {
    "Int": {"type": "integer", "format": "int32"},
    "Float": {"type": "number"},
    "String": {"type": "string"},
    "Boolean": {"type": "boolean"},
    "ID": {"type": "string"},
}
# By the URL of `@specifiedBy`, and the scalar's name where one standard defines several forms.
_SPECIFIED: tuple[tuple[str, str, Schema], ...] = (
    (r"rfc3339|scalars\.graphql\.org/.*/date-time", "DateTime|Instant", {"type": "string", "format": "date-time"}),
    (r"rfc3339|scalars\.graphql\.org/.*/(?:local-)?date\b", "(?:Local)?Date", {"type": "string", "format": "date"}),
    (r"rfc(?:4122|9562)", "[GU]UID", {"type": "string", "format": "uuid"}),
    (r"rfc3986", "UR[IL]", {"type": "string", "format": "uri"}),
    (r"rfc(?:8259|7159)|ECMA-404", "JSON", {}),
)
# The arguments of the usual `@constraint` directive.
_OF_ITEMS = {"min": "minimum", "max": "maximum", "exclusiveMin": "exclusiveMinimum", "exclusiveMax": "exclusiveMaximum"}
_OF_ITEMS |= {name: name for name in ("minLength", "maxLength", "pattern", "multipleOf")}
_OF_LISTS = ("minItems", "maxItems")
_FORMATS = ("byte", "date", "date-time", "email", "ipv4", "ipv6", "uri", "uuid")
_ASSERTING_NOTHING = ("deprecated", "inaccessible", "oneOf", "tag")
# Gateways and hosts define directives that their users' files don't declare.
_RULES = [rule for rule in specified_sdl_rules if rule is not KnownDirectivesRule]


def restate(document: Document, imports: Sequence[Document], introspection: Json) -> Interface:
    try:
        if introspection is not None:
            document, imports = _as_sdl(introspection, document), ()
        return _Restater().interface(_parse(document, imports))
    except graphql.GraphQLError as error:
        code = Code.BAD_SYNTAX if isinstance(error, graphql.GraphQLSyntaxError) else Code.BAD_SCHEMA
        last = error.nodes[-1].loc if error.nodes else None
        source = last.source if last else error.source
        line = error.locations[-1].line if error.locations and introspection is None else None
        raise SemanticError(code, error.message[:500], source.name if source else document.name, line) from None
    except RecursionError:
        raise SemanticError(Code.TOO_LARGE, "its types or values nest too deeply", document.name) from None
    except TypeError as error:
        raise SemanticError(Code.BAD_SCHEMA, str(error)[:500], document.name) from None


def _as_sdl(introspection: Json, document: Document) -> Document:
    try:
        return Document(document.name, graphql.print_schema(graphql.build_client_schema(introspection)).encode())
    except (AttributeError, KeyError) as error:
        raise TypeError(f"this is not a complete result of the introspection query: {error}") from None


def _parse(document: Document, imports: Sequence[Document]) -> graphql.GraphQLSchema:
    parts = [graphql.parse(graphql.Source(each.text(), each.name)) for each in dict.fromkeys((document, *imports))]
    whole = graphql.DocumentNode(definitions=tuple(each for part in parts for each in part.definitions))
    for each in whole.definitions:
        if isinstance(each, graphql.ExecutableDefinitionNode):
            raise graphql.GraphQLError("this is a query, and no schema; load the schema that it is sent to", each)
    for error in validate_sdl(whole, rules=_RULES):
        raise error
    schema = graphql.build_ast_schema(whole, assume_valid_sdl=True)
    for error in graphql.validate_schema(schema):
        if not error.message.startswith("Query root type must be provided"):
            raise error
    return schema


class _Restater:
    def interface(self, schema: graphql.GraphQLSchema) -> Interface:
        roots = [each for each in (schema.query_type, schema.mutation_type, schema.subscription_type) if each]
        fields = {f"{root.name}.{name}": (name, field) for root in roots for name, field in root.fields.items()}
        names = short_names({full: name for full, (name, _) in fields.items()})
        interface = Interface(calls=[self._call(names[full], field) for full, (_, field) in fields.items()])
        for name, named in schema.type_map.items():
            if not name.startswith("__") and (definition := self._definition(named, schema)):
                interface.definitions[name] = definition | described(named.description)
        if not roots:
            interface.records = [name for name, each in interface.definitions.items() if "properties" in each]
        return interface

    def _call(self, name: str, field: graphql.GraphQLField) -> Call:
        reply = self._member(field, is_input=False)
        if graphql.is_composite_type(answer := graphql.get_nullable_type(field.type)):
            reply = reference(answer.name)
        return Call(name, self._inputs(field.args), reply, field.description or "", bool(field.deprecation_reason))

    def _definition(self, named: Any, schema: graphql.GraphQLSchema) -> Schema | None:
        if graphql.is_input_object_type(named):
            restated = self._inputs(named.fields, is_one_of=named.is_one_of)
            for node in (named.ast_node, *named.extension_ast_nodes):
                restated |= _of_directives(node, is_input=True)[1]
            return restated
        if graphql.is_object_type(named):
            # A reply has the fields that its query selects, so none is required.
            members = {name: self._member(field, is_input=False) for name, field in named.fields.items()}
            return record({"__typename": {"const": named.name}} | members)
        if not graphql.is_abstract_type(named):
            return None
        options = [reference(each.name) for each in schema.get_possible_types(named)]
        return {"oneOf": options, "discriminator": {"propertyName": "__typename"}} if options else {"enum": []}

    def _inputs(self, inputs: dict[str, Any], *, is_one_of: bool = False) -> Schema:
        members = {name: self._member(each, is_input=True, may_be_null=not is_one_of) for name, each in inputs.items()}
        for name, each in inputs.items():
            if each.ast_node.default_value:
                members[name]["default"] = _as_list_if_need_be(
                    graphql.value_from_ast_untyped(each.ast_node.default_value), each.type
                )
        non_null = (name for name, each in inputs.items() if graphql.is_non_null_type(each.type))
        required = (name for name in non_null if "default" not in members[name])
        return record(members, required) | ({"minProperties": 1, "maxProperties": 1} if is_one_of else {})

    def _member(self, member: Any, *, is_input: bool, may_be_null: bool = True) -> Schema:
        of_items, of_whole = _of_directives(member.ast_node, is_input=is_input)
        own = member.type if may_be_null else graphql.GraphQLNonNull(member.type)
        about = described(member.description, bool(member.deprecation_reason))
        return self._type(own, of_items, is_input) | of_whole | about

    def _type(self, own: Any, of_items: Schema, is_input: bool) -> Schema:
        inner: Any = graphql.get_nullable_type(own)
        if graphql.is_list_type(inner):
            schema = {"type": "array", "items": self._type(inner.of_type, of_items, is_input)}
        elif graphql.is_enum_type(inner):
            schema = {"type": "string", "enum": list(inner.values)} | of_items
        elif graphql.is_scalar_type(inner):
            schema = _scalar(inner, is_input) | of_items
        else:
            schema = reference(inner.name)
        if inner is own:
            return or_null(schema)
        is_untyped = schema.keys().isdisjoint(("type", "$ref"))
        return schema | {"type": ["string", "number", "boolean", "object", "array"]} if is_untyped else schema


def _scalar(scalar: Any, is_input: bool) -> Schema:
    if scalar.name in _SCALARS:
        return {"type": ["string", "integer"]} if scalar.name == "ID" and is_input else _SCALARS[scalar.name]
    for url, name, schema in _SPECIFIED:
        if re.search(url, scalar.specified_by_url or "", re.I) and re.fullmatch(name, scalar.name, re.I):
            return schema
    detail = f"the scalar {scalar.name} ({_place(scalar.ast_node)}) can't be enforced: only its server knows its values"
    return unenforceable(f"scalar:{scalar.name}", detail)


def _of_directives(node: Any, *, is_input: bool) -> tuple[Schema, Schema]:
    """The keywords for each innermost value, and those for the whole. Any directive on an input may validate it."""
    of_items: Schema = {}
    of_whole: Schema = {}
    for name, argument, value, place in _directives(node):
        if name == "constraint" and (argument in _OF_ITEMS or (argument == "format" and value in _FORMATS)):
            of_items[_OF_ITEMS.get(argument, argument)] = value
        elif name == "constraint" and argument in _OF_LISTS:
            of_whole[argument] = value
        elif name == "constraint" and argument != "uniqueTypeName":
            detail = f"@constraint({argument}) ({place}) can't be enforced"
            of_whole |= unenforceable(f"directive:constraint.{argument}", detail)
        elif UNIT_KEY.fullmatch(name) and isinstance(value, str):
            of_whole[name] = value
        elif is_input and name not in (*_ASSERTING_NOTHING, "constraint"):
            detail = f"the directive @{name} ({place}) can't be enforced: only its server knows what it checks"
            of_whole |= unenforceable(f"directive:{name}", detail)
    return of_items, of_whole


def _directives(node: Any) -> Iterator[tuple[str, str, Json, str]]:
    """Each directive's name with each of its arguments, or once with none."""
    for directive in node.directives or ():
        arguments = {each.name.value: graphql.value_from_ast_untyped(each.value) for each in directive.arguments or ()}
        for argument, value in (arguments or {"": None}).items():
            yield directive.name.value, argument, value, _place(directive)


def _as_list_if_need_be(default: Json, own: Any) -> Json:
    """GraphQL takes one value for a list of it."""
    is_list = graphql.is_list_type(graphql.get_nullable_type(own))
    return [default] if is_list and default is not None and not isinstance(default, list) else default


def _place(node: Any) -> str:
    return f"{node.loc.source.name}, line {node.loc.start_token.line}"
