"""The routes through the MCP, A2A, AutoGen and broker bridges. Content takes each one's form, with no socket."""

from functools import lru_cache
from importlib.util import find_spec

import pydantic

from semantic import acl
from semantic.bridges.stream.router import Router
from semantic.bridges.stream.topics import MQTT, Topics
from semantic.translator import Pair, Translator
from tests.laws.routes import UnsayableError, route
from tests.laws.worlds import load_rules
from tests.support import need


@lru_cache(maxsize=1)
def pair_of(world):
    return Pair(world.ours.ontology, world.theirs.ontology, world.alignment, load_rules(world.rules))


def as_doubles(content):
    """MCP and A2A carry a fraction as a double, so a longer one can't be said in them."""
    doubles = pydantic.TypeAdapter(dict).validate_json(acl.write_json(content))
    if acl.read_json(acl.write_json(doubles)) != acl.read_json(acl.write_json(content)):
        raise UnsayableError
    return doubles


def fields_of(content):
    return {key: value for key, value in content.items() if key != "type"}


@lru_cache(maxsize=1)
def offers_of(world):
    from semantic.bridges.mcp.translate import translate_tools

    tools = [{"name": each.name} for each in world.theirs.ontology.concepts.values()]
    return translate_tools(pair_of(world), {}, tools, strict=True).offers


@route(share=0.8)
def mcp(_hub, world, content):
    need(find_spec("mcp_types"), "the mcp extra")
    from mcp_types import JSONRPCRequest

    offer = offers_of(world).get(content["type"])
    arguments = offer and offer.check_call(fields_of(as_doubles(content)))
    if not isinstance(arguments, dict):
        return None
    wire = JSONRPCRequest(jsonrpc="2.0", id=1, method="tools/call", params=arguments).model_dump_json()
    return {"type": offer.their_name} | acl.read_json(wire)["params"]


@lru_cache(maxsize=1)
def translator_of(world):
    return Translator(pair_of(world))


@route()
def a2a(_hub, world, content):
    need(find_spec("a2a"), "the a2a extra")
    from a2a.helpers import new_data_part

    from semantic.bridges.a2a.message_parts import check_part, deliver, read_value

    part = new_data_part(as_doubles(content))
    verdict = check_part(translator_of(world), part)
    if verdict.problems:
        return None
    deliver(part, verdict)
    return read_value(part.data)


def vocabulary_of(vendor):
    """Classes that take any fields, and stand for the vendor's concepts."""
    from semantic.bridges.autogen import Vocabulary

    names = [each.name for each in vendor.ontology.concepts.values()]
    vocabulary = Vocabulary(vendor.name, [pydantic.create_model(name, __config__={"extra": "allow"}) for name in names])
    vocabulary.ontology = vendor.ontology
    return vocabulary


@lru_cache(maxsize=1)
def converter_of(world):
    from semantic.bridges.autogen.intervention import _ClassConverter

    return _ClassConverter(vocabulary_of(world.ours), vocabulary_of(world.theirs), translator_of(world).calls)


@route()
def autogen(_hub, world, content):
    need(find_spec("autogen_core"), "the autogen extra")
    converter = converter_of(world)
    kind = next((each for each in converter.source.classes if each.__name__ == content["type"]), None)
    if kind is None:
        raise UnsayableError
    delivered = converter.translate(kind(**fields_of(content)))
    return {"type": type(delivered).__name__} | delivered.model_extra


@route(share=0.8)
def stream(_hub, world, content):
    topics = Topics(MQTT, "in", "out", "rejected")
    body = acl.write_json(fields_of(content)).encode()
    output = Router(pair_of(world), topics, content["type"]).route("in", body, 2**20)
    if output.is_rejection:
        return None
    concept = pair_of(world).operation(content["type"])
    return {"type": translator_of(world).calls.target_of(concept.iri).name} | acl.read_json(output.body)
