"""Two reviewers on one pair, a new version of one side, the history, and one operation at a time."""

import re

import pytest

import semantic
from semantic.service import mapping_id
from tests.page.world import (
    FLEET,
    PAIR,
    details,
    expect,
    expect_selected,
    failure,
    guess,
    news,
    open_board,
    press,
    row,
    set_up,
    statuses,
)

HEAT = mapping_id(guess("heat", "warmth", "review"))
DROP_HEAT = "- from: trip\n  to: journey\n  rules:\n    - {from: /heat, drop: true}\n"


@pytest.fixture(autouse=True)
def alignment(hub):
    return set_up(hub)


def sit_down(page, name, place=PAIR):
    open_board(page, place)
    page.get_by_label("Deciding as").fill(name)
    page.get_by_role("listbox").focus()
    return page


@pytest.fixture
def ann(page):
    return sit_down(page, "ann")


@pytest.fixture
def bob(open_page):
    return sit_down(open_page(), "bob")


def test_each_sees_the_others_decision_and_is_asked_before_undoing_it(ann, bob, hub):
    bob.keyboard.type("wI think so")
    ann.keyboard.type("wtheirs is the cabin's\nr")
    expect(news(ann)).to_contain_text("Saved. You rejected heat = warmth.")
    expect_selected(bob, "trip.heat = journey.warmth, rejected")
    expect(bob.locator(".colleagues")).to_contain_text("ann rejected heat = warmth")
    expect(bob.get_by_label("Reason")).to_be_focused()
    expect(bob.get_by_label("Reason")).to_have_value("I think so")

    bob.keyboard.type("\na")
    expect(bob.get_by_role("dialog")).to_contain_text(re.compile("what ann did.*theirs is the cabin's"))
    bob.keyboard.press("Enter")
    expect(failure(bob)).to_contain_text("Not saved: ")
    assert statuses(hub)["heat = warmth"] == "rejected"

    bob.keyboard.press("a")
    expect(row(ann, "trip.heat = journey.warmth, accepted")).to_be_visible()
    assert hub.history.read("shop", "fleet")[0].reason == "I think so"
    ann.keyboard.press("u")
    expect(ann.get_by_role("dialog")).to_contain_text("what bob did")
    press(ann, "Save mine anyway")
    expect(row(bob, "trip.heat = journey.warmth, in doubt")).to_be_visible()


def test_a_decision_reaches_a_pair_that_was_aligned_again_meanwhile(ann, hub, alignment):
    hub.alignments.decide(alignment, HEAT, "review", by="ann")
    hub.alignments.align("shop", "fleet")
    ann.keyboard.press("a")
    expect(news(ann)).to_contain_text("Saved. You accepted heat = warmth")
    assert statuses(hub)["heat = warmth"] == "accepted"


def test_rules_that_are_being_typed_outlast_a_colleagues_save(ann, bob, hub):
    for page in (ann, bob):
        page.get_by_role("link", name="Rules").click()
    hers, his = (page.get_by_label("Rules, in YAML") for page in (ann, bob))
    his.fill(DROP_HEAT.replace("heat", "note"))
    hers.fill(DROP_HEAT)
    press(ann, "Save")
    expect(bob.locator(".notice")).to_contain_text("/heat")
    bob.reload()
    expect(his).to_have_value(DROP_HEAT.replace("heat", "note"))
    press(bob, "Save")
    expect(bob.get_by_role("dialog")).to_contain_text("what ann did")
    assert hub.rules.get("shop", "fleet").text == DROP_HEAT
    press(bob, "Save mine anyway")
    expect(hers).to_have_value(DROP_HEAT.replace("heat", "note"))


def test_a_new_version_is_shown_first_and_then_old_beside_new(ann, bob, hub, tmp_path):
    rules = b"- {from: trip, to: journey, rules: [{from: /distance, to: /length, round: up}]}"
    hub.rules.put("shop", "fleet", semantic.load_rules(rules))
    (tmp_path / "fleet.ttl").write_bytes(FLEET.replace(b'"m"', b'"ft"'))
    press(ann, "New version…")
    ann.get_by_role("dialog").get_by_role("combobox").select_option("fleet")
    ann.get_by_label("File", exact=True).set_input_files(tmp_path / "fleet.ttl")
    press(ann, "Show the changes")
    expect(ann.get_by_role("dialog")).to_contain_text("sent distance = length back to review")
    assert hub.ontologies.info("fleet").revision == 1
    press(ann, "Replace")
    expect(news(ann)).to_contain_text("Saved. fleet is now at revision 2")

    bob.get_by_role("radio", name="Changed 1").check()
    expect_selected(bob, "trip.distance = journey.length, changed")
    expect(details(bob).get_by_role("row", name="unit m ft")).to_be_visible()
    bob.keyboard.press("a")
    expect_selected(bob, "trip.distance = journey.length, accepted")
    bob.get_by_role("link", name="Rules").click()
    expect(bob.locator(".notice")).to_contain_text("The rules for trip are suspended")
    press(bob, "Save")
    expect(bob.locator(".notice")).to_have_count(0)


def test_the_history_restores_a_row_and_the_whole_pair(ann, hub, alignment):
    before = statuses(hub)
    for status in ("accepted", "rejected"):
        hub.alignments.decide(alignment, HEAT, status, by="bob")
    expect_selected(ann, "trip.heat = journey.warmth, rejected")
    press(ann, "Restore: accepted heat = warmth")
    press(ann, "Restore")
    expect_selected(ann, "trip.heat = journey.warmth, accepted")

    ann.get_by_role("navigation").get_by_role("link", name="History").click()
    cards = ann.locator(".history .card")
    expect(cards.first).to_contain_text("restored heat = warmth as accepted by bob")
    cards.filter(has_text="imported a file").get_by_role("button", name="Restore the pair to here…").click()
    press(ann, "Restore")
    expect(cards.first).to_contain_text("as waiting for review")
    assert statuses(hub) == before


def test_an_operation_shows_what_is_left_and_has_an_address(ann, open_page):
    ann.keyboard.press("e")
    left = ann.locator(".operation")
    expect(left).to_contain_text("sometimes passes 2 mappings to review. 2 things left")
    expect(row(ann)).to_have_count(5)
    expect(ann).to_have_url(re.compile("op=trip"))
    colleague = open_page()
    colleague.set_viewport_size({"width": 380, "height": 700})
    open_board(colleague, ann.url)
    expect_selected(colleague, "trip.heat = journey.warmth, in doubt")
    colleague.keyboard.type("aa")
    assert colleague.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
    expect(left).to_contain_text("always passes Nothing is left for it to pass.")
