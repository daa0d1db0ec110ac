import json
import re

import pytest

from semantic import Alignment, Mapping
from semantic.service import mapping_id
from tests.page.world import (
    PAIR,
    SHOP,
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


@pytest.fixture(autouse=True)
def alignment(hub):
    return set_up(hub)


def test_both_vocabularies_stand_side_by_side_with_evidence_and_units(page):
    open_board(page)
    assert [each.get_attribute("aria-label") for each in row(page).all()] == [
        "trip = journey, accepted",
        "trip.distance = journey.length, accepted",
        "trip.heat = journey.warmth, in doubt",
        "trip.note = journey.title, in doubt",
        "the receiver's journey.remark, unmapped",
        "locate, unmapped",
        "locate.code, unmapped",
        "the receiver's track, unmapped",
        "the receiver's track.ref, unmapped",
    ]
    expect(details(page)).to_contain_text("°F → °C, × 5/9")
    page.keyboard.press("ArrowUp")
    expect(details(page)).to_contain_text("km → m, × 1000")
    expect(details(page)).to_contain_text("both are lengths")


def test_keys_typed_ahead_decide_in_order_and_the_report_follows(page, hub):
    open_board(page)
    expect(page.get_by_role("link", name="1 sometimes")).to_be_visible()
    page.get_by_label("Deciding as").fill("Ada")
    row(page, "trip.heat").click()
    page.keyboard.type("a1")
    expect(news(page)).to_contain_text("rejected note = title, and accepted note = remark")
    expect(news(page)).to_contain_text("trip now always passes")
    expect(page.get_by_role("link", name="1 always")).to_be_visible()
    decided = {
        (m.source_label, m.target_label): (m.status, m.decided_by) for m in hub.alignments.current("shop", "fleet")
    }
    assert decided == {
        ("trip", "journey"): ("accepted", "setup"),
        ("distance", "length"): ("accepted", "setup"),
        ("heat", "warmth"): ("accepted", "Ada"),
        ("note", "title"): ("rejected", "Ada"),
        ("note", "remark"): ("accepted", "Ada"),
    }
    page.get_by_role("link", name="Compatibility").click()
    expect(page.get_by_role("row", name="journey")).to_contain_text("always was sometimes")


def test_undo_leaves_no_trace_of_any_kind_of_decision(page, hub):
    before = hub.alignments.current("shop", "fleet")
    open_board(page)
    page.keyboard.type("r1")
    expect(row(page, "trip.note = journey.remark, accepted")).to_be_visible()
    row(page, "trip.distance").click()
    page.keyboard.press("f")
    page.get_by_label("Search fleet").fill("length")
    page.get_by_label("Relation").select_option("<")
    press(page, "Accept mapping")
    expect(row(page, "trip.distance = journey.length, rejected")).to_be_visible()
    expect_selected(page, "trip.distance < journey.length, accepted")
    assert statuses(hub)["distance < length"] == "accepted"

    page.get_by_role("link", name="Rules").click()
    expect(page.get_by_label("Rules, in YAML")).to_be_visible()
    page.get_by_role("link", name="Mappings").click()
    expect_selected(page, "trip.distance < journey.length, accepted")
    page.keyboard.type("uuuu")
    expect(news(page)).to_contain_text("nothing to undo")
    assert hub.alignments.current("shop", "fleet") == before
    expect_selected(page, "trip.heat = journey.warmth, in doubt")


def test_a_counterpart_is_found_by_keyboard_in_the_other_direction(page, hub):
    open_board(page, "/#/pair?source=fleet&target=shop&in=track")
    expect_selected(page, "track, unmapped")
    page.keyboard.press("f")
    page.get_by_label("Relation").select_option("<")
    page.get_by_label("Search shop").press("ArrowDown")
    page.keyboard.press("Enter")
    expect_selected(page, "track < locate, accepted")
    assert statuses(hub)["locate > track"] == "accepted"


def test_an_inherited_field_is_drawn_under_each_concept_and_decided_once(page, hub):
    hub.ontologies.put(SHOP + b"\n:errand a owl:Class ; rdfs:subClassOf :trip .", name="shop", replace=True)
    open_board(page)
    expect(row(page, ".heat = journey.warmth")).to_have_count(2)
    page.get_by_role("radio", name="To review").check()
    expect(row(page, ".heat = journey.warmth")).to_have_count(1)
    expect(details(page)).to_contain_text("2 concepts have heat")


def test_a_held_key_decides_one_mapping(page, hub):
    open_board(page)
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    page.keyboard.press("Home")
    expect_selected(page, "trip = journey, accepted")
    assert (statuses(hub)["heat = warmth"], statuses(hub)["note = title"]) == ("accepted", "review")


def test_a_double_click_and_an_early_search_decide_nothing_more(page, hub):
    open_board(page)
    held = []
    page.route("**/mappings/*", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Accept", exact=True).dblclick()
    page.keyboard.type("fremark")
    held[0].continue_()
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_have_count(0)
    row(page, "trip.distance").click()
    expect_selected(page, "trip.distance = journey.length, accepted")
    assert (statuses(hub)["heat = warmth"], statuses(hub)["note = title"]) == ("accepted", "review")


def test_filter_search_and_selection_outlive_a_reload(page, hub):
    before = statuses(hub)
    open_board(page)
    page.get_by_role("radio", name="To review").check()
    expect(row(page)).to_have_count(2)
    page.keyboard.type("/rare")
    expect(page.get_by_text("No term matches “rare”")).to_be_visible()
    page.get_by_role("searchbox").fill("JOURNEY t")
    page.keyboard.press("Enter")
    page.keyboard.press("j")
    expect_selected(page, "trip.note = journey.title, in doubt")
    expect(page).to_have_url(re.compile(f"show=review&q=JOURNEY.t&at={mapping_id(guess('note', 'title', 'review'))}"))
    page.reload()
    expect_selected(page, "trip.note = journey.title, in doubt")
    expect(row(page)).to_have_count(2)
    assert statuses(hub) == before


def test_a_decision_that_fails_is_told_and_not_shown_as_made(page, hub):
    open_board(page)
    page.context.set_offline(True)
    page.keyboard.press("a")
    expect(failure(page)).to_contain_text("Perhaps not saved: the service did not answer")
    expect_selected(page, "trip.heat = journey.warmth, in doubt")


def test_a_unit_can_be_corrected(page):
    open_board(page)
    row(page, "trip.distance").click()
    press(page, "Change the unit of distance")
    unit = page.get_by_label("Unit, or nothing")
    unit.fill("cats")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Not saved: ")
    expect(unit).to_have_value("cats")
    unit.fill("cm")
    page.keyboard.press("Enter")
    expect(row(page, "trip.distance = journey.length, changed")).to_be_visible()
    row(page, "trip.distance").click()
    expect(details(page)).to_contain_text("cm → m, × 0.01")


@pytest.mark.parametrize(
    ("own", "theirs", "kind", "question"),
    [
        ("weight", "weight_grams", "number", "assumes that the sender's weight is in g too"),
        ("refundable", "nonRefundable", "boolean", "may mean the opposite of each other"),
    ],
)
def test_accepting_a_value_that_may_be_misread_asks_first(page, hub, own, theirs, kind, question):
    for name, field in (("a", own), ("b", theirs)):
        hub.ontologies.put(json.dumps({"title": "ship", "properties": {field: {"type": kind}}}).encode(), name=name)
    guess = Mapping(f"urn:semantic:a#ship.{own}", f"urn:semantic:b#ship.{theirs}", confidence=0.8).as_guess()
    hub.alignments.put("a", "b", Alignment((Mapping("urn:semantic:a#ship", "urn:semantic:b#ship"), guess)), by="setup")
    open_board(page, "/#/pair?source=a&target=b")
    page.keyboard.press("a")
    expect(page.get_by_role("dialog")).to_contain_text(question)
    page.keyboard.press("Enter")
    expect(news(page)).to_contain_text("Nothing was accepted")
    assert len(hub.alignments.current("a", "b").decisions) == 1
    page.keyboard.press("a")
    page.get_by_role("dialog").get_by_role("button", name="Accept").click()
    expect(news(page)).to_contain_text("You accepted")


def test_a_temperature_is_accepted_as_a_difference_and_that_is_undone(page, hub, http, alignment):
    before = hub.alignments.current("shop", "fleet")
    open_board(page)
    expect(details(page)).to_contain_text("Taken as a reading")
    press(page, "Accept as a difference")
    expect(news(page)).to_contain_text("accepted heat = warmth as a difference")
    assert [m.source_label for m in hub.alignments.current("shop", "fleet") if m.temperature == "difference"] == [
        "heat"
    ]
    message = {"performative": "request", "sender": "a", "receiver": "b", "content": {"type": "trip", "heat": 9}}
    assert http.post(f"/v1/alignments/{alignment}/validate", json=message).json()["content"]["warmth"] == 5
    page.keyboard.press("t")
    expect(news(page)).to_contain_text("This row maps no temperatures")
    row(page, "trip.heat").click()
    expect(details(page)).to_contain_text("Confirmed as a difference")
    expect(details(page)).not_to_contain_text("17.77")
    page.keyboard.press("u")
    expect(details(page)).to_contain_text("Taken as a reading")
    assert hub.alignments.current("shop", "fleet") == before


def test_an_exported_file_comes_back_in_but_discards_no_decision_unasked(page, hub, alignment, tmp_path):
    before = statuses(hub)
    open_board(page)
    press(page, "Export…")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == "shop-fleet.sssom.tsv"
    download.value.save_as(tmp_path / "saved.tsv")
    page.get_by_role("listbox").press("r")
    expect(row(page, "trip.heat = journey.warmth, rejected")).to_be_visible()

    def import_it():
        press(page, "Import…")
        page.get_by_label("File", exact=True).set_input_files(tmp_path / "saved.tsv")
        press(page, "Show the changes")
        question = page.get_by_role("dialog", name="Discard stored decisions?")
        expect(question).to_contain_text("undo 1 stored decision that it lacks: heat = warmth, rejected by admin")

    import_it()
    press(page, "Cancel")
    expect(news(page)).to_have_text("Nothing was imported.")
    assert statuses(hub)["heat = warmth"] == "rejected"
    import_it()
    press(page, "Discard them and import")
    expect(row(page, "trip.heat = journey.warmth, in doubt")).to_be_visible()
    assert statuses(hub) == before


def test_rules_are_drafted_checked_and_then_used(page, hub):
    page.goto(f"{PAIR}&tab=rules")
    editor = page.get_by_label("Rules, in YAML")
    press(page, "Draft")
    expect(editor).to_have_value(re.compile("draft: true"))
    rules = "- from: trip\n  to: journey\n  rules:\n    - {from: /heat, drop: true}\n    - {from: /%s, to: /remark}\n"
    editor.fill(rules % "nite")
    press(page, "Save")
    expect(page.get_by_text("Not saved: ")).to_contain_text("nite")
    assert "/nite" in editor.evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)")
    assert hub.rules.get("shop", "fleet") is None

    editor.fill(rules % "note")
    page.reload()
    expect(editor).to_have_value(rules % "note")
    editor.press("Control+Enter")
    expect(page.get_by_role("link", name="1 always")).to_be_visible()
    page.get_by_role("link", name="Try a message").click()
    expect(page.get_by_role("complementary", name="Verdict")).to_contain_text('"length": 1000')


def test_a_message_is_tried_with_every_digit(page):
    page.goto(f"{PAIR}&tab=try")
    verdict, editor = page.get_by_role("complementary", name="Verdict"), page.get_by_label("The message")
    expect(verdict).to_contain_text("unaligned-field /heat")
    content = '{"type": "trip", "distance": 9007199254740.993}'
    editor.fill(f'{{"performative": "request", "sender": "a", "receiver": "b", "content": {content}}}')
    press(page, "Check")
    expect(verdict).to_contain_text('"length": 9007199254740993')
    editor.fill('{"performative":')
    press(page, "Check")
    expect(verdict).to_contain_text("JSON")
