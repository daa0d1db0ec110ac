"""MCP tools, and the function tools of language-model APIs, which have the same parts under other keys."""

from dataclasses import replace

from semantic.model import Json

from .builder import Builder
from .field_reader import Member
from .nodes import SchemaNode, Source

_INPUT_KEYS = ("inputSchema", "input_schema", "parameters")
_OUTPUT_KEYS = ("outputSchema", "output_schema")


def find_tools(root: SchemaNode) -> list[SchemaNode] | None:
    """The tools of a JSON-RPC answer, a `tools/list` result, a list or one tool; else None."""
    listing = root["result"] if "tools" in root["result"] else root
    if isinstance(listing.get("tools"), list) and "skills" not in root:
        if listing.get("nextCursor"):
            listing["nextCursor"].warn("says that the server has more tools than this page lists")
        return list(map(_unwrapped, listing["tools"]))
    tools = list(map(_unwrapped, root if isinstance(root.value, list) else [root]))
    return tools if any("name" in tool and _schema(tool, _INPUT_KEYS) is not None for tool in tools) else None


def listed_tools(tree: Json) -> dict[str, dict[str, Json]]:
    """By name, each tool's title and schemas as they were written, under MCP's keys. Empty for any other file."""
    listed: dict[str, dict[str, Json]] = {}
    for tool in find_tools(SchemaNode(tree, Source(None))) or ():
        schemas = {keys[0]: _schema(tool, keys) for keys in (_INPUT_KEYS, _OUTPUT_KEYS)}
        written = {key: schema.value for key, schema in schemas.items() if schema is not None}
        listed.setdefault(tool.text("name"), {"title": tool.text("title"), **written})
    return listed


def read_tools(tools: list[SchemaNode], builder: Builder) -> None:
    for tool in tools:
        if not tool.text("name"):
            raise tool.fault("is a tool without a name")
    concepts = [builder.new_concept(tool.get("name"), tool) for tool in tools]
    for concept, tool in zip(concepts, tools, strict=True):
        arguments, result = _schema(tool, _INPUT_KEYS), _schema(tool, _OUTPUT_KEYS)
        for schema in (arguments, result):
            if schema is not None:
                schema.tool = concept.name
        about_arguments = () if arguments is None else arguments.texts("description")
        described = replace(
            concept,
            labels=tool.texts("title") or tool["annotations"].texts("title"),
            descriptions=tuple(dict.fromkeys((*tool.texts("description"), *about_arguments))),
            reply=None if result is None else builder.add_reply(concept.name, result),
        )
        if arguments is None:
            builder.add(described)
        elif variants := builder.variants(arguments):
            builder.add(described, variants)
        else:
            arguments.warn("describes no object, so the tool takes it as the one argument `value`")
            builder.add(described, members=[Member("value", [[arguments]], required=True)])


def _unwrapped(tool: SchemaNode) -> SchemaNode:
    return tool["function"] if "name" in tool["function"] else tool


def _schema(tool: SchemaNode, keys: tuple[str, ...]) -> SchemaNode | None:
    for key in keys:
        if isinstance(tool.get(key), dict):
            return tool[key]
        if tool.get(key) is not None and key != "parameters":
            raise tool[key].fault("must be a JSON Schema, which is an object")
    return None
