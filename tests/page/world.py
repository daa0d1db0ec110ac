"""Two small vendors whose alignment is written out, so that these tests don't follow the matcher's moods."""

import pytest

from semantic.model import Alignment, Mapping, Method, Relation, Status
from tests.support import PREFIXES

expect = pytest.importorskip("playwright.sync_api").expect

PAIR = "/#/pair?source=shop&target=fleet"


def ontology(name, concepts):
    """`concepts` gives each one's fields, and each field's unit or None."""
    lines = [f"@prefix : <https://example.org/{name}#> .{PREFIXES}"]
    for concept, fields in concepts.items():
        lines.append(f":{concept} a owl:Class .")
        for field, unit in fields.items():
            kind = f'xsd:decimal ; schema:unitText "{unit}"' if unit else "xsd:string"
            lines.append(f":{field} a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :{concept} .")
            lines.append(f":{field} rdfs:range {kind} .")
    return "\n".join(lines).encode()


SHOP = ontology("shop", {"trip": {"distance": "km", "heat": "°F", "note": None}, "locate": {"code": None}})
FLEET = ontology(
    "fleet", {"journey": {"length": "m", "warmth": "°C", "remark": None, "title": None}, "track": {"ref": None}}
)


def guess(source, target, status, relation="=", evidence=()):
    iris = f"https://example.org/shop#{source}", f"https://example.org/fleet#{target}"
    return Mapping(*iris, Relation(relation), 0.8, Status(status), evidence, Method.COMPOSITE, source, target)


def set_up(hub):
    hub.ontologies.put(SHOP, name="shop")
    hub.ontologies.put(FLEET, name="fleet")
    mappings = (
        guess("trip", "journey", "accepted"),
        guess("distance", "length", "accepted", evidence=("both are lengths",)),
        guess("heat", "warmth", "review"),
        guess("note", "title", "review", evidence=("both are text", "doubt: the names differ")),
    )
    alignment = Alignment(mappings, suggestions=(guess("note", "remark", "review"),))
    hub.agents.put("a", "shop")
    hub.agents.put("b", "fleet")
    return hub.alignments.put("shop", "fleet", alignment, by="setup").id


def statuses(hub):
    rows = hub.alignments.current("shop", "fleet")
    return {f"{m.source.partition('#')[2]} {m.relation} {m.target.partition('#')[2]}": m.status for m in rows}


def open_board(page, place=PAIR):
    page.goto(place)
    expect(page.get_by_role("listbox", name="Terms")).to_be_focused()


def row(page, words=None):
    return page.get_by_role("listbox", name="Terms").get_by_role("option", name=words)


def expect_selected(page, words):
    expect(page.locator(".row[aria-selected=true]")).to_have_attribute("aria-label", words)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def details(page):
    return page.get_by_role("complementary", name="The selected row")


def news(page):
    return page.locator("#news")


def failure(page):
    return page.locator("#failure")
