"""The ways by which content gets from our agent to theirs. `@route` puts one under the laws.

A route takes the hub, a world and our content, and gives what their agent gets, or None. It raises `UnsayableError`
where its format can't write that content.
"""

import re
from collections import namedtuple
from dataclasses import replace
from decimal import Decimal
from functools import cache

import semantic
from semantic import acl
from semantic.gate.routes import RoutedGate
from semantic.model.route import Leg
from semantic.model.route import Route as SharedRoute
from tests.laws.over_http import through_proxy
from tests.laws.values import Quantity
from tests.laws.worlds import deliver, envelope, load_rules

ROUTES = {}
Route = namedtuple("Route", "carry share is_stored")


class UnsayableError(Exception):
    pass


def route(*, share=0.5, is_stored=False):
    """`share` is how much of what the gate delivers the route must deliver too. One that `is_stored` needs the hub."""

    def register(carry):
        ROUTES[carry.__name__.replace("_", "-")] = Route(carry, share, is_stored)
        return carry

    return register


def travel(route, hubs, world, content):
    try:
        return route.carry(hubs.join(world) if route.is_stored else None, world, content)
    except semantic.SemanticError:
        return None


def term(value, *, is_kqml=False):
    """A value as a person would write it in SL or KQML."""
    if isinstance(value, bool | int | float | Decimal):
        return str(value).lower()
    if isinstance(value, Quantity) and is_kqml and re.fullmatch(r"[\d.]+[A-Za-z]+", value):
        return value
    if isinstance(value, str) and not re.search(r'["\\]', value):
        return f'"{value}"'
    if isinstance(value, list) and value:
        return f"({'' if is_kqml else 'sequence '}{' '.join(term(item, is_kqml=is_kqml) for item in value)})"
    if isinstance(value, dict) and value and (is_kqml or "type" in value) and "@type" not in value:
        slots = [f":{key} {term(each, is_kqml=is_kqml)}" for key, each in value.items() if key != "type"]
        return f"({' '.join([value.get('type', ''), *slots]).strip()})"
    raise UnsayableError


def action(actor, frame):
    return f"(action (agent-identifier :name {actor}) {frame})"


def fipa(performative, sender, receiver, content):
    agents = f":sender (agent-identifier :name {sender}) :receiver (set (agent-identifier :name {receiver}))"
    quoted = content.replace('"', '\\"')
    return f'({performative} {agents} :language fipa-sl :content "{quoted}")'


def received(hub, message):
    """The envelope that a dispatched message becomes, or None."""
    hub.messages.dispatch(message)
    receiver = message["receiver"] if isinstance(message["receiver"], str) else message["receiver"][0]
    inbox = hub.inboxes.read(receiver)
    if inbox:
        hub.inboxes.acknowledge(receiver, *(each["id"] for each in inbox))
    return inbox[0] if inbox else None


def addressed(world, content, performative="inform", **more):
    return envelope(content, world.ours.name, world.theirs.name, performative, **more)


def checked(world, text):
    return world.gate.check(acl.read_message(text, ontology_of=lambda _: world.ours.ontology)).content


def decoded(content):
    """Content in JSON text may arrive as an object, or as such text again."""
    return acl.read_json(content) if isinstance(content, str) and content.startswith("{") else content


@route()
def fipa_by_hand(_hub, world, content):
    return checked(world, fipa("request", "a", "b", f"({action('b', term(content))})"))


@route()
def kqml_by_hand(_hub, world, content):
    return checked(world, f"(achieve :sender a :receiver b :content {term(content, is_kqml=True)})")


def written_and_read(format):
    def carry(_hub, world, content):
        got = checked(world, acl.write_message(envelope(content), format, world.ours.ontology))
        text = acl.write_message(envelope(got), format, world.theirs.ontology)
        return acl.read_message(text, ontology_of=lambda _: world.theirs.ontology).get("content")

    carry.__name__ = format
    return route(share=0.9)(carry)


for each in ("json", "fipa", "kqml"):
    written_and_read(each)


@cache
def composed_gate(world, differs_on):
    """Through a shared ontology that is a copy of one vendor's, so that all their differences lie on one leg."""
    copied = world.theirs if differs_on == "first" else world.ours
    text = copied.document.data.decode().replace(copied.name, "shared")
    shared = semantic.load(semantic.Document(copied.document.name.replace(copied.name, "shared"), text.encode()))
    terms = (*copied.ontology.concepts, *copied.ontology.properties)

    def moved(iri):
        return iri.replace(copied.name, "shared")

    copies = semantic.Alignment(tuple(semantic.Mapping(iri, moved(iri)) for iri in terms))
    rows = semantic.Alignment(
        tuple(replace(r, source=moved(r.source), target=moved(r.target)) for r in world.alignment)
    )
    ours, theirs, rules = world.ours.ontology, world.theirs.ontology, load_rules(world.rules)
    if differs_on == "first":
        legs = Leg(ours, shared, rows, rules), Leg(shared, theirs, copies.reversed())
    else:
        legs = Leg(ours, shared, copies), Leg(shared, theirs, rows, rules)
    return RoutedGate(ours, theirs, semantic.Alignment(), routes=[SharedRoute(*legs)])


@route(share=1)
def shared_ontology_like_theirs(_hub, world, content):
    return deliver(composed_gate(world, "first"), content)


@route(share=1)
def shared_ontology_like_ours(_hub, world, content):
    return deliver(composed_gate(world, "second"), content)


@route(share=1, is_stored=True)
def inbox(hub, world, content):
    return (received(hub, addressed(world, content, ontology=world.ours.name)) or {}).get("content")


@route(share=0, is_stored=True)
def declared_json(hub, world, content):
    return decoded(hub.messages.validate(addressed(world, acl.write_json(content), language="json"))["content"])


@route(share=0.9, is_stored=True)
def blackboard(hub, world, content):
    hub.boards.write(world.ours.name, "mark", content, agent=world.ours.name)
    return hub.boards.read(world.ours.name, "mark", agent=world.theirs.name)["content"]


@route(share=1)
def http_json(_hub, world, content):
    return through_proxy(world, content, "application/json")


def as_form(world, content, media_type):
    """A form has no null, empty list or empty object, so content with one may be rejected."""
    got = through_proxy(world, content, media_type)
    if got is None and re.search(r"null|\[\]|\{\}", acl.write_json(deliver(world.gate, content))):
        raise UnsayableError
    return got


@route(share=1)
def http_form(_hub, world, content):
    return as_form(world, content, "application/x-www-form-urlencoded")


@route(share=1)
def http_multipart(_hub, world, content):
    return as_form(world, content, "multipart/form-data")
