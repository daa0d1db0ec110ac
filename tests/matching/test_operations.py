"""Whole APIs: operations are ranked by what they say about themselves, and fields are matched within each pair."""

import re

import pytest

import semantic
from semantic import Alignment, Mapping, Status
from semantic.matching import rank_again
from semantic.matching.embeddings import DEFAULT_MODEL
from semantic.matching.operations.profiles import Effect, profile_operations
from semantic.review.session import ReviewSession


def record(**fields):
    return {"type": "object", "properties": {name: each or {"type": "string"} for name, each in fields.items()}}


def api(name, *lines, **bodies):
    """Each line is `operationId METHOD /path summary`. `bodies` gives some operations a call and a reply."""
    paths = {}
    for line in lines:
        operation, method, path, summary = [*line.split(" ", 3), ""][:4]
        keys = [{"name": key, "in": "path", "schema": {"type": "string"}} for key in re.findall(r"{(\w+)}", path)]
        described = {"operationId": operation, "parameters": keys} | ({"summary": summary} if summary else {})
        if operation in bodies:
            content = {"content": {"application/json": {"schema": bodies[operation]}}}
            described |= {"requestBody": content, "responses": {"200": content}}
        paths.setdefault(path, {})[method.lower()] = described
    return semantic.load({"openapi": "3.0.3", "info": {"title": name, "version": "1"}, "paths": paths}, name=name)


def named(rows):
    return {(row.source.partition("#")[2], row.target.partition("#")[2]): row for row in rows}


def decided(source, target, status=Status.ACCEPTED):
    return Alignment((Mapping(f"urn:semantic:ours#{source}", f"urn:semantic:theirs#{target}").decided(status, "ada"),))


ADDRESS = record(postal=record(street=None, city=None))
OURS = api(
    "ours",
    "a1 GET /v1/hotels List hotels",
    "a2 GET /v1/hotels/{id} Get a hotel",
    "a3 POST /v1/hotels Create a hotel",
    "a4 DELETE /v1/hotels/{id} Delete a hotel",
    "a5 DELETE /v1/hotels/{id}/photos/{photo} Delete a photo",
    "a6 POST /v1/bookings/{id}/cancel Cancel a booking",
    "a7 GET /v1/payroll/runs List payroll runs",
    a3=record(name=None, location=ADDRESS),
)
THEIRS = api(
    "theirs",
    "b1 GET /api/hotels.json Returns all hotels",
    "b2 GET /api/hotels/{key}.json Returns one hotel",
    "b3 POST /api/hotels.json Adds a hotel",
    "b4 DELETE /api/hotels/{key}.json Removes a hotel",
    "b5 DELETE /api/hotels/{key}/images/{image}.json Removes an image",
    "b6 POST /api/reservations/{key}/cancel.json Cancels a reservation",
    "b7 POST /api/reservations/{key}/confirm.json Confirms a reservation",
    "b8 POST /api/guests.json Adds a guest",
    b3=record(name=None, site=ADDRESS),
    b8=record(name=None, location=ADDRESS),
)


@pytest.mark.parametrize(
    ("line", "effect", "parents", "resource"),
    [
        ("x GET /v2/shops/{s}/orders", Effect.LIST, "shops", "orders"),
        ("x GET /api/shops/{s}/orders/{o}.json", Effect.READ, "shops", "orders"),
        ("x POST /orders", Effect.CREATE, "", "orders"),
        ("x POST /orders/{o}", Effect.UPDATE, "", "orders"),
        ("x POST /orders/{o}:cancel", Effect.OTHER, "", "orders"),
        ("x POST /chat.delete", Effect.DELETE, "", "chat"),
        ("x POST /files/list_folder", Effect.LIST, "files", "folder"),
        ("x POST /orders **This endpoint allows you to search orders.**", Effect.LIST, "", "orders"),
        ("markRead PATCH /threads/{t}", Effect.UPDATE, "", "threads"),
    ],
)
def test_an_operation_is_read_from_its_method_path_and_summary(line, effect, parents, resource):
    [profile] = profile_operations(api("a", line))
    assert (profile.effect, " ".join(profile.parents), " ".join(profile.resource)) == (effect, parents, resource)


@pytest.mark.parametrize("model", [DEFAULT_MODEL, None])
def test_each_operation_gets_its_counterpart_or_no_row(model):
    alignment = semantic.align(OURS, THEIRS, model=model)
    assert set(named(row for row in alignment if row.source in OURS.operations)) == {
        (f"a{n}", f"b{n}") for n in range(1, 7)
    }
    offered = [row for row in alignment.suggestions if row.source.endswith("#a7")]
    assert len(offered) == 3
    assert all(row.doubts and not row.likely and 0 < row.confidence < 0.15 for row in offered)


def test_fields_are_matched_at_any_depth_and_only_within_a_pair():
    found = named(semantic.align(OURS, THEIRS))
    assert {("a3.name", "b3.name"), ("a3.location", "b3.site")} <= found.keys()
    assert any(one.endswith(".street") and other.endswith(".street") for one, other in found)
    assert not any(other.startswith("b8.") for _, other in found)


def test_two_operations_may_share_a_counterpart_and_its_fields():
    body = record(name=None, city=None)
    lines = "a POST /hotels Create a hotel", "b POST /chains/{c}/hotels Create a hotel in a chain"
    sides = api("ours", *lines, a=body, b=body), api("theirs", "c POST /hotels Add a hotel", c=body)
    found = named(semantic.align(*sides, decisions=[decided("a", "c"), decided("b", "c")]))
    assert {("a.city", "c.city"), ("b.city", "c.city")} <= found.keys()


def test_chosen_operations_get_the_rows_that_the_whole_api_gives_them_and_no_others():
    whole, chosen = named(semantic.align(OURS, THEIRS)), named(semantic.align(OURS, THEIRS, operations=["a2"]))
    assert chosen["a2", "b2"].confidence == whole["a2", "b2"].confidence
    assert set(chosen) == {("a2", "b2"), ("a2.id", "b2.key")}
    with pytest.raises(semantic.SemanticError, match="no operation called 'a9'"):
        semantic.align(OURS, THEIRS, operations=["a9"])


def test_a_refusal_makes_way_for_the_next_best():
    ours = api("ours", "a GET /hotels List hotels")
    theirs = api("theirs", "b GET /hotels List hotels", "c GET /hotels/search Search hotels")
    assert set(named(semantic.align(ours, theirs))) == {("a", "b")}
    found = named(semantic.align(ours, theirs, decisions=[decided("a", "b", Status.REJECTED)]))
    assert {pair: row.status for pair, row in found.items()} == {("a", "b"): "rejected", ("a", "c"): "review"}


@pytest.mark.parametrize("answer", ["blarg", "quux", "zorch"])
def test_one_answer_settles_the_other_operations_on_its_resource(answer):
    def crud(side, *things):
        routes = ("new", "POST", ""), ("drop", "DELETE", "/{id}")
        return api(side, *(f"{verb}_{it} {method} /{it}s{key}" for it in things for verb, method, key in routes))

    sides = crud("ours", "frob"), crud("theirs", "blarg", "quux", "zorch")
    found = named(semantic.align(*sides, decisions=[decided("new_frob", f"new_{answer}")]))
    assert [other for one, other in found if one == "drop_frob"] == [f"drop_{answer}"]


@pytest.mark.parametrize(
    ("ours", "theirs", "doubt"),
    [
        ("DELETE /users/{u}/avatar", "DELETE /users/{u}", "names “avatar”"),
        ("DELETE /teams/{t}/users/{u}", "DELETE /users/{u}", "different keys"),
        ("DELETE /users/{u}", "GET /users/{u}", "seems to delete"),
    ],
)
def test_routes_that_disagree_raise_a_doubt(ours, theirs, doubt):
    alignment = semantic.align(api("ours", f"user {ours} The user"), api("theirs", f"user {theirs} The user"))
    row = named([*alignment, *alignment.suggestions])["user", "user"]
    assert not row.likely
    assert doubt in " ".join(row.doubts)


def test_tools_are_ranked_against_an_api():
    names = "list_hotels", "delete_hotel", "cancel_reservation"
    tools = semantic.load([{"name": name, "inputSchema": record()} for name in names], name="tools")
    assert set(named(semantic.align(tools, THEIRS))) == set(zip(names, ("b1", "b4", "b6"), strict=True))


def test_apis_with_nothing_in_common_or_nothing_to_read_align():
    assert not semantic.align(api("ours", "x GET /"), api("theirs", "y DELETE /{a}/{b}"))


def test_a_review_ranks_an_operation_again_after_each_decision():
    ours = api("ours", "a GET /hotels List hotels")
    theirs = api("theirs", "b GET /hotels List hotels", "c GET /hotels/search Search hotels")
    session = ReviewSession(semantic.Pair(ours, theirs, semantic.align(ours, theirs)), by="ada", save=lambda _: None)
    assert session.line.counterpart.name == "b"
    session.reject()
    assert (session.line.waits, session.line.counterpart.name) == (True, "c")
    session.undo()
    assert set(named(session.alignment)) == {("a", "b")}


def test_ranking_again_replaces_only_that_operations_guesses():
    before = semantic.align(OURS, THEIRS)
    assert rank_again(before, OURS, THEIRS, "urn:semantic:ours#a2") is before
    before = before.merged(decided("a2", "b2", Status.REJECTED))
    after = rank_again(before, OURS, THEIRS, "urn:semantic:ours#a2")
    assert set(before) <= set(after)
    assert {one for one, _ in named(set(after) - set(before))} <= {"a2"}
    assert ("a2", "b2") not in named(after.suggestions)
