"""Accepting likely mappings together, and taking that back."""

from dataclasses import replace

import pytest

from semantic.model import Alignment
from semantic.model.alignment import DEMOTED
from semantic.service import mapping_id
from tests.page.world import FLEET, SHOP, details, expect, guess, news, ontology, open_board, press, row, statuses

LIKELY = [("trip", "journey"), ("distance", "length"), ("locate", "track"), ("code", "ref")]


@pytest.fixture(autouse=True)
def alignment(hub):
    hub.ontologies.put(SHOP, name="shop")
    hub.ontologies.put(FLEET, name="fleet")
    likely = (replace(guess(*terms, "review"), likely=True) for terms in LIKELY)
    doubted = guess("note", "title", "review", evidence=("doubt: the names differ",))
    return hub.alignments.put("shop", "fleet", Alignment((*likely, doubted)), by="setup").id


def in_bulk(hub):
    return {m.source_label: m.decided_by for m in hub.alignments.current("shop", "fleet") if m.is_bulk_acceptance}


def test_likely_rows_and_those_in_doubt_are_told_apart(page):
    open_board(page)
    page.get_by_role("radio", name="Likely 4").check()
    expect(row(page, ", likely")).to_have_count(4)
    expect(row(page)).to_have_count(4)
    page.get_by_role("radio", name="In doubt 1").check()
    expect(row(page)).to_have_count(1)
    expect(details(page)).to_contain_text("doubt: the names differ")
    page.keyboard.press("l")
    expect(news(page)).to_contain_text("Nothing in this list is likely")


@pytest.mark.parametrize("way", ["source=shop&target=fleet&in=trip", "source=fleet&target=shop&in=journey"])
def test_an_operation_is_accepted_with_one_key_and_that_is_undone(page, hub, way):
    before = hub.alignments.current("shop", "fleet")
    open_board(page, f"/#/pair?{way}")
    page.keyboard.press("o")
    expect(news(page)).to_contain_text("You accepted 2 likely mappings in bulk: ")
    expect(news(page)).to_contain_text("Still in doubt: 1 mapping.")
    expect(details(page)).to_contain_text("accepted in bulk by admin")
    assert in_bulk(hub) == {"trip": "admin", "distance": "admin"}
    page.keyboard.press("u")
    expect(news(page)).to_contain_text("Undone: accepted 2 mappings in bulk")
    assert hub.alignments.current("shop", "fleet") == before


def test_a_filtered_list_is_accepted_only_when_agreed(page, hub):
    open_board(page)
    press(page, "Accept 4 likely…")
    press(page, "Cancel")
    page.get_by_role("searchbox").fill("locate")
    press(page, "Accept 2 likely…")
    assert in_bulk(hub) == {}
    press(page, "Accept in bulk")
    expect(news(page)).to_contain_text("in bulk: locate = track, code = ref.")
    assert set(in_bulk(hub)) == {"locate", "code"}


def test_it_names_the_likely_rows_that_it_leaves(page, hub, alignment):
    hub.alignments.add(alignment, "https://example.org/shop#code", "https://example.org/fleet#remark", by="Ada")
    open_board(page)
    page.keyboard.press("l")
    press(page, "Accept in bulk")
    expect(news(page)).to_contain_text("Left 1 where a person has decided on one of the terms: code = ref.")
    assert set(in_bulk(hub)) == {"trip", "distance", "locate"}


def test_bulk_acceptances_are_listed_and_taken_back_but_not_one_confirmed_by_itself(page, hub, alignment):
    hub.alignments.accept_likely(alignment, by="Ada")
    open_board(page)
    page.get_by_role("radio", name="In bulk 4").check()
    expect(row(page, "accepted in bulk")).to_have_count(4)
    page.keyboard.type("ru")
    expect(news(page)).to_contain_text("Undone: rejected trip = journey")
    assert in_bulk(hub)["trip"] == "Ada"

    page.keyboard.press("a")
    press(page, "Take back 3…")
    press(page, "Take back")
    expect(news(page)).to_contain_text("You took back 3 mappings")
    assert [terms for terms, status in statuses(hub).items() if status == "accepted"] == ["trip = journey"]
    press(page, "Undo")
    expect(row(page, "accepted in bulk")).to_have_count(3)
    assert set(in_bulk(hub)) == {"distance", "locate", "code"}


def test_undoing_a_bulk_acceptance_spares_what_somebody_else_decided_since(page, hub, alignment):
    open_board(page)
    page.keyboard.press("o")
    expect(row(page, "accepted in bulk")).to_have_count(2)
    hub.alignments.decide(
        alignment, mapping_id(guess("trip", "journey", "review")), "rejected", by="Ada", overwrite=True
    )
    page.keyboard.press("u")
    expect(row(page, "trip = journey, rejected")).to_be_visible()
    assert in_bulk(hub) == {}


def test_what_an_earlier_release_accepted_is_judged_again_in_one_step(page, hub):
    concepts = {"parcel_delivery": {"parcel_weight": "kg"}}
    hub.ontologies.put(ontology("shop", {**concepts, "locate": {}}), name="shop", replace=True)
    hub.ontologies.put(ontology("fleet", {**concepts, "invoice": {}}), name="fleet", replace=True)
    pairs = [("parcel_delivery",) * 2, ("parcel_weight",) * 2, ("locate", "invoice")]
    demoted = Alignment(tuple(guess(*terms, "review", evidence=(DEMOTED,)) for terms in pairs))
    hub.alignments.put("shop", "fleet", demoted, by="setup", overwrite=True)
    open_board(page)
    notice = page.get_by_text("An earlier release accepted 3 mappings without review")
    expect(notice).to_be_visible()
    press(page, "Reassess and accept all likely")
    expect(news(page)).to_contain_text("Still in doubt: 1 mapping.")
    expect(page.locator(".demoted")).to_have_count(0)
    assert set(in_bulk(hub)) == {"parcel_delivery", "parcel_weight"}
